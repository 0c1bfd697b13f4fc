/* The exported symbols of the functions that C programs get inline, made from the same bodies. */
#define NOCK_NO_INLINE
#define NOCK_HAS_INLINE_BODIES

#include <nock/nock.h>
