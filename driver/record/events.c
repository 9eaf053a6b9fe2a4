#include "driver/record/events.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/text.h"
#include "driver/record/shared.h"

enum { CALLS_AHEAD = 16 };

static uint64_t read_count(int file, size_t offset)
{
    uint64_t count;
    return pread(file, &count, sizeof count, (off_t)offset) == sizeof count ? count : 0;
}

bool events_exist(const struct launched_process *process)
{
    bool exist = false;
    for (size_t i = 0; !exist && i < process->journal_count; i++) {
        int file = open(process->journals[i].path, O_RDONLY | O_CLOEXEC);
        exist = read_count(file, offsetof(struct event_journal, total)) > 0;
        close(file);
    }
    return exist;
}

/* Returns the words that the call takes, or 0 if `words` does not start with a whole one. */
static size_t decode(const uint64_t *words, size_t count, struct call *call)
{
    static const enum call_kind kinds[] = {
        [EVENT_FREE] = CALL_FREE,       [EVENT_MALLOC] = CALL_MALLOC,
        [EVENT_CALLOC] = CALL_CALLOC,   [EVENT_MEMALIGN] = CALL_MEMALIGN,
        [EVENT_REALLOC] = CALL_REALLOC,
    };
    if (count == 0)
        return 0;
    enum event_kind kind = words[0] & ((1U << EVENT_KIND_BITS) - 1);
    size_t length = event_words(kind);
    if (kind >= COUNT_OF(kinds) || length > count)
        return 0;
    *call = (struct call){kinds[kind], words[0] >> EVENT_KIND_BITS, length > 1 ? words[1] : 0,
                          length > 2 ? words[2] : 0};
    return length;
}

/* Returns the words used. */
static size_t transcribe_words(const uint64_t *words, size_t count, struct transcript *transcript)
{
    struct call calls[CALLS_AHEAD];
    size_t used = 0, decoded, length;
    do {
        for (decoded = 0; decoded < CALLS_AHEAD; decoded++, used += length) {
            if (!(length = decode(words + used, count - used, &calls[decoded])))
                break;
            map_prefetch(&transcript->id_by_address, calls[decoded].address);
        }
        for (size_t i = 0; i < decoded; i++)
            transcript_add(transcript, &calls[i]);
    } while (decoded == CALLS_AHEAD);
    return used;
}

static bool transcribe_file(int file, struct transcript *transcript)
{
    struct event_journal head;
    uint64_t words[EVENT_BUFFER_WORDS];
    /* A journal that found no room is shorter, and empty. */
    ssize_t length = pread(file, &head, sizeof head, 0);
    if (length != sizeof head)
        return length >= 0;
    uint64_t spilled = head.spilled, buffered = head.total - spilled;
    /* A process that is still running may have been refilling its buffer. */
    if (read_count(file, offsetof(struct event_journal, spilled)) != spilled ||
        buffered > EVENT_BUFFER_WORDS)
        buffered = 0;

    for (uint64_t done = 0, used; done < spilled; done += used) {
        size_t count = spilled - done < COUNT_OF(words) ? spilled - done : COUNT_OF(words);
        errno = EBADMSG;
        length =
            pread(file, words, count * sizeof *words, (off_t)(sizeof head + done * sizeof *words));
        used = length > 0 ? transcribe_words(words, (size_t)length / sizeof *words, transcript) : 0;
        if (used == 0)
            return false;
    }
    transcribe_words(head.buffer, buffered, transcript);
    return true;
}

bool events_transcribe(const struct launched_process *process, struct transcript *transcript,
                       struct error *error)
{
    for (size_t i = 0; i < process->journal_count; i++) {
        const struct journal *journal = &process->journals[i];
        transcript_free_all(transcript);
        char *program = text_printable(journal->program);
        fprintf(transcript->out, "# %s %s\n", i ? "exec" : "recorded from", program);
        free(program);

        int file = open(journal->path, O_RDONLY | O_CLOEXEC);
        bool read =
            (file >= 0 && transcribe_file(file, transcript)) ||
            fail(error, STATUS_LACKING, "cannot read %s: %s", journal->path, strerror(errno));
        close(file);
        if (!read)
            return false;
    }
    return true;
}
