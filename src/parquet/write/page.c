#include "parquet/write/page.h"

#include "simd/kernels.h"

/* The body starts this far into a page's memory, so that it need not move for the header. */
enum { HEADER_ROOM = 64 };

bool nock_page_fail_too_large(nock_error *err) {
    return nock_fail(err, NOCK_LIMIT,
                     "one row's values, or a dictionary's entries, take more than the 2 GB that a "
                     "Parquet page can hold; Arrow output has no such limit");
}

uint8_t *nock_page_begin(nock_written_page *page, int64_t most, nock_error *err) {
    page->memory = nock_allocation_create(HEADER_ROOM + most, err);
    return page->memory ? page->memory->data + HEADER_ROOM : NULL;
}

bool nock_page_end(nock_written_page *page, const uint8_t *end, nock_error *err) {
    const uint8_t *body = page->memory->data + HEADER_ROOM;
    if (end - body > NOCK_PAGE_MOST_BYTES) return nock_page_fail_too_large(err);
    page->bytes = (nock_buffer){body, end - body};
    page->encoded_size = (int32_t)(end - body);
    return true;
}

/* Gives the page a new body: the old one compressed, or with NULL for `codec` just copied. */
static bool move_body(nock_written_page *page, nock_codec *codec, const nock_codec_options *options,
                      nock_error *err) {
    nock_allocation *old = page->memory;
    int64_t size = page->bytes.size;
    uint8_t *body = nock_page_begin(
        page, codec ? nock_codec_most_stored(options->compression, size) : size, err);
    if (body && codec)
        size = nock_compress(codec, options, page->bytes, body, err);
    else if (body)
        memcpy(body, page->bytes.data, (size_t)size);
    page->bytes = (nock_buffer){body, size};
    nock_allocation_release(old);
    if (size > INT32_MAX - HEADER_ROOM) nock_page_fail_too_large(err);
    return !err->code;
}

static bool put_header(nock_written_page *page, bool has_checksum, nock_error *err) {
    nock_parquet_page_header header = {
        .type = page->type,
        .uncompressed_page_size = page->encoded_size,
        .compressed_page_size = (int32_t)page->bytes.size,
        .crc = has_checksum ? (int32_t)nock_simd()->crc32(page->bytes.data, page->bytes.size) : 0,
        .has_crc = has_checksum,
        .has_data_page_header = page->type == NOCK_PARQUET_DATA_PAGE,
        .has_dictionary_page_header = page->type == NOCK_PARQUET_DICTIONARY_PAGE,
        .data_page_header = {page->count, page->encoding, NOCK_PARQUET_RLE, NOCK_PARQUET_RLE},
        .dictionary_page_header = {page->count, page->encoding}};
    nock_vector encoded = {0};
    if (nock_thrift_encode(&nock_parquet_page_header_struct, &header, &encoded, err)) {
        uint8_t *start = page->memory->data + HEADER_ROOM - encoded.size;
        memcpy(start, encoded.data, (size_t)encoded.size);
        page->header_size = (int32_t)encoded.size;
        page->bytes = (nock_buffer){start, encoded.size + page->bytes.size};
    }
    nock_vector_free(&encoded);
    return !err->code;
}

bool nock_page_seal(nock_written_page *page, nock_page_settings *settings, nock_error *err) {
    if (nock_is_compressed(settings->codec.compression)) {
        nock_codec *codec = nock_codec_take(&settings->codecs, err);
        if (!codec) return false;
        move_body(page, codec, &settings->codec, err);
        nock_codec_return(&settings->codecs, codec);
    }
    if (err->code) return false;
    /* The page waits for the end of its row group, so it should not keep much more than it uses. */
    if (page->memory->capacity > page->bytes.size * 3 / 2 + 512) move_body(page, NULL, NULL, err);
    return !err->code && put_header(page, settings->has_checksums, err);
}
