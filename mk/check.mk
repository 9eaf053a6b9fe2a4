# Tests and linters.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
# Programs outside the project's top folder have to be told where it is.
LOCATE := -DHOME_FOLDER='"$(CURDIR)"' -DBUILD_FOLDER='"$(BUILD)"'

.PHONY: check check-unit check-cli check-sanitized

$(BUILD)/obj/located-home.o: driver/base/home.c
	@mkdir -p $(@D)
	$(COMPILE) $(LOCATE) -c -o $@ $<

$(BUILD)/libtests.a: $(call objects,$(TEST_SUPPORT) $(filter-out %/main.c,$(WORKER_SOURCES)))
	rm -f $@ && $(AR) rcs $@ $^

ifneq ($(PROGRAM),mdriver)
$(call objects,driver/base/home.c): CPPFLAGS += $(LOCATE)
endif

# A test that needs more objects names them as further prerequisites.
$(BUILD)/tests/%: $(call objects,tests/unit/%.c memlib/memlib.c) $(BUILD)/obj/located-home.o \
		$(BUILD)/libtests.a $(BUILD)/libdriver.a
	@mkdir -p $(@D)
	$(LINK) -rdynamic -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES) -lcmocka

check: check-unit check-cli ## run the tests; installs nothing

check-unit: $(UNIT_TESTS) $(ALLOCATORS)
	@failed=0; for test in $(UNIT_TESTS); do $$test || failed=1; done; exit $$failed

check-cli: all
	MDRIVER='$(abspath $(PROGRAM))' BUILD='$(abspath $(BUILD))' bats tests/cli

check-sanitized: ## run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	$(MAKE) check BUILD=build/sanitized PROGRAM=build/sanitized/mdriver CFLAGS='-O1 -g' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all'
