# `make help` lists the targets. Each file in mk/ holds the rules for one part of the product.
VERSION := 1.0.0
BUILD ?= build
PROGRAM ?= mdriver
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -Imemlib -Iallocators -DMDRIVER_VERSION='"$(VERSION)"'
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP
# AddressSanitizer's runtime cannot live in a confined or preloaded process, and its data would count
# as an allocator's. The worker and the allocators trap on undefined behaviour instead.
TRAP := $(if $(SANITIZE),-fsanitize=undefined -fsanitize-undefined-trap-on-error)
COMPILE_FOR_WORKER = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(TRAP) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS)
WORKER_LDFLAGS := -Wl,--export-dynamic,--version-script=driver/worker/exports.list,-z,now
LIBRARIES := -lyaml -ljansson -lseccomp -lm -pthread

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
DRIVER_SOURCES := $(filter-out driver/worker/%,$(wildcard driver/*/*.c reports/*.c))
WORKER_SOURCES := $(wildcard driver/worker/*.c) memlib/memlib.c
ALLOCATORS := $(patsubst %.c,$(BUILD)/%.so,$(wildcard allocators/*.c))

.PHONY: all clean help
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM) $(BUILD)/worker $(ALLOCATORS) ## build everything; installs nothing

$(PROGRAM): $(call objects,driver/main.c $(DRIVER_SOURCES))
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/libdriver.a: $(call objects,$(DRIVER_SOURCES))
	rm -f $@ && $(AR) rcs $@ $^

# Allocators find memlib in the worker that loads them. Nearly all of that is a library, main too,
# so that it is mapped beside them: a program lies terabytes away, and some processors take three
# cycles more for each call that far. The soname tells the program where to find it.
$(BUILD)/worker: $(BUILD)/worker-obj/driver/worker/breakpoint.o $(BUILD)/worker.so
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/worker.so: $(filter-out %/breakpoint.o,$(WORKER_SOURCES:%.c=$(BUILD)/worker-obj/%.o)) \
		driver/worker/exports.list
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) $(WORKER_LDFLAGS) \
		-Wl,-Bsymbolic,-soname,'$$ORIGIN/$(@F)'

$(BUILD)/allocators/%.so: allocators/%.c | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE_FOR_WORKER) -fPIC -fno-semantic-interposition -fno-strict-aliasing -shared \
		-Wl,-Bsymbolic $(LDFLAGS) -o $@ $<

$(BUILD)/worker-obj/%.o: %.c Makefile | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE_FOR_WORKER) -fPIC -fno-semantic-interposition -c -o $@ $<

$(BUILD)/obj/%.o: %.c | $(BUILD)/packages-checked
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

clean: ## remove everything that was built
	rm -rf build mdriver

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile mk/*.mk | sort | expand -t 16

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
