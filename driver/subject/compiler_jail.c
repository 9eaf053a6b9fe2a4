#include "driver/subject/compiler_jail.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver/base/home.h"

#define EVERY_RIGHT ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define READ_FILE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define READ (READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define WRITE \
    (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE)

/* Not all of a prefix: /usr/src and /usr/local are where graders often keep their own files. */
static void add_toolchain(struct words *readable, const char *prefix)
{
    static const char *const parts[] = {"bin", "include", "lib", "lib32", "lib64", "libexec"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        words_add(readable, "%s/%s", prefix, parts[i]);
    glob_t targets;
    glob(arena_format(readable->arena, "%s/*-linux-gnu", prefix), 0, NULL, &targets);
    for (size_t i = 0; i < targets.gl_pathc; i++)
        words_add(readable, "%s", targets.gl_pathv[i]);
    globfree(&targets);
}

static void add_compiler(struct words *readable, const char *compiler)
{
    const char *path = getenv("PATH");
    char *folders = arena_format(readable->arena, "%s", path ? path : "");
    while (folders && !strchr(compiler, '/')) {
        char *candidate = arena_format(readable->arena, "%s/%s", strsep(&folders, ":"), compiler);
        if (access(candidate, X_OK) == 0)
            compiler = candidate;
    }
    char *program = arena_adopt(readable->arena, realpath(compiler, NULL));
    if (!program)
        return;
    words_add(readable, "%s", program);
    char *folder = dirname(program);
    if (strcmp(strrchr(folder, '/'), "/bin") == 0)
        add_toolchain(readable, dirname(folder));
}

bool jail_plan(struct jail *jail, struct arena *arena, struct error *error)
{
    /* The built-in allocators are left out: a submission could include one. */
    static const char *const ours[] = {"adapter", "memlib/memlib.h", "allocators/collector.h",
                                       "driver/worker/adapter.h"};
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 1)
        return fail(error, STATUS_LACKING,
                    "cannot confine the compiler: this machine has no Landlock (%s)\nIt needs "
                    "Linux 5.13 or later with landlock among its security modules.",
                    strerror(errno));
    jail->readable = (struct words){.arena = arena};
    add_toolchain(&jail->readable, "");
    add_toolchain(&jail->readable, "/usr");
    add_compiler(&jail->readable, jail->compiler);
    words_add(&jail->readable, "/etc/ld.so.cache");
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        words_add(&jail->readable, "%s", (char *)arena_adopt(arena, home_path(ours[i])));
    return true;
}

/* A path that cannot be allowed stays forbidden. */
static void allow(int rules, const char *path, uint64_t rights)
{
    struct stat status;
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && !S_ISDIR(status.st_mode))
        rights &= READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;
    struct landlock_path_beneath_attr rule = {.allowed_access = rights, .parent_fd = file};
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(file);
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    getrlimit((__rlimit_resource_t)resource, &limit);
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit((__rlimit_resource_t)resource, &limit) == 0;
}

bool jail_enter(void *context)
{
    const struct jail *jail = context;
    struct landlock_ruleset_attr handled = {.handled_access_fs = EVERY_RIGHT};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return false;
    for (size_t i = 0; i < jail->readable.count; i++)
        allow(rules, jail->readable.list[i], READ);
    allow(rules, jail->scratch, READ | WRITE);
    allow(rules, "/dev/null", READ | WRITE);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, rules, 0) == 0 && lower_limit(RLIMIT_CORE, 0) &&
           lower_limit(RLIMIT_CPU, 10) && lower_limit(RLIMIT_FSIZE, (rlim_t)16 << 20) &&
           lower_limit(RLIMIT_AS, (rlim_t)512 << 20);
}
