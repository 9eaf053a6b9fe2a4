/*
 * C++ new and delete. The usual ones call malloc and free, and are left to do so. Those of a malloc
 * library do not, so they are made here from the malloc of the library that this is linked into.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "driver/record/preload/journal.h"
#include "driver/record/preload/next.h"

/* Each is passed on with as many arguments as the longest takes, which does the others no harm. */
typedef void *new_function(size_t size, size_t second, size_t third);
typedef void delete_function(void *block, size_t second, size_t third);

/* By their mangled names: plain, nothrow, aligned and sized. A new has its alignment beside it. */
// clang-format off
#define FORMS(each_new, each_delete, new, delete)            \
    each_new(new##m, 0)                                      \
    each_new(new##mRKSt9nothrow_t, 0)                        \
    each_new(new##mSt11align_val_t, second)                  \
    each_new(new##mSt11align_val_tRKSt9nothrow_t, second)    \
    each_delete(delete##Pv)                                  \
    each_delete(delete##PvRKSt9nothrow_t)                    \
    each_delete(delete##PvSt11align_val_t)                   \
    each_delete(delete##PvSt11align_val_tRKSt9nothrow_t)     \
    each_delete(delete##Pvm)                                 \
    each_delete(delete##PvmSt11align_val_t)
#define OPERATORS(each_new, each_delete)                     \
    FORMS(each_new, each_delete, _Znw, _Zdl) /* single */    \
    FORMS(each_new, each_delete, _Zna, _Zda) /* array */
// clang-format on

/* What the program would call without this library, or NULL where ours stands in. */
#define NEW_FIELD(name, alignment) new_function *name;
#define DELETE_FIELD(name) delete_function *name;
static struct {
    OPERATORS(NEW_FIELD, DELETE_FIELD)
} usual;

static void find_usual(const char *name, void *function, const void *malloc_library)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    if (library_of(symbol) != malloc_library)
        memcpy(function, &symbol, sizeof symbol);
}

/* std::get_new_handler, or NULL if the program started with no C++ library. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern void *_ZSt15get_new_handlerv(void) __attribute__((weak, visibility("default")));

/* As early as can be, since dlsym disturbs dlerror. Two threads would find the same. */
__attribute__((constructor)) static void find_once(void)
{
#define FIND_DELETE(name) find_usual(#name, &usual.name, malloc_library);
#define FIND_NEW(name, alignment) FIND_DELETE(name)
    static atomic_bool found;
    if (found || !_ZSt15get_new_handlerv)
        return;
    const void *malloc_library = library_of(dlsym(RTLD_NEXT, "malloc"));
    OPERATORS(FIND_NEW, FIND_DELETE)
    found = true;
}

static bool is_anothers(const void *symbol)
{
    return symbol && library_of(symbol) != library_of(&usual);
}

/* Only C++ can run the new-handler and throw, so a failure is left to the caller's own operator. */
static new_function *callers_operator(const char *name, const void *caller)
{
    Dl_info info;
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol && dladdr(caller, &info))
        symbol = dlsym(dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
    /* After a tail call from a plug-in, the caller is the program that loaded it. */
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes && !is_anothers(symbol); i++)
        symbol = dlsym(dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD), name);
    if (!is_anothers(symbol))
        abort();
    new_function *function;
    memcpy(&function, &symbol, sizeof symbol);
    return function;
}

static void *allocate(size_t size, size_t alignment)
{
    size += size == 0;
    return alignment ? memalign(alignment, size) : malloc(size);
}

#define DEFINE_NEW(name, alignment)                                                               \
    EXPORTED new_function name;                                                                   \
    void *name(size_t size, size_t second, size_t third)                                          \
    {                                                                                             \
        find_once();                                                                              \
        if (usual.name)                                                                           \
            return usual.name(size, second, third);                                               \
        void *block = allocate(size, alignment);                                                  \
        return block ? block                                                                      \
                     : callers_operator(#name, __builtin_return_address(0))(size, second, third); \
    }

#define DEFINE_DELETE(name)                             \
    EXPORTED delete_function name;                      \
    void name(void *block, size_t second, size_t third) \
    {                                                   \
        find_once();                                    \
        if (usual.name)                                 \
            usual.name(block, second, third);           \
        else                                            \
            free(block);                                \
    }

OPERATORS(DEFINE_NEW, DEFINE_DELETE)
