#ifndef REPORTS_SVG_H
#define REPORTS_SVG_H

#include "reports/plot.h"

/* Halves what gnuplot wrote, in place, without changing how it looks. */
struct bytes svg_compact(struct bytes svg);

#endif
