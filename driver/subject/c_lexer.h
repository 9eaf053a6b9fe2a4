/* Splits C text, preprocessed or not, into just enough tokens to find names in it. */
#ifndef SUBJECT_C_LEXER_H
#define SUBJECT_C_LEXER_H

#include <stdbool.h>
#include <stddef.h>

enum c_token_kind { C_END, C_WORD, C_LITERAL, C_MARK };

/* Comments and white space are dropped. A mark is one character. */
struct c_token {
    enum c_token_kind kind;
    const char *start;
    size_t length;
    bool starts_line;
};

/* The text ends in NUL. */
struct c_token c_first_token(const char *text);
struct c_token c_next_token(struct c_token token);

bool c_token_is(struct c_token token, const char *text);
bool c_is_identifier(const char *text);
/* If `token` is the # of "#DIRECTIVE NAME", that name; otherwise a token of kind C_END. */
struct c_token c_directive_name(struct c_token token, const char *directive);

#endif
