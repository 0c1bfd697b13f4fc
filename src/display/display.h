/* The table for people as a file type. */
#ifndef NOCK_DISPLAY_DISPLAY_H
#define NOCK_DISPLAY_DISPLAY_H

#include "stream/file_type.h"

extern const nock_file_type nock_table_file_type;

#endif
