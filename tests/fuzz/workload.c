/* YAML, workloads and the generator. */
#include "driver/generate/generator.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    struct error error;
    struct workload workload;
    struct written written;
    FILE *out = written_open(&written);
    const struct node *root = document_parse("input", (const char *)bytes, length, &arena, &error);
    if (root && workload_parse(root, &workload, &arena, &error) &&
        workload_generate(&workload, out, &error))
        trace_free(written_trace(&written));
    written_release(&written);
    arena_release(&arena);
    return 0;
}
