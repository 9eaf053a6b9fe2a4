/*
 * Comes after the last line of a user's source, and exports mdriver_adapter. The driver has set a
 * macro, such as MDRIVER_MALLOC, to the name of each function that the source defines. A function
 * whose prototype fits is called directly, and any other through a wrapper.
 */
#pragma GCC system_header

#ifdef MDRIVER_ALIGNMENT
static __SIZE_TYPE__ mdriver_declared_alignment(void)
{
    __SIZE_TYPE__ mdriver_value = MDRIVER_ALIGNMENT; /* which may hold a stray semicolon */
    return mdriver_value;
}
#endif

/* The source's own macros must not reach the names in the contract. */
#undef alignment
#undef allocate
#undef check
#undef count
#undef function
#undef init
#undef payload
#undef release
#undef resize
#undef size

#include "../driver/worker/adapter.h"

#define MDRIVER_IS(expression, type) __builtin_types_compatible_p(__typeof__(expression), type)
#define MDRIVER_TAKES(function, type) MDRIVER_IS(function, __typeof__((function)(0))(type))
/* The value of a call that may have none. */
#define MDRIVER_VALUE(call, otherwise) \
    __builtin_choose_expr(MDRIVER_IS(call, void), (call, otherwise), call)
#define MDRIVER_DIRECT_IF_FITS(function, wrapper) \
    __builtin_choose_expr(MDRIVER_IS(function, __typeof__(wrapper)), function, wrapper)
#define MDRIVER_HIDDEN __attribute__((__visibility__("hidden")))

/* Calls that the source makes. The linker sends a call of NAME to __wrap_NAME. */

#define MDRIVER_REFUSE(name)                \
    MDRIVER_HIDDEN void __wrap_##name(void) \
    {                                       \
        mdriver_foreign_memory(#name);      \
    }
MDRIVER_FOREIGN_FUNCTIONS(MDRIVER_REFUSE)

void *__real_mem_sbrk(__INTPTR_TYPE__);

/* A caller that passes 32 bits leaves junk in the rest of the register. */
MDRIVER_HIDDEN void *__wrap_mem_sbrk(__INTPTR_TYPE__ size)
{
#ifdef MDRIVER_SBRK
    if (MDRIVER_TAKES(MDRIVER_SBRK, int))
        size = (int)size;
    else if (MDRIVER_TAKES(MDRIVER_SBRK, unsigned))
        size = (unsigned)size;
#endif
    return __real_mem_sbrk(size);
}

/* Stands in for mem_init, mem_deinit and mem_reset_brk: each replay starts with an empty heap. */
MDRIVER_HIDDEN void mdriver_ignore_call(void) __asm__("mdriver_keep_heap");
void mdriver_ignore_call(void)
{
}

/* Calls that the worker makes. */

static int mdriver_init(void)
{
#ifdef MDRIVER_INIT
    long mdriver_result = (long)MDRIVER_VALUE((MDRIVER_INIT)(), 0);
    if (MDRIVER_IS((MDRIVER_INIT)(), _Bool) ? !mdriver_result : mdriver_result < 0)
        return -1;
#endif
    return 0;
}

static void *mdriver_allocate(size_t size)
{
    return (void *)(MDRIVER_MALLOC)(size);
}

static void mdriver_release(void *payload)
{
    (MDRIVER_FREE)(payload);
}

#ifdef MDRIVER_REALLOC
static void *mdriver_resize(void *payload, size_t size)
{
    return (void *)(MDRIVER_REALLOC)(payload, size);
}
#endif

#ifdef MDRIVER_CALLOC
static void *mdriver_allocate_zeroed(size_t count, size_t size)
{
    return (void *)(MDRIVER_CALLOC)(count, size);
}
#endif

#ifdef MDRIVER_MEMALIGN
static void *mdriver_allocate_aligned(size_t alignment, size_t size)
{
    return (void *)(MDRIVER_MEMALIGN)(alignment, size);
}
#endif

#ifdef MDRIVER_CHECK
/* Courses disagree on what an int from mm_checkheap means, and their drivers ignore it. */
static int mdriver_check(void)
{
    int mdriver_sound = MDRIVER_VALUE(MDRIVER_CHECK, 1) != 0;
#ifdef MDRIVER_CHECK_MAY_ANSWER
    mdriver_sound = mdriver_sound || !MDRIVER_IS(MDRIVER_CHECK, _Bool);
#endif
    return mdriver_sound;
}
#endif

__attribute__((__visibility__("default"))) struct mdriver_adapter mdriver_adapter = {
    .init = mdriver_init,
    .allocate = MDRIVER_DIRECT_IF_FITS(MDRIVER_MALLOC, mdriver_allocate),
    .release = MDRIVER_DIRECT_IF_FITS(MDRIVER_FREE, mdriver_release),
#ifdef MDRIVER_REALLOC
    .resize = MDRIVER_DIRECT_IF_FITS(MDRIVER_REALLOC, mdriver_resize),
#endif
#ifdef MDRIVER_CALLOC
    .allocate_zeroed = MDRIVER_DIRECT_IF_FITS(MDRIVER_CALLOC, mdriver_allocate_zeroed),
#endif
#ifdef MDRIVER_MEMALIGN
    .allocate_aligned = MDRIVER_DIRECT_IF_FITS(MDRIVER_MEMALIGN, mdriver_allocate_aligned),
#endif
#ifdef MDRIVER_CHECK
    .check = mdriver_check,
#endif
    .largest_request = MDRIVER_TAKES(MDRIVER_MALLOC, int)        ? (size_t)__INT_MAX__
                       : MDRIVER_TAKES(MDRIVER_MALLOC, unsigned) ? (size_t)~0U
                                                                 : ~(size_t)0,
#ifndef MDRIVER_INIT
    .restore_statics = 1,
#endif
#ifdef MDRIVER_HEAP_IS_STATIC
    .heap_is_static = 1,
#endif
};

#define MDRIVER_IS_BLANK(text) (!(text) || !*(text))

/* Neither the alignment nor the team need be a constant. */
__attribute__((__constructor__)) static void mdriver_describe(void)
{
#ifdef MDRIVER_ALIGNMENT
    size_t alignment = mdriver_declared_alignment();
    mdriver_adapter.alignment = alignment & (alignment - 1) ? 0 : alignment;
#endif
#ifdef MDRIVER_TEAM
    if (MDRIVER_IS_BLANK(MDRIVER_TEAM.teamname))
        mdriver_adapter.team_problem = "the team has no name";
    else if (MDRIVER_IS_BLANK(MDRIVER_TEAM.name1) || MDRIVER_IS_BLANK(MDRIVER_TEAM.id1))
        mdriver_adapter.team_problem = "the team's first member needs both a name and an id";
#endif
}
