#include "driver/bench/machine.h"

#include <gnu/libc-version.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

static const char *processor_name(struct arena *arena, const char *otherwise)
{
    char line[256], name[256] = "";
    FILE *facts = fopen("/proc/cpuinfo", "re");
    while (facts && !*name && fgets(line, sizeof line, facts))
        sscanf(line, "model name : %255[^\n]", name);
    if (facts)
        fclose(facts);
    return arena_format(arena, "%s, %ld cores", *name ? name : otherwise,
                        sysconf(_SC_NPROCESSORS_ONLN));
}

void machine_describe(struct result *result, double loop_seconds_per_op)
{
    struct arena *arena = &result->arena;
    struct utsname system = {0};
    uname(&system);
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));

    const struct fact facts[] = {
        {"processor", processor_name(arena, system.machine), NULL},
        {"system", arena_format(arena, "%s %s %s", system.sysname, system.release, system.machine),
         NULL},
        {"libc", arena_format(arena, "glibc %s", gnu_get_libc_version()), NULL},
        {"compiler", COMPILER, NULL},
        {"mdriver", MDRIVER_VERSION, NULL},
        {"date", arena_format(arena, "%s", date), NULL},
        {"replay loop", arena_format(arena, "%.2f ns an op", loop_seconds_per_op * 1e9), NULL},
    };
    result->machine = memcpy(arena_allocate(arena, 1, sizeof facts), facts, sizeof facts);
    result->machine_count = COUNT_OF(facts) - (isnan(loop_seconds_per_op) ? 1 : 0);
}
