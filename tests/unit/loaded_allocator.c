#include "tests/unit/loaded_allocator.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/home.h"
#include "driver/base/text.h"
#include "memlib_control.h"

#include <cmocka.h>

static void find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    if (!address)
        fail_msg("%s is not exported", name);
    memcpy(function, &address, sizeof address);
}

struct loaded_allocator allocator_start(const char *name)
{
    char *file = text_format("%s/%s.so", strchr(name, '+') ? "variants" : "allocators", name);
    char *path = built_path(file);
    void *library = dlopen(path, RTLD_NOW);
    free(file);
    free(path);
    if (!library)
        fail_msg("%s", dlerror());

    struct loaded_allocator mm;
    find(library, "mm_init", &mm.init);
    find(library, "mm_malloc", &mm.malloc);
    find(library, "mm_free", &mm.free);
    find(library, "mm_realloc", &mm.realloc);
    find(library, "mm_calloc", &mm.calloc);
    find(library, "mm_memalign", &mm.memalign);
    find(library, "mm_check", &mm.check);
    find(library, "mm_alignment", &mm.alignment);
    assert_int_not_equal(mem_reserve(MEM_DEFAULT_LIMIT), 0);
    assert_int_equal(mm.init(), 0);
    return mm;
}
