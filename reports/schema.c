#include "reports/schema.h"

#include "driver/result/result.h"

_Static_assert(sizeof(unsigned long) == sizeof(uint64_t) && sizeof(size_t) == sizeof(uint64_t),
               "every count is read and written as 64 bits");

/* Each macro describes a member of the struct that OWNER names. */
#define NAMED(json_name, member, of) \
    .name = (json_name), .type = &(of), .offset = offsetof(OWNER, member)
#define MEMBER(member, of) NAMED(#member, member, of)
#define LENGTH(member) .length = COUNT_OF(((OWNER *)0)->member)
#define LIST(count) .shape = SHAPE_LIST, .count_offset = offsetof(OWNER, count)
#define ARRAY(member, of, count) \
    MEMBER(member, of), LENGTH(member), .shape = SHAPE_ARRAY, .count_offset = offsetof(OWNER, count)
#define KEYED(member, of, by) MEMBER(member, of), LENGTH(member), .shape = SHAPE_KEYED, .key = (by)
#define RECORD(...)                                                               \
    .kind = VALUE_RECORD, .size = sizeof(OWNER), .fields = (const struct field[]) \
    {                                                                             \
        __VA_ARGS__,                                                              \
        {                                                                         \
            0                                                                     \
        }                                                                         \
    }

typedef __typeof__(((struct trace_summary *)0)->common_sizes[0]) common_size;

const char *weight_name(int weight)
{
    static const char *const names[] = {"none", "both", "utilization", "throughput"};
    return names[weight];
}

static const char *status_key(int status)
{
    return run_status_name((enum run_status)status);
}

static const char *call_key(int kind)
{
    return call_name((enum call_kind)kind);
}

static const char *part_key(int part)
{
    return heap_part_name((enum heap_part)part);
}

static bool no_message(const void *diagnosis)
{
    return !((const struct diagnosis *)diagnosis)->message;
}

static bool no_calls(const void *latency)
{
    return ((const struct call_latency *)latency)->count == 0;
}

static bool no_requests(const void *size)
{
    return ((const common_size *)size)->count == 0;
}

static const struct type flag = {.kind = VALUE_FLAG, .size = sizeof(bool)};
static const struct type count = {.kind = VALUE_COUNT, .size = sizeof(uint64_t)};
static const struct type tally = {.kind = VALUE_TALLY, .size = sizeof(uint64_t)};
static const struct type number = {.kind = VALUE_NUMBER, .size = sizeof(double)};
static const struct type text = {.kind = VALUE_TEXT, .size = sizeof(char *)};
static const struct type bands = {.kind = VALUE_BYTES, .size = MAP_ROWS};
static const struct type status_type = {
    .kind = VALUE_CHOICE, .size = sizeof(int), .name = status_key, .choices = RUN_SKIPPED + 1};
static const struct type weight_type = {.kind = VALUE_CHOICE,
                                        .size = sizeof(int),
                                        .name = weight_name,
                                        .choices = WEIGHT_THROUGHPUT + 1};

#define OWNER struct diagnosis
static const struct type diagnosis_type = {
    RECORD({MEMBER(line, tally)}, {MEMBER(message, text), .required = true},
           {MEMBER(details, text)}, {MEMBER(cause, text)}, {MEMBER(reproduce, text)}),
    .absent = no_message};
#undef OWNER

#define OWNER struct timing
static const struct type timing_type = {RECORD({MEMBER(seconds, number)}, {MEMBER(spread, number)},
                                               {MEMBER(samples, number), LIST(sample_count)}),
                                        .one_line = true};
#undef OWNER

#define OWNER struct call_latency
static const struct type call_latency_type = {
    RECORD({MEMBER(count, count)}, {MEMBER(median, number)}, {MEMBER(p99, number)},
           {MEMBER(p999, number)}, {MEMBER(max, number)}, {MEMBER(slowest_line, tally)}),
    .one_line = true, .absent = no_calls};
#undef OWNER

#define OWNER struct latency
static const struct type latency_type = {
    RECORD({MEMBER(clock_nanoseconds, number)}, {KEYED(calls, call_latency_type, call_key)})};
#undef OWNER

#define OWNER struct pause
static const struct type pause_type = {RECORD({MEMBER(op, count)}, {MEMBER(seconds, number)}),
                                       .one_line = true};
#undef OWNER

#define OWNER struct collector_result
static const struct type collector_type = {
    RECORD({MEMBER(collections, count)}, {MEMBER(bytes_reclaimed, count)},
           {MEMBER(surviving_garbage, number)}, {MEMBER(total_pause, number)},
           {MEMBER(longest_pause, number)}, {MEMBER(pauses, pause_type), LIST(pause_count)})};
#undef OWNER

#define OWNER struct moment
static const struct type moment_type = {RECORD({MEMBER(op, count)}, {MEMBER(payload, count)},
                                               {MEMBER(heap, count)}, {MEMBER(filled, bands)}),
                                        .one_line = true};
#undef OWNER

#define OWNER struct growth
static const struct type growth_type = {
    RECORD({MEMBER(line, tally)}, {MEMBER(request, count)}, {MEMBER(grew_by, count)},
           {MEMBER(largest_hole, count)}, {MEMBER(hole_would_fit, flag)}),
    .one_line = true};
#undef OWNER

#define OWNER struct advice
static const struct type advice_type = {
    RECORD({MEMBER(text, text), .required = true}, {MEMBER(gain, number)}), .one_line = true};
#undef OWNER

#define OWNER struct anatomy
static const struct type anatomy_type = {RECORD(
    {KEYED(parts, count, part_key)}, {MEMBER(peak_line, tally)},
    {MEMBER(overhead_per_block, count)}, {MEMBER(total_growths, count)},
    {MEMBER(needless_growths, count)}, {ARRAY(growths, growth_type, growth_count)},
    {ARRAY(advice, advice_type, advice_count)}, {ARRAY(moments, moment_type, moment_count)})};
#undef OWNER

#define OWNER common_size
static const struct type common_size_type = {RECORD({MEMBER(size, count)}, {MEMBER(count, count)}),
                                             .one_line = true, .absent = no_requests};
#undef OWNER

#define OWNER struct trace_summary
static const struct type summary_type = {
    RECORD({KEYED(calls, count, call_key)}, {MEMBER(peak_blocks, count)},
           {MEMBER(largest_request, count)}, {MEMBER(never_freed, count)},
           {MEMBER(common_sizes, common_size_type), LENGTH(common_sizes), .shape = SHAPE_PADDED},
           {MEMBER(lifetime_median, count)}, {MEMBER(lifetime_p90, count)},
           {MEMBER(lifetime_max, count)})};
#undef OWNER

#define OWNER struct trace_result
const struct type shared_trace_type = {
    RECORD({MEMBER(name, text), .required = true}, {MEMBER(path, text)},
           {MEMBER(weight, weight_type), .required = true},
           {MEMBER(summary, summary_type), .shape = SHAPE_POINTER})};

static const struct type trace_type = {RECORD(
    {MEMBER(name, text), .required = true}, {MEMBER(status, status_type), .required = true},
    {MEMBER(ops, count)}, {MEMBER(peak_payload, count)}, {MEMBER(peak_heap, tally)},
    {MEMBER(utilization, number)}, {MEMBER(ops_per_sec, number)}, {MEMBER(error, diagnosis_type)},
    {MEMBER(ceiling, number)}, {MEMBER(libc_ops_per_sec, number)}, {MEMBER(work, number)},
    {MEMBER(reference_work, number)}, {MEMBER(timing, timing_type)},
    {MEMBER(libc_timing, timing_type)}, {MEMBER(latency, latency_type), .shape = SHAPE_POINTER},
    {MEMBER(collector, collector_type), .shape = SHAPE_POINTER},
    {MEMBER(anatomy, anatomy_type), .shape = SHAPE_POINTER})};
#undef OWNER

#define OWNER struct edge_case
static const struct type edge_case_type = {
    RECORD({MEMBER(name, text), .required = true}, {MEMBER(passed, flag)}, {MEMBER(outcome, text)}),
    .one_line = true};
#undef OWNER

#define OWNER struct marks
static const struct type marks_type = {
    RECORD({MEMBER(total, number)}, {MEMBER(most_total, number)}, {MEMBER(correctness, number)},
           {MEMBER(most_correctness, number)}, {MEMBER(performance, number)},
           {MEMBER(most_performance, number)}, {MEMBER(valid_traces, count)},
           {MEMBER(failed_traces, count)}),
    .one_line = true};
#undef OWNER

#define OWNER struct allocator_result
static const struct type allocator_type = {RECORD(
    {MEMBER(name, text), .required = true}, {MEMBER(valid, flag), .required = true},
    {MEMBER(utilization, number)}, {MEMBER(ops_per_sec, number)},
    {MEMBER(libc_ops_per_sec, number)}, {MEMBER(score, number)}, {MEMBER(utilization_term, number)},
    {MEMBER(throughput_term, number)}, {MEMBER(relative_speed, number)}, {MEMBER(spread, number)},
    {MEMBER(ceiling, number)}, {MEMBER(alignment, tally)}, {MEMBER(resident, flag)},
    {MEMBER(static_bytes, count)}, {NAMED("grade", marks, marks_type), .shape = SHAPE_POINTER},
    {MEMBER(build_error, text)}, {MEMBER(notes, text), LIST(note_count)},
    {MEMBER(edge_cases, edge_case_type), LIST(edge_case_count)},
    {MEMBER(traces, trace_type), LIST(trace_count), .required = true})};
#undef OWNER

#define OWNER struct fact
static const struct type fact_type = {RECORD({MEMBER(name, text), .required = true},
                                             {MEMBER(value, text), .required = true},
                                             {MEMBER(origin, text)}),
                                      .one_line = true};
#undef OWNER

#define OWNER struct result
const struct type result_type = {
    RECORD({MEMBER(weight, number), .required = true},
           {MEMBER(allocators, allocator_type), LIST(allocator_count), .required = true},
           {MEMBER(machine, fact_type), LIST(machine_count)},
           {MEMBER(settings, fact_type), LIST(setting_count)})};
#undef OWNER
