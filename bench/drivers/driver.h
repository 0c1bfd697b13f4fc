/* The protocol between the benchmark and a driver, which runs one library.
 *
 * A driver is started with settings as `name=value` arguments, of which `op` names the operation.
 * It prepares, prints `ready`, and answers each line on its input with `NANOSECONDS ROWS`:
 *
 *   time PATH    runs the operation `loops` times
 *   check PATH   runs it once, and saves the batch that completes `rows` rows at PATH as a stream
 *
 * An operation that writes puts its output at PATH instead. workloads.py lists the settings.
 */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct operation {
    const char *name;
    void (*prepare)(void); /* Not timed; may be NULL. */
    void (*run)(void);
} operation;

typedef struct mapping {
    const uint8_t *data;
    size_t size;
} mapping;

/* What the builders are fed: the buffers of the "values" table. */
typedef struct source {
    int64_t rows;
    const int64_t *id;
    const uint8_t *has_fare;
    const double *fare;
    const int32_t *name_at, *city_at, *stops_at;
    const char *name, *city;
    const int64_t *stops;
} source;

/* The PATH of the request in hand. */
extern const char *output;

/* A setting's value, or "" if it is not given. */
const char *setting(const char *name);
int64_t number(const char *name);
bool setting_is(const char *name, const char *value);

/* Counts rows as done. True means that their batch is the one to save. */
bool deliver(int64_t rows);

/* Counts rows that went to the output, or that leave nothing to save. */
void count(int64_t rows);

bool is_stream(const char *path);
mapping map_file(const char *path);
void unmap_file(mapping file);
__attribute__((noreturn)) void die(const char *message);

/* Speaks the protocol. `operations` ends with a NULL name. */
int serve(char **arguments, const operation *operations);

static inline bool source_has_fare(const source *from, int64_t i) {
    return (from->has_fare[i >> 3] >> (i & 7)) & 1;
}

#ifdef __cplusplus
}
#endif
#endif
