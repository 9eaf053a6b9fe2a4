/* The CS170 allocator. Build it and the allocator with the same -DNO_COALESCE. */
#include <stdint.h>

#include "cs170/my_malloc.h"
#include "expect.h"

enum { RECORD = 32, QUARTER = MAX_MALLOC_SIZE / 4 };

static void test_limits(void)
{
    expect(MAX_MALLOC_SIZE == 16 * 1024 * 1024, "the heap is 16 MiB");
    InitMyMalloc();
    expect(!MyMalloc(0) && !MyMalloc(-8) && !MyMalloc(INT32_MAX), "bad sizes give NULL");
    expect(!MyMalloc(MAX_MALLOC_SIZE - RECORD + 1) && MyMalloc(MAX_MALLOC_SIZE - RECORD),
           "the heap starts as one free block behind one record");
    expect(!MyMalloc(1), "a full heap gives NULL");
    MyFree(NULL);

    InitMyMalloc();
    int quarters = 0;
    while (MyMalloc(QUARTER))
        quarters++;
    expect(quarters == 3, "three quarters of the heap can be had, and a fourth cannot");
}

static void test_placement(void)
{
    InitMyMalloc();
    char *large = MyMalloc(201), *wall = MyMalloc(8), *small = MyMalloc(64);
    MyMalloc(8);
    expect((uintptr_t)large % 8 == 0 && wall == large + 208 + RECORD, "sizes round up to 8");
    expect(((size_t *)large)[-2] == 208 && ((char **)large)[-1] == large,
           "a record ends in the size and the buffer");
    MyFree(large);
    MyFree(small);
    expect(MyMalloc(64) == large, "the lowest block that fits is taken");
    expect(MyMalloc(112) == large + 64 + RECORD, "the rest of a block is split off");

    expect(MyMalloc(40) == small && ((size_t *)small)[-2] == 64,
           "a rest that cannot hold a record is not split off");
    MyFree(small);
    expect(MyMalloc(32) == small && ((size_t *)small)[-2] == 32, "a rest that just can is");
}

static void test_merging(void)
{
    InitMyMalloc();
    char *low = MyMalloc(QUARTER), *middle = MyMalloc(QUARTER), *high = MyMalloc(QUARTER);
    MyFree(low);
    MyFree(high);
    MyFree(middle);
#ifdef NO_COALESCE
    expect(!MyMalloc(QUARTER + 8) && MyMalloc(QUARTER) == low, "free blocks stay apart");
#else
    expect(MyMalloc(MAX_MALLOC_SIZE - RECORD) == low, "a free merges with both neighbours");
#endif
}

/* Free blocks of 16 and 48 bytes, freed highest first, and the rest of the heap. */
static void print_three_free_blocks(void)
{
    InitMyMalloc();
    void *blocks[4];
    for (int i = 0; i < 4; i++)
        blocks[i] = MyMalloc(16 * (i + 1));
    MyFree(blocks[2]);
    MyFree(blocks[0]);
    PrintMyMallocFreeList();
}

int main(void)
{
    test_limits();
    test_placement();
    test_merging();
    print_three_free_blocks();
    return failures != 0;
}
