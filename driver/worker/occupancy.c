#include "driver/worker/occupancy.h"

#include "driver/worker/rig.h"

#define CHUNK ((size_t)1 << 16)
#define WHOLLY_TAKEN UINT32_MAX
enum { LARGEST_UNIT_SHIFT = 6 };

void occupancy_open(struct occupancy *occupancy, uint64_t heap_limit)
{
    *occupancy = (struct occupancy){.units = table_new(heap_limit / 64 + 1, sizeof(uint64_t)),
                                    .chunks = table_new(heap_limit / CHUNK + 1, sizeof(uint32_t))};
}

void occupancy_set_alignment(struct occupancy *occupancy, size_t alignment)
{
    unsigned shift = (unsigned)__builtin_ctzll(alignment);
    occupancy->unit_shift = shift < LARGEST_UNIT_SHIFT ? shift : LARGEST_UNIT_SHIFT;
}

/* How much of the range lies in its first chunk. */
static size_t first_piece(size_t offset, size_t size)
{
    size_t room = CHUNK - offset % CHUNK;
    return size < room ? size : room;
}

/* Flips the range's bits if asked to. Returns whether any was set. */
static inline bool visit_units(const struct occupancy *occupancy, size_t offset, size_t size,
                               bool flip)
{
    size_t first = offset >> occupancy->unit_shift;
    size_t last = (offset + size - 1) >> occupancy->unit_shift;
    uint64_t seen = 0, mask = UINT64_MAX << first % 64;
    for (size_t word = first / 64; word <= last / 64; word++, mask = UINT64_MAX) {
        if (word == last / 64)
            mask &= UINT64_MAX >> (63 - last % 64);
        seen |= occupancy->units[word] & mask;
        if (flip)
            occupancy->units[word] ^= mask;
    }
    return seen != 0;
}

bool occupancy_is_free(const struct occupancy *occupancy, size_t offset, size_t size)
{
    for (size_t piece; size > 0; offset += piece, size -= piece) {
        piece = first_piece(offset, size);
        uint32_t payloads = occupancy->chunks[offset / CHUNK];
        if (payloads == WHOLLY_TAKEN || (payloads && visit_units(occupancy, offset, piece, false)))
            return false;
    }
    return true;
}

void occupancy_mark(struct occupancy *occupancy, size_t offset, size_t size, bool taken)
{
    for (size_t piece; size > 0; offset += piece, size -= piece) {
        piece = first_piece(offset, size);
        uint32_t *payloads = &occupancy->chunks[offset / CHUNK];
        if (piece == CHUNK) {
            *payloads = taken ? WHOLLY_TAKEN : 0;
        } else {
            *payloads = taken ? *payloads + 1 : *payloads - 1;
            visit_units(occupancy, offset, piece, true);
        }
    }
}
