#include "driver/subject/c_lexer.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte > 127;
}

/* The length of the line continuation at `at`, or 0. Compilers allow blanks after its backslash. */
static size_t continuation(const char *at)
{
    if (*at != '\\')
        return 0;
    size_t end = 1 + strspn(at + 1, " \t");
    if (at[end] == '\r' && at[end + 1] == '\n')
        return end + 2;
    return at[end] == '\r' || at[end] == '\n' ? end + 1 : 0;
}

static bool ends_line(char byte)
{
    return byte == '\0' || byte == '\n' || byte == '\r';
}

static const char *skip_blanks(const char *at, bool *new_line)
{
    for (;;) {
        if (continuation(at)) {
            at += continuation(at);
        } else if (at[0] == '/' && at[1] == '/') {
            while (!ends_line(*at))
                at += continuation(at) ? continuation(at) : 1;
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (isspace((unsigned char)*at)) {
            *new_line = *new_line || *at == '\n' || *at == '\r';
            at++;
        } else {
            return at;
        }
    }
}

static const char *skip_literal(const char *at)
{
    char quote = *at++;
    for (bool escaped = false; !ends_line(*at) && (escaped || *at != quote);) {
        size_t skipped = continuation(at);
        if (!skipped)
            escaped = !escaped && *at == '\\';
        at += skipped ? skipped : 1;
    }
    return at + (*at == quote);
}

static struct c_token token_at(const char *at, bool starts_line)
{
    at = skip_blanks(at, &starts_line);
    struct c_token token = {.kind = C_END, .start = at, .starts_line = starts_line || !*at};
    if (is_word_byte(*at)) {
        token.kind = isdigit((unsigned char)*at) ? C_LITERAL : C_WORD;
        while (is_word_byte(at[token.length]))
            token.length++;
    } else if (*at == '"' || *at == '\'') {
        token.kind = C_LITERAL;
        token.length = (size_t)(skip_literal(at) - at);
    } else if (*at) {
        token.kind = C_MARK;
        token.length = 1;
    }
    return token;
}

struct c_token c_first_token(const char *text)
{
    return token_at(text, true);
}

struct c_token c_next_token(struct c_token token)
{
    return token_at(token.start + token.length, false);
}

bool c_token_is(struct c_token token, const char *text)
{
    return *token.start == *text && strncmp(token.start, text, token.length) == 0 &&
           text[token.length] == '\0';
}

bool c_is_identifier(const char *text)
{
    struct c_token token = c_first_token(text);
    return token.kind == C_WORD && token.length == strlen(text);
}

struct c_token c_directive_name(struct c_token token, const char *directive)
{
    struct c_token none = {.kind = C_END, .start = ""};
    if (!token.starts_line || !c_token_is(token, "#"))
        return none;
    token = c_next_token(token);
    if (!c_token_is(token, directive))
        return none;
    token = c_next_token(token);
    return token.kind == C_WORD && !token.starts_line ? token : none;
}
