/* JSON Lines, and JSON with an array of rows, as file types. */
#ifndef NOCK_JSON_JSON_H
#define NOCK_JSON_JSON_H

#include "stream/file_type.h"

extern const nock_file_type nock_json_lines_file_type, nock_json_file_type;

#endif
