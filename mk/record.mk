# The libraries that `mdriver record` and `mdriver exec` load into users' programs. They define
# malloc and its family, so the compiler must not assume that those leave globals alone.
PRELOADS := $(addprefix $(BUILD)/preload/,recorder.so host.so guest.so)
preload_objects = $(patsubst %,$(BUILD)/preload/%.o,$(1))
INTERPOSER := $(addprefix driver/record/preload/,derived journal next operators)

all: $(PRELOADS)

$(BUILD)/preload/%.o: VISIBILITY := hidden
$(BUILD)/preload/memlib/memlib.o: VISIBILITY := default
$(BUILD)/preload/host.so: PRELOAD_LDFLAGS := -Wl,-z,initfirst

$(BUILD)/preload/recorder.so: $(call preload_objects,driver/record/preload/recorder $(INTERPOSER))
$(BUILD)/preload/host.so: $(call preload_objects,driver/record/preload/host $(INTERPOSER))
$(BUILD)/preload/guest.so: $(call preload_objects,driver/record/preload/guest memlib/memlib \
	$(addprefix driver/,worker/allocator trace/map base/memory base/text))

$(PRELOADS):
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,-Bsymbolic-functions \
		$(PRELOAD_LDFLAGS) -o $@ $^ -pthread

$(BUILD)/preload/%.o: %.c | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE_FOR_WORKER) -fPIC -fvisibility=$(VISIBILITY) -fno-builtin-malloc \
		-fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free -c -o $@ $<
