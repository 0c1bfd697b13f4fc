/* schema. */
#include "commands.h"
#include "type_tree.h"

enum { WIDEST_NAME = 32 };

/* The way from a column to one of the fields within it. */
typedef struct path {
    const struct path *parent;
    const nock_field *field;
} path;

static nock_bytes name_of(const nock_field *field) {
    return (nock_bytes){field->name, field->name_size};
}

static int print_path(const path *p, nock_error *err) {
    if (!p || !p->parent) return 0;
    int taken = print_path(p->parent, err) + printf(".");
    return taken + print_safe(name_of(p->field), 0, err);
}

/* A terminal gets one line of each value; anything else gets it whole. */
static void print_metadata(nock_metadata metadata, const path *owner, nock_error *err) {
    for (int64_t i = 0; i < metadata.count; i++) {
        printf("%s  ", screen.faint);
        int taken = 2 + print_path(owner, err);
        if (taken > 2) taken += printf(": ");
        taken += print_safe(metadata.pairs[i].key, 0, err);
        int room = screen.width - taken - printf(" = ");
        print_safe(metadata.pairs[i].value, !screen.is_terminal ? 0 : room > 20 ? room : 20, err);
        printf("%s\n", screen.plain);
    }
}

static void print_field_metadata(const path *p, nock_error *err) {
    print_metadata(p->field->metadata, p, err);
    const nock_type *type = p->field->type;
    while (nock_type_values(type)) type = nock_type_values(type);
    for (int64_t i = 0; i < nock_type_field_count(type); i++)
        print_field_metadata(&(path){p, nock_type_field(type, i)}, err);
}

static void print_section(const char *title, nock_metadata metadata, nock_error *err) {
    if (!metadata.count) return;
    printf("\n%s%s%s\n", screen.bold, title, screen.plain);
    print_metadata(metadata, NULL, err);
}

/* Anywhere but on a terminal, each line is the type text of its field. */
static void print_column(const nock_format *format, int64_t i, int name_width, nock_error *err) {
    const nock_field *field = nock_format_field(format, i);
    char *line = nock_format_column_text(format, i, err);
    if (line && screen.is_terminal)
        print_type_tree(nock_string(line), name_width);
    else if (line)
        puts(line);
    nock_free(line);
    print_field_metadata(&(path){NULL, field}, err);
}

static void print_columns(const nock_format *format, nock_error *err) {
    int64_t count = nock_format_column_count(format), widest = 0;
    for (int64_t i = 0; i < count; i++) {
        const nock_field *field = nock_format_field(format, i);
        int64_t width = nock_text_width(name_of(field)) + (strchr(field->name, ' ') ? 2 : 0);
        if (width > widest && width <= WIDEST_NAME) widest = width;
    }
    for (int64_t i = 0; i < count && !err->code; i++) print_column(format, i, (int)widest, err);
}

/* The types are chosen on the format, not the reader, so that an undeclared column can be shown. */
static nock_format *choose_types(nock_reader *reader, const settings *s, nock_error *err) {
    nock_format *format = s->read.simple ? nock_reader_format(reader, err)
                                         : nock_format_create(nock_reader_schema(reader), err);
    if (s->read.simple) nock_format_simplify(format, err);
    for (int i = 0; i < s->type_count; i++)
        nock_format_set_type(format, s->types[i].column, s->types[i].type, err);
    return format;
}

static void print_json(const nock_schema *schema, nock_error *err) {
    print_owned(nock_schema_json(schema, err));
    putchar('\n');
}

/* Releases the format. */
static void print_format(nock_format *format, nock_metadata footer, nock_error *err) {
    if (!err->code) {
        print_columns(format, err);
        print_section("schema metadata", nock_format_metadata(format), err);
        print_section("footer metadata", footer, err);
    }
    nock_format_release(format);
}

static void print_one_file(const settings *s, nock_error *err) {
    nock_read_options as_stored = s->read;
    as_stored.simple = false;
    as_stored.types = NULL;
    nock_reader *reader = open_reader(s->files[0], s->json ? &s->read : &as_stored, err);
    if (reader && s->json)
        print_json(nock_reader_schema(reader), err);
    else if (reader)
        print_format(choose_types(reader, s, err), nock_reader_footer_metadata(reader), err);
    nock_reader_release(reader);
}

/* What convert would write. No one file has stored these columns. */
static void print_result(settings *s, nock_error *err) {
    cli_input in;
    s->keeps_metadata = true;
    if (input_open(&in, s, s->files, s->file_count, err) && s->json)
        print_json(in.schema, err);
    else if (in.stream)
        print_format(nock_format_create(in.schema, err), nock_stream_footer_metadata(in.stream),
                     err);
    input_close(&in);
}

int run_schema(settings *s) {
    nock_error err = {0};
    if (s->file_count > 1 || is_folder(s->files[0]) || s->dropped_count || s->rename_count ||
        input_text_type(s, s->files[0]))
        print_result(s, &err);
    else
        print_one_file(s, &err);
    return report(&err);
}
