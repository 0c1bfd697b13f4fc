/* What the bare codec needs for the pages of a Parquet file. nock's own headers find the pages
 * before the clock starts, and its table of codecs stands for one call to each library. */
#include "driver.h"

#include "codec/codec.h"
#include "parquet/format/structs.h"

enum { MAGIC_BYTES = 4, MAX_PAGES = 1 << 16, MAX_PAGE_BYTES = 64 << 20 };

static struct {
    nock_buffer stored;
    int64_t raw_size;
} pages[MAX_PAGES];
static int page_count;
static uint8_t scratch[MAX_PAGE_BYTES];
static nock_compression compression;
static nock_codec *codec;
static nock_error err;

/* pyarrow writes the pages one behind another, and what follows them is no page header. */
static void find_pages(void) {
    static nock_codec_cache cache;
    mapping file = map_file(setting("input"));
    for (int64_t at = MAGIC_BYTES; page_count < MAX_PAGES;) {
        nock_parquet_page_header header;
        nock_bytes rest = {(const char *)file.data + at, (int64_t)file.size - at};
        int64_t size =
            nock_thrift_decode(&nock_parquet_page_header_struct, rest, &header, &(nock_error){0});
        if (!size) break;
        if (header.uncompressed_page_size > MAX_PAGE_BYTES) die("a page is too large");
        /* A page of version 2 has its levels, and maybe its values, uncompressed. */
        const nock_parquet_data_page_header_v2 *v2 = &header.data_page_header_v2;
        int64_t levels =
            (int64_t)v2->definition_levels_byte_length + v2->repetition_levels_byte_length;
        if (!v2->has_is_compressed || v2->is_compressed) {
            pages[page_count].stored =
                (nock_buffer){file.data + at + size + levels, header.compressed_page_size - levels};
            pages[page_count++].raw_size = header.uncompressed_page_size - levels;
        }
        at += size + header.compressed_page_size;
    }
    const char *name = setting_is("codec", "lz4") ? "lz4_raw" : setting("codec");
    nock_compression_parse(name, &compression, &(int){0}, &err);
    codec = nock_codec_take(&cache, &err);
    if (err.code || !page_count) die("no page can be decompressed");
}

static void run_decompress(void) {
    for (int i = 0; i < page_count; i++)
        if (!nock_decompress(codec, compression, pages[i].stored, scratch, pages[i].raw_size, &err))
            die(err.message);
}

int main(int argc, char **argv) {
    (void)argc;
    const operation operations[] = {{"decompress", find_pages, run_decompress}, {0}};
    return serve(argv, operations);
}
