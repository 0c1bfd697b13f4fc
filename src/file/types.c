#include "file/types.h"

#include "base/names.h"
#include "csv/csv.h"
#include "display/display.h"
#include "ipc/ipc.h"
#include "ipc/read/identify.h"
#include "json/json.h"

/* The first is the default. */
static const nock_file_type *const types[] = {&nock_ipc_file_type,   &nock_csv_file_type,
                                              &nock_tsv_file_type,   &nock_json_lines_file_type,
                                              &nock_table_file_type, &nock_record_file_type};

/* Names that promise a format which nock does not write. */
static const char *const foreign_suffixes[] = {
    ".parquet", ".parq",    ".pq",     ".orc",    ".avro", ".json", ".geojson", ".tab",
    ".psv",     ".txt",     ".xml",    ".html",   ".htm",  ".md",   ".yaml",    ".yml",
    ".sql",     ".xlsx",    ".xlsm",   ".xlsb",   ".xls",  ".ods",  ".pdf",     ".h5",
    ".hdf5",    ".hdf",     ".nc",     ".npy",    ".npz",  ".pkl",  ".pickle",  ".mat",
    ".rds",     ".rdata",   ".dta",    ".sav",    ".dbf",  ".shp",  ".gpkg",    ".db",
    ".sqlite",  ".sqlite3", ".duckdb", ".gz",     ".tgz",  ".zst",  ".zstd",    ".lz4",
    ".xz",      ".bz2",     ".br",     ".zip",    ".tar",  ".7z",   ".snappy",  ".sas7bdat",
    ".msgpack", ".bson",    ".lance",  ".vortex", NULL};

const char *nock_file_type_name(int64_t i) {
    return i >= 0 && i < NOCK_COUNT(types) ? types[i]->name : NULL;
}

const nock_file_type *nock_file_type_of(nock_window *start, nock_error *err) {
    int64_t size = nock_window_show(start, 0, 8, err);
    nock_bytes bytes = {size ? (const char *)nock_window_at(start, 0) : "", size};
    for (int64_t i = 0; i < NOCK_COUNT(types) && !err->code; i++)
        if (types[i]->recognises && types[i]->recognises(bytes)) return types[i];
    nock_fail_unrecognised(start, err);
    return NULL;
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
