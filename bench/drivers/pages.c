/* What the bare codec needs for the pages of a Parquet file. nock's own headers find the pages
 * before the clock starts, and its table of codecs stands for one call to each library. */
#include "driver.h"

#include "codec/codec.h"
#include "parquet/format/structs.h"

#include <nock/nock.h>

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAGIC_BYTES = 4, MAX_PAGES = 1 << 16, MAX_PAGE_BYTES = 64 << 20, BLOCK = 256 << 10 };

static struct { nock_buffer stored, raw; } pages[MAX_PAGES];
static int page_count;
static nock_buffer file;
static uint8_t scratch[MAX_PAGE_BYTES];
static nock_compression compression;
static nock_codec *codec;
static nock_error err;

/* The pages lie one behind another, and what follows them is no page header. */
static void find_pages(void) {
    static nock_codec_cache cache;
    for (int64_t at = MAGIC_BYTES; page_count < MAX_PAGES;) {
        nock_parquet_page_header header;
        nock_bytes rest = {(const char *)file.data + at, file.size - at};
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
            pages[page_count++].raw.size = header.uncompressed_page_size - levels;
        }
        at += size + header.compressed_page_size;
    }
    const char *name = setting_is("codec", "lz4") ? "lz4_raw" : setting("codec");
    nock_compression_parse(name, &compression, &(int){0}, &err);
    codec = nock_codec_take(&cache, &err);
    if (err.code || !page_count) die("no page can be decompressed");
}

static int create_output(void) {
    int fd = open(output, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (fd < 0) die("cannot create the output");
    return fd;
}

static void write_all(int fd, const uint8_t *data, size_t size) {
    for (ssize_t done; size; data += done, size -= (size_t)done)
        if ((done = write(fd, data, size)) < 0) die("cannot write the output");
}

static void unpack(int page, uint8_t *to) {
    if (!nock_decompress(codec, compression, pages[page].stored, to, pages[page].raw.size, &err))
        die(err.message);
}

static void prepare_decompress(void) {
    mapping mapped = map_file(setting("input"));
    file = (nock_buffer){mapped.data, (int64_t)mapped.size};
    find_pages();
}

static void run_decompress(void) {
    for (int i = 0; i < page_count; i++) unpack(i, scratch);
}

/* The pages are those that nock makes of the input. */
static void prepare_compress(void) {
    nock_write_options options = {.file_type = "parquet"};
    nock_compression_parse(setting("codec"), &options.compression, &options.level, &err);
    nock_stream *rows = nock_open(setting("input"), NULL, &err);
    nock_bytes written;
    if (!nock_write(nock_sink_memory(&written), rows, &options, &err)) die(err.message);
    file = (nock_buffer){(const uint8_t *)written.data, written.size};
    find_pages();
    for (int i = 0; nock_is_compressed(compression) && i < page_count; i++) {
        uint8_t *raw = malloc((size_t)pages[i].raw.size + 1);
        if (!raw) die("out of memory");
        unpack(i, raw);
        pages[i].raw.data = raw;
    }
}

/* The page cache takes whole blocks fastest. */
static void write_compressed(int fd) {
    nock_codec_options options = {.compression = compression};
    int64_t used = 0;
    for (int i = 0; i < page_count; i++) {
        used += nock_compress(codec, &options, pages[i].raw, scratch + used, &err);
        if (err.code) die(err.message);
        int64_t rest = i + 1 < page_count ? used % BLOCK : 0;
        if (rest == used) continue;
        write_all(fd, scratch, (size_t)(used - rest));
        memcpy(scratch, scratch + used - rest, (size_t)rest);
        used = rest;
    }
}

static void run_compress(void) {
    int fd = create_output();
    (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, file.size);
    if (nock_is_compressed(compression))
        write_compressed(fd);
    else
        write_all(fd, file.data, (size_t)file.size);
    close(fd);
}

int main(int argc, char **argv) {
    (void)argc;
    const operation operations[] = {{"decompress", prepare_decompress, run_decompress},
                                    {"compress", prepare_compress, run_compress},
                                    {0}};
    return serve(argv, operations);
}
