/* Running a pipeline to its end on several threads.
 *
 * A pipeline is a chain of streaming operators over a scan. Each worker gets a copy of the chain,
 * and the copies of the scan take morsels from one shared counter. Nothing else is shared while
 * they run, so no operator needs a lock. */
#include "exec/operator.h"
#include "kernels/base/parallel.h"

int rf_drain_worker_count(const rf_run *run, const rf_node *node) {
    if (run->options.threads == 1)
        return 1;
    while (node->kind->is_streaming && node->inputs[0])
        node = node->inputs[0];
    if (!node->kind->useful_threads)
        return 1;
    const int useful = node->kind->useful_threads(node, run->options.batch_entries);
    return (int)rf_max64(1, rf_min64(rf_min64(useful, run->options.threads), RF_MAX_THREADS));
}

typedef struct pipeline {
    rf_worker *worker;
    rf_operator *top;
    rf_arena *scratch;
    int64_t nanoseconds;
} pipeline;

typedef struct drain {
    pipeline *pipelines;
    rf_batch_sink sink;
    void *state;
    atomic_bool abandoned;
} drain;

static rf_status pull_all(const drain *self, const pipeline *own) {
    for (;;) {
        const rf_batch *batch;
        RF_TRY(rf_pull(own->top, &batch));
        if (!batch)
            return RF_OK;
        rf_arena_reset(own->scratch);
        RF_TRY(self->sink(self->state, own->worker, own->scratch, batch));
    }
}

static rf_status run_pipeline(rf_context *cx, void *state, int index) {
    drain *self = state;
    pipeline *own = &self->pipelines[index];
    rf_context *const outer = own->worker->cx;
    const int64_t start = index > 0 ? rf_now() : 0;
    own->worker->cx = cx;
    own->worker->abandoned = &self->abandoned;
    const rf_status status = pull_all(self, own);
    if (status != RF_OK)
        self->abandoned = true;
    own->worker->cx = outer;
    own->worker->abandoned = NULL;
    own->nanoseconds = index > 0 ? rf_now() - start : 0;
    return status;
}

/* The caller is the first worker. The others each have an arena of their own. */
static rf_status open_pipeline(rf_worker *caller, const rf_node *node, int index, pipeline *out) {
    rf_context *cx = caller->cx;
    out->worker = caller;
    if (index > 0) {
        RF_ALLOC(cx, caller->arena, out->worker, 1); /* on cache lines of its own */
        *out->worker = (rf_worker){.run = caller->run, .cx = cx, .index = index};
        RF_TRY(rf_arena_child(cx, caller->arena, &out->worker->arena));
    }
    RF_TRY(rf_arena_child(cx, out->worker->arena, &out->scratch));
    return rf_open(out->worker, node, &out->top);
}

rf_status rf_drain(rf_worker *caller, const rf_node *node, int worker_count, rf_batch_sink sink,
                   void *state) {
    drain self = {.sink = sink, .state = state};
    RF_NEW(caller->cx, caller->arena, self.pipelines, worker_count);
    for (int i = 0; i < worker_count; i++)
        RF_TRY(open_pipeline(caller, node, i, &self.pipelines[i]));
    const rf_status status = rf_parallel(caller->cx, worker_count, run_pipeline, &self);
    for (int i = 0; i < worker_count; i++)
        rf_arena_destroy(self.pipelines[i].scratch);
    /* What the other workers' operators did not claim, the sink's work, falls to the caller. */
    for (int i = 1; i < worker_count && caller->run->options.analyze; i++) {
        rf_worker_publish_stats(self.pipelines[i].worker);
        rf_node_stats_add(&caller->accounted, &self.pipelines[i].worker->accounted);
        caller->accounted.nanoseconds -= self.pipelines[i].nanoseconds;
    }
    return status;
}
