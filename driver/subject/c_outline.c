#include "driver/subject/c_outline.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/subject/c_lexer.h"

/* These bound what a hostile source can cost. What lies beyond them goes unseen. */
enum { LONGEST_NAME = 128, LONGEST_HEAD = 64, LONGEST_PROTOTYPE = 256 };
enum { MOST_NAMES = 100000, MOST_FILES = 200 };

struct scan {
    struct c_outline *outline;
    struct arena *arena;
    bool first_file, in_system_header, in_initialiser;
    long braces, parentheses;
    bool in_attribute;
    long attribute_brackets;
    bool has_convention; /* an attribute of the current declaration is part of its type */
    /* The start of the current declaration at file scope. */
    struct c_token head[LONGEST_HEAD];
    size_t head_length;
    /* The last function declared, which a { then defines, even after old-style parameters. */
    struct c_name *function;
    char prototype[LONGEST_PROTOTYPE]; /* "" if it needs more than standard types */
    bool is_old_style;
    size_t new_names;
    struct c_name unseen;
};

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct c_name *)left)->name, ((const struct c_name *)right)->name);
}

static struct c_name *enter(struct scan *scan, struct c_token word)
{
    char text[LONGEST_NAME + 1] = {0};
    memcpy(text, word.start, word.length < LONGEST_NAME ? word.length : LONGEST_NAME);
    void **node = tfind(&(struct c_name){.name = text}, &scan->outline->names, compare_names);
    if (node)
        return *node;
    if (scan->new_names++ >= MOST_NAMES)
        return &scan->unseen;
    struct c_name *name = arena_allocate(scan->arena, 1, sizeof *name);
    name->name = arena_format(scan->arena, "%s", text);
    must(tsearch(name, &scan->outline->names, compare_names));
    return name;
}

/* Reads one byte of a line marker's path. clang writes any that is not ASCII in octal. */
static char read_path_byte(const char **in)
{
    const char *at = *in;
    if (at[0] != '\\' || !at[1])
        return *(*in)++;
    if (strspn(at + 1, "01234567") >= 3) {
        *in += 4;
        return (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
    }
    *in += 2;
    return (char)(at[1] == 'n' ? '\n' : at[1] == 't' ? '\t' : at[1]);
}

static void note_file(struct scan *scan, struct c_token quoted)
{
    struct c_outline *outline = scan->outline;
    char *path = must(strndup(quoted.start + 1, quoted.length - 2)), *out = path;
    for (const char *in = path; *in;)
        *out++ = read_path_byte(&in);
    *out = '\0';
    bool known = outline->file_count == MOST_FILES;
    for (size_t i = 0; i < outline->file_count && !known; i++)
        known = strcmp(outline->files[i], path) == 0;
    if (known)
        free(path);
    else
        APPEND(outline->files, outline->file_count, arena_adopt(scan->arena, path));
}

/* # LINE "FILE" FLAGS, where flag 3 marks a system header. */
static void read_line_marker(struct scan *scan, struct c_token line)
{
    struct c_token file = c_next_token(line);
    if (line.kind != C_LITERAL || *file.start != '"' || file.length < 2)
        return;
    scan->in_system_header = false;
    for (struct c_token flag = c_next_token(file); !flag.starts_line; flag = c_next_token(flag))
        scan->in_system_header = scan->in_system_header || c_token_is(flag, "3");
    if (!scan->in_system_header)
        note_file(scan, file);
}

/* Returns the first token of the next line. */
static struct c_token read_directive(struct scan *scan, struct c_token hash)
{
    read_line_marker(scan, c_next_token(hash));
    if (scan->first_file && !scan->in_system_header) {
        struct c_token defined = c_directive_name(hash, "define");
        struct c_token removed = c_directive_name(hash, "undef");
        if (defined.kind == C_WORD) {
            struct c_name *macro = enter(scan, defined);
            macro->is_constant = defined.start[defined.length] != '(';
            macro->macro_definitions++;
        } else if (removed.kind == C_WORD) {
            enter(scan, removed)->is_constant = false;
        }
    }
    return c_first_token(strchrnul(hash.start, '\n'));
}

static bool is_one_of(struct c_token word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (c_token_is(word, words[i]))
            return true;
    return false;
}

static bool is_standard_type(struct c_token word)
{
    static const char *const types[] = {
        "void",     "char",      "short",   "int",      "long",    "unsigned",
        "signed",   "_Bool",     "const",   "extern",   "size_t",  "ptrdiff_t",
        "intptr_t", "uintptr_t", "int16_t", "uint16_t", "int32_t", "uint32_t",
        "int64_t",  "uint64_t",  "int8_t",  "uint8_t",  "ssize_t"};
    return is_one_of(word, types, COUNT_OF(types));
}

/* A prototype agrees with the definition without these. */
static bool is_hint(struct c_token word)
{
    static const char *const hints[] = {"inline",   "__inline",   "__inline__",  "register",
                                        "restrict", "__restrict", "__restrict__"};
    return is_one_of(word, hints, COUNT_OF(hints));
}

/* Does the head end in a list of bare names, which opens at head[open]? */
static bool lists_only_names(const struct scan *scan, size_t open)
{
    for (size_t i = open + 1; i < scan->head_length; i += 2)
        if (scan->head[i].kind != C_WORD || is_standard_type(scan->head[i]) ||
            !strchr(",)", *scan->head[i + 1].start))
            return false;
    return true;
}

/* Is head[i] the name of one of the parameters that open at head[open]? */
static bool names_parameter(const struct scan *scan, size_t open, size_t i)
{
    const struct c_token *head = scan->head;
    return i > open + 1 && head[i].kind == C_WORD && !is_standard_type(head[i]) &&
           strchr(",)", *head[i + 1].start) && !c_token_is(head[i - 1], ",");
}

static void write_prototype(struct scan *scan, size_t open)
{
    const struct c_token *head = scan->head;
    size_t close = scan->head_length - 1, length = 0;
    bool standard = open > 1 && !scan->has_convention;
    for (size_t i = 0; i <= close && standard; i++) {
        if (is_hint(head[i]) || names_parameter(scan, open, i) ||
            (scan->is_old_style && i > open && i < close))
            continue;
        standard = (head[i].kind != C_WORD || i == open - 1 || is_standard_type(head[i])) &&
                   !c_token_is(head[i], ".") && length + head[i].length + 1 < LONGEST_PROTOTYPE;
        if (standard)
            length += (size_t)sprintf(scan->prototype + length, "%.*s ", (int)head[i].length,
                                      head[i].start);
    }
    scan->prototype[standard ? length : 0] = '\0';
}

static bool marks_pointer(struct scan *scan, struct c_token token)
{
    return c_token_is(token, "*") || c_token_is(token, "[") ||
           (token.kind == C_WORD && enter(scan, token)->is_pointer);
}

/* The head holds a declaration up to the ) that ends its parameters, which open at head[open]. */
static void describe_function(struct scan *scan, size_t open)
{
    struct c_name *function = scan->function;
    const struct c_token *head = scan->head;
    size_t close = scan->head_length - 1;
    function->parameter_count =
        close > open + 1 && !(close == open + 2 && c_token_is(head[open + 1], "void"));
    function->takes_pointer = false;
    scan->is_old_style = lists_only_names(scan, open);
    for (size_t i = 0; i <= close; i++) {
        function->is_static = function->is_static || (i < open && c_token_is(head[i], "static"));
        function->parameter_count += i > open && c_token_is(head[i], ",");
        if (i > open && !scan->is_old_style && !names_parameter(scan, open, i))
            function->takes_pointer = function->takes_pointer || marks_pointer(scan, head[i]);
    }
    write_prototype(scan, open);
}

static void note_definition(struct scan *scan)
{
    if (!scan->function->is_defined && *scan->prototype)
        scan->function->prototype = arena_format(scan->arena, "%s", scan->prototype);
    scan->function->is_defined = true;
}

/* Called at a ) that returns to file scope. */
static void note_declarator(struct scan *scan)
{
    size_t open = scan->head_length;
    for (long depth = 0; open-- > 0;) {
        depth += c_token_is(scan->head[open], ")") - c_token_is(scan->head[open], "(");
        if (depth == 0)
            break;
    }
    /* Names with two underscores in front are __asm__ and its like. */
    if (open == 0 || open >= scan->head_length || scan->head[open - 1].kind != C_WORD ||
        strncmp(scan->head[open - 1].start, "__", 2) == 0)
        return;
    scan->function = enter(scan, scan->head[open - 1]);
    scan->function->is_declared = scan->function->is_declared || scan->first_file;
    if (!scan->function->is_defined)
        describe_function(scan, open);
}

/* Called at a mark that may follow the name of a variable, a type or an old-style parameter. */
static void note_variable(struct scan *scan, struct c_token mark)
{
    if (scan->head_length == 0 || scan->head[scan->head_length - 1].kind != C_WORD)
        return;
    const struct c_token *word = &scan->head[scan->head_length - 1];
    /* "__typeof__(mem_sbrk) mm_sbrk;" declares a function. */
    for (const struct c_token *before = scan->head; before < word; before++)
        if (c_token_is(*before, "__typeof__") || c_token_is(*before, "typeof"))
            return;
    struct c_name *name = enter(scan, *word);
    name->is_variable = true;
    name->is_pointer =
        marks_pointer(scan, mark) || (word > scan->head && marks_pointer(scan, word[-1]));
    if (name->is_pointer && scan->is_old_style && scan->function && !scan->function->is_defined)
        scan->function->takes_pointer = true;
}

/* Attributes stay out of the head, where their brackets and commas would pass for a function's. */
static bool skip_attribute(struct scan *scan, struct c_token token)
{
    static const char *const conventions[] = {"regparm",  "__regparm__",  "stdcall", "__stdcall__",
                                              "fastcall", "__fastcall__", "ms_abi",  "__ms_abi__"};
    if (!scan->in_attribute && !c_token_is(token, "__attribute__") &&
        !c_token_is(token, "__attribute") &&
        !(c_token_is(token, "[") && c_token_is(c_next_token(token), "[")))
        return false;
    if (token.kind == C_MARK)
        scan->attribute_brackets += !!strchr("([", *token.start) - !!strchr(")]", *token.start);
    scan->in_attribute = token.kind != C_MARK || scan->attribute_brackets > 0;
    scan->has_convention =
        scan->has_convention || is_one_of(token, conventions, COUNT_OF(conventions));
    return true;
}

/* Called before a ( joins the head. "(malloc)(" keeps a macro away, and declares malloc. */
static void unwrap_name(struct scan *scan)
{
    if (scan->head_length < 3)
        return;
    struct c_token *tail = &scan->head[scan->head_length - 3];
    if (c_token_is(tail[0], "(") && tail[1].kind == C_WORD && c_token_is(tail[2], ")")) {
        tail[0] = tail[1];
        scan->head_length -= 2;
    }
}

static void read_at_file_scope(struct scan *scan, struct c_token token)
{
    const struct c_token *last = scan->head_length ? &scan->head[scan->head_length - 1] : NULL;
    if (token.kind == C_MARK && strchr(";,=[", *token.start) && scan->parentheses == 0 &&
        !scan->in_initialiser && !scan->in_system_header)
        note_variable(scan, token);
    if (c_token_is(token, ";") || c_token_is(token, "{")) {
        bool opens_body = *token.start == '{' && (!last || c_token_is(*last, ")"));
        if (opens_body && scan->function && !scan->in_initialiser)
            note_definition(scan);
        if (*token.start == '{')
            scan->function = NULL;
        scan->in_initialiser = scan->in_initialiser && *token.start == '{';
        scan->has_convention = false;
        scan->head_length = 0;
    } else if (c_token_is(token, "=")) {
        scan->in_initialiser = true;
        if (last && last->kind == C_WORD && scan->first_file)
            enter(scan, *last)->is_initialised = true;
    } else if (scan->head_length < LONGEST_HEAD && !scan->in_initialiser) {
        if (c_token_is(token, "("))
            unwrap_name(scan);
        scan->head[scan->head_length++] = token;
        if (c_token_is(token, ")") && scan->parentheses == 0 && !scan->in_system_header)
            note_declarator(scan);
    }
}

static void read_token(struct scan *scan, struct c_token token)
{
    if (token.kind == C_WORD && !scan->in_system_header) {
        struct c_name *name = enter(scan, token);
        name->is_mentioned = true;
        name->is_used = name->is_used || scan->braces > 0 || scan->in_initialiser;
    }
    scan->parentheses += c_token_is(token, "(") - c_token_is(token, ")");
    if (scan->braces == 0 && !skip_attribute(scan, token))
        read_at_file_scope(scan, token);
    scan->braces += c_token_is(token, "{") - c_token_is(token, "}");
}

void c_outline_add(struct c_outline *outline, const char *preprocessed, struct arena *arena)
{
    struct scan scan = {.outline = outline, .arena = arena, .first_file = !outline->file_count};
    struct c_token token = c_first_token(preprocessed);
    while (token.kind != C_END) {
        if (token.starts_line && c_token_is(token, "#")) {
            token = read_directive(&scan, token);
        } else {
            read_token(&scan, token);
            token = c_next_token(token);
        }
    }
    outline->is_balanced =
        (scan.first_file || outline->is_balanced) && scan.braces == 0 && scan.parentheses == 0;
}

const struct c_name *c_outline_find(const struct c_outline *outline, const char *name)
{
    static const struct c_name absent = {.name = ""};
    void **node = tfind(&(struct c_name){.name = name}, &outline->names, compare_names);
    return node ? *node : &absent;
}

static void leave_to_arena(void *name)
{
    (void)name;
}

void c_outline_release(struct c_outline *outline)
{
    tdestroy(outline->names, leave_to_arena);
    free(outline->files);
    *outline = (struct c_outline){0};
}
