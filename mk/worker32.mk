# The worker for --m32, on a machine that can build 32-bit code.
ifeq ($(shell $(CC) -m32 -E -include errno.h -x c /dev/null >/dev/null 2>&1 && echo yes),yes)
all: $(BUILD)/worker32
endif

$(BUILD)/worker32: $(WORKER_SOURCES:%.c=$(BUILD)/worker32-obj/%.o) driver/worker/exports.list
	$(CC) -m32 $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(WORKER_LDFLAGS)

$(BUILD)/worker32-obj/%.o: %.c | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE_FOR_WORKER) -m32 -c -o $@ $<
