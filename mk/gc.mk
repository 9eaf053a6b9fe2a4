# The collector as a library, its example, and the libgc peer.
.PHONY: gc-demo

all: $(BUILD)/libmmgc.a $(BUILD)/peers/boehm.so

$(BUILD)/libmmgc.a: $(call objects,allocators/gc.c memlib/memlib.c)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/examples/gc_phases: $(call objects,examples/gc_phases.c) $(BUILD)/libmmgc.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

gc-demo: $(BUILD)/examples/gc_phases ## run a small program on the garbage collector
	@$<

$(BUILD)/peers/%.so: peers/%.c
	@mkdir -p $(@D)
	$(COMPILE_FOR_WORKER) -fPIC -fno-semantic-interposition -shared -Wl,-Bsymbolic $(LDFLAGS) -o $@ $<

check-cli: $(BUILD)/examples/gc_phases
$(BUILD)/tests/test_gc $(BUILD)/tests/test_gc_model: $(call objects,allocators/gc.c)
