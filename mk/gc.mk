# The libgc peer and the collector's example.
all: $(BUILD)/peers/boehm.so

$(BUILD)/peers/%.so: peers/%.c
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fno-semantic-interposition -shared -Wl,-Bsymbolic $(LDFLAGS) -o $@ $<
