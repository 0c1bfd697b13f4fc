#include "parquet/read/page.h"

#include "simd/kernels.h"

static const nock_compression compressions[] = {
    [NOCK_PARQUET_UNCOMPRESSED] = NOCK_UNCOMPRESSED,
    [NOCK_PARQUET_SNAPPY] = NOCK_SNAPPY,
    [NOCK_PARQUET_GZIP] = NOCK_GZIP,
    [NOCK_PARQUET_BROTLI] = NOCK_BROTLI,
    [NOCK_PARQUET_LZ4] = NOCK_LZ4_RAW,
    [NOCK_PARQUET_ZSTD] = NOCK_ZSTD,
    [NOCK_PARQUET_LZ4_RAW] = NOCK_LZ4_RAW,
};

bool nock_parquet_check_codec(int32_t codec, nock_error *err) {
    if (codec < 0 || codec >= NOCK_COUNT(compressions) || !compressions[codec])
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "nock cannot read codec %d (%s); have the file written with another",
                         (int)codec, nock_parquet_codec_name(codec));
    return nock_codec_check(compressions[codec], 0, err);
}

static int64_t take_big_endian(nock_parquet_cursor *bytes) {
    const uint8_t *number = nock_parquet_take(bytes, 4);
    return number ? (int64_t)nock_swap32(nock_load_uint32(number, 0)) : -1;
}

/* A length in an LZ4 block: four bits of its token and, if those are all set, more bytes. */
static int64_t take_lz4_length(nock_parquet_cursor *bytes, int64_t length) {
    for (bool goes_on = length == 15; goes_on && nock_parquet_left(*bytes); bytes->at++) {
        length += *bytes->at;
        goes_on = *bytes->at == 255;
    }
    return length;
}

/* What a bare LZ4 block decompresses to, if it is sound. */
static int64_t lz4_raw_size(nock_parquet_cursor bytes) {
    enum { LEAST_MATCH = 4 };
    int64_t size = 0;
    for (const uint8_t *token; (token = nock_parquet_take(&bytes, 1));) {
        int64_t literals = take_lz4_length(&bytes, *token >> 4);
        size += literals;
        if (!nock_parquet_take(&bytes, literals + 2)) break;
        size += LEAST_MATCH + take_lz4_length(&bytes, *token & 15);
    }
    return size;
}

/* Hadoop writes a raw size, then bare blocks that make up that size, each behind its stored size,
 * and so on. It returns false, with or without an error, if the bytes are not of that form. */
static bool decompress_hadoop(nock_codec *codec, nock_buffer stored, uint8_t *out, int64_t size,
                              nock_error *err) {
    nock_parquet_cursor bytes = {stored.data, stored.data + stored.size};
    for (int64_t left = 0, raw; nock_parquet_left(bytes); left -= raw, size -= raw, out += raw) {
        if (!left) left = take_big_endian(&bytes);
        if (!left && !nock_parquet_left(bytes)) break;
        nock_buffer block = {.size = take_big_endian(&bytes)};
        block.data = nock_parquet_take(&bytes, block.size);
        if (!block.data || left < 0 || left > size) return false;
        raw = nock_parquet_left(bytes) ? lz4_raw_size((nock_parquet_cursor){block.data, bytes.at})
                                       : left;
        if (raw > left || !nock_decompress(codec, NOCK_LZ4_RAW, block, out, raw, err)) return false;
    }
    return !size;
}

/* Under the name LZ4, writers have stored Hadoop's blocks, a bare block and an LZ4 frame. */
static bool decompress_old_lz4(nock_codec *codec, nock_buffer stored, uint8_t *out, int64_t size,
                               nock_error *err) {
    if (decompress_hadoop(codec, stored, out, size, err)) return true;
    nock_error_clear(err);
    bool is_frame = stored.size >= 4 && !memcmp(stored.data, "\x04\x22\x4D\x18", 4);
    return nock_decompress(codec, is_frame ? NOCK_LZ4 : NOCK_LZ4_RAW, stored, out, size, err);
}

/* The bytes at the start of the page that are never compressed. */
static int64_t bare_size(const nock_parquet_page_header *header, int32_t codec) {
    const nock_parquet_data_page_header_v2 *v2 = &header->data_page_header_v2;
    if (codec == NOCK_PARQUET_UNCOMPRESSED) return header->compressed_page_size;
    if (header->type != NOCK_PARQUET_DATA_PAGE_V2) return 0;
    /* Arrow C++ before 3.0 compressed pages that it marked as not compressed. */
    if (v2->has_is_compressed && !v2->is_compressed &&
        header->compressed_page_size == header->uncompressed_page_size)
        return header->compressed_page_size;
    return (int64_t)v2->repetition_levels_byte_length + v2->definition_levels_byte_length;
}

static bool decompress(nock_parquet_page *page, int32_t codec, nock_parquet_page_source *source,
                       nock_error *err) {
    int64_t bare = bare_size(&page->header, codec), size = page->header.uncompressed_page_size;
    if (bare == page->size) return true;
    nock_buffer stored = {page->bytes + bare, page->size - bare};
    if (size < bare || size - bare > nock_codec_most_raw(compressions[codec], stored.size))
        return nock_fail(err, NOCK_INVALID,
                         "its %lld bytes of %s cannot hold the %lld that it claims",
                         (long long)page->size, nock_parquet_codec_name(codec), (long long)size);
    nock_parquet_buffer raw = {0};
    uint8_t *out = nock_parquet_scratch(&raw, size, &source->budget, err);
    nock_codec *context = out ? nock_codec_take(source->codecs, err) : NULL;
    if (context) {
        memcpy(out, page->bytes, (size_t)bare);
        if (codec == NOCK_PARQUET_LZ4)
            decompress_old_lz4(context, stored, out + bare, size - bare, err);
        else
            nock_decompress(context, compressions[codec], stored, out + bare, size - bare, err);
        nock_codec_return(source->codecs, context);
    }
    if (err->code) {
        nock_parquet_buffer_free(&raw, &source->budget);
        return false;
    }
    nock_parquet_page_free(page, &source->budget);
    page->own = raw;
    page->bytes = out;
    page->size = size;
    return true;
}

bool nock_parquet_page_load(nock_parquet_page *page, int32_t codec,
                            nock_parquet_page_source *source, nock_error *err) {
    if (page->is_loaded) return true;
    if (!page->bytes) {
        uint8_t *stored = nock_parquet_scratch(&page->own, page->size, &source->budget, err);
        if (!stored || !nock_input_read(source->input, stored, page->size, page->offset, err))
            return false;
        page->bytes = stored;
    }
    if (page->header.has_crc && !source->is_trusted &&
        nock_simd()->crc32(page->bytes, page->size) != (uint32_t)page->header.crc)
        return nock_fail(err, NOCK_CHECKSUM_DIFFERS,
                         "its checksum does not match, so its bytes have been damaged");
    return page->is_loaded = decompress(page, codec, source, err);
}

void nock_parquet_page_free(nock_parquet_page *page, nock_parquet_budget *budget) {
    nock_allocation_release(page->shared);
    nock_parquet_buffer_free(&page->own, budget);
    page->shared = NULL;
    page->bytes = NULL;
}

bool nock_parquet_page_locate_error(int64_t number, nock_error *err) {
    if (number == NOCK_PARQUET_DICTIONARY_NUMBER) return nock_error_prefix(err, "dictionary page");
    return nock_error_prefix(err, "page %lld", (long long)number);
}
