/* Finding the name that a user meant. */
#ifndef NOCK_BASE_NAMES_H
#define NOCK_BASE_NAMES_H

#include <nock/base.h>

/* How many typing errors turn `word` into `name`, or -1 if it is too many to suggest it. */
int64_t nock_name_distance(const char *word, const char *name);

/* Only ASCII letters have a case here, so no locale changes the answer. */
bool nock_equal_ignoring_case(const char *a, const char *b);

#endif
