/* Extension points: the host's own sources, operators, scalar functions and aggregates.
 *
 * Each is registered in a session under a name, in place of any that had the name, and is then
 * used from SQL, built plans and pipelines. Each says whether it works on runs; for one that does
 * not, the planner inserts a MaterializeFlat.
 *
 * Ownership. The structure is copied. Its `release`, if not NULL, is called once with `context`
 * when nothing needs that any more; also if registering fails.
 *
 * Errors. A callback that fails returns a status and writes its message into `error`, which is
 * never NULL: see rf_fail. The query then fails with both.
 *
 * Threads. Queries that run at once call the callbacks at once. One cursor, or the state of one
 * group, is never used by two threads at a time.
 *
 * Types are Arrow format strings: "i" is int32, "l" int64, "g" float64, "u" a string, "b" a
 * boolean, "tdD" a date, "d:15,2" a decimal. */
#ifndef RUNFOLD_EXTEND_H
#define RUNFOLD_EXTEND_H

#include "runfold/session.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the message and gives `status` back: `return rf_fail(error, RF_ERROR_IO, "page %d", n)`.
 */
RF_API rf_status rf_fail(rf_error *error, rf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Arrow without an Arrow library: record batches over the host's own buffers. */

typedef struct rf_plain_column {
    const char *name;
    const char *format;      /* of the values: a type without children, and not a view */
    const void *values;      /* as Arrow stores them; for strings, the offsets into `bytes` */
    const char *bytes;       /* strings only */
    const uint8_t *validity; /* a bit for each value; NULL if none is null */
    bool has_runs;           /* then there is a value for each run, instead of each row */
    const int32_t *run_ends;
    int64_t run_count;
} rf_plain_column;

/* Reads only `name`, `format` and `has_runs`. */
RF_API RF_MUST_CHECK rf_status rf_plain_schema(rf_memory *memory, const rf_plain_column *columns,
                                               int column_count, struct ArrowSchema *out,
                                               rf_error *error);
/* The buffers are not copied, and must last until the batch is released. */
RF_API RF_MUST_CHECK rf_status rf_plain_batch(rf_memory *memory, const rf_plain_column *columns,
                                              int column_count, int64_t row_count,
                                              struct ArrowArray *out, rf_error *error);
/* A stream of that one batch. */
RF_API RF_MUST_CHECK rf_status rf_plain_stream(rf_memory *memory, const rf_plain_column *columns,
                                               int column_count, int64_t row_count,
                                               struct ArrowArrayStream *out, rf_error *error);

/* Sources: FROM name. */

typedef enum rf_test {
    RF_TEST_EQUAL,
    RF_TEST_NOT_EQUAL,
    RF_TEST_LESS,
    RF_TEST_AT_MOST,
    RF_TEST_GREATER,
    RF_TEST_AT_LEAST,
    RF_TEST_IS_NULL, /* these two have no value */
    RF_TEST_IS_NOT_NULL
} rf_test;

/* The query keeps only rows in which `column test value` is true. BETWEEN arrives as two. */
typedef struct rf_predicate {
    int column; /* in the source's schema */
    rf_test test;
    rf_scalar value; /* of the kind that rf_result_get gives for the column's type */
} rf_predicate;

/* It lasts until the cursor is closed. */
typedef struct rf_scan_request {
    const int *columns; /* in the source's schema: each batch has just these, in this order */
    int column_count;   /* may be 0: then only the length of a batch counts */
    /* A source may use these to skip rows, or ignore them: Runfold tests every row it is given. */
    const rf_predicate *predicates;
    int predicate_count;
    int64_t part; /* which part to read, counting from 0 */
} rf_scan_request;

typedef struct rf_custom_source {
    void *context;
    void (*release)(void *context);
    int64_t row_count; /* an estimate for the planner; 0 if not known */
    /* The rows are those of part 0, then part 1, and so on. Threads read several parts at once,
     * each through a cursor of its own. 0 stands for 1. */
    int64_t part_count;
    rf_status (*open)(void *context, const rf_scan_request *request, void **cursor,
                      rf_error *error);
    /* Gives the next record batch, or leaves `out` alone at the end. The batch is validated, and
     * released before the next call on this cursor, so its buffers may be used again. */
    rf_status (*next)(void *cursor, struct ArrowArray *out, rf_error *error);
    void (*close)(void *cursor); /* optional; follows every open that succeeded */
} rf_custom_source;

/* `schema` is that of record batches with all columns. A run-end encoded column there is one that
 * the source gives in runs. */
RF_API RF_MUST_CHECK rf_status rf_register_source(rf_session *session, const char *name,
                                                  struct ArrowSchema *schema,
                                                  const rf_custom_source *source, rf_error *error);
/* A source that reads a stream as the query needs it, keeping one batch at a time. It can be
 * scanned once; to query a stream many times, use rf_register. */
RF_API RF_MUST_CHECK rf_status rf_register_stream(rf_session *session, const char *name,
                                                  struct ArrowArrayStream *batches,
                                                  rf_error *error);

/* Operators: FROM name(table) or FROM name((SELECT ...)). One thread runs each use of one. */

typedef struct rf_custom_operator {
    void *context;
    void (*release)(void *context);
    bool reads_runs; /* it takes run-end encoded columns, with ends of 32 bits */
    /* Gives the schema of its batches for that of its input. NULL: they are the same. The planner
     * may ask several times, and the types must not depend on the input's encodings. */
    rf_status (*schema)(void *context, const struct ArrowSchema *input, struct ArrowSchema *out,
                        rf_error *error);
    /* Optional; without it the cursor is `context`. `input` lasts until the cursor is closed. */
    rf_status (*open)(void *context, const struct ArrowSchema *input, void **cursor,
                      rf_error *error);
    /* As a source's `next`. It reads as many batches from `input` as it needs, and owns those. If
     * `input` fails, it must fail too, with any status: the query reports the input's failure. */
    rf_status (*next)(void *cursor, struct ArrowArrayStream *input, struct ArrowArray *out,
                      rf_error *error);
    void (*close)(void *cursor); /* optional */
} rf_custom_operator;

RF_API RF_MUST_CHECK rf_status rf_register_operator(rf_session *session, const char *name,
                                                    const rf_custom_operator *custom,
                                                    rf_error *error);

/* Functions and aggregates see C arrays, and never a null. Numbers, dates and times lie as in
 * Arrow, a boolean is a bool, and a string or binary is an rf_bytes.
 * Arguments are cast to the declared types where SQL would do that unasked. */

typedef struct rf_bytes {
    const char *bytes;
    int64_t size;
} rf_bytes;

/* Where a callback puts `count` results. */
typedef struct rf_outputs {
    int64_t count;
    void *values;
    bool *is_null; /* arrives all false */
    void *internal;
} rf_outputs;

/* Memory for the bytes of results, or NULL if there is none: then return RF_ERROR_MEMORY. Results
 * may also point into the arguments, or at constants. */
RF_API char *rf_outputs_allocate(rf_outputs *outputs, int64_t size);

typedef struct rf_custom_function {
    void *context;
    void (*release)(void *context);
    const char *const *argument_formats;
    int argument_count; /* at least 1 */
    const char *result_format;
    /* Equal arguments give equal results, and a call has no other effect. It is then called once
     * per run or dictionary value, and may also see rows that the query drops: RF_ERROR_VALUE and
     * RF_ERROR_OVERFLOW count only for the others. Else it is called for each row that counts. */
    bool is_pure;
    /* args[a] has out->count values. Where an argument is null, the result is, without a call. */
    rf_status (*call)(void *context, const void *const *args, rf_outputs *out, rf_error *error);
} rf_custom_function;

RF_API RF_MUST_CHECK rf_status rf_register_function(rf_session *session, const char *name,
                                                    const rf_custom_function *function,
                                                    rf_error *error);

/* Value i belongs to the group whose state is states[i], and stands for row_counts[i] rows. */
typedef struct rf_inputs {
    int64_t count;
    const void *values; /* they last for the call only */
    void *const *states;
    const int64_t *row_counts; /* each at least 1; NULL unless the aggregate reads runs */
} rf_inputs;

/* Rows reach a group in any order, on several threads, each with states of its own. */
typedef struct rf_custom_aggregate {
    void *context;
    void (*release)(void *context);
    const char *argument_format, *result_format;
    /* A state starts zeroed, is aligned to 8 bytes, may be moved, and is dropped without notice. */
    size_t state_size;
    bool reads_runs;
    rf_status (*add)(void *context, const rf_inputs *inputs, rf_error *error);
    /* Adds the rows of `other` to `state`. Either may have none. */
    rf_status (*merge)(void *context, void *state, const void *other, rf_error *error);
    /* The result of each of out->count states. */
    rf_status (*finish)(void *context, const void *const *states, rf_outputs *out, rf_error *error);
} rf_custom_aggregate;

RF_API RF_MUST_CHECK rf_status rf_register_aggregate(rf_session *session, const char *name,
                                                     const rf_custom_aggregate *aggregate,
                                                     rf_error *error);

#ifdef __cplusplus
}
#endif
#endif
