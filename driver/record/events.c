#include "driver/record/events.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include "driver/base/text.h"
#include "driver/record/shared.h"

enum { CALLS_AHEAD = 16 };

/* The program may be storing to the journal. The fence keeps later reads behind this one. */
static bool read_in_order(int file, void *bytes, size_t size, size_t offset)
{
    bool whole = pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
    atomic_thread_fence(memory_order_acquire);
    return whole;
}

static uint64_t read_count(int file, size_t offset)
{
    uint64_t count;
    return read_in_order(file, &count, sizeof count, offset) ? count : 0;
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
            map_prefetch(&transcript->by_address, calls[decoded].address);
        }
        for (size_t i = 0; i < decoded; i++)
            transcript_add(transcript, &calls[i]);
    } while (decoded == CALLS_AHEAD);
    return used;
}

/* Reads one stretch of the spilled words. False at their end, or on failure. */
static bool read_spilled(struct event_reader *reader, int file, uint64_t spilled)
{
    uint64_t words[EVENT_BUFFER_WORDS], left = spilled - reader->words_read;
    if (spilled <= reader->words_read)
        return false;
    ssize_t length =
        pread(file, words, left < COUNT_OF(words) ? left * sizeof *words : sizeof words,
              spilled_offset(reader->words_read));
    size_t used = length > 0
                      ? transcribe_words(words, (size_t)length / sizeof *words, &reader->transcript)
                      : 0;
    if (used == 0)
        reader->failure = length < 0 ? errno : EBADMSG;
    reader->words_read += used;
    return used > 0;
}

/* Returns the descriptor of the current image's journal, or -1. */
static int open_journal(struct event_reader *reader, const struct launched_process *process)
{
    const struct journal *journal = &process->journals[reader->image];
    if (!reader->image_begun) {
        reader->image_begun = true;
        reader->words_read = 0;
        transcript_free_all(&reader->transcript);
        reader->earlier_ops = reader->transcript.ops;
        char *program = text_printable(journal->program);
        fprintf(reader->transcript.out, "# %s %s\n", reader->image ? "exec" : "recorded from",
                program);
        free(program);
    }
    int file = open(journal->path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        reader->failure = errno;
    return file;
}

static void finish_image(struct event_reader *reader, const struct launched_process *process)
{
    int file = open_journal(reader, process);
    struct event_journal head;
    size_t counts = offsetof(struct event_journal, buffer);
    /* Counts first, then their words. A journal that found no room is shorter, and empty. */
    if (read_in_order(file, &head, counts, 0) &&
        read_in_order(file, head.buffer, sizeof head.buffer, counts)) {
        reader->cut_short |= head.cut_short != 0;
        uint64_t spilled = head.spilled, buffered = head.total - spilled;
        /* A process that is still running may have been refilling its buffer. */
        bool steady = read_count(file, offsetof(struct event_journal, spilled)) == spilled;
        while (read_spilled(reader, file, spilled))
            continue;
        if (steady && !reader->failure && buffered <= EVENT_BUFFER_WORDS)
            transcribe_words(head.buffer, buffered, &reader->transcript);
    }
    close(file);
    reader->image++;
    reader->image_begun = false;
}

bool events_follow(struct event_reader *reader, const struct launched_process *process)
{
    enum { STRETCHES = 16, HOLE_BYTES = 16 << 20 };
    if (reader->failure)
        return false;
    int file = open_journal(reader, process), stretches = 0;
    uint64_t spilled = read_count(file, offsetof(struct event_journal, spilled));
    off_t holes = spilled_offset(reader->words_read) / HOLE_BYTES;
    while (stretches < STRETCHES && read_spilled(reader, file, spilled))
        stretches++;
    if (spilled_offset(reader->words_read) / HOLE_BYTES > holes)
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, spilled_offset(0),
                  spilled_offset(reader->words_read) - spilled_offset(0));
    close(file);
    if (stretches > 0 || reader->image + 1 >= process->journal_count)
        return stretches > 0;
    finish_image(reader, process);
    return true;
}

void events_finish(struct event_reader *reader, const struct launched_process *process)
{
    while (!reader->failure && reader->image < process->journal_count)
        finish_image(reader, process);
}
