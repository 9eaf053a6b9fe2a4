/* Stands in for a missing mm.h. Courses differ in their prototypes, so these are the source's own.
 */
#ifndef MDRIVER_STAND_IN_MM_H
#define MDRIVER_STAND_IN_MM_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include <mdriver_prototypes.h>

#ifndef MDRIVER_HAS_OWN_BOOL
#include <stdbool.h>
#endif

typedef struct {
    char *teamname;
    char *name1, *id1;
    char *name2, *id2;
} team_t;

#endif
