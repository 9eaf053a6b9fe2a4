#include "driver/cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "driver/cli/outputs.h"
#include "reports/format.h"

enum { BAR_WIDTH = 20, BEFORE_NAME = BAR_WIDTH + 10 };

static bool shown;

void progress_show(double done, const char *what)
{
    int room = terminal_width(STDERR_FILENO) - BEFORE_NAME;
    if (!terminal_takes_escapes(STDERR_FILENO) || room < 8)
        return;
    struct arena arena = {0};
    fprintf(stderr, "\r[%-*.*s] %3.0f%% %s\033[K", BAR_WIDTH, (int)(done * BAR_WIDTH),
            "####################", 100 * done, display_name(&arena, what ? what : "", room));
    arena_release(&arena);
    shown = true;
}

void progress_clear(void)
{
    if (shown)
        fputs("\r\033[K", stderr);
    shown = false;
}
