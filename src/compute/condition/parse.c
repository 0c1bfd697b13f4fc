/* From the text of a condition to its tree, by recursive descent. */
#include "scalar/parse.h"
#include "compute/condition/condition.h"
#include "simd/kernels.h"
#include "type/lexer.h"

enum { WORDS_SHOWN = 30 };

typedef struct parser {
    nock_lexer lexer;
    nock_condition *condition;
    nock_subject **last_subject;
    int depth;
} parser;

bool nock_condition_locate_error(const nock_condition *condition, const char *at, nock_error *err) {
    if (err->code == NOCK_NO_MEMORY) return false;
    if (!*at) return nock_error_prefix(err, "at the end of the condition");
    long long character = 1;
    for (const char *before = condition->text; before < at; before++)
        character += !nock_utf8_continues((uint8_t)*before);
    int size = 0;
    while (at[size] && size < WORDS_SHOWN) size++;
    while (size && nock_utf8_continues((uint8_t)at[size])) size--;
    return nock_error_prefix(err, "the condition at character %lld (%.*s%s)", character, size, at,
                             at[size] ? "..." : "");
}

/* Where the next token starts. */
static const char *here(parser *p) { return p->lexer.at += strspn(p->lexer.at, " \t\r\n\v\f"); }

static bool fail_at(parser *p, const char *at, const char *message) {
    if (p->lexer.err->code) return false;
    nock_fail(p->lexer.err, NOCK_MISUSE, "%s", message);
    return nock_condition_locate_error(p->condition, at, p->lexer.err);
}

static bool fail(parser *p, const char *message) { return fail_at(p, here(p), message); }
static bool keyword(parser *p, const char *word) { return nock_lex_keyword(&p->lexer, word); }
static bool mark(parser *p, char c) { return nock_lex_mark(&p->lexer, c); }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static void *zeroed(parser *p, int64_t size) {
    void *memory = nock_arena_alloc(p->condition->arena, size, p->lexer.err);
    return memory && !p->lexer.err->code ? memset(memory, 0, (size_t)size) : NULL;
}

/* Moves behind the quoted text that starts here, in which a quote is written twice. Returns the
 * size of its content, which it copies to `out` if that is given. */
static int64_t take_quoted(parser *p, char *out) {
    const char *opening = here(p), *at = opening + 1;
    int64_t size = 0;
    for (; *at && (*at != *opening || *++at == *opening); at++, size++)
        if (out) out[size] = *at;
    /* Two quotes stand for one, so closed text has an even number of them. */
    bool is_closed = true;
    for (const char *c = opening; c < at; c++) is_closed ^= *c == *opening;
    if (!is_closed) fail_at(p, opening, "this quote is never closed");
    p->lexer.at = at;
    return size;
}

static bool is_reserved(nock_bytes word) {
    static const char *const words[] = {"and", "or", "not", "in", "is", "like", "null"};
    for (int64_t i = 0; i < NOCK_COUNT(words); i++)
        if (nock_word_is(word, words[i])) return true;
    return false;
}

/* As take_quoted(), for the parts of a name and the dots between them. */
static int64_t take_name(parser *p, char *out) {
    int64_t size = 0;
    do {
        const char *at = here(p);
        if (*at == '"') {
            size += take_quoted(p, out ? out + size : NULL);
        } else {
            nock_bytes word = nock_lex_word(&p->lexer);
            if (!word.size || (!size && is_digit(*at)))
                fail_at(p, at,
                        "expected a column; a name that is not one word goes in \"double quotes\"");
            if (!size && is_reserved(word))
                fail_at(p, at,
                        "expected a column; a name that is a keyword goes in \"double quotes\"");
            if (out) memcpy(out + size, word.data, (size_t)word.size);
            size += word.size;
        }
        if (out) out[size] = '.';
        size++;
    } while (mark(p, '.'));
    if (out) out[size - 1] = '\0';
    return size - 1;
}

/* Calls `take` once for the size, and again for a copy that a NUL follows. */
static nock_bytes copy_of(parser *p, int64_t (*take)(parser *, char *)) {
    const char *start = here(p);
    char *copy = zeroed(p, take(p, NULL) + 1);
    if (!copy) return (nock_bytes){0};
    p->lexer.at = start;
    return (nock_bytes){copy, take(p, copy)};
}

static const nock_subject *parse_subject(parser *p) {
    const char *at = here(p), *name = copy_of(p, take_name).data;
    if (!name) return NULL;
    for (const nock_subject *known = p->condition->subjects; known; known = known->next)
        if (!strcmp(known->name, name)) return known;
    nock_subject *subject = zeroed(p, sizeof *subject);
    if (!subject) return NULL;
    *subject = (nock_subject){name, at, .number = p->condition->subject_count++};
    *p->last_subject = subject;
    p->last_subject = &subject->next;
    return subject;
}

/* A number, `true` or `false`. */
static nock_bytes bare_literal(parser *p) {
    const char *at = here(p);
    if (keyword(p, "true")) return nock_string("true");
    if (keyword(p, "false")) return nock_string("false");
    nock_bytes text = {at, (int64_t)strcspn(at, " \t\r\n\v\f,()")};
    if (!text.size)
        fail(p, "expected a value");
    else if (nock_parse_integer(text, true, 8, &(int64_t){0}) == NOCK_MALFORMED)
        fail(p, "expected a number, true, false or null; text and times go in 'single quotes'");
    p->lexer.at += text.size;
    return text;
}

/* Literals are kept last first, as their order means nothing. */
static void parse_literal(parser *p, nock_clause *test) {
    if (keyword(p, "null")) {
        test->has_null = true;
        return;
    }
    const char *at = here(p);
    nock_bytes text = *at == '\'' ? copy_of(p, take_quoted) : bare_literal(p);
    nock_literal *literal = zeroed(p, sizeof *literal);
    if (!literal) return;
    *literal = (nock_literal){text, at, test->literals};
    test->literals = literal;
    test->literal_count++;
}

static bool parse_comparison(parser *p, nock_clause *test) {
    static const struct {
        const char *sign;
        unsigned orders;
        bool negated;
    } signs[] = {{"<=", NOCK_LESS | NOCK_EQUAL, false},
                 {">=", NOCK_GREATER | NOCK_EQUAL, false},
                 {"<>", NOCK_EQUAL, true},
                 {"!=", NOCK_EQUAL, true},
                 {"==", NOCK_EQUAL, false},
                 {"=", NOCK_EQUAL, false},
                 {"<", NOCK_LESS, false},
                 {">", NOCK_GREATER, false}};
    for (int64_t i = 0; i < NOCK_COUNT(signs); i++) {
        size_t size = strlen(signs[i].sign);
        if (strncmp(here(p), signs[i].sign, size) != 0) continue;
        p->lexer.at += size;
        test->orders = signs[i].orders;
        test->negated ^= signs[i].negated;
        if (test->orders != NOCK_EQUAL) test->kind = NOCK_CLAUSE_ORDER;
        parse_literal(p, test);
        return true;
    }
    return false;
}

static void parse_list(parser *p, nock_clause *test) {
    if (!mark(p, '(')) fail(p, "expected a list of values in brackets");
    do {
        parse_literal(p, test);
    } while (mark(p, ','));
    if (!mark(p, ')')) fail(p, "expected a comma or a closing bracket");
}

static nock_clause *parse_test(parser *p, bool negated) {
    const nock_subject *subject = parse_subject(p);
    nock_clause *test = zeroed(p, sizeof *test);
    if (!test) return NULL;
    *test = (nock_clause){NOCK_CLAUSE_IN,     .subject = subject,
                          .at = here(p),      .number = p->condition->test_count++,
                          .negated = negated, .orders = NOCK_EQUAL};
    if (keyword(p, "is")) {
        test->kind = NOCK_CLAUSE_IS_NULL;
        test->negated ^= keyword(p, "not");
        if (!keyword(p, "null")) fail(p, "expected null or not null");
    } else if (!parse_comparison(p, test)) {
        bool has_not = keyword(p, "not");
        test->negated ^= has_not;
        if (keyword(p, "in")) {
            parse_list(p, test);
        } else if (keyword(p, "like")) {
            test->kind = NOCK_CLAUSE_LIKE;
            parse_literal(p, test);
        } else {
            fail(p,
                 has_not ? "expected in or like" : "expected =, !=, <, <=, >, >=, in, like or is");
        }
    }
    if (test->has_null) test->kind = NOCK_CLAUSE_IN;
    return test;
}

static nock_clause *parse_joined(parser *p, nock_clause_kind kind, bool negated);

static nock_clause *parse_factor(parser *p, bool negated) {
    while (keyword(p, "not")) negated = !negated;
    const char *at = here(p);
    if (!mark(p, '(')) return parse_test(p, negated);
    if (++p->depth > NOCK_CONDITION_DEPTH) {
        fail_at(p, at, "brackets nest at most 64 deep");
        return NULL;
    }
    nock_clause *clause = parse_joined(p, NOCK_CLAUSE_OR, negated);
    p->depth--;
    if (!*here(p)) fail_at(p, at, "this bracket is never closed");
    if (!mark(p, ')')) fail(p, "expected and, or, or a closing bracket");
    return clause;
}

/* One part, or several that the keyword of `kind` joins. */
static nock_clause *parse_joined(parser *p, nock_clause_kind kind, bool negated) {
    bool is_or = kind == NOCK_CLAUSE_OR;
    nock_clause *first = NULL, **last = &first;
    do {
        *last = is_or ? parse_joined(p, NOCK_CLAUSE_AND, negated) : parse_factor(p, negated);
        if (!*last) return NULL;
        last = &(*last)->next;
    } while (keyword(p, is_or ? "or" : "and"));
    if (!first->next) return first;
    nock_clause *joined = zeroed(p, sizeof *joined);
    if (joined)
        *joined =
            (nock_clause){is_or != negated ? NOCK_CLAUSE_OR : NOCK_CLAUSE_AND, .first = first};
    return joined;
}

nock_condition *nock_condition_parse(const char *text, nock_error *err) {
    int64_t size = (int64_t)strlen(text) + 1;
    nock_arena *arena = nock_arena_new(size + 2048, err);
    if (!arena) return NULL;
    /* The arena has room for these two. */
    nock_condition *condition = nock_arena_alloc(arena, sizeof *condition, err);
    text = memcpy(nock_arena_alloc(arena, size, err), text, (size_t)size);
    *condition = (nock_condition){.arena = arena, .text = text};
    nock_digits_prepare();
    parser p = {{text, text, .err = err}, condition, &condition->subjects, 0};
    condition->root = parse_joined(&p, NOCK_CLAUSE_OR, false);
    if (*here(&p)) fail(&p, "expected and, or, or the end of the condition");
    if (!err->code) return condition;
    nock_arena_drop(arena);
    return NULL;
}
