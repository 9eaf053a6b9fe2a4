/* Settings, as a configuration and as a profile: sweeps, limits, scoring and lists of traces. */
#include <sys/mman.h>
#include <unistd.h>

#include "driver/cli/setup.h"
#include "driver/cli/thresholds.h"
#include "tests/fuzz/fuzz.h"

/* These two replace the driver's, so that no input runs a compiler or opens a device. */
bool handout_read(const char *source, const struct build_options *options, struct arena *arena,
                  struct handout *handout, struct error *error)
{
    (void)source, (void)options, (void)arena, (void)handout, (void)error;
    return true;
}

struct trace *trace_load(const char *path, struct error *error)
{
    fail(error, STATUS_BAD_INPUT, "cannot read %s", path);
    return NULL;
}

static void read_settings(const char *flag, const char *path)
{
    const struct usage usage = {.groups = (const struct flag_group *const[]){
                                    &allocator_flags, &setting_flags, &threshold_flags, NULL}};
    char *argv[] = {(char *)"mdriver", (char *)flag, (char *)path, NULL};
    struct setup setup;
    struct thresholds thresholds;
    struct error error;
    if (setup_open(&setup, &usage, 3, argv, &error) &&
        thresholds_read(&thresholds, &setup.settings, &error)) {
        setup_load_traces(&setup, &error);
        struct written written;
        settings_print(written_open(&written), &setup.settings);
        written_release(&written);
    }
    setup_close(&setup);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char path[64];
    int file = memfd_create("input", MFD_CLOEXEC);
    require(write(file, bytes, length) == (ssize_t)length, "cannot write the input");
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_settings("--config", path);
    read_settings("--profile", path);
    close(file);
    return 0;
}
