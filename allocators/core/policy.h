/* The choices that a variant makes with -D, such as -DFIT=FIT_BEST. `mdriver list` shows them. */
#ifndef CORE_POLICY_H
#define CORE_POLICY_H

/* Which free block serves a request. */
#define FIT_FIRST 1 /* the first that is large enough */
#define FIT_NEXT 2  /* the same, but a search starts where the last one stopped */
#define FIT_BEST 3  /* the smallest that is large enough */
#ifndef FIT
#define FIT FIT_FIRST
#endif

/* Where a block joins a free list. */
#define ORDER_LIFO 1    /* at the front: O(1) */
#define ORDER_ADDRESS 2 /* in its place by address: O(length), and less fragmentation */
#ifndef ORDER
#define ORDER ORDER_LIFO
#endif

/* Whether free neighbours become one block. */
#define MERGE_OFF 0
#define MERGE_ON 1
#ifndef MERGE
#define MERGE MERGE_ON
#endif

/* The fewest bytes by which malloc grows the heap. */
#ifndef GROWTH_STEP
#define GROWTH_STEP 4096
#endif

#endif
