/* The CS3650 allocator. With -DDEMO_TEST the same calls go to libc, to show how it differs. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "expect.h"

#ifdef DEMO_TEST
#include <stdlib.h>
#else
#include "cs3650/malloc.h"
#endif

/* A trait of the simple list, which other allocators need not share. */
static void expect_trait(bool holds, const char *claim)
{
#ifdef DEMO_TEST
    printf("%-4s %s\n", holds ? "yes" : "no", claim);
#else
    expect(holds, claim);
#endif
}

/* Where a block of this size goes. It is freed again. */
static uintptr_t address_for(size_t size)
{
    void *payload = malloc(size);
    uintptr_t address = (uintptr_t)payload;
    free(payload);
    return address;
}

static void test_reuse(void)
{
    uintptr_t old_break = (uintptr_t)sbrk(0), first = address_for(4000);
    uintptr_t new_break = (uintptr_t)sbrk(0);
    expect_trait(first > old_break && first + 4000 <= new_break && new_break - old_break < 4064,
                 "a new block takes just its own size from sbrk, and free returns none");
    expect_trait(address_for(4000) == first, "a freed block comes back for the same size");
    expect_trait(address_for(4) == first, "a freed block comes back for a smaller size");

    char *small = malloc(4), *second = malloc(2000);
    expect_trait((uintptr_t)second >= first + 4000, "a block is not split");
    free(small);
    free(second);
    expect_trait(address_for(5000) > first + 6000, "free neighbours are not merged");
#ifdef BEST_FIT
    expect_trait(address_for(1000) == first + 4032, "the smallest block that fits is taken");
#else
    expect_trait(address_for(1000) == first, "the first block that fits is taken");
#endif
}

static void test_calloc(void)
{
    static const char zeros[4000];
    char *dirty = malloc(sizeof zeros);
    if (dirty)
        memset(dirty, 0xff, sizeof zeros);
    free(dirty);
    char *clean = calloc(sizeof zeros / 4, 4);
    expect(clean && memcmp(clean, zeros, sizeof zeros) == 0, "calloc zeroes a used block");
    free(clean);
}

static void expect_refusal(void *payload, const char *claim)
{
    expect(!payload, claim);
    free(payload);
}

static void test_limits(void)
{
    static volatile size_t largest = SIZE_MAX; /* hidden, or the compiler rejects the calls */
    expect_refusal(calloc(largest / 2 + 2, 2), "calloc refuses a product that overflows");
    expect_refusal(malloc(largest), "a size that would wrap around is refused");
    expect_refusal(malloc(largest / 16), "a size that the system cannot give is refused");
    expect_trait(address_for(0) == 0, "0 bytes gives NULL");
    sbrk(3);
    expect(address_for(9001) % 16 == 0, "a block is aligned even if the break is not");
}

int main(void)
{
    puts("mymalloc tests"); /* stdio takes its buffer now, and not between two calls of sbrk */
    test_reuse();
    test_calloc();
    test_limits();
    return failures != 0;
}
