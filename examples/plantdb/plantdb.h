/* plantdb: a small database for the log of a machine, with Runfold as its query engine.
 *
 *     storage.c   its own format: pages, in which the slow columns are run-length encoded
 *     source.c    the pages as a table, skipped by their range of seconds
 *     median.c    an aggregate that works on runs
 *     main.c      fills a log and asks questions */
#ifndef PLANTDB_H
#define PLANTDB_H

#include <stdatomic.h>

#include <runfold/runfold.h>

enum { PAGE_ROWS = 4096, FULL_LOAD = 100 };

typedef struct run_list {
    int32_t count;
    int32_t ends[PAGE_ROWS], values[PAGE_ROWS];
} run_list;

typedef struct page {
    int32_t row_count;
    int64_t seconds[PAGE_ROWS]; /* rising */
    run_list mode, load;
} page;

typedef struct plant_log {
    page **pages;
    int64_t page_count, row_count;
    rf_memory *memory;
    atomic_int pages_read;
} plant_log;

/* False if memory ran out. `load` is a percentage. */
bool log_append(plant_log *log, int64_t second, int32_t mode, int32_t load);
void log_free(plant_log *log);

/* Offers the rows so far as the table log(second, mode, load). */
rf_status register_log(rf_session *session, plant_log *log, rf_error *error);
/* Adds median_load(percentage). */
rf_status register_median(rf_session *session, rf_error *error);

#endif
