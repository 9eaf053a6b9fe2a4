#include "driver/subject/source_binding.h"

#include <stdio.h>
#include <string.h>

#include "driver/base/text.h"

static const struct {
    const char *macro;
    unsigned parameter_count;
} roles[ROLE_COUNT] = {{"INIT", 0},    {"MALLOC", 1}, {"FREE", 1},
                       {"REALLOC", 2}, {"CALLOC", 2}, {"MEMALIGN", 2}};

static const struct interface {
    struct function_names names;
    bool needs_init, may_call_sbrk, has_buffer;
} interfaces[] = {
    {{{MM_NAMES}}, .needs_init = true},
    {{{"InitMyMalloc", "MyMalloc", "MyFree"}}, .may_call_sbrk = true, .has_buffer = true},
    {{{NULL, "mymalloc", "myfree", "myrealloc", "mycalloc"}}, .may_call_sbrk = true},
    {{{LIBC_NAMES}}, .may_call_sbrk = true},
};

static const char *const foreign_functions[] = {
    "malloc",         "calloc",        "realloc",        "reallocarray", "free",
    "memalign",       "aligned_alloc", "posix_memalign", "valloc",       "pvalloc",
    "strdup",         "strndup",       "asprintf",       "vasprintf",    "mmap",
    "mmap64",         "mremap",        "shmat",          "sbrk",         "brk",
    "open_memstream", "__libc_malloc", "__sbrk",         "__mmap",       "__libc_calloc",
    "__libc_realloc"};

/* What the worker offers. The shim in the adapter stands in front of mem_sbrk. */
static const char *const host_functions[] = {"mem_sbrk",
                                             "mem_heap_lo",
                                             "mem_heap_hi",
                                             "mem_heapsize",
                                             "mem_pagesize",
                                             "mem_memcpy",
                                             "mem_memset",
                                             "mem_read",
                                             "mem_write",
                                             "__wrap_memcpy",
                                             "__wrap_memmove",
                                             "__wrap_memset",
                                             "__wrap_mem_memcpy",
                                             "__wrap_mem_memset",
                                             "__sanitizer_cov_trace_pc",
                                             "mdriver_foreign_memory"};

static const char *const renamed_by_some[] = {"sbrk",     "heap_lo", "heap_hi", "heapsize",
                                              "pagesize", "memcpy",  "memset"};
static const char *const heap_controls[] = {"mem_init", "mem_deinit", "mem_reset_brk"};
static const char *const checkers[] = {"mm_checkheap", "mm_check"};

struct binder {
    const struct c_outline *outline;
    const struct interface *interface;
    struct binding binding;
    struct arena *arena;
    FILE *macros, *prototypes;
};

static const struct c_name *find(const struct binder *binder, const char *name)
{
    return c_outline_find(binder->outline, name ? name : "");
}

static bool needs(const struct binder *binder, const char *function)
{
    return find(binder, function)->is_used && !find(binder, function)->is_defined;
}

/* The outline was read with stdbool.h, which made such a source's "bool" into "_Bool". */
static bool has_own_bool(const struct binder *binder)
{
    return find(binder, "_Bool")->is_variable;
}

static void declare(struct binder *binder, const struct c_name *function)
{
    if (function->is_defined && function->prototype && !function->is_static &&
        !(has_own_bool(binder) && strstr(function->prototype, "_Bool")))
        fprintf(binder->prototypes, "%s;\n", function->prototype);
}

static void bind(struct binder *binder, const char *macro, const struct c_name *function)
{
    fprintf(binder->macros, "#define MDRIVER_%s %s\n", macro, function->name);
}

static bool is_callable(const struct c_name *function)
{
    return function->is_defined && function->is_declared;
}

static void bind_roles(struct binder *binder, const char *source)
{
    const struct interface *interface = binder->interface;
    for (int role = ROLE_COUNT - 1; role >= 0; role--) {
        const char *name = interface->names.of[role];
        const struct c_name *function = find(binder, name);
        unsigned wanted = roles[role].parameter_count;
        bool required = role == ROLE_MALLOC || role == ROLE_FREE ||
                        (role == ROLE_INIT && interface->needs_init);
        declare(binder, function);
        bool fits = is_callable(function) && function->parameter_count == wanted;
        binder->binding.functions.of[role] = fits ? name : NULL;
        if (fits)
            bind(binder, roles[role].macro, function);
        else if (is_callable(function) && role <= ROLE_REALLOC)
            binder->binding.problem =
                arena_format(binder->arena, "%s: %s must take %u parameter%s, and takes %u", source,
                             name, wanted, plural(wanted), function->parameter_count);
        else if (required)
            binder->binding.problem =
                arena_format(binder->arena, "%s: there is no function %s", source, name);
    }
}

static void bind_extras(struct binder *binder)
{
    bool has_checker = false;
    for (size_t i = 0; i < COUNT_OF(checkers); i++) {
        const struct c_name *checker = find(binder, checkers[i]);
        declare(binder, checker);
        if (has_checker || !is_callable(checker) || checker->parameter_count > 1 ||
            checker->takes_pointer)
            continue;
        has_checker = true;
        fprintf(binder->macros, "#define MDRIVER_CHECK (%s)(%s)\n#define MDRIVER_CHECK_%s\n",
                checker->name, checker->parameter_count ? "0" : "", i ? "ANSWERS" : "MAY_ANSWER");
    }
    const struct c_name *alignment = find(binder, "mm_alignment");
    declare(binder, alignment);
    if (is_callable(alignment) && alignment->parameter_count == 0)
        fputs("#define MDRIVER_ALIGNMENT mm_alignment()\n", binder->macros);
    else if (find(binder, "ALIGNMENT")->is_constant)
        fputs("#define MDRIVER_ALIGNMENT ALIGNMENT + 0\n", binder->macros);
    if (find(binder, "team")->is_initialised && find(binder, "teamname")->is_used &&
        find(binder, "name1")->is_used && find(binder, "id1")->is_used)
        fputs("#define MDRIVER_TEAM team\n", binder->macros);
    if (binder->interface->has_buffer && !needs(binder, "sbrk") && !needs(binder, "mem_sbrk"))
        fputs("#define MDRIVER_HEAP_IS_STATIC\n", binder->macros);
    /* The worker finds a collector's functions by name. */
    if (!find(binder, "gc_set_roots")->is_defined)
        words_add(&binder->binding.flags, "-fvisibility=hidden");
}

static void redirect(struct binder *binder, const char *function, const char *target)
{
    if (needs(binder, function))
        fprintf(binder->macros, "#pragma redefine_extname %s %s\n", function, target);
}

static void route_calls(struct binder *binder)
{
    struct words *flags = &binder->binding.flags;
    for (size_t i = 0; i < COUNT_OF(renamed_by_some); i++) {
        const char *name = arena_format(binder->arena, "mm_%s", renamed_by_some[i]);
        if (!find(binder, name)->is_variable)
            redirect(binder, name, arena_format(binder->arena, "mem_%s", renamed_by_some[i]));
    }
    for (size_t i = 0; i < COUNT_OF(heap_controls); i++)
        redirect(binder, heap_controls[i], "mdriver_keep_heap");
    if (binder->interface->may_call_sbrk)
        redirect(binder, "sbrk", "mem_sbrk");
    if (needs(binder, "mm_sbrk"))
        fputs("#define MDRIVER_NEEDS_MM_NAMES\n", binder->macros);
    const struct c_name *grow = find(binder, needs(binder, "mem_sbrk") ? "mem_sbrk" : "mm_sbrk");
    if (grow->is_declared && !grow->is_defined && grow->parameter_count == 1)
        bind(binder, "SBRK", grow);
    words_add(flags, "-Wl,--wrap=mem_sbrk");
    for (size_t i = 0; i < COUNT_OF(host_functions); i++)
        words_add(flags, "-Wl,--ignore-unresolved-symbol=%s", host_functions[i]);

    /* A call that the outline cannot see is wrapped all the same, and then fails to link. */
    fputs("#define MDRIVER_FOREIGN_FUNCTIONS(each)", binder->macros);
    for (size_t i = 0; i < COUNT_OF(foreign_functions); i++) {
        if (needs(binder, foreign_functions[i]))
            fprintf(binder->macros, " each(%s)", foreign_functions[i]);
        if (!find(binder, foreign_functions[i])->is_defined)
            words_add(flags, "-Wl,--wrap=%s", foreign_functions[i]);
    }
    fputs("\n", binder->macros);
}

/* The first whose malloc is there; failing that, the first of which anything is. */
static const struct interface *choose_interface(const struct binder *binder)
{
    static const enum role telling[] = {ROLE_MALLOC, ROLE_INIT, ROLE_FREE};
    for (size_t role = 0; role < COUNT_OF(telling); role++)
        for (size_t i = 0; i < COUNT_OF(interfaces); i++)
            if (find(binder, interfaces[i].names.of[telling[role]])->is_defined)
                return &interfaces[i];
    return NULL;
}

struct binding binding_choose(const struct c_outline *outline, const char *source,
                              struct arena *arena)
{
    struct binder binder = {.outline = outline, .arena = arena, .binding.flags.arena = arena};
    char *macros, *prototypes;
    size_t macros_length, prototypes_length;
    binder.macros = memory_stream(&macros, &macros_length);
    binder.prototypes = memory_stream(&prototypes, &prototypes_length);
    if (has_own_bool(&binder))
        fputs("#define MDRIVER_HAS_OWN_BOOL\n", binder.prototypes);
    binder.interface = choose_interface(&binder);
    if (binder.interface) {
        bind_roles(&binder, source);
        bind_extras(&binder);
        route_calls(&binder);
    } else {
        binder.binding.problem = arena_format(
            arena, "%s: there is no allocator here: no mm_malloc, MyMalloc, mymalloc or malloc",
            source);
    }
    if (find(&binder, "mem_sbrk")->is_defined)
        binder.binding.problem = arena_format(
            arena, "%s: mem_sbrk comes from mdriver; leave memlib.c out of the build", source);
    fclose(binder.macros);
    fclose(binder.prototypes);
    binder.binding.macros = arena_adopt(arena, macros);
    binder.binding.prototypes = arena_adopt(arena, prototypes);
    return binder.binding;
}
