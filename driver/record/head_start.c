#include "driver/record/head_start.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/text.h"

bool head_start_extend(struct head_start *start, const struct launched_process *process,
                       const char *folder)
{
    if (!start->newest) {
        char *path = text_format("%s/text", folder);
        start->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        free(path);
        start->newest = memory_stream(&start->text, &start->length);
        start->reader.transcript.out = start->newest;
    }
    if (start->length > 0)
        return false;
    bool extended = events_follow(&start->reader, process);
    fflush(start->newest);
    if (write(start->file, start->text, start->length) == (ssize_t)start->length) {
        start->file_bytes += (off_t)start->length;
        start->length = 0;
    }
    return extended;
}

bool head_start_copy(const struct head_start *start, FILE *out, struct error *error)
{
    char buffer[256 << 10];
    for (off_t done = 0; done < start->file_bytes;) {
        size_t left = (size_t)(start->file_bytes - done);
        ssize_t length =
            pread(start->file, buffer, left < sizeof buffer ? left : sizeof buffer, done);
        if (length <= 0)
            return fail(error, STATUS_LACKING, "cannot read a temporary file: %s",
                        strerror(length < 0 ? errno : ENODATA));
        fwrite(buffer, 1, (size_t)length, out);
        done += length;
    }
    if (start->length > 0)
        fwrite(start->text, 1, start->length, out);
    return true;
}

void head_start_release(struct head_start *start)
{
    if (start->newest) {
        fclose(start->newest);
        free(start->text);
        close(start->file);
    }
    transcript_release(&start->reader.transcript);
}
