/* The columns of the batch that nock_summarize() makes. */
#ifndef NOCK_DISPLAY_SUMMARY_H
#define NOCK_DISPLAY_SUMMARY_H

#include <nock/summary.h>

typedef enum nock_summary_column {
    NOCK_SUMMARY_NAME,
    NOCK_SUMMARY_TYPE,
    NOCK_SUMMARY_NULLS,
    NOCK_SUMMARY_MIN,
    NOCK_SUMMARY_MAX,
    NOCK_SUMMARY_MEAN,
    NOCK_SUMMARY_DISTINCT,
    NOCK_SUMMARY_ESTIMATED,
    /* With distributions: */
    NOCK_SUMMARY_COUNT,
    NOCK_SUMMARY_HISTOGRAM,
    NOCK_SUMMARY_MOST_COMMON,
    NOCK_SUMMARY_MOST_COMMON_COUNT,
    NOCK_SUMMARY_COLUMNS
} nock_summary_column;

/* The fields of a histogram. */
enum { NOCK_HISTOGRAM_START, NOCK_HISTOGRAM_WIDTH, NOCK_HISTOGRAM_COUNTS };

nock_schema *nock_summary_schema(bool distributions, nock_error *err);

#endif
