/* Storing values as views. Long values fill the data buffers in order, the longest only once. */
#ifndef NOCK_BUILD_CORE_VIEWS_H
#define NOCK_BUILD_CORE_VIEWS_H

#include "build/core/string_ref.h"

static inline nock_view *nock_view_slot(nock_builder *builder, int64_t i) {
    return (nock_view *)(void *)builder->head.values + i;
}

static inline nock_buffer *nock_last_data_buffer(nock_builder *builder) {
    nock_vector *data_buffers = &builder->views.data_buffers;
    return data_buffers->size ? (nock_buffer *)(void *)(data_buffers->data + data_buffers->size) - 1
                              : NULL;
}

/* Stores values in slots that have been claimed, and counts those slots. `from_source` says that
 * the values lie in the array last given to nock_prepare_views(). */
bool nock_put_views(nock_builder *builder, const nock_string_ref *values, int64_t count,
                    bool from_source, nock_error *err);

/* Copies a range of views and their values into slots that have been claimed. The caller counts
 * those slots and marks the nulls. */
bool nock_put_view_range(nock_builder *builder, const nock_array *source, int64_t start,
                         int64_t count, nock_error *err);

/* Readies a builder of views for the slots of another source. */
bool nock_prepare_views(nock_builder *builder, const nock_array *source, nock_error *err);

/* For a builder that borrows: renumbers the data buffers in `count` views that were copied from the
 * source into the claimed slots. */
void nock_rebase_views(nock_builder *builder, int64_t count);

#endif
