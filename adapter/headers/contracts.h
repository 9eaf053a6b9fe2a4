/* Stands in for a missing contracts.h: conditions are checked only with -DDEBUG. */
#ifndef MDRIVER_STAND_IN_CONTRACTS_H
#define MDRIVER_STAND_IN_CONTRACTS_H

#include <assert.h>

#ifdef DEBUG
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void)0)
#endif
#define REQUIRES(condition) ASSERT(condition)
#define ENSURES(condition) ASSERT(condition)

#endif
