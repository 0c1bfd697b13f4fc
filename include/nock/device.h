/** @file
 * The Arrow C Device interface, for data in the CPU's memory.
 *
 * Each call is its namesake in cdata.h with the other struct, and owns, validates and fails as that
 * does. Export gives ARROW_DEVICE_CPU, the device id -1 and no event. Import refuses any other
 * device, and an event to wait for, with NOCK_UNSUPPORTED; it names the device and touches no
 * buffer.
 */
#ifndef NOCK_DEVICE_H
#define NOCK_DEVICE_H

#include <nock/cdata.h>

NOCK_BEGIN_C

/** @cond */
/* The specification fixes these definitions and their guards, so that any library's will do. */
#ifndef ARROW_C_DEVICE_DATA_INTERFACE
#define ARROW_C_DEVICE_DATA_INTERFACE

typedef int32_t ArrowDeviceType;

#define ARROW_DEVICE_CPU 1
#define ARROW_DEVICE_CUDA 2
#define ARROW_DEVICE_CUDA_HOST 3
#define ARROW_DEVICE_OPENCL 4
#define ARROW_DEVICE_VULKAN 7
#define ARROW_DEVICE_METAL 8
#define ARROW_DEVICE_VPI 9
#define ARROW_DEVICE_ROCM 10
#define ARROW_DEVICE_ROCM_HOST 11
#define ARROW_DEVICE_EXT_DEV 12
#define ARROW_DEVICE_CUDA_MANAGED 13
#define ARROW_DEVICE_ONEAPI 14
#define ARROW_DEVICE_WEBGPU 15
#define ARROW_DEVICE_HEXAGON 16

struct ArrowDeviceArray {
    struct ArrowArray array;
    int64_t device_id;
    ArrowDeviceType device_type;
    void *sync_event;
    int64_t reserved[3];
};
#endif

#ifndef ARROW_C_DEVICE_STREAM_INTERFACE
#define ARROW_C_DEVICE_STREAM_INTERFACE

struct ArrowDeviceArrayStream {
    ArrowDeviceType device_type;
    int (*get_schema)(struct ArrowDeviceArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowDeviceArrayStream *, struct ArrowDeviceArray *out);
    const char *(*get_last_error)(struct ArrowDeviceArrayStream *);
    void (*release)(struct ArrowDeviceArrayStream *);
    void *private_data;
};
#endif
/** @endcond */

/** An array. The struct keeps its own reference. */
NOCK_API bool nock_array_export_device(const nock_array *array, struct ArrowDeviceArray *out,
                                       nock_error *err);

/** A batch, as a struct array. */
NOCK_API bool nock_batch_export_device(const nock_batch *batch, struct ArrowDeviceArray *out,
                                       nock_error *err);

/** Hands a stream over to `out`, or releases it if this fails. */
NOCK_API bool nock_stream_export_device(nock_stream *stream, struct ArrowDeviceArrayStream *out,
                                        nock_error *err);

/** An array of `type`. */
NOCK_API nock_array *nock_array_import_device(struct ArrowDeviceArray *in, const nock_type *type,
                                              const nock_import_options *options, nock_error *err);

/** A batch from a struct array without nulls. */
NOCK_API nock_batch *nock_batch_import_device(struct ArrowDeviceArray *in,
                                              const nock_schema *schema,
                                              const nock_import_options *options, nock_error *err);

/** A stream of batches. The device of each is checked, beside that of the stream. */
NOCK_API nock_stream *nock_stream_import_device(struct ArrowDeviceArrayStream *in,
                                                const nock_import_options *options,
                                                nock_error *err);

NOCK_END_C
#endif
