/* The project's own code, built again in a way that make did not. Both return a path, or NULL. */
#ifndef BENCH_OWN_BUILD_H
#define BENCH_OWN_BUILD_H

#include "driver/bench/compiler.h"
#include "driver/bench/subject.h"

const char *own_build_allocator(const char *name, const struct words *defines,
                                const struct build_options *options, struct error *error);
/* Built at most once in a run, and kept for later runs if the build folder can be written. */
const char *own_build_worker32(struct arena *arena, struct error *error);

#endif
