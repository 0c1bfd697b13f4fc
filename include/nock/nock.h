/** @file
 * All of nock: Apache Arrow for C. base.h gives the conventions.
 */
#ifndef NOCK_NOCK_H
#define NOCK_NOCK_H

#include <nock/adapters.h>
#include <nock/arena.h>
#include <nock/array.h>
#include <nock/base.h>
#include <nock/batch.h>
#include <nock/bits.h>
#include <nock/builder.h>
#include <nock/cast.h>
#include <nock/cdata.h>
#include <nock/common.h>
#include <nock/compare.h>
#include <nock/construct.h>
#include <nock/device.h>
#include <nock/error.h>
#include <nock/folder.h>
#include <nock/format.h>
#include <nock/io.h>
#include <nock/memory.h>
#include <nock/messages.h>
#include <nock/reader.h>
#include <nock/recover.h>
#include <nock/reshape.h>
#include <nock/rows.h>
#include <nock/schema.h>
#include <nock/select.h>
#include <nock/span.h>
#include <nock/stream.h>
#include <nock/summary.h>
#include <nock/tensor.h>
#include <nock/text.h>
#include <nock/text_input.h>
#include <nock/type.h>
#include <nock/values.h>
#include <nock/where.h>
#include <nock/writer.h>

#endif
