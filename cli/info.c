/* info. Messages are printed as they are met, so they come before the totals. */
#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>

/* The width of a column's line without its name and type, and without the bar. */
enum { FIGURES_WIDTH = 42, BAR_WIDTH = 10, WIDEST_TYPE = 40, LABEL_WIDTH = 13 };

typedef struct info_survey {
    const char *name, *file_type;
    nock_metadata properties;
    const nock_schema *schema;
    nock_file_info file;
    nock_column_info *columns;
    int64_t column_count, messages;
} info_survey;

static const char *framing_name(const info_survey *v) {
    return v->file.framing == NOCK_FRAMING_FILE ? "file" : "stream";
}

static bool has_row_groups(const info_survey *v) { return strcmp(v->file_type, "parquet") == 0; }

static phrase nulls_of(const nock_column_info *column, const char *unknown) {
    phrase nulls;
    snprintf(nulls.text, sizeof nulls.text, "%" PRId64, column->nulls);
    if (column->nulls < 0) snprintf(nulls.text, sizeof nulls.text, "%s", unknown);
    return nulls;
}

static const char *kind_of(const nock_message_info *message) {
    return !message->is_dictionary ? "batch" : message->is_delta ? "delta" : "dictionary";
}

static void print_message(void *context, const nock_message_info *message) {
    info_survey *v = context;
    if (!v->messages++)
        printf("%s%-16s%12s%15s%10s%15s  %s%s\n", screen.bold, "message", "rows", "offset",
               "header", "body", "codec", screen.plain);
    char kind[40];
    int size =
        snprintf(kind, sizeof kind, "%s", has_row_groups(v) ? "row group" : kind_of(message));
    if (message->is_dictionary)
        snprintf(kind + size, sizeof kind - (size_t)size, " %" PRId64, message->dictionary_id);
    printf("%-16s%12" PRId64 "%15" PRId64 "%10" PRId64 "%15" PRId64 "  %s\n", kind, message->rows,
           message->offset, message->header_bytes, message->body_bytes,
           nock_compression_name(message->compression));
}

static void print_message_json(void *context, const nock_message_info *message) {
    info_survey *v = context;
    printf("%s{\"kind\":\"%s\",", v->messages++ ? "," : "{\"messages\":[", kind_of(message));
    if (message->is_dictionary) printf("\"id\":%" PRId64 ",", message->dictionary_id);
    printf("\"rows\":%" PRId64 ",\"offset\":%" PRId64 ",\"header_bytes\":%" PRId64
           ",\"body_bytes\":%" PRId64 ",\"compression\":\"%s\"}",
           message->rows, message->offset, message->header_bytes, message->body_bytes,
           nock_compression_name(message->compression));
}

static void print_json(const info_survey *v, bool with_messages, nock_error *err) {
    const nock_file_info *file = &v->file;
    fputs(!with_messages ? "{" : v->messages ? "]," : "{\"messages\":[],", stdout);
    printf("\"file_type\":\"%s\",\"properties\":{", v->file_type);
    for (int64_t i = 0; i < v->properties.count; i++) {
        if (i) putchar(',');
        print_owned(nock_json_string(v->properties.pairs[i].key, err));
        putchar(':');
        print_owned(nock_json_string(v->properties.pairs[i].value, err));
    }
    printf("},");
    if (is_arrow(v->file_type))
        printf("\"framing\":\"%s\",\"version\":%d,\"endianness\":\"%s\",", framing_name(v),
               file->version, file->big_endian ? "big" : "little");
    printf("\"compression\":\"%s\","
           "\"bytes\":%" PRId64 ",\"rows\":%" PRId64 ",\"batches\":%" PRId64
           ",\"largest_batch\":%" PRId64 ",\"dictionaries\":%" PRId64 ",\"columns\":[",
           nock_compression_name(file->compression), file->bytes, file->rows, file->batches,
           file->largest_batch, file->dictionaries);
    for (int64_t i = 0; i < v->column_count && !err->code; i++) {
        const nock_field *field = nock_schema_field(v->schema, i);
        char *type = nock_type_text(field->type, err);
        printf("%s{\"name\":", i ? "," : "");
        print_owned(nock_json_string((nock_bytes){field->name, field->name_size}, err));
        printf(",\"type\":");
        print_owned(nock_json_string(nock_string(type), err));
        printf(",\"nulls\":%s,\"stored_bytes\":%" PRId64 ",\"raw_bytes\":%" PRId64 "}",
               nulls_of(&v->columns[i], "null").text, v->columns[i].stored_bytes,
               v->columns[i].raw_bytes);
        nock_free(type);
    }
    puts("]}");
}

static void print_padded(nock_bytes text, int width, const char *color, nock_error *err) {
    fputs(color, stdout);
    int taken = print_safe(text, width, err);
    printf("%s%*s", screen.plain, width - taken, "");
}

static void print_label(const char *label) {
    printf("%s%-*s%s", screen.faint, LABEL_WIDTH, label, screen.plain);
}

static void print_storage(const info_survey *v, nock_error *err) {
    print_label(is_arrow(v->file_type) ? "framing" : "file type");
    if (is_arrow(v->file_type))
        printf("%s, metadata V%d%s\n", framing_name(v), v->file.version,
               v->file.big_endian ? ", big-endian" : "");
    else
        puts(v->file_type);
    for (int64_t i = 0; i < v->properties.count; i++) {
        print_padded(v->properties.pairs[i].key, LABEL_WIDTH - 1, screen.faint, err);
        putchar(' ');
        print_safe(v->properties.pairs[i].value, 0, err);
        putchar('\n');
    }
}

static void print_totals(const info_survey *v, nock_error *err) {
    const nock_file_info *file = &v->file;
    fputs(screen.bold, stdout);
    print_safe(nock_string(v->name), 0, err);
    printf("%s\n", screen.plain);
    print_storage(v, err);
    print_label("compression");
    puts(nock_compression_name(file->compression));
    print_label("size");
    puts(size_of(file->bytes).text);
    print_label("rows");
    printf("%" PRId64 "\n", file->rows);
    print_label(has_row_groups(v) ? "row groups" : "batches");
    printf("%" PRId64, file->batches);
    if (file->batches > 1) printf(", of up to %s", count_of(file->largest_batch, "row").text);
    putchar('\n');
    if (!file->dictionaries) return;
    print_label("dictionaries");
    printf("%" PRId64 "\n", file->dictionaries);
}

static void print_bar(double share) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int length = (int)(share * (8 * BAR_WIDTH));
    if (share <= 0) return;
    printf(" %s", screen.cyan);
    for (int i = 0; i < length / 8; i++) fputs("█", stdout);
    printf("%s%s", eighths[length ? length % 8 : 1], screen.plain);
}

static int at_least(int width, nock_bytes text) {
    int64_t needed = nock_text_width(text);
    return needed <= width ? width : needed < WIDEST_LINE ? (int)needed : WIDEST_LINE;
}

/* Types give way first, then names. */
static void choose_widths(const info_survey *v, int *name_width, int *type_width, nock_error *err) {
    *name_width = (int)strlen("column");
    *type_width = (int)strlen("type");
    for (int64_t i = 0; i < v->column_count; i++) {
        const nock_field *field = nock_schema_field(v->schema, i);
        char *type = nock_type_text(field->type, err);
        *name_width = at_least(*name_width, (nock_bytes){field->name, field->name_size});
        *type_width = at_least(*type_width, nock_string(type));
        nock_free(type);
    }
    if (*type_width > WIDEST_TYPE) *type_width = WIDEST_TYPE;
    int room = screen.width - FIGURES_WIDTH - BAR_WIDTH;
    while (*name_width + *type_width > room && *type_width > 10) --*type_width;
    while (*name_width + *type_width > room && *name_width > 10) --*name_width;
}

static void print_columns(const info_survey *v, nock_error *err) {
    int name_width, type_width;
    double total = 0;
    choose_widths(v, &name_width, &type_width, err);
    for (int64_t i = 0; i < v->column_count; i++) total += (double)v->columns[i].stored_bytes;
    printf("\n%s%-*s  %-*s%11s%11s%11s%6s%s\n", screen.bold, name_width, "column", type_width,
           "type", "nulls", "stored", "raw", "share", screen.plain);
    for (int64_t i = 0; i < v->column_count && !err->code; i++) {
        const nock_field *field = nock_schema_field(v->schema, i);
        const nock_column_info *column = &v->columns[i];
        double share = total > 0 ? (double)column->stored_bytes / total : 0;
        char *type = nock_type_text(field->type, err);
        print_padded((nock_bytes){field->name, field->name_size}, name_width, "", err);
        fputs("  ", stdout);
        print_padded(nock_string(type), type_width, screen.faint, err);
        printf(" %10s%11s%11s%5.0f%%", nulls_of(column, "?").text,
               size_of(column->stored_bytes).text, size_of(column->raw_bytes).text, 100 * share);
        print_bar(share);
        putchar('\n');
        nock_free(type);
    }
}

int run_info(settings *s) {
    nock_error err = {0};
    nock_reader *reader = open_reader(s->files[0], &s->read, &err);
    info_survey v = {.name = input_name(s->files[0]),
                     .file_type = nock_reader_file_type(reader),
                     .properties = nock_reader_properties(reader),
                     .schema = nock_reader_stored_schema(reader)};
    v.column_count = nock_schema_field_count(v.schema);
    v.columns = allocate((size_t)v.column_count, sizeof *v.columns);
    nock_inspection inspection = {.columns = v.columns, .context = &v};
    if (s->batches) inspection.visit = s->json ? print_message_json : print_message;
    if (!s->batches) progress_show(-1, 0);
    bool inspected = nock_reader_inspect(reader, &v.file, &inspection, &err);
    progress_clear();
    if (inspected && s->json) {
        print_json(&v, s->batches, &err);
    } else if (inspected) {
        if (v.messages) putchar('\n');
        print_totals(&v, &err);
        if (v.column_count) print_columns(&v, &err);
    }
    free(v.columns);
    nock_reader_release(reader);
    return report(&err);
}
