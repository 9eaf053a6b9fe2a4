#include "driver/anatomy/footprint.h"

/* With fewer sightings than this, a size may have had a hole after it every time. */
#define ENOUGH_SIGHTINGS 8
/* A larger gap, beyond a doubling of the block, is taken for a hole however often it is seen. */
#define LARGEST_HEADER 64

static uint64_t size_class(uint64_t size)
{
    return size < EXACT_SIZES ? size : EXACT_SIZES + size_rank(size, FOOTPRINT_BITS);
}

static void sight(struct closest *closest, uint64_t distance)
{
    if (closest->sightings++ == 0 || distance < closest->distance)
        closest->distance = distance;
}

void footprint_observe(struct footprints *footprints, struct extent block, uint64_t next)
{
    uint64_t stride = next - block.offset, padded = padded_size(footprints, block.size);
    if (next == NO_NEIGHBOUR || stride < padded || stride - padded > padded + LARGEST_HEADER)
        return;
    sight(&footprints->slacks[size_class(block.size)], stride - padded);
    if (stride - block.size < LARGEST_HEADER + footprints->alignment) {
        sight(&footprints->header, stride - block.size);
        sight(&footprints->stride, stride);
    }
}

uint64_t footprint_slack(const struct footprints *footprints, uint64_t size)
{
    const struct closest *seen = &footprints->slacks[size_class(size)];
    uint64_t for_header =
        padded_size(footprints, size + footprints->header.distance) - padded_size(footprints, size);
    return seen->sightings >= ENOUGH_SIGHTINGS && seen->distance > for_header ? seen->distance
                                                                              : for_header;
}

uint64_t footprint(const struct footprints *footprints, uint64_t size)
{
    return padded_size(footprints, size) + footprint_slack(footprints, size);
}

uint64_t footprint_least(const struct footprints *footprints)
{
    /* A trace of large blocks does not show how small one can be. */
    uint64_t likely = footprint(footprints, 2 * sizeof(void *) + 1);
    uint64_t seen = footprints->stride.distance;
    return seen && seen < likely ? seen : likely;
}
