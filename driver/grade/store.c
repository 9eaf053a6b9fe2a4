#include "driver/grade/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/hash.h"
#include "driver/base/output.h"
#include "driver/base/text.h"
#include "driver/subject/compiler_probe.h"
#include "driver/subject/source_stage.h"
#include "reports/reports.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash_bytes(hash, "", 1);
}

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return hash_bytes(hash, &number, sizeof number);
}

static uint64_t hash_trace(uint64_t hash, const struct planned_trace *planned)
{
    const struct trace *trace = planned->trace;
    hash = hash_text(hash, planned->name);
    hash = hash_number(hash, trace->op_count ? trace_line(trace, trace->op_count - 1) : 0);
    hash = hash_bytes(hash, trace->ops, trace->op_count * sizeof *trace->ops);
    return hash_bytes(hash, trace->operands, trace->operand_count * sizeof *trace->operands);
}

/* The instructor's own files, as the compiler is given them. */
static uint64_t hash_course_files(uint64_t hash, const struct build_options *build)
{
    struct arena arena = {0};
    hash = hash_number(hash, build->headers ? headers_fingerprint(build->headers) : 0);
    for (size_t i = 0; i < build->extra_source_count; i++) {
        hash = hash_number(hash, sources_fingerprint(build->extra_sources[i]));
        hash = hash_number(hash, headers_fingerprint(folder_of(build->extra_sources[i], &arena)));
    }
    arena_release(&arena);
    return hash;
}

bool store_open(struct store *store, const char *folder, const struct plan *plan,
                const char *const *patterns, struct error *error)
{
    const struct build_options *build = &plan->build;
    uint64_t compiler;
    if (!compiler_identify(&compiler, error))
        return false;
    const char *texts[] = {MDRIVER_VERSION, getenv("CC"), build->cflags};
    const uint64_t numbers[] = {
        plan->alignment, plan->heap_limit,  plan->check_level, build->heap_limit,
        build->m32,      build->count_work, compiler,          (uint64_t)(plan->timeout * 1e6)};
    uint64_t hash = hash_bytes(HASH_START, numbers, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_text(hash, texts[i]);
    for (; *patterns; patterns++)
        hash = hash_text(hash, *patterns);
    hash = hash_course_files(hash, build);
    for (size_t i = 0; i < plan->trace_count; i++)
        hash = hash_trace(hash, &plan->traces[i]);
    *store = (struct store){folder, hash};
    return output_make_folder(folder, error);
}

static char *path_of(const struct store *store, const struct submission *submission)
{
    return text_format("%s/%s.json", store->folder, submission->file_stem);
}

static struct short_text fingerprint(const struct store *store, const struct submission *submission)
{
    struct short_text digits;
    snprintf(digits.text, sizeof digits.text, "%016" PRIx64,
             hash_number(store->fingerprint, submission->fingerprint));
    return digits;
}

bool store_load(const struct store *store, const struct submission *submission,
                struct result *result)
{
    char *path = path_of(store, submission);
    struct error ignored;
    bool current = report_json_load(path, result, &ignored) && result->allocator_count == 1 &&
                   result->setting_count == 1 &&
                   strcmp(result->settings->value, fingerprint(store, submission).text) == 0;
    free(path);
    if (!current) {
        arena_release(&result->arena);
        *result = (struct result){0};
    }
    return current;
}

bool store_save(const struct store *store, const struct submission *submission,
                const struct result *result, struct error *error)
{
    struct short_text digits = fingerprint(store, submission);
    struct result stamped = *result;
    stamped.settings = &(struct fact){"fingerprint", digits.text, NULL};
    stamped.setting_count = 1;
    char *path = path_of(store, submission);
    struct output output;
    bool opened = output_open(&output, path, error);
    free(path);
    if (opened)
        report_json(output.stream, &stamped);
    return opened && output_commit(&output, error);
}
