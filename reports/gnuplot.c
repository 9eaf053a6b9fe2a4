/*
 * Starting gnuplot costs more than ten plots, so each process draws many. Images come from its
 * standard output, as it would not notice a full disk.
 */
#include "reports/gnuplot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/output.h"
#include "driver/base/parallel.h"
#include "driver/base/process.h"
#include "driver/base/scratch.h"
#include "reports/svg.h"

enum { MOST_SECONDS = 600, MOST_OUTPUT = 1 << 30, PLOTS_FOR_A_PROCESS = 48 };

static bool run(struct arena *arena, const char *const *argv, const char *folder,
                struct bytes *printed, struct error *error)
{
    struct captured captured;
    if (!process_run(&(struct command){.argv = argv, .folder = folder}, MOST_SECONDS, MOST_OUTPUT,
                     &captured))
        return fail(error, STATUS_LACKING,
                    "no plots: cannot run gnuplot: %s (on Debian or Ubuntu: sudo apt install "
                    "gnuplot-nox)",
                    strerror(errno));
    *printed = (struct bytes){arena_adopt(arena, captured.out), captured.out_length};
    arena_adopt(arena, captured.err);
    /* Warnings may come first. */
    size_t skipped = captured.err_length > 1000 ? captured.err_length - 1000 : 0;
    return captured.status == 0 ||
           fail(error, STATUS_LACKING, "no plots: gnuplot failed (5.4 or later is needed)\n%s",
                captured.err + skipped);
}

/* Plots `first`, `first + stride` and so on, in one format. */
struct batch {
    const char *folder;
    struct plot *const *plots;
    size_t count, first, stride;
    bool png, drawn;
    struct error error;
};

static void draw_batch(void *batches, size_t index)
{
    struct batch *batch = (struct batch *)batches + index;
    struct arena *arena = batch->plots[0]->arena;
    const char **argv = arena_allocate(arena, batch->count + 5, sizeof *argv), **next = argv;
    *next++ = "gnuplot";
    *next++ = "-d";
    if (batch->png) {
        *next++ = "-e";
        *next++ = "png = 1";
    }
    for (size_t i = batch->first; i < batch->count; i += batch->stride)
        *next++ = arena_format(arena, "%s.gp", batch->plots[i]->name);

    struct bytes rest = {0};
    const char *ending = batch->png ? "IEND\xae\x42\x60\x82" : "</svg>\n";
    batch->drawn = run(arena, argv, batch->folder, &rest, &batch->error);
    for (size_t i = batch->first; batch->drawn && i < batch->count; i += batch->stride) {
        char *end = rest.start ? memmem(rest.start, rest.length, ending, strlen(ending)) : NULL;
        if (!end) {
            batch->drawn = fail(&batch->error, STATUS_LACKING, "no plots: gnuplot did not draw %s",
                                batch->plots[i]->name);
            break;
        }
        struct bytes image = {rest.start, (size_t)(end - rest.start) + strlen(ending)};
        rest = (struct bytes){rest.start + image.length, rest.length - image.length};
        if (batch->png)
            batch->plots[i]->png = image;
        else
            batch->plots[i]->svg = svg_tidy(arena, image);
    }
}

bool gnuplot_draw(const char *folder, struct plot *const *plots, size_t count, bool png,
                  struct error *error)
{
    size_t stride = count < 2 ? count : 2 * (1 + count / (2 * (size_t)PLOTS_FOR_A_PROCESS));
    size_t batch_count = png ? 2 * stride : stride;
    struct batch *batches = allocate(batch_count, sizeof *batches);
    for (size_t i = 0; i < batch_count; i++)
        batches[i] = (struct batch){.folder = folder,
                                    .plots = plots,
                                    .count = count,
                                    .first = i < stride ? i : i - stride,
                                    .stride = stride,
                                    .png = i >= stride};
    parallel_for(batch_count, draw_batch, batches);
    bool drawn = true;
    for (size_t i = 0; drawn && i < batch_count; i++) {
        drawn = batches[i].drawn;
        if (!drawn)
            *error = batches[i].error;
    }
    free(batches);
    return drawn;
}

char *gnuplot_print(struct arena *arena, struct bytes script, struct error *error)
{
    const char *folder = arena_adopt(arena, scratch_folder(error));
    struct bytes printed = {0};
    bool done =
        folder &&
        output_write_file(arena_format(arena, "%s/plot.gp", folder), script.start, script.length,
                          error) &&
        run(arena, (const char *[]){"gnuplot", "-d", "plot.gp", NULL}, folder, &printed, error);
    return done ? printed.start : NULL;
}
