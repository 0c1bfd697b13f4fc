/* Copies of what options point to, for inputs that are opened after the call has returned. Each is
 * NULL for NULL. */
#ifndef NOCK_FILE_INPUTS_OPTIONS_H
#define NOCK_FILE_INPUTS_OPTIONS_H

#include "array/arena.h"

#include <nock/reader.h>

const char *nock_keep_text(nock_arena *arena, const char *text, nock_error *err);

/* The texts of both lists, which are ended by NULL. */
const char **nock_keep_texts(nock_arena *arena, const char *const *texts, const char *const *more,
                             nock_error *err);

nock_type_choice *nock_keep_choices(nock_arena *arena, const nock_type_choice *choices,
                                    nock_error *err);

const nock_text_input_options *
nock_keep_text_options(nock_arena *arena, const nock_text_input_options *options, nock_error *err);

#endif
