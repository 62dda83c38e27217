/* A table as a query sees it: an immutable snapshot. Appending or re-encoding makes a new one that
 * shares the unchanged segments.
 *
 * Each column is cut into segments of its own, and each segment has its own encoding, lane and
 * bounds. So a column of long runs is a few long segments, whatever its neighbours are. */
#ifndef RF_EXEC_TABLE_TABLE_H
#define RF_EXEC_TABLE_TABLE_H

#include "kernels/base/owner.h"
#include "kernels/encoding/choose.h"
#include "kernels/encoding/take.h"

/* The strings from `low` up to all that start with `high`. Zeroed, that is every string. */
typedef struct rf_string_range {
    rf_string low, high;
} rf_string_range;

typedef struct rf_segment {
    int64_t first_row;
    const rf_array *array;       /* at least one row */
    rf_bounds bounds;            /* of the values that are not null, under any encoding */
    rf_string_range strings;     /* the same for strings */
    int64_t null_count;          /* in rows; -1 if not known */
    bool is_sorted;              /* known to have no nulls and never to fall */
    bool is_unique;              /* known to have no nulls and always to rise */
    const rf_decision *decision; /* how its encoding was chosen; NULL if it was given */
    rf_owner *owner;             /* keeps the array and the decision */
} rf_segment;

typedef struct rf_table_column {
    int64_t segment_count;
    const rf_segment *segments;
    int64_t entry_count; /* over all segments */
    /* For the planner: */
    rf_bounds bounds;
    int64_t distinct_count;          /* an estimate; 0 if not known */
    bool is_sorted;                  /* known to have no nulls and never to fall */
    bool is_unique;                  /* known to have no nulls and always to rise */
    int64_t run_count, rows_in_runs; /* over the segments that have runs */
    rf_field field;
    /* For reading by position: the segments, joined where their values are neighbours in memory. */
    const rf_chunk *chunks;
    int64_t chunk_count;
    int64_t choice_nanoseconds; /* that its last load spent on choosing encodings */
    rf_owner *owner;            /* keeps all of this, and the segments' owners */
} rf_table_column;

typedef struct rf_table {
    rf_owner *owner; /* keeps all of this */
    const char *name;
    int64_t row_count;
    int column_count;
    const rf_field *fields;
    const rf_table_column *columns;
    /* Where it is a snapshot from, or NULL. Whoever found the table keeps that alive too. */
    struct rf_stored_table *stored;
} rf_table;

/* The values that the segment's codes stand for, or NULL if it has none. */
const rf_array *rf_segment_dictionary(const rf_segment *segment);

/* A column of copies of `segments`, which lie end to end from row 0. It lives in `owner`. */
RF_MUST_CHECK rf_status rf_table_column_make(rf_context *cx, rf_arena *scratch, rf_owner *owner,
                                             const rf_field *field, const rf_segment *segments,
                                             int64_t segment_count, rf_table_column *out);
int64_t rf_table_column_rows(const rf_table_column *column);
/* The segment that holds `row`, by binary search. */
const rf_segment *rf_table_column_find(const rf_table_column *column, int64_t row);
/* Whether a few rows, evenly spread, never fall and end higher (1), or the opposite (-1); else 0.
 */
int rf_table_column_trend(const rf_table_column *column);
/* The size of its buffers, with each shared dictionary, and its vector, counted once. */
int64_t rf_table_column_bytes(const rf_table_column *column);

/* A snapshot of copies of `columns`, which `arena` holds. */
RF_MUST_CHECK rf_status rf_table_make(rf_context *cx, rf_arena *arena, const char *name,
                                      struct rf_stored_table *stored, int64_t row_count,
                                      const rf_table_column *columns, int column_count,
                                      const rf_table **out);
/* Copies of a snapshot's columns, to change some and make the next. */
RF_MUST_CHECK rf_status rf_table_copy_columns(rf_context *cx, rf_arena *arena,
                                              const rf_table *table, rf_table_column **out);
/* The column of that name or else, ignoring ASCII case, the first like it. */
RF_MUST_CHECK rf_status rf_fields_find(rf_context *cx, const rf_field *fields, int field_count,
                                       const char *name, int *out);

#endif
