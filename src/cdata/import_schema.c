/* Importing ArrowSchema structs as types, fields and schemas. */
#include "cdata/cdata.h"
#include "check/validate.h"

typedef struct schema_importer {
    nock_arena *scratch;
    int64_t fields_left; /* structs may be shared, so a small graph can stand for a huge tree */
    nock_error *err;
} schema_importer;

static nock_bytes take_text(const char **at, nock_error *err) {
    nock_bytes text = {*at + 4, err->code ? 0 : nock_load_int32(*at, 0)};
    if (text.size < 0) nock_fail(err, NOCK_INVALID, "metadata has a negative length");
    if (!err->code) *at = text.data + text.size;
    return text;
}

/* The pairs point into the producer's memory. */
static nock_pair *import_metadata(schema_importer *im, const char *at, int64_t *count) {
    *count = at ? nock_load_int32(at, 0) : 0;
    if (*count < 0) nock_fail(im->err, NOCK_INVALID, "metadata has a negative count");
    if (!at || im->err->code) return NULL;
    nock_pair *pairs = nock_arena_alloc(im->scratch, *count * (int64_t)sizeof *pairs, im->err);
    at += 4;
    for (int64_t i = 0; i < *count && !im->err->code; i++) {
        pairs[i].key = take_text(&at, im->err);
        pairs[i].value = take_text(&at, im->err);
    }
    return pairs;
}

static bool check_struct(schema_importer *im, const struct ArrowSchema *in, int depth) {
    if (!in || !in->release)
        nock_fail(im->err, NOCK_MISUSE, "the ArrowSchema is missing or was released");
    else if (depth > NOCK_MAX_DEPTH)
        nock_fail(im->err, NOCK_LIMIT_DEPTH, "the type nests more than %d levels deep",
                  NOCK_MAX_DEPTH);
    else if (in->n_children < 0 || (in->n_children && !in->children))
        nock_fail(im->err, NOCK_INVALID, "the children are missing or their count is negative");
    else if ((im->fields_left -= in->n_children) < 0)
        nock_fail(im->err, NOCK_LIMIT_FIELDS, "the schema has more than %lld fields",
                  (long long)nock_limits_resolve(NULL).fields);
    return in && !im->err->code;
}

static bool import_field(schema_importer *im, const struct ArrowSchema *in, nock_field *field,
                         const nock_path *path, int depth);

/* If this fails, the message names the field already. */
static bool import_children(schema_importer *im, const struct ArrowSchema *in, nock_type *model,
                            const nock_path *path, int depth) {
    nock_field *fields =
        nock_arena_alloc(im->scratch, in->n_children * (int64_t)sizeof *fields, im->err);
    model->fields = fields;
    model->field_count = in->n_children;
    for (int64_t i = 0; i < in->n_children && !im->err->code; i++)
        import_field(im, in->children[i], &fields[i], &(nock_path){path, &fields[i]}, depth + 1);
    nock_field values = {0};
    if (in->dictionary && !im->err->code)
        import_field(im, in->dictionary, &values, path, depth + 1);
    model->values = values.type;
    return !im->err->code;
}

/* The scratch arena holds the field's type. A depth of -1 means a whole schema, whose metadata
 * cannot name an extension. */
static bool import_field(schema_importer *im, const struct ArrowSchema *in, nock_field *field,
                         const nock_path *path, int depth) {
    nock_error *err = im->err;
    nock_bytes name = nock_string(in && in->release && in->name ? in->name : "");
    *field = (nock_field){.name = name.data, .name_size = name.size};
    if (!check_struct(im, in, depth)) return nock_error_locate(err, path, -1);
    nock_type model = {0};
    if (!import_children(im, in, &model, path, depth)) return false;
    int8_t codes[128];
    nock_c_format_parse(in->format, &model, codes, err);
    if (in->dictionary) {
        model.index_id = model.id;
        model.id = NOCK_DICTIONARY;
    }
    model.ordered =
        in->flags & (in->dictionary ? ARROW_FLAG_DICTIONARY_ORDERED : ARROW_FLAG_MAP_KEYS_SORTED);
    int64_t count;
    nock_pair *pairs = import_metadata(im, in->metadata, &count);
    if (err->code) return nock_error_locate(err, path, -1);
    nock_type *type = depth < 0 ? nock_type_make(&model, err)
                                : nock_type_make_from_field(&model, pairs, &count, err);
    if (!type) return nock_error_locate(err, path, -1);
    field->type = type;
    field->not_null = !(in->flags & ARROW_FLAG_NULLABLE);
    field->metadata = (nock_metadata){pairs, count};
    return nock_arena_adopt(im->scratch, &type->owner, err);
}

/* Reads `in`, passes the field to `make` while the producer's memory lives, and releases `in`. */
static void *consume(struct ArrowSchema *in, int depth,
                     void *(*make)(const nock_field *field, nock_error *err), nock_error *err) {
    schema_importer im = {nock_arena_new(2048, err), nock_limits_resolve(NULL).fields, err};
    nock_field field;
    void *made =
        im.scratch && import_field(&im, in, &field, NULL, depth) ? make(&field, err) : NULL;
    nock_arena_drop(im.scratch);
    if (in && in->release) {
        in->release(in);
        in->release = NULL;
    }
    return made;
}

static void *make_type(const nock_field *field, nock_error *err) {
    (void)err;
    return nock_type_retain(field->type);
}

static void *make_column(const nock_field *field, nock_error *err) {
    nock_type model = {.id = NOCK_STRUCT, .fields = field, .field_count = 1};
    nock_type *type = nock_type_make(&model, err);
    nock_schema *schema = type ? nock_schema_make(type, (nock_metadata){0}, err) : NULL;
    nock_type_release(type);
    return schema;
}

static void *make_schema(const nock_field *field, nock_error *err) {
    if (nock_type_get_id(field->type) == NOCK_STRUCT)
        return nock_schema_make(field->type, field->metadata, err);
    nock_fail(err, NOCK_INVALID, "the schema of a table is a struct, not %s",
              nock_type_brief(field->type).text);
    return NULL;
}

nock_type *nock_type_import(struct ArrowSchema *in, nock_error *err) {
    return consume(in, 0, make_type, err);
}

nock_schema *nock_field_import(struct ArrowSchema *in, nock_error *err) {
    return consume(in, 0, make_column, err);
}

nock_schema *nock_schema_import(struct ArrowSchema *in, nock_error *err) {
    return consume(in, -1, make_schema, err);
}
