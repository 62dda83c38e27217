/* The pull protocol: running a plan.
 *
 *     run        one execution of a plan: its options, and what its threads share
 *     worker     one thread's part in it: a context and an arena
 *     operator   one node's state on one worker
 *
 * A consumer calls rf_pull, and borrows the batch until its next pull on the same operator. */
#ifndef RF_EXEC_OPERATOR_H
#define RF_EXEC_OPERATOR_H

#include "exec/node.h"

/* What a node did, over all threads. Time and counters leave out the node's inputs. */
typedef struct rf_node_stats {
    int64_t batch_count;
    int64_t row_count;   /* selected rows that it gave */
    int64_t run_count;   /* runs in the columns that it gave */
    int64_t nanoseconds; /* summed over threads */
    int64_t counters[RF_COUNTER_COUNT];
} rf_node_stats;

typedef struct rf_run_options {
    int threads;           /* at least 1 */
    int64_t batch_entries; /* 0: RF_BATCH_ENTRIES */
    bool analyze;          /* keep rf_node_stats */
    /* Optional. Called after each pull with op->batch, or NULL at the end. An Aggregate also passes
     * each batch of keys and arguments before it folds it. It makes the run use one thread, and a
     * failure ends the run. */
    rf_status (*trace)(void *state, rf_operator *op, const rf_batch *batch);
    void *trace_state;
} rf_run_options;

typedef struct rf_run {
    rf_run_options options;
    rf_arena *arena;
    rf_buffer nodes;                            /* of rf_node_state */
    _Atomic int64_t rows_scanned, rows_to_scan; /* progress; any thread may read it */
} rf_run;

typedef struct rf_node_state {
    const rf_node *node;
    rf_node_stats stats;
    void *shared; /* for the node's own use: the first copy to open makes it, in run->arena */
} rf_node_state;

typedef struct rf_worker {
    rf_run *run;
    rf_context *cx; /* changes when the worker moves to its thread: do not keep it */
    rf_arena *arena;
    int index;                    /* among the workers of one rf_drain */
    rf_operator *operators;       /* all that it has opened */
    const atomic_bool *abandoned; /* set when another worker of the same drain has failed */
    rf_node_stats accounted;      /* the time and counters that its operators have claimed */
} rf_worker;

struct rf_operator {
    const rf_node *node;
    rf_node_state *state;
    rf_worker *worker;
    rf_operator *input;
    rf_arena *arena;   /* ends with the run */
    rf_arena *scratch; /* reset before each `next` */
    rf_batch batch;
    bool finished;
    rf_node_stats stats;
    rf_operator *opened_before;
};

/* Prepares a run of `plan` in `arena` and gives the worker of the calling thread. It does no work
 * yet. `cx` and the plan must outlive it. Destroying the arena ends the run, at any point. */
RF_MUST_CHECK rf_status rf_run_create(rf_context *cx, rf_arena *arena, const rf_node *plan,
                                      const rf_run_options *options, rf_worker **out);
rf_node_state *rf_run_state(const rf_run *run, const rf_node *node);
void rf_node_stats_add(rf_node_stats *total, const rf_node_stats *part);
/* Adds what the worker's operators have done since the last call to their nodes' states. */
void rf_worker_publish_stats(rf_worker *worker);

/* Opening may do work: a join builds its table. */
RF_MUST_CHECK rf_status rf_open(rf_worker *worker, const rf_node *node, rf_operator **out);
/* The next batch, which has selected rows, or NULL at the end. */
RF_MUST_CHECK rf_status rf_pull(rf_operator *op, const rf_batch **out);

/* Like rf_pull on op->input, which it opens first: for a node that is not streaming. */
RF_MUST_CHECK rf_status rf_pull_input(rf_operator *op, const rf_batch **out);

/* Draining: how an operator that needs all of its input gets it, on several threads if it can. */

/* How many workers rf_drain should use for `node`. */
int rf_drain_worker_count(const rf_run *run, const rf_node *node);

/* Takes one batch on the worker's thread. It keeps what it needs in worker->arena, which ends with
 * the run. `scratch` was just reset. Each worker sees its morsels whole and in rising order, unless
 * the caller has asked for rf_scan_best_first. */
typedef rf_status (*rf_batch_sink)(void *state, rf_worker *worker, rf_arena *scratch,
                                   const rf_batch *batch);

/* Opens a copy of `node` for each worker and gives every batch to `sink`. */
RF_MUST_CHECK rf_status rf_drain(rf_worker *caller, const rf_node *node, int worker_count,
                                 rf_batch_sink sink, void *state);

#endif
