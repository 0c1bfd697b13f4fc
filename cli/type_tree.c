#include "type_tree.h"

#include "terminal.h"

enum { WIDEST_FIELD_NAME = 24, LEAST_METADATA = 20, INDENT = 3 };

#define ARROW "← "

/* The way from a column to a field that has a line of its own. */
typedef struct branch {
    const struct branch *parent;
    bool is_last;
} branch;

static nock_bytes part_of(nock_bytes text, int64_t start, int64_t stop) {
    return (nock_bytes){text.data + start, stop - start};
}

static bool has_at(nock_bytes text, int64_t at, const char *word) {
    size_t size = strlen(word);
    return at >= 0 && text.size - at >= (int64_t)size && memcmp(text.data + at, word, size) == 0;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

/* The position behind the character at `at`, or behind all the quoted text that starts there. */
static int64_t step(nock_bytes text, int64_t at) {
    char quote = text.data[at++];
    if (!is_quote(quote)) return at;
    while (at < text.size && text.data[at] != quote) at += text.data[at] == '\\' ? 2 : 1;
    return at < text.size ? at + 1 : text.size;
}

/* The first `word` from `at` on that is outside quotes and brackets, or the end. */
static int64_t find(nock_bytes text, int64_t at, const char *word) {
    for (int depth = 0; at < text.size && (depth || !has_at(text, at, word)); at = step(text, at))
        depth += !!strchr("<[(", text.data[at]) - !!strchr(">])", text.data[at]);
    return at;
}

/* The fields of the longest struct or union, without their brackets; or no bytes. */
static nock_bytes longest_fields(nock_bytes type) {
    nock_bytes longest = {0};
    for (int64_t at = 0; at < type.size; at = step(type, at)) {
        if (!has_at(type, at - 6, "struct<") && !has_at(type, at - 5, "union<")) continue;
        nock_bytes fields = part_of(type, at + 1, find(type, at + 1, ">"));
        if (fields.size > longest.size) longest = fields;
        at += fields.size;
    }
    return longest;
}

static void print_bytes(nock_bytes text) { fwrite(text.data, 1, (size_t)text.size, stdout); }

/* Quoted text before a `>` is an extension's metadata, which gives up `excess` columns if it can.
 * Returns those that are still to be saved. */
static int64_t print_shortened(nock_bytes type, int64_t excess) {
    for (int64_t at = 0, next; at < type.size; at = next) {
        next = step(type, at);
        nock_bytes part = part_of(type, at, next);
        bool may_shorten = excess > 0 && is_quote(part.data[0]) && has_at(type, next, ">");
        int64_t width = may_shorten ? nock_text_width(part) : 0;
        int64_t kept = width - excess > LEAST_METADATA ? width - excess : LEAST_METADATA;
        if (kept < width) {
            excess -= width - 1 - print_safe(part, (int)kept - 1, &(nock_error){0});
            putchar(part.data[0]);
        } else {
            print_bytes(part);
        }
    }
    return excess;
}

/* Returns the columns that it took. */
static int print_branches(const branch *b, bool is_own) {
    int taken = b->parent ? print_branches(b->parent, false) : printf("  ");
    const char *own = b->is_last ? "└─ " : "├─ ", *above = b->is_last ? "   " : "│  ";
    printf("%s%s%s", screen.faint, is_own ? own : above, screen.plain);
    return taken + INDENT;
}

static void print_field(const branch *b, nock_bytes field, int name_width);

static void print_fields(const branch *parent, nock_bytes fields) {
    int64_t widest = 0;
    for (int64_t at = 0; at < fields.size; at = find(fields, at, ", ") + 2) {
        int64_t width = nock_text_width(part_of(fields, at, find(fields, at, ": ")));
        if (width > widest && width <= WIDEST_FIELD_NAME) widest = width;
    }
    for (int64_t at = 0, end; at < fields.size; at = end + 2) {
        end = find(fields, at, ", ");
        print_field(&(branch){parent, end == fields.size}, part_of(fields, at, end), (int)widest);
    }
}

/* Ends a line that has `room` columns left. */
static void print_type(const branch *b, nock_bytes type, int64_t room) {
    nock_bytes fields = nock_text_width(type) > room ? longest_fields(type) : (nock_bytes){0};
    int64_t start = fields.size ? fields.data - type.data - 1 : type.size;
    nock_bytes before = part_of(type, 0, start);
    nock_bytes after = part_of(type, fields.size ? start + fields.size + 2 : start, type.size);
    fputs(screen.cyan, stdout);
    int64_t excess = nock_text_width(before) + nock_text_width(after) - room;
    print_shortened(after, print_shortened(before, excess));
    printf("%s\n", screen.plain);
    print_fields(b, fields);
}

static void print_field(const branch *b, nock_bytes field, int name_width) {
    int64_t colon = find(field, 0, ": ");
    nock_bytes name = part_of(field, 0, colon), type = part_of(field, colon + 2, field.size);
    int64_t width = nock_text_width(name), padding = width < name_width ? name_width - width : 0;
    int64_t taken = (b ? print_branches(b, true) : 0) + width + padding + 2,
            room = screen.width - taken;
    fputs(screen.bold, stdout);
    print_bytes(name);
    printf("%s:%*s ", screen.plain, (int)padding, "");
    int64_t arrow = nock_text_width(type) > room ? find(type, 0, " " ARROW) : type.size;
    print_type(b, part_of(type, 0, arrow), room);
    if (arrow == type.size) return;
    int indent = printf("  ");
    print_type(b, part_of(type, arrow + 1, type.size), screen.width - indent);
}

void print_type_tree(nock_bytes column, int name_width) { print_field(NULL, column, name_width); }
