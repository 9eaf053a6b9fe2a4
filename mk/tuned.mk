# Linked in, not loaded, so that the sanitizers see the allocator too.
$(BUILD)/tests/test_tuned $(BUILD)/tests/test_tuned_check: $(call objects,allocators/tuned.c)
