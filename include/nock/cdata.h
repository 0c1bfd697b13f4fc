/** @file
 * The Arrow C Data and C Stream interfaces: exchange with any Arrow library in the same process,
 * without copying.
 *
 * Export fills a struct that the consumer releases. It may be moved, and a child that is moved out
 * outlives its parent. If export fails, the struct is marked released.
 *
 * Import consumes its struct, also when it fails or `err` is set already: the struct is marked
 * released on return, and the producer's callback runs exactly once. Import validates, and copies
 * only a buffer that is misaligned, or whose null slots point out of bounds or hold text that is
 * not UTF-8. The interface carries no buffer sizes, so nock must take the
 * producer's word that buffers are as long as their lengths and offsets say.
 */
#ifndef NOCK_CDATA_H
#define NOCK_CDATA_H

#include <nock/reader.h>

NOCK_BEGIN_C

/** @cond */
/* The specification fixes these definitions and their guards, so that any library's will do. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif
/** @endcond */

/** How to import. */
typedef struct nock_import_options {
    nock_validation validation;
    nock_reserved reserved[8];
} nock_import_options;

/** @name Format strings
 * @{ */

/** The type's format string, such as "tsu:UTC"; for a dictionary, that of its indices. Free it with
 * nock_free(). */
NOCK_API char *nock_type_c_format(const nock_type *type, nock_error *err);

/** The type of a format string, with `count` children if it is nested. */
NOCK_API nock_type *nock_type_from_c_format(const char *format, const nock_field *children,
                                            int64_t count, nock_error *err);

/** @}
 * @name Export
 * A name that holds NUL cannot be exported.
 * @{ */

/** A type, as a nullable field without a name. */
NOCK_API bool nock_type_export(const nock_type *type, struct ArrowSchema *out, nock_error *err);

/** A field with its name, nullability and metadata. */
NOCK_API bool nock_field_export(const nock_field *field, struct ArrowSchema *out, nock_error *err);

/** A schema, as a struct with the schema's metadata. */
NOCK_API bool nock_schema_export(const nock_schema *schema, struct ArrowSchema *out,
                                 nock_error *err);

/** An array. The struct keeps its own reference. */
NOCK_API bool nock_array_export(const nock_array *array, struct ArrowArray *out, nock_error *err);

/** A batch, as a struct array. The interface cannot carry the batch's own metadata. */
NOCK_API bool nock_batch_export(const nock_batch *batch, struct ArrowArray *out, nock_error *err);

/** Hands a stream over to `out`, or releases it if this fails. Its errors reach the consumer as an
 * `errno` value (EINVAL, ENOSYS, EOVERFLOW, ENOMEM, or that of the I/O failure) and a message. */
NOCK_API bool nock_stream_export(nock_stream *stream, struct ArrowArrayStream *out,
                                 nock_error *err);

/** @}
 * @name Import
 * @{ */

/** The type of a field, with its extension. */
NOCK_API nock_type *nock_type_import(struct ArrowSchema *in, nock_error *err);

/** A field with its name, nullability and metadata, as the one column of a schema. */
NOCK_API nock_schema *nock_field_import(struct ArrowSchema *in, nock_error *err);

/** The schema that a struct describes. */
NOCK_API nock_schema *nock_schema_import(struct ArrowSchema *in, nock_error *err);

/** An array of `type`. */
NOCK_API nock_array *nock_array_import(struct ArrowArray *in, const nock_type *type,
                                       const nock_import_options *options, nock_error *err);

/** A batch from a struct array without nulls. */
NOCK_API nock_batch *nock_batch_import(struct ArrowArray *in, const nock_schema *schema,
                                       const nock_import_options *options, nock_error *err);

/** A stream of batches, which outlive it. A dictionary that stays the same from batch to batch is
 * validated once. */
NOCK_API nock_stream *nock_stream_import(struct ArrowArrayStream *in,
                                         const nock_import_options *options, nock_error *err);

/** @} */

NOCK_END_C
#endif
