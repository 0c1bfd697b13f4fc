/* The logical types that are extension types in Arrow: UUID, JSON, variant, geometry, geography. */
#ifndef NOCK_PARQUET_FORMAT_EXTENSION_H
#define NOCK_PARQUET_FORMAT_EXTENSION_H

#include "parquet/format/structs.h"
#include "type/metadata.h"

/* The name of the extension type that a leaf's or a group's logical type stands for, or NULL. */
const char *nock_parquet_extension_name(int32_t kind, bool is_group);

/* The key in the file's metadata under which a geometry's coordinate reference system lies, if it
 * does; else `data` is NULL. ARROW:schema then has only that key too. */
nock_bytes nock_parquet_crs_key(const nock_parquet_logical_type *logical);

/* The metadata of that extension, to be freed with nock_free(). What it repeats of the file's
 * metadata is added to `*borrowed`. */
char *nock_parquet_extension_metadata(const nock_parquet_logical_type *logical,
                                      nock_sorted_metadata file, int64_t *borrowed,
                                      nock_error *err);

/* Gives the element the logical type of an extension, if Parquet has one for how it is stored. It
 * returns NULL or text that the element points into, to be freed with nock_free(). */
char *nock_parquet_add_extension(nock_parquet_schema_element *element, const nock_type *extension,
                                 nock_error *err);

#endif
