#include "parquet/format/extension.h"

#include "type/json_tree.h"

#define GEOMETRY_NAME "geoarrow.wkb"
#define VARIANT_NAME "arrow.parquet.variant"
#define DEFAULT_CRS "OGC:CRS84"

/* GeoArrow's names for the edge interpolation algorithms, by Parquet's numbers. */
static const char *const algorithms[] = {"spherical", "vincenty", "thomas", "andoyer", "karney"};

const char *nock_parquet_extension_name(int32_t kind, bool is_group) {
    if (is_group) return kind == NOCK_PARQUET_VARIANT ? VARIANT_NAME : NULL;
    if (kind == NOCK_PARQUET_GEOMETRY || kind == NOCK_PARQUET_GEOGRAPHY) return GEOMETRY_NAME;
    return kind == NOCK_PARQUET_UUID   ? "arrow.uuid"
           : kind == NOCK_PARQUET_JSON ? "arrow.json"
                                       : NULL;
}

static bool take_prefix(nock_bytes *text, const char *start) {
    nock_bytes prefix = nock_string(start);
    if (text->size < prefix.size || memcmp(text->data, start, (size_t)prefix.size) != 0)
        return false;
    *text = (nock_bytes){text->data + prefix.size, text->size - prefix.size};
    return true;
}

nock_bytes nock_parquet_crs_key(const nock_parquet_logical_type *logical) {
    nock_bytes key = logical->crs;
    return take_prefix(&key, "projjson:") ? key : (nock_bytes){0};
}

static void set_crs(nock_json *object, const nock_parquet_logical_type *logical,
                    nock_sorted_metadata file, int64_t *borrowed, nock_error *err) {
    const char *crs_type = NULL;
    nock_bytes crs = logical->crs, key = nock_parquet_crs_key(logical);
    if (!crs.size) {
        crs = nock_string(DEFAULT_CRS);
        crs_type = "authority_code";
    } else if (take_prefix(&crs, "srid:")) {
        crs_type = "srid";
    } else if (key.data && (file = nock_metadata_with_key(file, key)).count) {
        crs = file.pairs[0]->value;
        crs_type = "projjson";
        *borrowed += crs.size;
    }
    nock_json *value = nock_json_try_parse(crs, err);
    nock_json_set(object, "crs", value ? value : nock_json_new(NOCK_JSON_STRING, crs, err), err);
    if (crs_type) nock_json_set_text(object, "crs_type", crs_type, err);
}

char *nock_parquet_extension_metadata(const nock_parquet_logical_type *logical,
                                      nock_sorted_metadata file, int64_t *borrowed,
                                      nock_error *err) {
    if (logical->kind != NOCK_PARQUET_GEOMETRY && logical->kind != NOCK_PARQUET_GEOGRAPHY)
        return nock_copy_text(nock_string(""), err);
    nock_json *object = nock_json_new(NOCK_JSON_OBJECT, (nock_bytes){0}, err);
    set_crs(object, logical, file, borrowed, err);
    bool is_known = logical->algorithm >= 0 && logical->algorithm < NOCK_COUNT(algorithms);
    if (logical->kind == NOCK_PARQUET_GEOGRAPHY)
        nock_json_set_text(object, "edges", is_known ? algorithms[logical->algorithm] : "unknown",
                           err);
    char *text = err->code ? NULL : nock_json_print(object, false, err);
    nock_json_release(object);
    return text;
}

/* NULL for Parquet's default. GeoArrow puts longitude first in EPSG:4326 too. */
static char *crs_text(const nock_json *object, nock_error *err) {
    const nock_json *crs = nock_json_get(object, "crs");
    if (nock_json_is(crs, NOCK_JSON_OBJECT)) return nock_json_print(crs, false, err);
    if (!nock_json_is(crs, NOCK_JSON_STRING) || nock_json_member_is(object, "crs", DEFAULT_CRS) ||
        nock_json_member_is(object, "crs", "EPSG:4326"))
        return NULL;
    nock_vector text = {0};
    nock_vector_print(&text, err, "%s%s",
                      nock_json_member_is(object, "crs_type", "srid") ? "srid:" : "",
                      nock_json_text(crs));
    return nock_vector_take_text(&text, err);
}

/* Parquet cannot say that the reference system is unknown, nor name other edges than its own. Such
 * a column is stored as bytes, and only ARROW:schema calls it geometry. */
static char *add_geometry(nock_parquet_logical_type *logical, nock_bytes metadata,
                          nock_error *err) {
    nock_json *object = nock_json_try_parse(metadata, err);
    nock_json_kind crs_kind = nock_json_kind_of(nock_json_get(object, "crs"));
    nock_parquet_logical_type geometry = {0};
    if (nock_json_kind_of(nock_json_get(object, "edges")) <= NOCK_JSON_NULL ||
        nock_json_member_is(object, "edges", "planar"))
        geometry.kind = NOCK_PARQUET_GEOMETRY;
    for (int32_t i = 0; i < NOCK_COUNT(algorithms); i++)
        if (nock_json_member_is(object, "edges", algorithms[i]))
            geometry = (nock_parquet_logical_type){NOCK_PARQUET_GEOGRAPHY, .algorithm = i,
                                                   .has_algorithm = true};
    char *crs = crs_text(object, err);
    if (crs) geometry.crs = nock_string(crs);
    if (crs_kind == NOCK_JSON_STRING || crs_kind == NOCK_JSON_OBJECT) *logical = geometry;
    nock_json_release(object);
    return crs;
}

char *nock_parquet_add_extension(nock_parquet_schema_element *element, const nock_type *extension,
                                 nock_error *err) {
    nock_parquet_logical_type *logical = &element->logical_type;
    const char *name = extension ? extension->extension : "";
    bool is_bare = !logical->kind;
    if (!strcmp(name, "arrow.uuid") && is_bare && element->type_length == 16)
        logical->kind = NOCK_PARQUET_UUID;
    if (!strcmp(name, "arrow.json") && logical->kind == NOCK_PARQUET_STRING)
        logical->kind = NOCK_PARQUET_JSON;
    if (!strcmp(name, VARIANT_NAME) && is_bare && !element->has_type)
        *logical = (nock_parquet_logical_type){NOCK_PARQUET_VARIANT, .specification_version = 1,
                                               .has_specification_version = true};
    bool is_geometry =
        !strcmp(name, GEOMETRY_NAME) && is_bare && element->type == NOCK_PARQUET_BYTE_ARRAY;
    return is_geometry ? add_geometry(logical, extension->extension_data, err) : NULL;
}
