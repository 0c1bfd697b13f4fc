/** @file
 * Sources and sinks, and the two choices that every IPC file makes: framing and compression.
 */
#ifndef NOCK_IO_H
#define NOCK_IO_H

#include <nock/compression.h>
#include <nock/sink.h>
#include <nock/source.h>

NOCK_BEGIN_C

/** How messages are framed. */
typedef enum nock_framing {
    NOCK_FRAMING_AUTO,  /**< For writing: a file for a path, unless it ends in `.arrows`. */
    NOCK_FRAMING_FILE,  /**< Indexed by a footer. */
    NOCK_FRAMING_STREAM /**< Read from the start. */
} nock_framing;

NOCK_END_C
#endif
