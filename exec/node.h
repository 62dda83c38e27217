/* A physical plan: a read-only tree of nodes. Running it makes operators (operator.h), one for each
 * node and thread. Each kind of node embeds rf_node as its first member. */
#ifndef RF_EXEC_NODE_H
#define RF_EXEC_NODE_H

#include "exec/batch.h"
#include "kernels/base/text.h"

typedef struct rf_node rf_node;
typedef struct rf_operator rf_operator;

/* Why a column is decoded. */
typedef enum rf_decode_reason {
    RF_KEEP_RUNS,
    RF_DECODE_ORDER_DEPENDENT,
    RF_DECODE_RANDOM_ACCESS,
    RF_DECODE_SHORT_RUNS,
    RF_DECODE_CONSUMER
} rf_decode_reason;

typedef struct rf_node_kind {
    const char *name;
    size_t operator_size; /* of the structure that embeds rf_operator first; it starts zeroed */
    /* Whether it treats each batch of inputs[0] by itself and keeps its morsel, so that threads can
     * each run a copy. Such an operator finds op->input open. Any other opens or drains it itself.
     */
    bool is_streaming;
    /* Optional. Runs on the query's thread, for one copy after the other, before op->input opens.
     */
    rf_status (*open)(rf_operator *op);
    /* Fills `out`, which arrives zeroed; leaving it so ends the stream. op->scratch was just reset.
     * A batch without selected rows is allowed: rf_pull drops it and asks again. */
    rf_status (*next)(rf_operator *op, rf_batch *out);
    /* Optional. What follows the name in EXPLAIN. */
    void (*describe)(const rf_node *node, rf_text *out);
    /* Optional. Whether it needs rows in a column of an input. The planner then inserts a
     * MaterializeFlat; a query whose plan lacks one is refused. */
    rf_decode_reason (*needs_rows)(const rf_node *node, int input, int column);
    /* Optional, for streaming nodes. The column of inputs[0] that an output column repeats, or -1.
     * Dropping input rows by that column must drop just the output rows that repeat them. */
    int (*source_column)(const rf_node *node, int column);
    /* Optional, for leaves that threads can share: how many would find work. */
    int (*useful_threads)(const rf_node *node, int64_t batch_entries);
} rf_node_kind;

struct rf_node {
    const rf_node_kind *kind;
    const rf_node *inputs[2]; /* NULL where absent; a node stands in a plan only once */
    int column_count;
    /* A column arrives in runs only if its field's encodings allow that. */
    const rf_field *fields;
};

const char *rf_decode_reason_name(rf_decode_reason reason);
/* The source_column of a node that keeps its input's columns in place. */
int rf_node_same_column(const rf_node *node, int column);
/* Refuses a node that needs rows in a column that may come in runs. Nothing decodes secretly. */
RF_MUST_CHECK rf_status rf_node_check(rf_context *cx, const rf_node *node);

#endif
