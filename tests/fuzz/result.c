/* Saved results, and every renderer up to the point where it would run gnuplot. */
#include "reports/compare.h"
#include "reports/explain.h"
#include "reports/folder.h"
#include "reports/gnuplot.h"
#include "reports/merge.h"
#include "tests/fuzz/fuzz.h"

/* These replace the driver's, so that nothing is written or started. */
void folder_open(struct folder *folder, struct arena *arena, const char *path)
{
    *folder = (struct folder){.arena = arena, .path = path, .failed = true};
}

char *gnuplot_print(struct arena *arena, struct bytes script, struct error *error)
{
    (void)script, (void)error;
    return arena_format(arena, "\f\n");
}

static void render(FILE *out, const struct result *result, const struct table_style *style)
{
    struct error error;
    report_table(out, result, style);
    report_csv(out, result);
    report_terminal_plots(out, result, style->width, &error);
    report_folder("report", result, false, &error);
    const struct allocator_result *first = result->allocators;
    if (first->trace_count && first->traces->anatomy)
        report_explanation(out, first, first->traces, style->width, style->colour);
}

/* Reads back what was saved, then compares and merges the two. */
static void save_and_compare(FILE *out, const struct result *result,
                             const struct table_style *style)
{
    struct error error;
    struct written saved;
    struct result parts[] = {*result, {.weight = 0}}, merged = {0};
    report_json(written_open(&saved), result);
    fflush(saved.stream);
    require(report_json_parse("saved", saved.text, saved.length, &parts[1], &error), error.message);
    if (compare_check(result, &parts[1], &error)) {
        compare_print(out, result, &parts[1], style);
        compare_regressions(result, &parts[1], 0);
    }
    if (merge_results(parts, (const char *[]){"a.json", "b.json"}, 2, &merged, &error))
        report_table(out, &merged, style);
    arena_release(&merged.arena);
    arena_release(&parts[1].arena);
    written_release(&saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct result result = {0};
    struct error error;
    if (report_json_parse("input", (const char *)bytes, length, &result, &error)) {
        struct table_style style = {.verbosity = (int)(length % 3),
                                    .tabs = length % 7 == 0,
                                    .colour = length % 2,
                                    .width = 20 + (int)(length % 101)};
        struct written written;
        render(written_open(&written), &result, &style);
        save_and_compare(written.stream, &result, &style);
        written_release(&written);
    }
    arena_release(&result.arena);
    return 0;
}
