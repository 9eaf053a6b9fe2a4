#include "driver/record/survivors.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/memory.h"
#include "driver/base/text.h"

bool runs_a_program(pid_t pid)
{
    char *path = text_format("/proc/%d/exe", pid);
    bool runs = access(path, F_OK) == 0;
    free(path);
    return runs;
}

enum environment { EMPTY, WITHOUT_SETTING, WITH_SETTING };

static enum environment search_environment(pid_t pid, const char *setting)
{
    enum environment found = EMPTY;
    char *path = text_format("/proc/%d/environ", pid), *entry = NULL;
    FILE *file = fopen(path, "re");
    size_t room = 0;
    while (file && found != WITH_SETTING && getdelim(&entry, &room, '\0', file) > 0)
        found = strcmp(entry, setting) == 0 ? WITH_SETTING : WITHOUT_SETTING;
    if (file)
        fclose(file);
    free(entry);
    free(path);
    return found;
}

static bool has_journal(const struct launch *launch, pid_t pid)
{
    for (size_t i = 0; i < launch->other_count; i++)
        if (launch->others[i].pid == pid)
            return true;
    return false;
}

/*
 * False if it cannot be told yet. A process has no journal until its first call, and may later
 * overwrite its environment.
 */
static bool warn_if_survivor(const struct launch *launch, pid_t pid)
{
    if (!runs_a_program(pid))
        return true;
    enum environment found =
        has_journal(launch, pid) ? WITH_SETTING : search_environment(pid, launch->folder_setting);
    if (found == WITH_SETTING)
        notice("mdriver: %s (pid %d) outlives the command, and its later calls are not seen",
               process_name_of(pid).text, pid);
    return found != EMPTY;
}

void survivors_warn(const struct launch *launch)
{
    pid_t *doubtful = NULL;
    size_t count = 0;
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && !warn_if_survivor(launch, pid))
            APPEND(doubtful, count, pid);
    }
    if (processes)
        closedir(processes);

    /* In the middle of an exec, the environment is empty for a moment. */
    enum { TRIES = 8, PAUSE_MICROSECONDS = 250 };
    for (int tries = 0; tries < TRIES && count > 0; tries++) {
        usleep(PAUSE_MICROSECONDS);
        for (size_t i = count; i-- > 0;)
            if (warn_if_survivor(launch, doubtful[i]))
                doubtful[i] = doubtful[--count];
    }
    free(doubtful);
}
