#include "driver/cli/outputs.h"

#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "driver/base/input.h"
#include "reports/class.h"

enum { USUAL_WIDTH = 100, LEAST_WIDTH = 20, MOST_WIDTH = 1000, DETAILED = 2 };

const struct flag_group output_flags = {
    "Output",
    (const struct flag[]){
        {'v', "verbose", "[N]", "0: the ranking; 1: each trace (default); 2: as -V",
         .kind = FLAG_LEVEL},
        {'V', "details", .help = "also show latency, collections and more columns"},
        {'T', "tabs", .help = "print the table with tabs, for scripts"},
        {0, "json", "FILE", .help = "save the results; - is standard output"},
        {0, "csv", "FILE", .help = "save a row for each allocator and trace"},
        {0, "report", "DIR", .help = "write index.html, the plots and their data"},
        {0, "png", .help = "with --report, draw each plot as a PNG file too"},
        {0, "plot", .help = "draw plots in the terminal"},
        {0},
    },
};

int terminal_width(int descriptor)
{
    struct winsize size;
    const char *columns = getenv("COLUMNS");
    long width = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                 : columns ? strtol(columns, NULL, 10)
                           : 0;
    return width >= LEAST_WIDTH && width <= MOST_WIDTH ? (int)width : USUAL_WIDTH;
}

bool terminal_takes_escapes(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && kind && strcmp(kind, "dumb") != 0;
}

struct table_style terminal_style(void)
{
    const char *no_colour = getenv("NO_COLOR");
    return (struct table_style){
        .verbosity = 1,
        .colour = terminal_takes_escapes(STDOUT_FILENO) && !(no_colour && *no_colour),
        .width = terminal_width(STDOUT_FILENO),
    };
}

static bool open_file(struct outputs *outputs, struct output *output, const struct node *flag,
                      struct error *error)
{
    const char *path = NULL;
    if (!node_text(flag, &path, error))
        return false;
    if (!path)
        return true;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        if (!outputs->text || outputs->plot)
            return fail(error, STATUS_BAD_INPUT, "%s - needs standard output to itself", flag->key);
        outputs->text = NULL;
        path = "-";
    }
    return output_spares(path, NULL, 0, error) && output_open(output, path, error);
}

/* The files need not exist yet. */
static bool same_destination(const char *a, const char *b)
{
    struct arena arena = {0};
    const char *folders[] = {
        arena_adopt(&arena, realpath(dirname(arena_format(&arena, "%s", a)), NULL)),
        arena_adopt(&arena, realpath(dirname(arena_format(&arena, "%s", b)), NULL))};
    bool same = folders[0] && folders[1] && strcmp(folders[0], folders[1]) == 0 &&
                strcmp(basename(arena_format(&arena, "%s", a)),
                       basename(arena_format(&arena, "%s", b))) == 0;
    arena_release(&arena);
    return same;
}

bool outputs_open(struct outputs *outputs, const struct arguments *arguments, struct error *error)
{
    *outputs = (struct outputs){.plot = arguments_get(arguments, "plot"),
                                .png = arguments_get(arguments, "png"),
                                .text = stdout,
                                .style = terminal_style()};
    uint64_t level = 1;
    if (!node_integer(arguments_get(arguments, "verbose"), 0, 9, &level, error) ||
        !node_text(arguments_get(arguments, "report"), &outputs->folder, error))
        return false;
    outputs->style.verbosity =
        arguments_get(arguments, "details") || level > DETAILED ? DETAILED : (int)level;
    outputs->style.tabs = arguments_get(arguments, "tabs");
    if (outputs->png && !outputs->folder)
        return fail(error, STATUS_BAD_INPUT, "--png needs --report DIR");
    if (outputs->folder && class_is_in(outputs->folder))
        return fail(error, STATUS_BAD_INPUT,
                    "a report would replace the gradebook in %s: name another folder",
                    outputs->folder);
    if ((outputs->folder && !output_make_folder(outputs->folder, error)) ||
        !open_file(outputs, &outputs->json, arguments_get(arguments, "json"), error) ||
        !open_file(outputs, &outputs->csv, arguments_get(arguments, "csv"), error))
        return false;
    if (outputs->json.draft && outputs->csv.draft &&
        same_destination(outputs->json.path, outputs->csv.path))
        return fail(error, STATUS_BAD_INPUT, "--json and --csv name the same file");
    return true;
}

/* Any source or header may be part of an allocator, a reference or a submission. */
static bool is_source_code(const char *path)
{
    char *target = realpath(path, NULL);
    bool is_code = target && (fnmatch("*.[ch]", path, 0) == 0 || fnmatch("*.[ch]", target, 0) == 0);
    free(target);
    return is_code;
}

bool output_spares(const char *output, const char *const *inputs, size_t count, struct error *error)
{
    if (!output)
        return true;
    if (is_source_code(output))
        return fail(error, STATUS_BAD_INPUT,
                    "the output would overwrite an input or other source code, %s", output);
    for (size_t i = 0; i < count && strcmp(output, "-") != 0; i++)
        if (inputs[i] && input_is_same_file(output, inputs[i]))
            return fail(error, STATUS_BAD_INPUT, "the output would overwrite an input, %s",
                        inputs[i]);
    return true;
}

bool outputs_write_files(struct outputs *outputs, const struct result *result,
                         void (*write_csv)(FILE *, const struct result *), struct error *error)
{
    /* One output's failure does not cost the others. */
    bool written = true;
    if (outputs->json.stream) {
        report_json(outputs->json.stream, result);
        written &= output_commit(&outputs->json, error);
    }
    if (outputs->csv.stream) {
        write_csv(outputs->csv.stream, result);
        written &= output_commit(&outputs->csv, error);
    }
    return written;
}

bool outputs_write(struct outputs *outputs, const struct result *result, struct error *error)
{
    bool written = outputs_write_files(outputs, result, report_csv, error);
    if (outputs->text)
        report_table(outputs->text, result, &outputs->style);
    else
        for (size_t i = 0; i < result->allocator_count; i++)
            if (!result->allocators[i].valid)
                report_findings(stderr, &result->allocators[i], false);
    if (outputs->folder) {
        if (report_folder(outputs->folder, result, outputs->baseline, outputs->png, error))
            notice("The report is in %s/index.html", outputs->folder);
        else
            written = false;
    }
    if (outputs->plot)
        written &= report_terminal_plots(stdout, result, outputs->style.width, error);
    return written;
}

void outputs_close(struct outputs *outputs)
{
    output_discard(&outputs->json);
    output_discard(&outputs->csv);
}
