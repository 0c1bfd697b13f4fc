/* The table and the records for people as file types. */
#ifndef NOCK_DISPLAY_DISPLAY_H
#define NOCK_DISPLAY_DISPLAY_H

#include "stream/file_type.h"

extern const nock_file_type nock_table_file_type, nock_record_file_type;

#endif
