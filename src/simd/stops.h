/* The bytes at which a plain copy of text has to stop, because they may need escapes or quotes. */
#ifndef NOCK_SIMD_STOPS_H
#define NOCK_SIMD_STOPS_H

typedef enum nock_stops {
    /* Beside what JSON must escape: DEL, and the first byte of each other control character. */
    NOCK_STOP_JSON,
    NOCK_STOP_CSV, /* what needs quotes; many spreadsheets split at semicolons too */
    NOCK_STOP_QUOTE
} nock_stops;

/* These take a vector of any size. `third` lies two bytes further on. The controls
 * that start with E2 end in A6 to AE, which few other characters do. */
#define NOCK_JSON_STOPS(v, third)                                                                  \
    (((v) < 0x20) | ((v) == '"') | ((v) == '\\') | ((v) == 0x7F) | ((v) == 0xC2) |                 \
     (((v) == 0xE2) & ((third) >= 0xA6) & ((third) <= 0xAE)))
#define NOCK_CSV_STOPS(v) (((v) < 0x20) | ((v) == '"') | ((v) == ',') | ((v) == ';'))

/* What the copy_plain kernel may read and write behind the size that it is given. */
enum { NOCK_COPY_SLACK = 66 };

#endif
