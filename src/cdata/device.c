/* The C Device interface on the CPU, as a thin layer over the C Data and C Stream interfaces. */
#include "base/memory.h"

#include <nock/device.h>

#include <errno.h>

static const char *const device_names[] = {
    [ARROW_DEVICE_CUDA] = "CUDA",       [ARROW_DEVICE_CUDA_HOST] = "CUDA_HOST",
    [ARROW_DEVICE_OPENCL] = "OPENCL",   [ARROW_DEVICE_VULKAN] = "VULKAN",
    [ARROW_DEVICE_METAL] = "METAL",     [ARROW_DEVICE_VPI] = "VPI",
    [ARROW_DEVICE_ROCM] = "ROCM",       [ARROW_DEVICE_ROCM_HOST] = "ROCM_HOST",
    [ARROW_DEVICE_EXT_DEV] = "EXT_DEV", [ARROW_DEVICE_CUDA_MANAGED] = "CUDA_MANAGED",
    [ARROW_DEVICE_ONEAPI] = "ONEAPI",   [ARROW_DEVICE_WEBGPU] = "WEBGPU",
    [ARROW_DEVICE_HEXAGON] = "HEXAGON",
};

static bool check_device(ArrowDeviceType device, nock_error *err) {
    if (device == ARROW_DEVICE_CPU) return true;
    const char *name =
        nock_within(device, 1, NOCK_COUNT(device_names)) ? device_names[device] : NULL;
    return nock_fail(err, NOCK_UNSUPPORTED,
                     "the data is on the device %s (type %d), and nock reads only the CPU's "
                     "memory; copy it to the CPU first",
                     name ? name : "of an unknown kind", (int)device);
}

/* The struct to import. If `err` is set here, importing it only releases it. */
static struct ArrowArray *on_cpu(struct ArrowDeviceArray *in, nock_error *err) {
    if (!in) return NULL;
    if (in->array.release && check_device(in->device_type, err) && in->sync_event)
        nock_fail(err, NOCK_UNSUPPORTED,
                  "the data comes with an event to wait for, which the CPU device does not have");
    return &in->array;
}

/* The struct to export into. */
static struct ArrowArray *as_cpu(struct ArrowDeviceArray *out) {
    if (!out) return NULL;
    *out = (struct ArrowDeviceArray){.device_id = -1, .device_type = ARROW_DEVICE_CPU};
    return &out->array;
}

bool nock_array_export_device(const nock_array *array, struct ArrowDeviceArray *out,
                              nock_error *err) {
    return nock_array_export(array, as_cpu(out), err);
}

bool nock_batch_export_device(const nock_batch *batch, struct ArrowDeviceArray *out,
                              nock_error *err) {
    return nock_batch_export(batch, as_cpu(out), err);
}

nock_array *nock_array_import_device(struct ArrowDeviceArray *in, const nock_type *type,
                                     const nock_import_options *options, nock_error *err) {
    return nock_array_import(on_cpu(in, err), type, options, err);
}

nock_batch *nock_batch_import_device(struct ArrowDeviceArray *in, const nock_schema *schema,
                                     const nock_import_options *options, nock_error *err) {
    return nock_batch_import(on_cpu(in, err), schema, options, err);
}

/* The private data of an exported device stream is an ArrowArrayStream. */
static int exported_schema(struct ArrowDeviceArrayStream *self, struct ArrowSchema *out) {
    struct ArrowArrayStream *inner = self->private_data;
    return inner->get_schema(inner, out);
}

static int exported_next(struct ArrowDeviceArrayStream *self, struct ArrowDeviceArray *out) {
    struct ArrowArrayStream *inner = self->private_data;
    return inner->get_next(inner, as_cpu(out));
}

static const char *exported_error(struct ArrowDeviceArrayStream *self) {
    struct ArrowArrayStream *inner = self->private_data;
    return inner->get_last_error(inner);
}

static void release_exported(struct ArrowDeviceArrayStream *self) {
    struct ArrowArrayStream *inner = self->private_data;
    if (inner->release) inner->release(inner);
    nock_free(inner);
    self->release = NULL;
}

bool nock_stream_export_device(nock_stream *stream, struct ArrowDeviceArrayStream *out,
                               nock_error *err) {
    struct ArrowArrayStream *inner = out ? nock_alloc(sizeof *inner, err) : NULL;
    if (nock_stream_export(stream, inner, err) && out) {
        *out = (struct ArrowDeviceArrayStream){ARROW_DEVICE_CPU, exported_schema,  exported_next,
                                               exported_error,   release_exported, inner};
        return true;
    }
    nock_free(inner);
    if (out) *out = (struct ArrowDeviceArrayStream){0};
    return false;
}

/* The private data of the ArrowArrayStream that stands for an imported device stream. */
typedef struct imported {
    struct ArrowDeviceArrayStream source;
    nock_error refusal;
} imported;

static int imported_schema(struct ArrowArrayStream *self, struct ArrowSchema *out) {
    imported *in = self->private_data;
    return in->source.get_schema(&in->source, out);
}

static int imported_next(struct ArrowArrayStream *self, struct ArrowArray *out) {
    imported *in = self->private_data;
    struct ArrowDeviceArray next = {0};
    int number = in->source.get_next(&in->source, &next);
    if (number) return number;
    *out = *on_cpu(&next, &in->refusal);
    if (!in->refusal.code) return 0;
    if (out->release) out->release(out);
    return ENOSYS;
}

static const char *imported_error(struct ArrowArrayStream *self) {
    imported *in = self->private_data;
    if (in->refusal.code) return in->refusal.message;
    return in->source.get_last_error ? in->source.get_last_error(&in->source) : NULL;
}

static void release_source(struct ArrowDeviceArrayStream *source) {
    if (source->release) source->release(source);
    source->release = NULL;
}

static void release_imported(struct ArrowArrayStream *self) {
    imported *in = self->private_data;
    release_source(&in->source);
    nock_free(in);
    self->release = NULL;
}

nock_stream *nock_stream_import_device(struct ArrowDeviceArrayStream *in,
                                       const nock_import_options *options, nock_error *err) {
    if (!in || !in->release || !in->get_schema || !in->get_next)
        nock_fail(err, NOCK_MISUSE, "the ArrowDeviceArrayStream is missing or was released");
    if (!in) return NULL;
    check_device(in->device_type, err);
    if (in->release == release_exported && in->get_next == exported_next) {
        nock_stream *own = nock_stream_import(in->private_data, options, err);
        release_exported(in);
        return own;
    }
    imported *moved = nock_alloc(sizeof *moved, err);
    if (!moved) {
        release_source(in);
        return NULL;
    }
    *moved = (imported){.source = *in};
    in->release = NULL;
    struct ArrowArrayStream stream = {imported_schema, imported_next, imported_error,
                                      release_imported, moved};
    return nock_stream_import(&stream, options, err);
}
