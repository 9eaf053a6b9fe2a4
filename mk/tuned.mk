# Linked in, not loaded, so that the sanitizers see the allocator too.
$(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_tuned*.c)): \
	$(call objects,allocators/tuned.c)
