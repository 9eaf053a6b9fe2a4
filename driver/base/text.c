#include "driver/base/text.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#include "driver/base/memory.h"

static const char size_units[] = "KMGTPE";

char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static void use_utf8(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

static void write_printable(FILE *out, const char *text, size_t length, bool keep_tabs)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, use_utf8);
    while (length > 0) {
        wchar_t character;
        size_t bytes = mbrtowc(&character, text, length, &(mbstate_t){0});
        if (bytes <= length && (iswprint((wint_t)character) || (keep_tabs && *text == '\t'))) {
            fwrite(text, 1, bytes, out);
        } else {
            fprintf(out, "\\x%02x", (unsigned char)*text);
            bytes = 1;
        }
        text += bytes;
        length -= bytes;
    }
}

char *text_printable(const char *text)
{
    char *printable;
    size_t length;
    FILE *out = memory_stream(&printable, &length);
    write_printable(out, text, strlen(text), false);
    fclose(out);
    return printable;
}

void text_print_lines(FILE *out, const char *prefix, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        fputs(prefix, out);
        write_printable(out, text, length, true);
        fputc('\n', out);
        text += length + (text[length] == '\n');
    }
}

char *text_shell_word(const char *text)
{
    bool plain = *text != '\0';
    for (const char *at = text; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=.,:/@%", *at));
    if (plain)
        return must(strdup(text));

    char *word;
    size_t length;
    FILE *out = memory_stream(&word, &length);
    fputc('\'', out);
    for (const char *at = text; *at; at++)
        if (*at == '\'')
            fputs("'\\''", out);
        else
            fputc(*at, out);
    fputc('\'', out);
    fclose(out);
    return word;
}

bool text_to_size(const char *text, uint64_t *bytes)
{
    char *unit;
    long double value = strtold(text, &unit);
    if (!isdigit((unsigned char)*text))
        return false;
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(size_units, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        value *= (long double)(UINT64_C(1) << 10 * (prefix - size_units + 1));
        unit += strcasecmp(unit + 1, "ib") == 0 ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "b") != 0) || value >= 0x1p64L)
        return false;
    *bytes = (uint64_t)value;
    return prefix || (long double)*bytes == value;
}

int text_cut_at(const char *text, int most)
{
    while (most > 0 && ((unsigned char)text[most] & 0xc0) == 0x80)
        most--;
    return most;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static bool has_signature(const char *start, size_t length, const char *signature)
{
    return length >= strlen(signature) && memcmp(start, signature, strlen(signature)) == 0;
}

const char *unpacker_for(const char *start, size_t length)
{
    static const struct {
        const char *signature, *command;
    } packings[] = {{"\x28\xb5\x2f\xfd", "zstd -dc"},
                    {"\x1f\x8b", "gzip -dc"},
                    {"\3757zXZ", "xz -dc"},
                    {"PK\x03\x04", "unzip -p"}};
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        if (has_signature(start, length, packings[i].signature))
            return packings[i].command;
    return NULL;
}

bool is_utf16(const char *start, size_t length)
{
    return has_signature(start, length, "\xff\xfe") || has_signature(start, length, "\xfe\xff");
}

size_t byte_order_mark_length(const char *start, size_t length)
{
    static const char mark[] = "\xef\xbb\xbf";
    return has_signature(start, length, mark) ? strlen(mark) : 0;
}

struct short_text size_text(uint64_t bytes)
{
    struct short_text result;
    double value = (double)bytes;
    int unit = -1;
    for (; value >= 1023.95; unit++)
        value /= 1024;
    if (unit < 0)
        snprintf(result.text, sizeof result.text, "%.0f B", value);
    else
        snprintf(result.text, sizeof result.text, "%.1f %ciB", value, size_units[unit]);
    return result;
}
