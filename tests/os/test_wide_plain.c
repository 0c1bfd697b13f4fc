/* The plain C11 forms of the arithmetic. */
#undef NOCK_PLAIN_C
#define NOCK_PLAIN_C 1
#include "wide_trials.h"
