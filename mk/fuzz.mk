# libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer, for each file in tests/fuzz.
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ := $(BUILD)/fuzz

.PHONY: fuzz

fuzz: all ## fuzz each parser for FUZZ_SECONDS; a finding is saved in build/fuzz
	@scripts/packages.sh check fuzz
	@$(MAKE) -s BUILD=$(FUZZ) CC=clang CFLAGS='-O1 -g' \
		CPPFLAGS='-include tests/fuzz/small_bounds.h' \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
		$(FUZZ_TARGETS:%=$(FUZZ)/fuzz-%)
	@set -e; for target in $(FUZZ_TARGETS); do \
		MDRIVER='$(abspath $(PROGRAM))' tests/fuzz/seeds.sh $$target $(FUZZ)/seeds/$$target; \
		mkdir -p $(FUZZ)/corpus/$$target; \
		$(FUZZ)/fuzz-$$target -max_total_time=$(FUZZ_SECONDS) -timeout=20 -close_fd_mask=2 \
			-dict=$(FUZZ)/seeds/$$target.dict -artifact_prefix=$(FUZZ)/$$target- \
			$(FUZZ)/corpus/$$target $(FUZZ)/seeds/$$target; \
	done

# A target may define a function of the driver's, to keep inputs away from files and programs.
$(BUILD)/fuzz-%: $(call objects,tests/fuzz/%.c) $(BUILD)/obj/located-home.o $(BUILD)/libdriver.a
	$(LINK) -fsanitize=fuzzer -Wl,--allow-multiple-definition -o $@ $^ $(LIBRARIES)
