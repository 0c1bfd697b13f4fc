/* Learning the dictionaries of some arrays before their rows are joined.
 *
 * A file has one dictionary for each field. Its index type is fixed before the first batch, and an
 * entry that has been written never moves. So whoever can see all dictionaries ahead works out here
 * how wide the indices must be, and in which order the entries of an ordered dictionary go.
 * Dictionaries within the entries of another are not looked at. */
#ifndef NOCK_BUILD_SURVEY_H
#define NOCK_BUILD_SURVEY_H

#include "array/array.h"

typedef struct nock_survey nock_survey;

/* Whether the type has a dictionary that is ordered, or whose indices are narrow. */
bool nock_survey_concerns(const nock_type *type);

nock_survey *nock_survey_create(const nock_type *type, nock_error *err);
void nock_survey_release(nock_survey *survey);

/* The array has the survey's type, but may lack children that do not concern it. Memory goes to
 * the entries of ordered dictionaries, and to about 65,536 of each other one. */
bool nock_survey_add(nock_survey *survey, const nock_array *array, nock_error *err);

/* Ends the survey, and returns `type` with index types that can count all entries. */
nock_type *nock_survey_finish(nock_survey *survey, const nock_type *type, nock_error *err);

/* After that: whether exactly one order follows for some ordered dictionary. */
bool nock_survey_has_order(const nock_survey *survey);

/* An array of the returned type, with each such dictionary replaced by all entries in order. */
nock_array *nock_survey_reorder(nock_survey *survey, const nock_array *array, nock_error *err);

#endif
