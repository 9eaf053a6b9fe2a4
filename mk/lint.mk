# Linters. Files under tests/data are inputs, many of them wrong on purpose.
LINTED := $(shell find . \( -name build -o -name .git -o -path ./tests/data \) -prune -o \
	\( -name '*.[ch]' -o -name '*.sh' -o -name '*.bash' -o -name '*.bats' \) -printf '%P\n')
LINTED_C := $(filter %.c,$(LINTED))
# Flags that a file needs in order to compile by itself, as LINT_FLAGS_path/to/file.c
lint_flags = $(LANGUAGE) $(LINT_FLAGS_$(1))

.PHONY: lint lint-format lint-shell lint-includes

lint: lint-format lint-shell lint-includes $(LINTED_C:%=lint/%) ## run the linters and strict compilers

lint-format:
	clang-format --dry-run -Werror $(filter %.c %.h,$(LINTED))

lint-shell:
	shellcheck -x -P SCRIPTDIR .ci/run $(filter %.sh %.bash %.bats,$(LINTED))

lint-includes:
	scripts/check-includes.sh

lint/%: %
	gcc $(call lint_flags,$<) $(WARNINGS) -Werror -fsyntax-only $<
	clang $(call lint_flags,$<) $(WARNINGS) -Werror -fsyntax-only $<
	@found=$$(clang-tidy --quiet $< -- $(call lint_flags,$<) 2>&1) || { echo "$$found"; exit 1; }
