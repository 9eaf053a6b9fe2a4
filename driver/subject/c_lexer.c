#include "driver/subject/c_lexer.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte > 127;
}

static const char *skip_blanks(const char *at, bool *new_line)
{
    for (;;) {
        if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r')) {
            at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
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
    while (*at && *at != quote && *at != '\n' && *at != '\r')
        at += at[0] == '\\' && at[1] ? 2 : 1;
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
