/* Saved results, and every renderer up to the point where it would run gnuplot. */
#include <jansson.h>

#include "driver/bench/score.h"
#include "driver/trace/random.h"
#include "reports/class.h"
#include "reports/compare.h"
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
    report_folder("report", result, result, false, &error);
}

/* As `mdriver grade` does with the results that it resumes from. */
static void grade(FILE *out, struct result *result)
{
    struct error error;
    for (size_t i = 0; i < result->allocator_count; i++) {
        struct marks *marks = arena_allocate(&result->arena, 1, sizeof *marks);
        score_allocator(&default_scoring, &result->allocators[i]);
        *marks = score_marks(&(struct points){1, 20, 80}, &result->allocators[i]);
        result->allocators[i].marks = marks;
    }
    class_summary(&result->arena, result);
    class_report("grades", result, &error);
    result->allocator_count = 1;
    class_feedback(out, result);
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
        grade(written.stream, &result);
        written_release(&written);
    }
    arena_release(&result.arena);
    return 0;
}

struct edit {
    uint64_t random;
    uint64_t odds; /* one value in so many is changed */
};

static json_t *unusual(struct edit *edit, const json_t *value)
{
    static const double numbers[] = {0, 1, 1e-320, 1e-9, 0.5, 4096, 1e12, 1.8e19, 9e29};
    if (json_is_number(value) && random_below(&edit->random, 4))
        return json_real(numbers[random_below(&edit->random, COUNT_OF(numbers))]);
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    if (json_is_string(value) || random_below(&edit->random, 2))
        return json_is_array(value) ? json_array() : json_string("");
    return json_null();
}

/* Returns a new reference to the value or to what replaces it. */
static json_t *change(struct edit *edit, json_t *value)
{
    if (random_below(&edit->random, edit->odds) == 0)
        return unusual(edit, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(value, i, change(edit, json_array_get(value, i)));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        json_object_iter_set_new(value, at, change(edit, json_object_iter_value(at)));
    return json_incref(value);
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);

/* Changed bytes are seldom JSON any more, so half of the time whole values are changed. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    json_t *root = seed % 2 ? json_loadb((char *)bytes, length, 0, NULL) : NULL;
    if (!root)
        return LLVMFuzzerMutate(bytes, length, room);
    json_t *changed = change(&(struct edit){random_mix(seed), 1 + length / 40}, root);
    length = json_dumpb(changed, (char *)bytes, room, JSON_COMPACT);
    json_decref(changed);
    json_decref(root);
    return length < room ? length : room;
}
