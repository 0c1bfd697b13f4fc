/* What the machine and the bare codecs need for the same bytes, with no Arrow work. */
#include "driver.h"
#include "simd/kernels.h"

#include <nock/nock.h>

#include <fcntl.h>
#include <lz4frame.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

enum { CHUNK_BYTES = 256 << 10, LINE_BYTES = 64, MAX_BUFFERS = 1 << 20, MAX_THREADS = 2 };

typedef struct piece {
    const uint8_t *data;
    size_t size;
} piece;

/* What one thread works with. */
typedef struct worker {
    uint8_t *scratch;
    size_t used; /* by frames that have yet to be written */
    ZSTD_CCtx *zstd_packer;
    ZSTD_DCtx *zstd_unpacker;
    LZ4F_cctx *lz4_packer;
    LZ4F_dctx *lz4_unpacker;
} worker;

typedef void step_fn(worker *self, piece given);

static piece pieces[MAX_BUFFERS];
static size_t piece_count, room;
static atomic_size_t next_piece;
static step_fn *step;
static worker workers[MAX_THREADS];
static uint8_t *bytes, *scratch;
static mapping surveyed, mapped;
static int descriptor;
static bool is_zstd;
static LZ4F_preferences_t lz4_options;
static _Thread_local volatile uint64_t sink;

static void *work(void *self) {
    size_t share = piece_count / 512 + 1;
    for (size_t first; (first = atomic_fetch_add(&next_piece, share)) < piece_count;)
        for (size_t i = first; i < first + share && i < piece_count; i++) step(self, pieces[i]);
    return NULL;
}

/* Goes through the pieces with as many threads as the workload has. */
static void for_each_piece(step_fn *chosen) {
    pthread_t other;
    bool is_shared = number("threads") > 1;
    step = chosen;
    next_piece = 0;
    if (is_shared && pthread_create(&other, NULL, work, &workers[1])) die("cannot start a thread");
    work(&workers[0]);
    if (is_shared) pthread_join(other, NULL);
}

static uint8_t *copy_of(const void *data, size_t size) {
    uint8_t *copy = malloc(size);
    if (!copy) die("out of memory");
    return memcpy(copy, data, size);
}

static void load_bytes(void) {
    mapping file = map_file(setting("input"));
    room = file.size;
    bytes = copy_of(file.data, room);
    scratch = copy_of(file.data, room);
    unmap_file(file);
}

static void touch(const uint8_t *data, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i += LINE_BYTES) sum += data[i];
    sink = sum;
}

static void run_touch(void) { touch(bytes, room); }

/* memcpy() fetches each line that it fills, and so can be beaten. */
static void run_copy(void) {
    if (nock_simd()->copy_past_caches)
        nock_simd()->copy_past_caches(scratch, bytes, (int64_t)room, 8, 0);
    else
        memcpy(scratch, bytes, room);
}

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

/* nock only finds out here what the output holds, before the clock starts. */
static void prepare_write(void) {
    nock_error err = {0};
    nock_bytes result = {0};
    nock_write_options options = {.batch_rows = number("rebatch") ? 0 : NOCK_BATCHES_AS_GIVEN};
    nock_stream *stream = nock_map(setting("input"), NULL, &err);
    if (!nock_write(nock_sink_memory(&result), stream, &options, &err)) die(err.message);
    nock_stream_release(stream);
    bytes = (uint8_t *)result.data;
    room = (size_t)result.size;
}

static void run_write(void) {
    int fd = create();
    (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)room);
    write_all(fd, bytes, room);
    close(fd);
}

/* nock makes the text before the clock starts. */
static void prepare_print(void) {
    nock_error err = {0};
    nock_bytes text;
    nock_text_options options = {.form = setting_is("form", "csv") ? NOCK_CSV : NOCK_JSON_LINES};
    nock_stream *stream = nock_open(setting("input"), NULL, &err);
    if (!nock_print(nock_sink_memory(&text), stream, &options, &err)) die(err.message);
    nock_stream_release(stream);
    bytes = (uint8_t *)text.data;
    room = (size_t)text.size;
}

/* Any bits are a valid number, so validation need not read those. */
static bool is_plain_values(const nock_array *array, int64_t buffer) {
    return buffer == 1 && nock_array_buffer_count(array) == 2 && !nock_array_child_count(array) &&
           !nock_type_values(nock_array_type(array)) &&
           nock_array_buffer(array, 1).size < 16 * nock_array_length(array);
}

static void add_piece(const uint8_t *data, size_t size) {
    if (piece_count == MAX_BUFFERS) die("too many buffers");
    pieces[piece_count++] = (piece){data, size};
    if (size > room) room = size;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the benchmark's own types
static void add_buffers(const nock_array *array) {
    static const nock_array *last_dictionary;
    for (int64_t i = 0; i < nock_array_buffer_count(array); i++) {
        nock_buffer buffer = nock_array_buffer(array, i);
        if (buffer.size && !(setting_is("op", "scan") && is_plain_values(array, i)))
            add_piece(buffer.data, (size_t)buffer.size);
    }
    for (int64_t i = 0; i < nock_array_child_count(array); i++)
        add_buffers(nock_array_child(array, i));
    const nock_array *dictionary = nock_array_dictionary(array);
    if (dictionary && dictionary != last_dictionary) add_buffers(last_dictionary = dictionary);
}

/* nock only finds the buffers here, before the clock starts. */
static void find_buffers(nock_source input) {
    nock_error err = {0};
    nock_stream *stream = nock_read(input, NULL, &err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err));) {
        char *columns = (char *)setting("columns");
        if (!*columns) add_buffers(nock_batch_array(batch));
        while (*columns) add_buffers(nock_batch_column(batch, strtol(columns, &columns, 10)));
    }
    nock_stream_release(stream);
    if (err.code) die(err.message);
}

static void leave_mapped(void *context) { (void)context; }

static void prepare_scan(void) {
    surveyed = map_file(setting("input"));
    nock_source input = nock_source_memory(surveyed.data, (int64_t)surveyed.size);
    input.release = leave_mapped;
    find_buffers(input);
}

static size_t offset_of(piece given) { return (uintptr_t)given.data - (uintptr_t)surveyed.data; }

static void touch_piece(worker *self, piece given) {
    (void)self;
    if (offset_of(given) < mapped.size) touch(mapped.data + offset_of(given), given.size);
}

static void run_scan(void) {
    mapped = map_file(setting("input"));
    for_each_piece(touch_piece);
    unmap_file(mapped);
}

/* The pieces are the buffers of the chosen columns of an Arrow file, or else the whole file. */
static void prepare_read(void) {
    if (number("pipe")) return;
    if (*setting("columns") && !strcmp(strrchr(setting("input"), '.'), ".arrow")) {
        prepare_scan();
        return;
    }
    surveyed = map_file(setting("input"));
    for (size_t at = 0; at < surveyed.size; at += CHUNK_BYTES)
        add_piece(surveyed.data + at,
                  surveyed.size - at < CHUNK_BYTES ? surveyed.size - at : CHUNK_BYTES);
}

static _Alignas(4096) uint8_t chunks[MAX_THREADS][CHUNK_BYTES];

static void read_piece(worker *self, piece given) {
    for (size_t done = 0, size; done < given.size; done += size) {
        size = given.size - done < CHUNK_BYTES ? given.size - done : CHUNK_BYTES;
        if (pread(descriptor, chunks[self - workers], size, (off_t)(offset_of(given) + done)) < 0)
            die("cannot read the input");
    }
}

static void run_read(void) {
    if ((descriptor = open(setting("input"), O_RDONLY)) < 0) die("cannot open the input");
    for_each_piece(read_piece);
    for (ssize_t size; !piece_count && (size = read(descriptor, chunks[0], CHUNK_BYTES));)
        if (size < 0) die("cannot read the input");
    close(descriptor);
}

/* With `as_nock`, frames are as nock writes them by default, but in LZ4's fastest framing. Their
 * checksum is quicker through xxHash. */
static void load_buffers(bool as_nock) {
    find_buffers(nock_source_path(setting("input")));
    room = 2 * room + ((size_t)8 << 20);
    is_zstd = setting_is("codec", "zstd");
    for (worker *self = workers; self < workers + MAX_THREADS; self++) {
        *self = (worker){malloc(room), 0, ZSTD_createCCtx(), ZSTD_createDCtx(), NULL, NULL};
        LZ4F_createCompressionContext(&self->lz4_packer, LZ4F_VERSION);
        LZ4F_createDecompressionContext(&self->lz4_unpacker, LZ4F_VERSION);
        if (!self->scratch || !self->zstd_packer || !self->zstd_unpacker || !self->lz4_packer ||
            !self->lz4_unpacker)
            die("out of memory");
        ZSTD_CCtx_setParameter(self->zstd_packer, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(self->zstd_packer, ZSTD_c_checksumFlag, as_nock);
    }
    if (as_nock)
        lz4_options = (LZ4F_preferences_t){
            .autoFlush = 1,
            .frameInfo = {.blockSizeID = LZ4F_max4MB, .blockMode = LZ4F_blockIndependent}};
}

static size_t checked(size_t result) {
    if (is_zstd ? ZSTD_isError(result) : LZ4F_isError(result)) die("the codec failed");
    return result;
}

static size_t pack(const worker *self, piece raw) {
    uint8_t *to = self->scratch + self->used;
    size_t left = room - self->used;
    if (is_zstd) return checked(ZSTD_compress2(self->zstd_packer, to, left, raw.data, raw.size));
    LZ4F_compressOptions_t stable = {.stableSrc = 1};
    size_t size = checked(LZ4F_compressBegin(self->lz4_packer, to, left, &lz4_options));
    size += checked(
        LZ4F_compressUpdate(self->lz4_packer, to + size, left - size, raw.data, raw.size, &stable));
    return size + checked(LZ4F_compressEnd(self->lz4_packer, to + size, left - size, NULL));
}

static void prepare_compress(void) { load_buffers(true); }

static void compress_piece(worker *self, piece raw) {
    self->used += pack(self, raw);
    if (!is_zstd && raw.data) {
        nock_store_uint32(self->scratch + self->used, 0, XXH32(raw.data, raw.size, 0));
        self->used += 4;
    }
    if (self->used < CHUNK_BYTES) return;
    write_all(descriptor, self->scratch, self->used);
    self->used = 0;
}

static void run_compress(void) {
    descriptor = create();
    for_each_piece(compress_piece);
    for (worker *self = workers; self < workers + MAX_THREADS; self++->used = 0)
        write_all(descriptor, self->scratch, self->used);
    close(descriptor);
}

/* The codecs' default frames, which are what pyarrow put in the input. */
static void prepare_decompress(void) {
    load_buffers(false);
    for (size_t i = 0; i < piece_count; i++) {
        size_t size = pack(workers, pieces[i]);
        pieces[i] = (piece){copy_of(workers->scratch, size), size};
    }
}

static void decompress_piece(worker *self, piece in) {
    LZ4F_decompressOptions_t stable = {.stableDst = 1};
    size_t size = room;
    if (is_zstd)
        checked(ZSTD_decompressDCtx(self->zstd_unpacker, self->scratch, size, in.data, in.size));
    else if (LZ4F_decompress(self->lz4_unpacker, self->scratch, &size, in.data, &in.size, &stable))
        die("the codec failed");
}

static void run_decompress(void) { for_each_piece(decompress_piece); }

static void prepare_convert(void) {
    find_buffers(nock_source_path(setting("input")));
    if (!(scratch = malloc(2 * room))) die("out of memory");
}

/* Each buffer goes to the same memory, which stays in the cache. */
static void run_convert(void) {
    for (size_t i = 0; i < piece_count; i++) memcpy(scratch, pieces[i].data, pieces[i].size);
}

/* The caller's loops over the table's last column, with nothing but a store for each value. */
static void run_lists(void) {
    const int32_t *starts = (const void *)pieces[piece_count - 2].data;
    const int64_t *elements = (const void *)pieces[piece_count - 1].data;
    int64_t *values = (void *)scratch;
    int32_t *ends = (void *)(scratch + room), end = 0;
    for (int64_t i = 0, rows = number("rows"); i < rows; ends[i++] = end)
        for (int32_t k = starts[i]; k < starts[i + 1]; k++) values[end++] = elements[k];
}

static void prepare_unpack_text(void) {
    load_bytes();
    is_zstd = setting_is("codec", "zstd");
    if (!(workers->zstd_unpacker = ZSTD_createDCtx())) die("out of memory");
}

static void run_unpack_text(void) {
    static uint8_t chunk[CHUNK_BYTES];
    if (is_zstd) {
        ZSTD_inBuffer in = {bytes, room, 0};
        ZSTD_outBuffer out = {chunk, sizeof chunk, 0};
        while (checked(ZSTD_decompressStream(workers->zstd_unpacker, &out, &in))) out.pos = 0;
        return;
    }
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)room};
    int code = inflateInit2(&stream, MAX_WBITS + 16);
    for (; code == Z_OK; code = inflate(&stream, Z_NO_FLUSH)) {
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
    }
    if (code != Z_STREAM_END) die("the codec failed");
    inflateEnd(&stream);
}

int main(int argc, char **argv) {
    (void)argc;
    const operation operations[] = {{"scan", prepare_scan, run_scan},
                                    {"touch", load_bytes, run_touch},
                                    {"read", prepare_read, run_read},
                                    {"copy", load_bytes, run_copy},
                                    {"convert", prepare_convert, run_convert},
                                    {"lists", prepare_convert, run_lists},
                                    {"memcmp", load_bytes, run_memcmp},
                                    {"write", prepare_write, run_write},
                                    {"print", prepare_print, run_write},
                                    {"unpack_text", prepare_unpack_text, run_unpack_text},
                                    {"compress", prepare_compress, run_compress},
                                    {"decompress", prepare_decompress, run_decompress},
                                    {0}};
    return serve(argv, operations);
}
