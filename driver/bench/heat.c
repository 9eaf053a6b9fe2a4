/*
 * Every pair is checked, then timed, then checked again: what it did while timed counts only if it
 * is still right afterwards. Checking uses every core; timing runs one worker at a time.
 */
#include "driver/bench/heat.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "driver/base/parallel.h"
#include "driver/bench/pair.h"
#include "driver/bench/sampling.h"

struct heat {
    struct run *run;
    /* A row for each trace: its entrants, then the baseline unless one of them is that. */
    struct pair *pairs;
    size_t row_length, baseline_column, pair_count;
    pthread_mutex_t lock;
    struct error *error;
    bool aborted;
};

static void finish_step(struct heat *heat, const struct pair *pair)
{
    struct run *run = heat->run;
    pthread_mutex_lock(&heat->lock);
    if (pair->error.status != STATUS_OK && !heat->aborted) {
        *heat->error = pair->error;
        heat->aborted = true;
    }
    if (pair->entrant->result && run->plan->progress)
        run->plan->progress(++run->steps_done / run->step_count, pair->outcome->name);
    pthread_mutex_unlock(&heat->lock);
}

static void open_pair(void *context, size_t index)
{
    struct heat *heat = context;
    pair_open(&heat->pairs[index]);
    finish_step(heat, &heat->pairs[index]);
}

static void close_pair(void *context, size_t index)
{
    struct heat *heat = context;
    pair_close(&heat->pairs[index]);
    finish_step(heat, &heat->pairs[index]);
}

static void count_work(void *context, size_t index)
{
    struct heat *heat = context;
    pair_count_work(&heat->pairs[index]);
}

static void move_workers(const struct pair *row, size_t length, const cpu_set_t *cores)
{
    for (size_t i = 0; i < length; i++)
        if (row[i].session.worker)
            sched_setaffinity(row[i].session.worker, sizeof *cores, cores);
}

/* Seconds for one allocator on one trace. A run of few traces can afford more for each. */
static double sample_budget(const struct plan *plan, const struct trace *trace)
{
    const double least = 0.025, whole_run = 0.1, per_op = 0.25e-6, most = 2;
    return fmin(
        fmax(fmax(least, whole_run / (double)plan->trace_count), per_op * (double)trace->op_count),
        most);
}

static void time_row(struct heat *heat, struct pair *row)
{
    struct contestant *contestants = allocate(heat->row_length, sizeof *contestants);
    size_t count = 0;
    for (size_t i = 0; i < heat->row_length; i++)
        if (row[i].session.worker)
            contestants[count++] = (struct contestant){
                .context = &row[i],
                .starts_cold =
                    row[i].entrant->subject->kind != SUBJECT_MEMLIB && row[i].entrant->result};
    /* The baseline alone would be compared with nothing. */
    if (count == 1 && !((struct pair *)contestants->context)->entrant->result)
        count = 0;

    /* Cores can differ in speed, so all take turns on one, and the driver sleeps on it too. */
    cpu_set_t allowed, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_getaffinity(0, sizeof allowed, &allowed);
    sched_setaffinity(0, sizeof one, &one);
    move_workers(row, heat->row_length, &one);

    sampling_run(contestants, count, pair_sample,
                 sample_budget(heat->run->plan, row->pairing.trace), &heat->run->result->arena);
    for (size_t i = 0; i < count; i++) {
        struct pair *pair = contestants[i].context;
        pair->outcome->timing = contestants[i].timing;
        pair_clock_ops(pair);
    }
    move_workers(row, heat->row_length, &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
    free(contestants);
}

static void compare_with_baseline(const struct heat *heat, const struct pair *row)
{
    const struct pair *baseline = &row[heat->baseline_column];
    for (size_t i = 0; i < heat->row_length && baseline->outcome->status == RUN_OK; i++) {
        struct trace_result *outcome = row[i].outcome;
        outcome->libc_timing = baseline->outcome->timing;
        outcome->libc_ops_per_sec = baseline->outcome->ops_per_sec;
        outcome->reference_work = baseline->outcome->work;
    }
    if (!isnan(baseline->loop_seconds)) {
        heat->run->loop_seconds += baseline->loop_seconds;
        heat->run->loop_ops += (double)baseline->outcome->ops;
    }
}

static bool is_libc(const struct subject *subject)
{
    return subject->kind == SUBJECT_MALLOC && !subject->library;
}

static void line_up(struct heat *heat, struct entrant *entrants, size_t entrant_count,
                    size_t first_trace, size_t trace_count)
{
    struct run *run = heat->run;
    heat->baseline_column = entrant_count;
    for (size_t i = entrant_count; i-- > 0;)
        if (run->plan->check_only ||
            (is_libc(entrants[i].subject) && is_libc(run->baseline.subject)))
            heat->baseline_column = i;
    heat->row_length = entrant_count + (heat->baseline_column == entrant_count);
    heat->pair_count = heat->row_length * trace_count;
    heat->pairs = allocate(heat->pair_count, sizeof *heat->pairs);
    for (size_t i = 0; i < heat->pair_count; i++) {
        size_t column = i % heat->row_length;
        pair_init(&heat->pairs[i], run, column < entrant_count ? &entrants[column] : &run->baseline,
                  first_trace + i / heat->row_length, column, heat->row_length,
                  column == heat->baseline_column);
    }
}

bool heat_run(struct run *run, size_t first_entrant, size_t entrant_count, size_t first_trace,
              size_t trace_count, struct error *error)
{
    const struct plan *plan = run->plan;
    struct heat heat = {.run = run, .lock = PTHREAD_MUTEX_INITIALIZER, .error = error};
    line_up(&heat, run->entrants + first_entrant, entrant_count, first_trace, trace_count);

    parallel_for(heat.pair_count, open_pair, &heat);
    if (plan->work_reference && !heat.aborted)
        parallel_for(heat.pair_count, count_work, &heat);
    for (size_t i = 0; i < heat.pair_count && !heat.aborted; i++) {
        if (i % heat.row_length == 0 && !plan->check_only && !plan->work_reference)
            time_row(&heat, &heat.pairs[i]);
        finish_step(&heat, &heat.pairs[i]);
    }
    if (!heat.aborted)
        parallel_for(heat.pair_count, close_pair, &heat);

    for (size_t i = 0; i < heat.pair_count; i++) {
        if (i % heat.row_length == 0 && !plan->check_only)
            compare_with_baseline(&heat, &heat.pairs[i]);
        if (run->reference_work && heat.pairs[i].is_baseline)
            run->reference_work[first_trace + i / heat.row_length] = heat.pairs[i].outcome->work;
        session_close(&heat.pairs[i].session);
        pair_pass_on_remarks(&heat.pairs[i]);
    }
    free(heat.pairs);
    return !heat.aborted;
}
