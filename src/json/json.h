/* JSON Lines as a file type. */
#ifndef NOCK_JSON_JSON_H
#define NOCK_JSON_JSON_H

#include "stream/file_type.h"

extern const nock_file_type nock_json_lines_file_type;

#endif
