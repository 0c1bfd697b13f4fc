/* Errors for bindings: the names of details, and failing without a format string. */
#include <nock/error.h>

bool nock_error_set(nock_error *err, int cause, const char *message) {
    return nock_fail(err, cause, "%s", message ? message : "");
}

const char *nock_detail_name(nock_detail detail) {
    switch (detail) {
    case NOCK_NO_DETAIL: break;
    case NOCK_NO_SUCH_COLUMN: return "no_such_column";
    case NOCK_UNKNOWN_FILE_TYPE: return "unknown_file_type";
    case NOCK_OUTPUT_EXISTS: return "output_exists";
    case NOCK_NOT_SEEKABLE: return "not_seekable";
    case NOCK_NEEDS_TYPE_CHOICE: return "needs_type_choice";
    case NOCK_UNRECOGNISED_INPUT: return "unrecognised_input";
    case NOCK_SCHEMA_DIFFERS: return "schema_differs";
    case NOCK_METADATA_DIFFERS: return "metadata_differs";
    case NOCK_SECOND_STREAM: return "second_stream";
    case NOCK_CHECKSUM_DIFFERS: return "checksum_differs";
    case NOCK_INVALID_UTF8: return "invalid_utf8";
    case NOCK_NULL_NOT_ALLOWED: return "null_not_allowed";
    case NOCK_DICTIONARY_ORDER: return "dictionary_order";
    case NOCK_INPUT_CHANGED: return "input_changed";
    case NOCK_FIELD_MISSING: return "field_missing";
    case NOCK_VALUE_DOES_NOT_FIT: return "value_does_not_fit";
    case NOCK_MALFORMED_TEXT: return "malformed_text";
    case NOCK_AMBIGUOUS_TEXT: return "ambiguous_text";
    case NOCK_ENCRYPTED: return "encrypted";
    case NOCK_LIMIT_DEPTH: return "limit_depth";
    case NOCK_LIMIT_FIELDS: return "limit_fields";
    case NOCK_LIMIT_METADATA_BYTES: return "limit_metadata_bytes";
    case NOCK_LIMIT_BATCH_BYTES: return "limit_batch_bytes";
    case NOCK_LIMIT_EXPANDED_VALUES: return "limit_expanded_values";
    case NOCK_LIMIT_EXPANDED_BYTES: return "limit_expanded_bytes";
    case NOCK_LIMIT_COMPRESSION_RATIO: return "limit_compression_ratio";
    case NOCK_LIMIT_ROW_BYTES: return "limit_row_bytes";
    case NOCK_DICTIONARY_FULL: return "dictionary_full";
    case NOCK_OUTPUT_LOCKED: return "output_locked";
    case NOCK_OUTPUT_CLOSED: return "output_closed";
    }
    return NULL;
}
