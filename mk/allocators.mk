# Variants of the built-in allocators for the tests, and the CS3650 demonstration.
# A variant is named SOURCE+CHOICE+..., where FIT_BEST means -DFIT=FIT_BEST and STEP_0 a step of 0.
VARIANTS := $(patsubst %,$(BUILD)/variants/%.so, \
	implicit+FIT_NEXT implicit+FIT_BEST+STEP_0 implicit+FIT_NEXT+MERGE_OFF \
	explicit+FIT_NEXT explicit+FIT_NEXT+ORDER_ADDRESS explicit+FIT_BEST+ORDER_ADDRESS \
	explicit+MERGE_OFF explicit+STEP_1000000 \
	segregated+FIT_FIRST+CLASSES_DOUBLING segregated+ORDER_ADDRESS+MERGE_OFF \
	address-ordered+MERGE_OFF+STEP_0 simple-list+FIT_BEST)

variant_words = $(subst +, ,$(1))
variant_flag = $(if $(filter STEP_%,$(1)),$(1:STEP_%=-DGROWTH_STEP=%), \
	-D$(firstword $(subst _, ,$(1)))=$(1))

$(BUILD)/variants/%.so:
	@mkdir -p $(@D)
	$(COMPILE_FOR_WORKER) -fPIC -shared -Wl,-Bsymbolic $(LDFLAGS) -o $@ \
		$(foreach word,$(wordlist 2,9,$(call variant_words,$*)),$(call variant_flag,$(word))) \
		allocators/$(firstword $(call variant_words,$*)).c

$(addprefix $(BUILD)/tests/test_,allocators heap_check policies placement): \
	| $(ALLOCATORS) $(VARIANTS)

.PHONY: demo
demo: $(BUILD)/mymalloc-demo ## run the mymalloc tests on libc's malloc, to compare
	@$<

$(BUILD)/mymalloc-demo: tests/courses/mymalloc_test.c
	@mkdir -p $(@D)
	$(COMPILE) -DDEMO_TEST -fno-builtin $(LDFLAGS) -o $@ $<
