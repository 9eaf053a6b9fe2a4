#include "driver/worker/stale_globals.h"

#include <string.h>

#include "driver/worker/fault.h"

void stale_globals_find(const struct image *image, const struct chain *before,
                        const struct chain *now, uint64_t mended)
{
    size_t size = image->statics_size < FREE_STATIC_BYTES ? image->statics_size : FREE_STATIC_BYTES;
    for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
        char *global = image->statics + at;
        uintptr_t pointer;
        memcpy(&pointer, global, sizeof pointer);
        uintptr_t old = chain_block_at(before, pointer), merged = chain_block_at(now, pointer);
        if (!chain_names(before, pointer, old) || !merged || merged == old)
            continue;
        uint64_t offset = (uint64_t)(global - image->base);
        if (!mended)
            fault_raise((struct fault){.kind = FAULT_TAGS,
                                       .value = RULE_GLOBAL,
                                       .block = NO_OP,
                                       .block_address = merged,
                                       .address = offset,
                                       .found = pointer});
        if (offset == mended)
            memcpy(global, &(uintptr_t){pointer - (old - merged)}, sizeof pointer);
    }
}
