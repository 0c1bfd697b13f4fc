/* CSV and TSV as file types. */
#ifndef NOCK_CSV_CSV_H
#define NOCK_CSV_CSV_H

#include "stream/file_type.h"

extern const nock_file_type nock_csv_file_type, nock_tsv_file_type;

#endif
