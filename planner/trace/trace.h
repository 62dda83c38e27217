/* A trace: what a run did, copied out as pictures that a terminal or a page can draw.
 *
 * A picture lays tracks over shared slots. A slot is a row or, where a batch is long and all runs,
 * a stretch of rows in which nothing changes.
 *
 *     slots     0   1   2   3   4
 *     track   | A         | B     |     two cells, ending at slots 3 and 5 */
#ifndef RF_PLANNER_TRACE_TRACE_H
#define RF_PLANNER_TRACE_TRACE_H

#include <locale.h>

#include "exec/operator.h"

enum {
    RF_TRACE_SLOTS = 20,       /* in a picture */
    RF_TRACE_TRACKS = 12,      /* columns in a picture */
    RF_TRACE_STEPS = 60,       /* that are drawn */
    RF_TRACE_ENTRIES = 1 << 26 /* that may pass between operators before the run is stopped */
};

/* Text that is safe to show: control characters are escaped. */
typedef struct rf_label {
    const char *text;
    int width; /* on a terminal */
} rf_label;

/* One entry: a run, or a row. */
typedef struct rf_trace_cell {
    rf_label value;
    bool is_null;
    int end_slot;
    int64_t end_row;
} rf_trace_cell;

typedef struct rf_trace_track {
    rf_label name;
    const char *encoding;
    bool has_runs;
    int cell_count;
    rf_trace_cell cells[RF_TRACE_SLOTS];
} rf_trace_track;

typedef struct rf_trace_picture {
    int slot_count;
    int64_t first_rows[RF_TRACE_SLOTS + 1]; /* of each slot, and after the last */
    bool has_selection, is_selected[RF_TRACE_SLOTS];
    int track_count;
    rf_trace_track *tracks;
} rf_trace_picture;

typedef struct rf_trace_step {
    int node;
    const char *title;
    rf_trace_picture picture; /* no slots for the end of a stream */
    const char *notes;        /* lines, each ending in a newline */
} rf_trace_step;

/* The plan, each node before its inputs. */
typedef struct rf_trace_node {
    const rf_node *node;
    int depth;
    const char *details;
    bool decodes;
} rf_trace_node;

enum { RF_WORK_READ, RF_WORK_COMPUTED, RF_WORK_AGGREGATED, RF_WORK_DECODED, RF_WORK_COUNT };
extern const char *const rf_work_names[RF_WORK_COUNT];

typedef struct rf_trace_work {
    int64_t amounts[RF_WORK_COUNT];
    bool was_stopped;
} rf_trace_work;

typedef struct rf_trace {
    rf_context *cx;
    rf_arena *arena;
    locale_t unicode; /* for widths; may be missing */
    const char *sql;
    rf_trace_node *nodes;
    int node_count;
    rf_trace_step steps[RF_TRACE_STEPS];
    int step_count;
    int64_t steps_left_out;
    rf_trace_work on_runs, on_rows;
} rf_trace;

/* record.c: runs `plan`. With `draws` it keeps the nodes and steps; it always counts the work. */
RF_MUST_CHECK rf_status rf_trace_record(rf_trace *trace, const rf_node *plan, bool draws,
                                        rf_trace_work *work);

/* picture.c */
RF_MUST_CHECK rf_status rf_trace_label(rf_trace *trace, const rf_text *text, int most_width,
                                       rf_label *out);
/* Adds to `notes` what the picture leaves out. */
RF_MUST_CHECK rf_status rf_trace_picture_of(rf_trace *trace, const rf_batch *batch,
                                            const char *const *names, rf_trace_picture *out,
                                            rf_text *notes);

/* arithmetic.c: how an Aggregate folds `values`, its evaluated keys and arguments. Counts the
 * entries folded and, unless `notes` is NULL, spells the first ones out. */
RF_MUST_CHECK rf_status rf_trace_arithmetic(rf_trace *trace, rf_arena *scratch, const rf_node *node,
                                            const rf_batch *values, int64_t *entry_count,
                                            rf_text *notes);

/* Lines that say how the trace was cut short, if it was. */
void rf_trace_cuts(const rf_trace *trace, rf_text *out);
void rf_trace_draw_text(const rf_trace *trace, rf_text *out);
void rf_trace_draw_page(const rf_trace *trace, rf_text *out);

#endif
