/* The pieces of a self-contained page: no scripts, and nothing fetched. */
#ifndef REPORTS_PAGE_H
#define REPORTS_PAGE_H

#include "driver/result/result.h"
#include "reports/grid.h"
#include "reports/plot.h"

void page_begin(FILE *out, const char *title);
void page_end(FILE *out);

/* Any bytes, as text. Line breaks are kept. */
void page_text(FILE *out, const char *text);
/* <tag>text</tag>. Empty text writes nothing. */
void page_element(FILE *out, const char *tag, const char *text);
/* Each of these passes over what is NULL, or was not drawn. */
void page_table(FILE *out, const struct grid *grid);
void page_figures(FILE *out, struct plot *const *plots, size_t count);
void page_facts(FILE *out, const char *heading, const struct fact *facts, size_t count);

#endif
