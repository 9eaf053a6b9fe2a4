/* The traces that the settings ask for. */
#ifndef CLI_TRACE_LIST_H
#define CLI_TRACE_LIST_H

#include "driver/cli/settings.h"
#include "driver/session/plan.h"

struct trace_list {
    struct planned_trace *traces;
    size_t count;
};

/* Loads them on every core and prints their warnings. Release the list either way. */
bool trace_list_load(struct trace_list *list, struct settings *settings, struct error *error);
void trace_list_release(struct trace_list *list);

#endif
