/* What the machine and the bare codecs need for the same bytes, with no Arrow work. */
#include "driver.h"

#include <nock/nock.h>

#include <fcntl.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum { CHUNK_BYTES = 256 << 10, LINE_BYTES = 64, MAX_BUFFERS = 1 << 20 };

typedef struct piece {
    const uint8_t *data;
    size_t size;
} piece;

static piece pieces[MAX_BUFFERS];
static size_t piece_count, room;
static uint8_t *bytes, *scratch;
static ZSTD_CCtx *zstd_packer;
static ZSTD_DCtx *zstd_unpacker;
static LZ4F_cctx *lz4_packer;
static LZ4F_dctx *lz4_unpacker;
static LZ4F_preferences_t lz4_options;
static volatile uint64_t sink;

static uint8_t *copy_of(const void *data, size_t size) {
    uint8_t *copy = malloc(size);
    if (!copy) die("out of memory");
    return memcpy(copy, data, size);
}

static void load_bytes(void) {
    mapping file = map_file(setting("input"));
    room = file.size;
    bytes = copy_of(file.data, room);
    scratch = setting_is("op", "write") ? NULL : copy_of(file.data, room);
    unmap_file(file);
}

static void touch(const uint8_t *data, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i += LINE_BYTES) sum += data[i];
    sink = sum;
}

static void run_touch(void) { touch(bytes, room); }

static void run_read(void) {
    static uint8_t chunk[CHUNK_BYTES];
    int fd = open(setting("input"), O_RDONLY);
    if (fd < 0) die("cannot open the input");
    for (ssize_t size; (size = read(fd, chunk, sizeof chunk));)
        if (size < 0) die("cannot read the input");
    close(fd);
}

static void run_memcpy(void) { memcpy(scratch, bytes, room); }

static void run_memcmp(void) {
    if (memcmp(scratch, bytes, room) != 0) die("a copy differs");
}

static int create(void) {
    int fd = open(output, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (fd < 0) die("cannot create the output");
    return fd;
}

static void write_all(int fd, const uint8_t *data, size_t size) {
    for (ssize_t done; size; data += done, size -= (size_t)done)
        if ((done = write(fd, data, size)) < 0) die("cannot write the output");
}

static void run_write(void) {
    int fd = create();
    (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)room);
    write_all(fd, bytes, room);
    close(fd);
}

/* Any bits are a valid number, so validation need not read those. */
static bool is_plain_values(const nock_array *array, int64_t buffer) {
    return buffer == 1 && nock_array_buffer_count(array) == 2 && !nock_array_child_count(array) &&
           !nock_type_values(nock_array_type(array)) &&
           nock_array_buffer(array, 1).size < 16 * nock_array_length(array);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the benchmark's own types
static void add_buffers(const nock_array *array) {
    for (int64_t i = 0; i < nock_array_buffer_count(array); i++) {
        nock_buffer buffer = nock_array_buffer(array, i);
        if (!buffer.size || (setting_is("op", "scan") && is_plain_values(array, i))) continue;
        if (piece_count == MAX_BUFFERS) die("too many buffers");
        pieces[piece_count++] = (piece){buffer.data, (size_t)buffer.size};
        if ((size_t)buffer.size > room) room = (size_t)buffer.size;
    }
    for (int64_t i = 0; i < nock_array_child_count(array); i++)
        add_buffers(nock_array_child(array, i));
}

/* nock only finds the buffers here, before the clock starts. */
static void find_buffers(nock_source input) {
    nock_error err = {0};
    nock_stream *stream = nock_read(input, NULL, &err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err));)
        add_buffers(nock_batch_array(batch));
    nock_stream_release(stream);
    if (err.code) die(err.message);
}

static mapping surveyed;

static void leave_mapped(void *context) { (void)context; }

static void prepare_scan(void) {
    surveyed = map_file(setting("input"));
    nock_source input = nock_source_memory(surveyed.data, (int64_t)surveyed.size);
    input.release = leave_mapped;
    find_buffers(input);
}

static void run_scan(void) {
    mapping file = map_file(setting("input"));
    for (size_t i = 0; i < piece_count; i++) {
        size_t offset = (uintptr_t)pieces[i].data - (uintptr_t)surveyed.data;
        if (offset < file.size) touch(file.data + offset, pieces[i].size);
    }
    unmap_file(file);
}

static void load_buffers(void) {
    find_buffers(nock_source_path(setting("input")));
    room = 2 * room + ((size_t)8 << 20);
    scratch = malloc(room);
    zstd_packer = ZSTD_createCCtx();
    zstd_unpacker = ZSTD_createDCtx();
    LZ4F_createCompressionContext(&lz4_packer, LZ4F_VERSION);
    LZ4F_createDecompressionContext(&lz4_unpacker, LZ4F_VERSION);
    if (!scratch || !zstd_packer || !zstd_unpacker || !lz4_packer || !lz4_unpacker)
        die("out of memory");
    ZSTD_CCtx_setParameter(zstd_packer, ZSTD_c_compressionLevel, 1);
}

static size_t checked(bool zstd, size_t result) {
    if (zstd ? ZSTD_isError(result) : LZ4F_isError(result)) die("the codec failed");
    return result;
}

static size_t pack(bool zstd, piece raw, uint8_t *to) {
    size_t left = room - (size_t)(to - scratch);
    if (zstd) return checked(true, ZSTD_compress2(zstd_packer, to, left, raw.data, raw.size));
    LZ4F_compressOptions_t stable = {.stableSrc = 1};
    size_t size = checked(false, LZ4F_compressBegin(lz4_packer, to, left, &lz4_options));
    size += checked(false, LZ4F_compressUpdate(lz4_packer, to + size, left - size, raw.data,
                                               raw.size, &stable));
    return size + checked(false, LZ4F_compressEnd(lz4_packer, to + size, left - size, NULL));
}

/* With checksums, as nock writes by default, and LZ4's fastest framing. Its checksum is quicker
 * through xxHash. */
static void prepare_compress(void) {
    load_buffers();
    ZSTD_CCtx_setParameter(zstd_packer, ZSTD_c_checksumFlag, 1);
    lz4_options = (LZ4F_preferences_t){
        .autoFlush = 1,
        .frameInfo = {.blockSizeID = LZ4F_max4MB, .blockMode = LZ4F_blockIndependent}};
}

static void run_compress(void) {
    bool zstd = setting_is("codec", "zstd");
    int fd = create();
    size_t used = 0;
    for (size_t i = 0; i < piece_count; i++) {
        used += pack(zstd, pieces[i], scratch + used);
        if (!zstd && pieces[i].data) {
            nock_store_uint32(scratch + used, 0, XXH32(pieces[i].data, pieces[i].size, 0));
            used += 4;
        }
        if (used < CHUNK_BYTES && i + 1 < piece_count) continue;
        write_all(fd, scratch, used);
        used = 0;
    }
    close(fd);
}

/* The codecs' default frames, which are what pyarrow put in the input. */
static void prepare_decompress(void) {
    load_buffers();
    for (size_t i = 0; i < piece_count; i++) {
        size_t size = pack(setting_is("codec", "zstd"), pieces[i], scratch);
        pieces[i] = (piece){copy_of(scratch, size), size};
    }
}

static void run_decompress(void) {
    bool zstd = setting_is("codec", "zstd");
    LZ4F_decompressOptions_t stable = {.stableDst = 1};
    for (size_t i = 0; i < piece_count; i++) {
        piece in = pieces[i];
        size_t size = room;
        if (zstd)
            checked(true, ZSTD_decompressDCtx(zstd_unpacker, scratch, size, in.data, in.size));
        else if (LZ4F_decompress(lz4_unpacker, scratch, &size, in.data, &in.size, &stable))
            die("the codec failed");
    }
}

int main(int argc, char **argv) {
    (void)argc;
    const operation operations[] = {{"scan", prepare_scan, run_scan},
                                    {"touch", load_bytes, run_touch},
                                    {"read", NULL, run_read},
                                    {"memcpy", load_bytes, run_memcpy},
                                    {"memcmp", load_bytes, run_memcmp},
                                    {"write", load_bytes, run_write},
                                    {"compress", prepare_compress, run_compress},
                                    {"decompress", prepare_decompress, run_decompress},
                                    {0}};
    return serve(argv, operations);
}
