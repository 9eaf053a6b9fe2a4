#ifndef REPORTS_SVG_H
#define REPORTS_SVG_H

#include "reports/plot.h"

/* What gnuplot wrote, at half the size, and with the cells of its images kept sharp. */
struct bytes svg_tidy(struct arena *arena, struct bytes svg);

#endif
