#include "driver/record/launch.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/clock.h"
#include "driver/base/home.h"
#include "driver/base/scratch.h"
#include "driver/base/text.h"
#include "driver/record/shared.h"
#include "driver/record/survivors.h"

/* LD_PRELOAD has no quoting, so a path that it would misread is reached through a descriptor. */
static char *preload_variable(const char *path, int file, struct arena *arena)
{
    if (strpbrk(path, " :$"))
        path = arena_format(arena, "/proc/%d/fd/%d", getpid(), file);
    const char *earlier = getenv("LD_PRELOAD");
    return arena_format(arena, "LD_PRELOAD=%s%s%s", path, earlier ? ":" : "",
                        earlier ? earlier : "");
}

static int is_journal(const struct dirent *entry)
{
    return isdigit((unsigned char)entry->d_name[0]) && strlen(entry->d_name) >= JOURNAL_PROGRAM_AT;
}

static void list_processes(struct launch *launch, struct arena *arena)
{
    struct dirent **entries = NULL;
    int count = scandir(launch->folder, &entries, is_journal, alphasort);
    if (count < 0)
        launch->journal_errno = errno;
    size_t most = count > 0 ? (size_t)count : 0;
    struct journal *journals = arena_allocate(arena, most, sizeof *journals);
    struct launched_process *others = arena_allocate(arena, most, sizeof *others);
    struct launched_process *process = NULL;
    arena_adopt(arena, entries);
    launch->others = others;

    for (size_t i = 0; i < most; i++) {
        const char *name = ((struct dirent *)arena_adopt(arena, entries[i]))->d_name;
        journals[i] = (struct journal){arena_format(arena, "%s/%s", launch->folder, name),
                                       name + JOURNAL_PROGRAM_AT};
        if (!process || strncmp(name, entries[i - 1]->d_name, JOURNAL_SERIAL_AT) != 0) {
            pid_t pid = (pid_t)strtol(name + JOURNAL_PID_AT, NULL, 10);
            if (!launch->command && pid == launch->ending.pid)
                launch->command = process = arena_allocate(arena, 1, sizeof *process);
            else
                process = &others[launch->other_count++];
            *process = (struct launched_process){.journals = &journals[i], .pid = pid};
        }
        process->journal_count++;
    }
}

struct following {
    const struct launch_request *request;
    const struct launch *launch;
    struct launch listed;
    struct arena arena;
    double next_listing;
};

static bool follow_command(void *context)
{
    enum { IDLE_SHARE = 50 }; /* a build leaves thousands of journals to list */
    struct following *following = context;
    const struct launch_request *request = following->request;
    if (following->listed.command && request->follow(request->context, following->listed.command))
        return true;
    double start = monotonic_seconds();
    if (request->follow && start >= following->next_listing) {
        arena_release(&following->arena);
        following->listed = *following->launch;
        list_processes(&following->listed, &following->arena);
        following->next_listing = start + IDLE_SHARE * (monotonic_seconds() - start);
    }
    return false;
}

static const char *advice_for(int cause)
{
    switch (cause) {
    case ENOSPC:
    case EDQUOT:
        return " (set TMPDIR to a place with more room)";
    case EACCES:
        return " (if a process changes its user, start the program as that user)";
    case ENOENT:
    case ENOSYS:
    case EPERM:
        return " (if a process confines itself, turn that off)";
    case ENOMEM:
        return " (if a process lowers `ulimit -v` under exec, give a --heap-limit well below that)";
    default:
        return "";
    }
}

static bool fail_to_keep_journals(const struct launch *launch, int cause, struct error *error)
{
    return fail(error, STATUS_LACKING, "cannot write the program's calls in %s: %s%s",
                launch->folder, strerror(cause), advice_for(cause));
}

static bool run_with_board(const struct launch_request *request, char *preload, struct arena *arena,
                           struct launch *launch, struct error *error)
{
    size_t count = 0;
    char **variables = NULL;
    APPEND(variables, count, preload);
    launch->folder_setting = arena_format(arena, "%s=%s", request->folder_variable, launch->folder);
    APPEND(variables, count, launch->folder_setting);
    for (char *const *setting = request->settings; setting && *setting; setting++)
        APPEND(variables, count, *setting);
    APPEND(variables, count, NULL);
    arena_adopt(arena, variables);

    struct following following = {.request = request, .launch = launch};
    struct pastime pastime = {follow_command, &following};
    struct board board = {0};
    int file = open(arena_format(arena, "%s/%s", launch->folder, BOARD_NAME),
                    O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool ran = file >= 0 && write(file, &board, sizeof board) > 0
                   ? foreground_run(request->argv, variables, pastime, &launch->ending, error)
                   : fail_to_keep_journals(launch, errno, error);
    if (ran && pread(file, &board, sizeof board, 0) > 0)
        launch->journal_errno = board.journal_errno;
    close(file);
    arena_release(&following.arena);
    return ran;
}

bool launch_run(const struct launch_request *request, struct arena *arena, struct launch *launch,
                struct error *error)
{
    *launch = (struct launch){.folder = arena_adopt(arena, scratch_folder(error))};
    if (!launch->folder)
        return false;
    const char *path = arena_adopt(arena, built_path(request->library));
    int library = open(path, O_RDONLY | O_CLOEXEC);
    if (library < 0)
        return fail(error, STATUS_LACKING, "cannot read %s: %s (run make)", path, strerror(errno));
    bool ran =
        run_with_board(request, preload_variable(path, library, arena), arena, launch, error);
    close(library);
    if (ran)
        list_processes(launch, arena);
    return ran;
}

bool launch_was_followed(const struct launch *launch, struct error *error)
{
    if (launch->journal_errno)
        return fail_to_keep_journals(launch, launch->journal_errno, error);
    const char *last = launch->ending.name.text;
    if (!launch->command)
        return fail(
            error, STATUS_BAD_INPUT,
            "%s ran without mdriver's library, so its calls were not seen: it is statically "
            "linked, set-user-ID, 32-bit or built with a sanitizer",
            *last ? last : "the command");
    const char *seen = launched_program(launch->command);
    if (strncmp(seen, last, strlen(last)) != 0)
        notice("mdriver: %s became %s, whose calls were not seen unless only the name changed: it "
               "may be statically linked, run as another user, or have lost LD_PRELOAD",
               seen, last);
    survivors_warn(launch);
    return true;
}

int launch_status(const struct launch *launch, const struct error *failure)
{
    int own = failure ? error_report(failure) : STATUS_OK;
    int programs = foreground_status(&launch->ending);
    return programs ? programs : own;
}
