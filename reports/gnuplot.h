/* Runs gnuplot. If it is missing or fails, the status is STATUS_LACKING. */
#ifndef REPORTS_GNUPLOT_H
#define REPORTS_GNUPLOT_H

#include "driver/base/error.h"
#include "reports/plot.h"

/* Fills in each plot's svg, and its png if asked. Their scripts and data are in `folder`. */
bool gnuplot_draw(const char *folder, struct plot *const *plots, size_t count, bool png,
                  struct error *error);
/* What a script prints, which lives in `arena`; or NULL. */
char *gnuplot_print(struct arena *arena, struct bytes script, struct error *error);

#endif
