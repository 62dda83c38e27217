/* Spelling out what an Aggregate does with a batch. The columns are the ones that it is about to
 * fold, and they are aligned and weighed by the kernels that fold.c uses. */
#include <inttypes.h>

#include "exec/operators/aggregate_table.h"
#include "kernels/base/format.h"
#include "planner/trace/trace.h"

enum { MOST_TERMS = 8, MOST_MEASURES = 8, TERM_WIDTH = 60 };

/* One argument beside the keys, in aligned runs. */
typedef struct pieces {
    const rf_measure *measure;
    rf_column *columns; /* the keys, then the argument if it has runs */
    int key_count;
    bool is_weighted;
    int64_t *weights;
} pieces;

static void add_value(const rf_column *column, int64_t row, rf_text *out) {
    const rf_value value = rf_column_get(column, row);
    rf_format_value(out, column->values.type, &value);
}

/* "7 × 3 rows", or "3 rows" where the values are flat or only counted; then the group. */
static rf_status add_term(rf_trace *trace, const pieces *all, int64_t run, rf_text *notes) {
    const rf_accumulator *accumulator = all->measure->aggregate.accumulator;
    const rf_column *argument = &all->columns[all->key_count];
    const int64_t row = all->columns->ends[run] - 1, weight = all->weights[run];
    const bool is_null = all->is_weighted && rf_column_get(argument, row).is_null;
    const bool counts_once = accumulator->ignores_repeats || all->measure->is_distinct;
    rf_text term = rf_text_make(trace->cx, trace->arena);
    if (all->is_weighted && !is_null && (counts_once || !accumulator->ignores_values)) {
        add_value(argument, row, &term);
        rf_text_printf(&term, counts_once ? " once for " : " × ");
    }
    rf_text_printf(&term, "%s%" PRId64 "%s row%s", is_null ? "skip " : "", weight,
                   is_null ? " null" : "", weight == 1 ? "" : "s");
    for (int key = 0; key < all->key_count && !is_null; key++) {
        rf_text_printf(&term, key ? ", " : " into ");
        add_value(&all->columns[key], row, &term);
    }
    rf_label label;
    RF_TRY(rf_trace_label(trace, &term, TERM_WIDTH, &label));
    rf_text_printf(notes, "    %s\n", label.text);
    return RF_OK;
}

static rf_status spell_pieces(rf_trace *trace, const pieces *all, int64_t run_count,
                              rf_text *notes) {
    int64_t term_count = 0;
    for (int64_t run = 0; run < run_count; run++)
        if (all->weights[run] > 0 && term_count++ < MOST_TERMS)
            RF_TRY(add_term(trace, all, run, notes));
    if (term_count > MOST_TERMS)
        rf_text_printf(notes, "    and %" PRId64 " more\n", term_count - MOST_TERMS);
    return RF_OK;
}

static rf_status explain_measure(rf_trace *trace, rf_arena *scratch, const rf_aggregate_spec *spec,
                                 int index, const rf_batch *values, int64_t *entry_count,
                                 rf_text *notes) {
    rf_context *cx = trace->cx;
    const rf_column *argument = &values->columns[spec->key_count + index];
    pieces all = {&spec->measures[index], NULL, spec->key_count, argument->ends != NULL, NULL};
    RF_NEW(cx, scratch, all.columns, spec->key_count + 1);
    for (int key = 0; key < spec->key_count; key++)
        all.columns[key] = values->columns[key];
    all.columns[spec->key_count] = *argument;
    const int column_count = spec->key_count + all.is_weighted;
    RF_TRY(rf_columns_align(cx, scratch, all.columns, column_count));
    const int64_t run_count = rf_column_entry_count(all.columns);
    const bool has_runs = column_count > 0 && all.columns->ends;
    *entry_count += has_runs && all.is_weighted ? run_count : values->selection.selected_count;
    if (!notes)
        return RF_OK;
    rf_text_printf(notes, "%s: %s\n", all.measure->aggregate.name,
                   !has_runs ? "no runs to use, so each selected row is added."
                   : all.is_weighted
                       ? "one step for each run."
                       : "one group look-up for each run of keys, then its flat values.");
    if (!has_runs)
        return RF_OK;
    RF_TRY(rf_selection_weights(cx, scratch, &values->selection, all.columns->ends, run_count,
                                &all.weights));
    return spell_pieces(trace, &all, run_count, notes);
}

rf_status rf_trace_arithmetic(rf_trace *trace, rf_arena *scratch, const rf_node *node,
                              const rf_batch *values, int64_t *entry_count, rf_text *notes) {
    const rf_aggregate_spec *spec = rf_aggregate_node_spec(node);
    for (int i = 0; i < spec->measure_count; i++)
        RF_TRY(explain_measure(trace, scratch, spec, i, values, entry_count,
                               i < MOST_MEASURES ? notes : NULL));
    return RF_OK;
}
