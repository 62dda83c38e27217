/* Tables whose encodings Runfold chooses, and what it can tell about any table.
 *
 * Loading cuts each column into chunks, and gives each the encoding that the cost model favours
 * under the table's policy. Later, reads by position that are too slow change a column's layout
 * again. No choice ever alters a schema or a result. Table names ignore ASCII case. */
#ifndef RUNFOLD_TABLES_H
#define RUNFOLD_TABLES_H

#include "runfold/session.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rf_file_options; /* runfold/files.h */

typedef enum rf_goal {
    RF_GOAL_SCAN,   /* the fastest filters and aggregates */
    RF_GOAL_RANDOM, /* the fastest reads by position */
    RF_GOAL_SIZE    /* the fewest bytes */
} rf_goal;

typedef enum rf_encoding {
    RF_ENCODING_FLAT,
    RF_ENCODING_DICT,
    RF_ENCODING_REE,
    RF_ENCODING_REE_DICT,
    RF_ENCODING_MIXED /* only in reports: a column whose chunks differ */
} rf_encoding;

enum { RF_ENCODING_COUNT = RF_ENCODING_MIXED };

/* "flat", "dict", "ree", "ree-dict" or "mixed". */
RF_API const char *rf_encoding_name(rf_encoding encoding);
/* From the first four of those names, and from "scan", "random" or "size". */
RF_API RF_MUST_CHECK rf_status rf_encoding_parse(const char *name, rf_encoding *out,
                                                 rf_error *error);
RF_API RF_MUST_CHECK rf_status rf_goal_parse(const char *name, rf_goal *out, rf_error *error);

typedef struct rf_policy {
    rf_goal goal;
    /* The share of its flat size that a chunk must save to be encoded, below 1. 0: a tenth. */
    double min_saving;
    /* What one read by position may take at the 95th percentile, in nanoseconds. 0: 50. */
    double p95_budget_ns;
    /* Set these if the table is mostly read whole by a consumer that needs it decoded. */
    bool consumer_lacks_runs, consumer_lacks_dictionaries;
} rf_policy;

typedef struct rf_forced_encoding {
    const char *column;
    rf_encoding encoding;
} rf_forced_encoding;

typedef struct rf_load_options {
    rf_policy policy;
    const rf_forced_encoding *forced; /* these columns never change their encoding */
    int forced_count;
    /* A log from rf_table_save_log, to follow instead of the policy and `forced`. Data
     * whose columns, rows, runs or nulls differ from those in the log is refused. */
    const char *replay;
    int64_t replay_size;
    /* Called on the caller's thread with the rows loaded so far. False cancels the load. */
    bool (*progress)(void *state, int64_t row_count);
    void *progress_state;
} rf_load_options;

/* Copies a stream of record batches into a table. A table of the same name is replaced. */
RF_API RF_MUST_CHECK rf_status rf_load(rf_session *session, const char *name,
                                       struct ArrowArrayStream *batches,
                                       const rf_load_options *options, rf_error *error);
RF_API RF_MUST_CHECK rf_status rf_load_file(rf_session *session, const char *name, const char *path,
                                            const struct rf_file_options *file_options,
                                            const rf_load_options *options, rf_error *error);
/* Names a file without opening it. Each column is read when a query first uses it: from Arrow IPC
 * as by rf_register, and from text as by rf_load. */
RF_API RF_MUST_CHECK rf_status rf_offer_file(rf_session *session, const char *name,
                                             const char *path,
                                             const struct rf_file_options *file_options,
                                             rf_error *error);
/* Adds rows with the table's column names and types, under its policy. A run that continues over
 * the boundary becomes one run. If it fails, the table is as it was. */
RF_API RF_MUST_CHECK rf_status rf_append(rf_session *session, const char *name,
                                         struct ArrowArrayStream *batches, rf_error *error);
/* Removes a table or a custom source. Queries that are running on it finish. */
RF_API RF_MUST_CHECK rf_status rf_drop(rf_session *session, const char *name, rf_error *error);

/* Reports. Each is released by rf_report_release, and may outlive the session. */

typedef struct rf_names {
    int count;
    const char *const *names;
    const char *const *types; /* from rf_list_columns; else NULL */
} rf_names;

RF_API RF_MUST_CHECK rf_status rf_list_tables(rf_session *session, const rf_names **out,
                                              rf_error *error);
RF_API RF_MUST_CHECK rf_status rf_list_columns(rf_session *session, const char *name,
                                               const rf_names **out, rf_error *error);

/* The same without types, for which a text file would have to be read. */
RF_API RF_MUST_CHECK rf_status rf_list_column_names(rf_session *session, const char *name,
                                                    const rf_names **out, rf_error *error);

enum { RF_HISTOGRAM_SIZE = 16 };

typedef struct rf_column_report {
    const char *name, *type;
    rf_encoding encoding;
    const char *reason;
    int64_t row_count, null_count;
    int64_t run_count;                   /* maximal runs of equal values, whatever the encoding */
    int64_t distinct_count;              /* an estimate */
    int64_t bytes;                       /* as stored */
    int64_t bytes_as[RF_ENCODING_COUNT]; /* estimates, were it loaded in each encoding */
    int64_t rows_in[RF_ENCODING_COUNT];  /* the rows that are stored in each */
    /* Entry i counts the runs of 2^i to 2^(i+1) - 1 rows; the last also counts all longer ones. */
    int64_t histogram[RF_HISTOGRAM_SIZE];
    int64_t segment_count;
    const char *access; /* how positions are read: "direct", "search", "index" or "cache" */
    int64_t sorted_reads, random_reads; /* positions read so far */
    double p95_ns;                      /* of recent random reads; 0 if there were none */
} rf_column_report;

typedef struct rf_table_report {
    const char *name;
    int64_t row_count;
    int column_count;
    const rf_column_report *columns;
} rf_table_report;

/* Reads the whole table once, in time that follows its runs. */
RF_API RF_MUST_CHECK rf_status rf_inspect(rf_session *session, const char *name,
                                          const rf_table_report **out, rf_error *error);

typedef struct rf_saved_log {
    const char *text; /* lines of UTF-8, NUL-terminated */
    int64_t size;
} rf_saved_log;

/* Every decision on the table so far, with its statistics and reason, for `replay`. */
RF_API RF_MUST_CHECK rf_status rf_table_save_log(rf_session *session, const char *name,
                                                 const rf_saved_log **out, rf_error *error);

/* Takes any of the reports above, or NULL. */
RF_API void rf_report_release(const void *report);

/* The table as a stream to write to a file. A stream has one encoding for each column: the forced
 * one, or the best for the whole column under the table's policy. Each column has one dictionary
 * at most. The schema's metadata holds the format version and the reasons. */
RF_API RF_MUST_CHECK rf_status rf_table_export(rf_session *session, const char *name,
                                               struct ArrowArrayStream *out, rf_error *error);

/* The rows at `positions`, counting from 0, as flat record batches. `columns` NULL: all. */
RF_API RF_MUST_CHECK rf_status rf_table_take(rf_session *session, const char *name,
                                             const char *const *columns, int column_count,
                                             const int64_t *positions, int64_t position_count,
                                             struct ArrowArrayStream *out, rf_error *error);

#ifdef __cplusplus
}
#endif
#endif
