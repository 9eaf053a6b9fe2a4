# Linked in, not loaded, so that the sanitizers see the allocator too.
$(addprefix $(BUILD)/tests/test_tuned,_check _growth _waste) $(BUILD)/tests/test_tuned: \
	$(call objects,allocators/tuned.c)
