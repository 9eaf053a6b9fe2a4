#include "reports/reports.h"

bool report_terminal_plots(FILE *out, const struct result *result, int width, struct error *error)
{
    (void)out, (void)result, (void)width;
    return fail(error, STATUS_LACKING, "plots are not written yet");
}

bool report_folder(const char *folder, const struct result *result, bool png, struct error *error)
{
    (void)folder, (void)result, (void)png;
    return fail(error, STATUS_LACKING, "reports are not written yet");
}
