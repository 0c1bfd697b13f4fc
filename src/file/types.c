#include "file/types.h"

#include "base/names.h"
#include "csv/csv.h"
#include "display/display.h"
#include "ipc/ipc.h"
#include "ipc/read/identify.h"
#include "os/path_kind.h"
#include "parquet/parquet.h"
#include "json/json.h"

#include <stdio.h>

/* The first is the default. */
static const nock_file_type *const types[] = {
    &nock_ipc_file_type,
#if NOCK_WITH_CSV
    &nock_csv_file_type,        &nock_tsv_file_type,
#endif
#if NOCK_WITH_JSON
    &nock_json_lines_file_type, &nock_json_file_type,
#endif
    &nock_table_file_type,      &nock_record_file_type,
#if NOCK_WITH_PARQUET
    &nock_parquet_file_type,
#endif
};

/* Names that promise a format which nock does not write, or which a build can leave out. */
static const char *const foreign_suffixes[] = {
    ".parquet", ".parq",    ".pq",     ".orc",    ".avro", ".json", ".geojson", ".tab",
    ".psv",     ".txt",     ".xml",    ".html",   ".htm",  ".md",   ".yaml",    ".yml",
    ".sql",     ".xlsx",    ".xlsm",   ".xlsb",   ".xls",  ".ods",  ".pdf",     ".h5",
    ".hdf5",    ".hdf",     ".nc",     ".npy",    ".npz",  ".pkl",  ".pickle",  ".mat",
    ".rds",     ".rdata",   ".dta",    ".sav",    ".dbf",  ".shp",  ".gpkg",    ".db",
    ".sqlite",  ".sqlite3", ".duckdb", ".gz",     ".tgz",  ".zst",  ".zstd",    ".lz4",
    ".xz",      ".bz2",     ".br",     ".zip",    ".tar",  ".7z",   ".snappy",  ".sas7bdat",
    ".msgpack", ".bson",    ".lance",  ".vortex", ".csv",  ".tsv",  ".jsonl",   ".ndjson",
    NULL};

const char *nock_file_type_name(int64_t i) {
    return i >= 0 && i < NOCK_COUNT(types) ? types[i]->name : NULL;
}

static bool is_among(const char *suffix, const char *const *suffixes) {
    while (*suffixes && !nock_equal_ignoring_case(suffix, *suffixes)) suffixes++;
    return *suffixes != NULL;
}

static const nock_file_type *type_named(const char *name, nock_error *err) {
    nock_vector known = {0};
    for (int64_t i = 0; i < NOCK_COUNT(types); i++) {
        if (nock_equal_ignoring_case(name, types[i]->name)) return types[i];
        for (const char *const *suffix = types[i]->suffixes; *suffix; suffix++)
            if (types[i]->is_text && nock_equal_ignoring_case(name, *suffix + 1)) return types[i];
    }
    for (int64_t i = 0; i < NOCK_COUNT(types); i++)
        nock_vector_print(&known, err, "%s%s", i ? ", " : "", types[i]->name);
    nock_fail(err, NOCK_UNKNOWN_FILE_TYPE, "there is no file type \"%s\"; the types are %.*s", name,
              (int)known.size, (const char *)known.data);
    nock_vector_free(&known);
    return NULL;
}

const nock_file_type *nock_file_type_by_suffix(const char *path) {
    static const char *const compressed[] = {".gz", ".gzip", ".zst", ".zstd", NULL};
    const char *end = path ? strrchr(path, '.') : NULL;
    if (!end) return NULL;
    bool is_compressed = is_among(end, compressed);
    if (!is_compressed) end += strlen(end);
    const char *start = end;
    while (start > path && *--start != '.') {
    }
    char suffix[16];
    snprintf(suffix, sizeof suffix, "%.*s", (int)nock_min(end - start, sizeof suffix), start);
    for (int64_t i = 0; i < NOCK_COUNT(types); i++)
        if (types[i]->reader && (types[i]->is_text || !is_compressed) &&
            is_among(suffix, types[i]->suffixes))
            return types[i];
    return NULL;
}

static nock_bytes first_bytes(nock_window *start, nock_error *err) {
    int64_t size = nock_window_show(start, 0, 8, err);
    return (nock_bytes){size ? (const char *)nock_window_at(start, 0) : "", size};
}

/* A header such as "PAR1,PAR2" starts as a binary file does, but has no such byte. */
static bool has_binary_byte(nock_bytes bytes) {
    for (int64_t i = 0; i < bytes.size; i++)
        if (!bytes.data[i] || ((uint8_t)bytes.data[i] < ' ' && !strchr("\t\n\r", bytes.data[i])))
            return true;
    return false;
}

static void fail_as(const nock_file_type *expected, nock_window *start, nock_error *err) {
    nock_fail_unrecognised(
        start, expected && expected != &nock_ipc_file_type ? expected->name : NULL, err);
}

static const nock_file_type *type_to_read(nock_window *start, const char *name, nock_error *err) {
    const nock_file_type *type = type_named(name, err);
    if (type && !type->reader)
        nock_fail(err, NOCK_UNKNOWN_FILE_TYPE, "the file type %s is only written", type->name);
    else if (type && type->recognises && !type->recognises(first_bytes(start, err)))
        fail_as(type, start, err);
    return err->code ? NULL : type;
}

const nock_file_type *nock_file_type_of(nock_window *start, const char *name, nock_error *err) {
    if (name) return type_to_read(start, name, err);
    const nock_file_type *named = nock_file_type_by_suffix(start->input->name);
    bool is_text = named && named->is_text;
    nock_bytes bytes = first_bytes(start, err);
    if (!bytes.size && named && !is_text && named != &nock_ipc_file_type)
        nock_fail(err, NOCK_TRUNCATED, "the input is empty, which no %s file is", named->name);
    if (err->code) return NULL;
    for (int64_t i = 0; i < NOCK_COUNT(types) && (!is_text || has_binary_byte(bytes)); i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table holds no NULL
        if (types[i]->recognises && types[i]->recognises(bytes)) return types[i];
    if (!is_text) fail_as(named, start, err);
    return is_text ? named : NULL;
}

/* Content outweighs a suffix. A file that cannot be read counts as what its name says. */
static const nock_file_type *type_by_content(const char *path, const nock_file_type *by_suffix) {
    nock_error err = {0};
    nock_input input;
    nock_input_open(&input, nock_source_path(path), &err);
    nock_window start = nock_window_on(&input);
    const nock_file_type *type = nock_file_type_of(&start, NULL, &err);
    nock_window_close(&start);
    nock_input_close(&input);
    return err.code ? by_suffix : type;
}

const char *nock_source_text_type(nock_source source, const nock_read_options *options) {
    const char *name = options ? options->file_type : NULL;
    const nock_file_type *type =
        name ? type_named(name, &(nock_error){0}) : nock_file_type_by_suffix(source.name);
    bool is_path = source.kind == NOCK_IO_PATH || source.kind == NOCK_IO_MAPPED;
    if (type && type->is_text && !name && is_path &&
        nock_path_kind_of(source.name) == NOCK_PATH_FILE)
        type = type_by_content(source.name, type);
    return type && type->is_text ? type->name : NULL;
}

const nock_file_type *nock_file_type_for(nock_sink sink, const nock_write_options *options,
                                         nock_error *err) {
    static const nock_write_options defaults;
    if (err->code) return NULL;
    if (!options) options = &defaults;
    if (options->file_type) return type_named(options->file_type, err);
    const char *suffix = sink.kind == NOCK_IO_PATH && sink.name ? strrchr(sink.name, '.') : NULL;
    if (!suffix || options->framing) return types[0];
    for (int64_t i = 0; i < NOCK_COUNT(types); i++)
        if (is_among(suffix, types[i]->suffixes)) return types[i];
    if (!is_among(suffix, foreign_suffixes)) return types[0];
    nock_fail(err, NOCK_UNKNOWN_FILE_TYPE,
              "%s: nock does not write %s files; to write under that name, give a file type or a "
              "framing",
              sink.name, suffix);
    return NULL;
}

bool nock_sink_is_text(nock_sink sink, const nock_write_options *options, nock_error *err) {
    const nock_file_type *type = nock_file_type_for(sink, options, err);
    return type && type->is_text;
}

const char *nock_sink_file_type(nock_sink sink, const nock_write_options *options,
                                nock_error *err) {
    const nock_file_type *type = nock_file_type_for(sink, options, err);
    return type ? type->name : NULL;
}
