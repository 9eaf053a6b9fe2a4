/* A heap over time, drawn with characters. */
#ifndef REPORTS_HEAP_SKETCH_H
#define REPORTS_HEAP_SKETCH_H

#include <stdio.h>

#include "driver/result/anatomy.h"

/* Each needs at least one moment, and a heap that is not empty. */
void sketch_timeline(FILE *out, const struct anatomy *anatomy, int width);
void sketch_map(FILE *out, const struct anatomy *anatomy, int width);

#endif
