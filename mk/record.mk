# The libraries that `mdriver record` and `mdriver exec` preload. They go into users' programs, so
# no sanitizer goes into them. Without -fno-builtin the compiler may turn a calloc into a call to
# itself.
PRELOADS := $(BUILD)/preload/recorder.so
preload_objects = $(patsubst %.c,$(BUILD)/preload/%.o,$(1) \
	$(addprefix driver/record/preload/,aligned.c journal.c))

all: $(PRELOADS)

$(PRELOADS): override SANITIZE :=

$(BUILD)/preload/recorder.so: $(call preload_objects,driver/record/preload/recorder.c)

$(PRELOADS):
	$(LINK) -shared -Wl,-z,now,-z,defs,-Bsymbolic-functions -o $@ $^ -pthread

$(BUILD)/preload/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -fno-builtin -c -o $@ $<
