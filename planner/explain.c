/* EXPLAIN: a node on each line, with its columns and the encodings that they may have.
 *
 *     Aggregate sum(level) -> total
 *       Filter state < 8 -> level:ree
 *         Scan status -> level:ree, state:ree
 *
 * With a run, a second line says what the node did. */
#include <inttypes.h>

#include "kernels/base/counters.h"
#include "kernels/column/array.h"
#include "planner/planner.h"

enum { MOST_COLUMNS_SHOWN = 24 };

static void add_columns(const rf_node *node, rf_text *out) {

    for (int i = 0; i < node->column_count && i < MOST_COLUMNS_SHOWN; i++) {
        const rf_field *field = &node->fields[i];
        rf_text_printf(out, "%s%s", i ? ", " : " -> ", field->name);
        const char *separator = ":";
        for (unsigned encoding = RF_FLAT; encoding <= RF_DICTIONARY_RUNS; encoding *= 2) {
            if (field->encodings & encoding) {
                rf_text_printf(out, "%s%s", separator, rf_encodings_name(encoding));
                separator = "|";
            }
        }
    }
    if (node->column_count > MOST_COLUMNS_SHOWN)
        rf_text_printf(out, " and %d more", node->column_count - MOST_COLUMNS_SHOWN);
}

static void add_stats(const rf_node_stats *stats, rf_text *out) {
    rf_text_printf(out,
                   "[rows=%" PRId64 " runs=%" PRId64 " batches=%" PRId64 " rows_decoded=%" PRId64,
                   stats->row_count, stats->run_count, stats->batch_count,
                   stats->counters[RF_COUNTER_ROWS_DECODED]);
    for (int i = 0; i < RF_COUNTER_COUNT; i++)
        if (stats->counters[i] && i != RF_COUNTER_ROWS_DECODED && i != RF_COUNTER_DECODES)
            rf_text_printf(out, " %s=%" PRId64, rf_counter_name((rf_counter)i), stats->counters[i]);
    const int64_t microseconds = stats->nanoseconds / 1000;
    rf_text_printf(out, " time=%" PRId64 ".%03" PRId64 "ms]", microseconds / 1000,
                   microseconds % 1000);
}

static void add_node(const rf_node *node, const rf_run *run, int indent, rf_text *out) {
    rf_text_printf(out, "%*s%s", indent, "", node->kind->name);
    if (node->kind->describe) {
        rf_text_add(out, " ", 1);
        node->kind->describe(node, out);
    }
    add_columns(node, out);
    if (run) {
        rf_text_printf(out, "\n%*s", indent + 2, "");
        add_stats(&rf_run_state(run, node)->stats, out);
    }
    rf_text_add(out, "\n", 1);
    for (int i = 0; i < 2; i++)
        if (node->inputs[i])
            add_node(node->inputs[i], run, indent + 2, out);
}

void rf_explain(const rf_node *plan, const rf_run *run, rf_text *out) {
    add_node(plan, run, 0, out);
}
