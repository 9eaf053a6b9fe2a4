/* Failures with their diagnosis, edge cases and notes. */
#include "reports/findings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "reports/columns.h"
#include "reports/reports.h"

enum { MOST_REPEATED = 2, MOST_LISTED = 24, LINE_WIDTH = 80 };

struct printer {
    FILE *out;
    bool colour;
    const char *heading; /* printed before the first finding, or NULL */
    struct arena arena;
};

static void say(struct printer *printer, enum tone tone, const char *text)
{
    if (printer->heading) {
        fputc('\n', printer->out);
        print_toned(printer->out, printer->heading, TONE_STRONG, printer->colour);
        fputc('\n', printer->out);
        printer->heading = NULL;
    }
    print_toned(printer->out, arena_adopt(&printer->arena, text_printable(text)), tone,
                printer->colour);
    fputc('\n', printer->out);
}

static void say_indented(struct printer *printer, const char *label, const char *text)
{
    if (text)
        text_print_lines(printer->out, "    ", arena_format(&printer->arena, "%s%s", label, text));
}

static const char *past_number(const char *text)
{
    return text + strspn(text, strncmp(text, "0x", 2) == 0 ? "0123456789abcdefx" : "0123456789");
}

static bool alike_but_for_numbers(const char *a, const char *b)
{
    while (*a && *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a = past_number(a);
            b = past_number(b);
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return *a == *b;
}

static bool same_failure(const struct trace_result *a, const struct trace_result *b)
{
    if (a->error.cause && b->error.cause)
        return a->status == b->status && alike_but_for_numbers(a->error.cause, b->error.cause);
    return a->status == b->status && alike_but_for_numbers(a->error.message, b->error.message);
}

static const char *location(struct printer *printer, const char *file,
                            const struct trace_result *trace)
{
    return trace->error.line ? arena_format(&printer->arena, "%s:%lu", file, trace->error.line)
                             : file;
}

static void say_error(struct printer *printer, const struct trace_result *trace)
{
    bool skipped = trace->status == RUN_SKIPPED;
    say(printer, skipped ? TONE_PLAIN : TONE_BAD,
        arena_format(&printer->arena, "%s: %s%s",
                     location(printer, trace->path ? trace->path : trace->name, trace),
                     skipped && !strstr(trace->error.message, "skipped") ? "skipped: " : "",
                     trace->error.message));
}

static void say_repeats(struct printer *printer, const struct trace_result **repeats, size_t count)
{
    if (count <= MOST_REPEATED) {
        for (size_t i = 0; i < count; i++)
            say_error(printer, repeats[i]);
        return;
    }
    int column = fprintf(printer->out, "    likewise on %zu more traces:", count);
    for (size_t i = 0; i < count && i <= MOST_LISTED; i++) {
        char *item =
            text_printable(i < MOST_LISTED ? location(printer, repeats[i]->name, repeats[i]) : "…");
        if (column + 1 + display_width(item) > LINE_WIDTH)
            column = fprintf(printer->out, "\n     ") - 1;
        column += fprintf(printer->out, " %s", item);
        free(item);
    }
    fputc('\n', printer->out);
}

/* The errors of the traces that are `pending`; of those that are alike, only the first in full. */
static void say_errors(struct printer *printer, const struct allocator_result *allocator,
                       bool *pending)
{
    const struct trace_result **repeats =
        arena_allocate(&printer->arena, allocator->trace_count, sizeof(void *));
    for (size_t i = 0; i < allocator->trace_count; i++) {
        const struct trace_result *trace = &allocator->traces[i];
        if (!pending[i])
            continue;
        size_t count = 0;
        for (size_t later = i + 1; later < allocator->trace_count; later++) {
            const struct trace_result *other = &allocator->traces[later];
            if (pending[later] && same_failure(trace, other)) {
                pending[later] = false;
                repeats[count++] = other;
            }
        }
        say_error(printer, trace);
        say_indented(printer, "", trace->error.details);
        say_indented(printer, "likely cause: ", trace->error.cause);
        say_indented(printer, "reproduce: ", trace->error.reproduce);
        say_repeats(printer, repeats, count);
    }
}

static void say_edge_cases(struct printer *printer, const struct allocator_result *allocator)
{
    size_t failed = 0;
    for (size_t i = 0; i < allocator->edge_case_count; i++)
        failed += !allocator->edge_cases[i].passed;
    if (failed == 0)
        return;
    say(printer, TONE_PLAIN,
        arena_format(&printer->arena, "%zu of %zu edge cases failed, which is not scored:", failed,
                     allocator->edge_case_count));
    for (size_t i = 0; i < allocator->edge_case_count; i++) {
        const struct edge_case *edge = &allocator->edge_cases[i];
        if (!edge->passed)
            say_indented(printer, arena_format(&printer->arena, "%s: ", edge->name),
                         edge->outcome ? edge->outcome : "failed");
    }
}

/* What every allocator that ran has in common. A NULL result has nothing in common. */
static bool skipped_by_all(const struct result *result, size_t trace)
{
    for (size_t i = 0; result && i < result->allocator_count; i++)
        if (!result->allocators[i].build_error &&
            result->allocators[i].traces[trace].status != RUN_SKIPPED)
            return false;
    return result != NULL;
}

static bool noted_by_all(const struct result *result, const char *note)
{
    for (size_t i = 0; result && i < result->allocator_count; i++) {
        const struct allocator_result *allocator = &result->allocators[i];
        bool noted = allocator->build_error != NULL;
        for (size_t n = 0; n < allocator->note_count && !noted; n++)
            noted = strcmp(allocator->notes[n], note) == 0;
        if (!noted)
            return false;
    }
    return result != NULL;
}

/* Says either what the allocator has in `common` with the rest of `peers`, or all else. */
static void say_findings(struct printer *printer, const struct allocator_result *allocator,
                         const struct result *peers, bool common)
{
    if (allocator->build_error) {
        say(printer, TONE_BAD, arena_format(&printer->arena, "%s did not run:", allocator->name));
        text_print_lines(printer->out, "", allocator->build_error);
    } else {
        bool *pending = arena_allocate(&printer->arena, allocator->trace_count, sizeof *pending);
        for (size_t i = 0; i < allocator->trace_count; i++)
            pending[i] =
                allocator->traces[i].status != RUN_OK && skipped_by_all(peers, i) == common;
        say_errors(printer, allocator, pending);
    }
    if (!common)
        say_edge_cases(printer, allocator);
    for (size_t i = 0; i < allocator->note_count; i++)
        if (noted_by_all(peers, allocator->notes[i]) == common)
            say(printer, TONE_PLAIN,
                arena_format(&printer->arena, "note: %s", allocator->notes[i]));
}

void report_findings(FILE *out, const struct allocator_result *allocator, bool colour)
{
    struct printer printer = {.out = out, .colour = colour};
    say_findings(&printer, allocator, NULL, false);
    arena_release(&printer.arena);
}

void print_all_findings(FILE *out, const struct result *result, bool colour)
{
    struct printer printer = {.out = out, .colour = colour};
    const struct allocator_result *first_to_run = NULL;
    size_t ran = 0;
    for (size_t i = 0; i < result->allocator_count; i++)
        if (!result->allocators[i].build_error && ran++ == 0)
            first_to_run = &result->allocators[i];
    for (size_t i = 0; i < result->allocator_count; i++) {
        const struct allocator_result *allocator = &result->allocators[i];
        printer.heading = grid_text(&(struct grid){.arena = &printer.arena}, TONE_PLAIN,
                                    "Findings for %s", allocator->name)
                              .text;
        say_findings(&printer, allocator, ran > 1 && !allocator->build_error ? result : NULL,
                     false);
    }
    printer.heading = "For every allocator";
    if (ran > 1)
        say_findings(&printer, first_to_run, result, true);
    arena_release(&printer.arena);
}
