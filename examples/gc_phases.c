/*
 * A program that never frees. It keeps its pointers in a root table, and prints what is left of the
 * heap after each collection. `make gc-demo` builds and runs it; by hand:
 *
 *   cc -Iallocators -Imemlib examples/gc_phases.c build/libmmgc.a
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector.h"
#include "memlib.h"
#include "mm.h"

enum { NODES = 1000 };

struct node {
    struct node *next; /* references come first */
    int key;
};

static void *roots[NODES];

/* Any allocation may collect, so `next` must be reachable from a root already. */
static struct node *node_new(int key, struct node *next)
{
    struct node *node = gc_malloc(sizeof *node, 1);
    if (!node) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    *node = (struct node){next, key};
    return node;
}

static void collect_after(const char *phase)
{
    struct gc_stats stats;
    gc();
    gc_get_stats(&stats);
    printf("%-24s %6" PRIu64 " %9" PRIu64 " %10" PRIu64 "\n", phase, stats.blocks_in_use,
           stats.bytes_in_use, stats.bytes_reclaimed);
}

int main(void)
{
    mem_init();
    if (mm_init() != 0)
        return EXIT_FAILURE;
    gc_set_roots(roots, NODES);
    printf("%-24s %6s %9s %10s\n", "after", "blocks", "bytes", "reclaimed");

    for (int i = 0; i < NODES; i++)
        roots[i] = node_new(i, NULL);
    collect_after("a node for each root");

    for (int i = 0; i < NODES; i += 2)
        roots[i] = NULL;
    collect_after("half the roots dropped");

    for (int i = 1; i < NODES; i += 2)
        roots[i] = NULL;
    collect_after("all roots dropped");

    for (int i = 0; i < NODES; i++)
        roots[0] = node_new(i, roots[0]);
    collect_after("a chain from one root");

    for (int i = 0; i < NODES; i++)
        node_new(i, NULL);
    collect_after("nodes leaked at once");

    roots[0] = NULL;
    collect_after("the chain dropped");
    return mm_check() ? EXIT_SUCCESS : EXIT_FAILURE;
}
