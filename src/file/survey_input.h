/* Showing the dictionaries of a seekable input to a survey, before its rows are read. */
#ifndef NOCK_FILE_SURVEY_INPUT_H
#define NOCK_FILE_SURVEY_INPUT_H

#include "build/survey.h"

#include <nock/reader.h>

/* The columns of `schema` that a survey needs, and any that share a name, as those pair off in
 * order. */
nock_schema *nock_surveyed_columns(const nock_schema *schema, nock_error *err);

/* Goes through the reader's batches, cast to `surveyed`. If the reader's source can be opened
 * `again`, only the columns that are needed are read. */
bool nock_survey_input(nock_survey *survey, const nock_schema *surveyed, nock_reader *reader,
                       const nock_source *again, nock_read_options options, nock_error *err);

#endif
