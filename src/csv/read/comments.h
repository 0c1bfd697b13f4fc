/* Comment lines, in which quotes, escapes and delimiters mean nothing. A scan stops at each line
 * that may be one, and goes on at its end if it is. */
#ifndef NOCK_CSV_READ_COMMENTS_H
#define NOCK_CSV_READ_COMMENTS_H

#include "simd/fields.h"

/* The first line behind `at` and before `stop` that starts with the comment mark, or else `stop`.
 */
int64_t nock_csv_next_marked_line(const char *text, int64_t at, int64_t stop,
                                  const nock_field_scan *scan);

/* For a scan that has come to `at`: the end of the comment that starts there, or else `at`. */
int64_t nock_csv_pass_comment(const char *text, int64_t at, int64_t size,
                              const nock_field_scan *scan);

#endif
