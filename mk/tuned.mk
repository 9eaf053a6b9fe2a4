# Linked in, not loaded, so that the sanitizers see the allocator too.
$(BUILD)/tests/test_tuned: $(call objects,allocators/tuned.c)
