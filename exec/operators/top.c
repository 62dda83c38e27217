/* Top-k: the first k rows of an order, without keeping the rest.
 *
 * Each thread collects candidates. When it has twice as many as it needs, it sorts them and keeps
 * the best; the last of those is its threshold. A later row counts only if it precedes that one,
 * which is an ordinary filter: once per run, and for most rows a single comparison.
 *
 * The scan is told of the threshold too, and skips what its bounds rule out. If the best rows seem
 * to lie at its end, it starts there.
 *
 * A candidate carries its morsel in a last column, which settles ties. */
#include <inttypes.h>
#include <string.h>

#include "exec/expr/evaluate.h"
#include "exec/operators/scan.h"
#include "exec/operators/sorted.h"

enum {
    FILTER_KEYS = 4,      /* the filter leaves ties in so many keys to the sort */
    FEWEST_TO_TRIM = 128, /* candidates; fewer do not pay for a sort */
};

typedef struct top_operator {
    rf_operator base;
    bool is_sorted;
    rf_sorted sorted;
    int64_t given_entries, given_rows;
} top_operator;

typedef struct contest {
    rf_collection candidates;
    rf_arena *spare; /* where the next trim copies to */
    int64_t trimmed_count;
    int64_t row_count; /* of the candidates; it stops at INT64_MAX */
    rf_evaluator *filter;
} contest;

typedef struct topping {
    const rf_sort_node *node;
    rf_field *fields; /* the input's, and the morsel */
    int column_count;
    contest *contests;
    rf_sort_key *keys;        /* the node's, and the morsel */
    bool is_reversed;         /* morsels come from the last to the first */
    rf_moving_range *hopeful; /* of the first key; NULL if nulls would win */
} topping;

/* Builds the filter. A failure is passed along, and NULL stands for false. */
typedef struct writer {
    rf_context *cx;
    rf_arena *arena;
    rf_status status;
} writer;

static const rf_expr *make(writer *w, rf_expr model) {
    const rf_expr *made = NULL;
    if (w->status == RF_OK)
        w->status = rf_expr_make(w->cx, w->arena, &model, &made);
    return made;
}

static const rf_expr *call(writer *w, const rf_function *function, const rf_expr *a,
                           const rf_expr *b) {
    const rf_expr *args[] = {a, b};
    return make(w, (rf_expr){RF_EXPR_CALL, &rf_type_bool, b ? 2 : 1, args, .function = function});
}

static const rf_expr *connect(writer *w, rf_expr_kind kind, const rf_expr *a, const rf_expr *b) {
    const rf_expr *args[] = {a, b};
    if (!a || !b)
        return kind == RF_EXPR_AND ? NULL : a ? a : b;
    return make(w, (rf_expr){.kind = kind, .type = &rf_type_bool, .arg_count = 2, .args = args});
}

static const rf_expr *constant(writer *w, const rf_type *type, rf_value value) {
    return make(w, (rf_expr){RF_EXPR_CONSTANT, type, .constant = value});
}

/* Whether the key comes before `bound`, or also equals it. */
static const rf_expr *precedes(writer *w, const rf_sort_key *key, const rf_type *type,
                               rf_value bound, bool or_equal) {
    const rf_expr *column = make(w, (rf_expr){RF_EXPR_COLUMN, type, .column = key->column});
    const rf_expr *is_null = call(w, &rf_function_is_null, column, NULL);
    if (bound.is_null && key->nulls_first)
        return or_equal ? is_null : NULL;
    if (bound.is_null)
        return or_equal ? constant(w, &rf_type_bool, (rf_value){.integer = 1})
                        : call(w, &rf_function_is_not_null, column, NULL);
    const rf_comparison comparison =
        key->descending ? (or_equal ? RF_GE : RF_GT) : (or_equal ? RF_LE : RF_LT);
    return connect(w, RF_EXPR_OR, key->nulls_first ? is_null : NULL,
                   call(w, &rf_function_compare[comparison], column, constant(w, type, bound)));
}

/* The rows that precede the last of `best`: a <= A and (a < A or b <= B and (b < B or c < C)). */
static rf_status make_filter(rf_context *cx, rf_arena *arena, const topping *job,
                             const rf_entries *best, bool passes_ties, rf_evaluator **out) {
    const rf_sort_spec *spec = &job->node->spec;
    const int last = (int)rf_min64(spec->key_count, FILTER_KEYS) - 1;
    writer w = {cx, arena, RF_OK};
    const rf_expr *filter = NULL;
    for (int k = last; k >= 0; k--) {
        const rf_sort_key *key = &spec->keys[k];
        const rf_type *type = job->fields[key->column].type;
        const rf_value bound = rf_column_get(&best->columns[key->column], best->count - 1);
        const rf_expr *before = precedes(&w, key, type, bound, false);
        const rf_expr *not_after = precedes(&w, key, type, bound, true);
        if (k == last)
            filter = k == spec->key_count - 1 && !passes_ties ? before : not_after;
        else
            filter = connect(&w, RF_EXPR_AND, not_after, connect(&w, RF_EXPR_OR, before, filter));
    }
    if (!filter)
        filter = constant(&w, &rf_type_bool, (rf_value){.integer = 0});
    RF_TRY(w.status);
    return rf_evaluator_create(cx, arena, &filter, 1, out);
}

/* Those of `entries` that hold their first k rows, in order. */
static rf_status best_of(rf_context *cx, rf_arena *scratch, const topping *job,
                         const rf_entries *entries, rf_entries *out) {
    const bool by_morsel = job->is_reversed && entries->column_count == job->column_count;
    rf_vector order;
    RF_TRY(rf_sort_entries(cx, scratch, entries, job->keys, job->node->spec.key_count + by_morsel,
                           job->node->row_count, 1, &order));
    return rf_entries_take(cx, scratch, entries, &order, out);
}

/* Threads may overwrite each other's thresholds, since every one of them is right. */
static void tell_scan(const topping *job, const rf_entries *best) {
    const rf_value bound = rf_column_get(&best->columns[job->keys->column], best->count - 1);
    int64_t number;
    if (rf_hint_number(job->fields[job->keys->column].type, bound, &number))
        atomic_store_explicit(job->keys->descending ? &job->hopeful->low : &job->hopeful->high,
                              number, memory_order_relaxed);
}

static rf_status trim(rf_context *cx, rf_arena *scratch, const topping *job, contest *own) {
    rf_entries best;
    RF_TRY(best_of(cx, scratch, job, &own->candidates.entries, &best));
    RF_TRY(rf_collection_keep(cx, scratch, &own->candidates, &best, &own->spare));
    own->trimmed_count = best.count;
    if (job->hopeful)
        tell_scan(job, &own->candidates.entries);
    return make_filter(cx, own->candidates.arena, job, &own->candidates.entries, job->is_reversed,
                       &own->filter);
}

/* If most of a batch passes, the input is probably heading for the top, as when the newest rows of
 * a log are asked for. Any k rows give a threshold, and the last k then give the best. */
static rf_status filter_by_last_rows(rf_context *cx, rf_arena *scratch, const topping *job,
                                     rf_batch *batch) {
    const int64_t k = job->node->row_count;
    rf_batch packed, last;
    rf_entries entries;
    rf_evaluator *filter;
    RF_TRY(rf_batch_pack(cx, scratch, batch, &packed));
    RF_TRY(rf_batch_slice(cx, scratch, &packed, packed.row_count - k, k, &last));
    RF_TRY(rf_entries_of_batch(cx, scratch, &last, &entries));
    RF_TRY(best_of(cx, scratch, job, &entries, &entries));
    RF_TRY(make_filter(cx, scratch, job, &entries, true, &filter));
    *batch = packed;
    return rf_evaluate_filter(cx, scratch, filter, batch);
}

static rf_status add_morsel(rf_context *cx, rf_arena *scratch, int64_t morsel,
                            rf_entries *entries) {
    rf_column *columns;
    RF_ALLOC(cx, scratch, columns, entries->column_count + 1);
    memcpy(columns, entries->columns, (size_t)entries->column_count * sizeof *columns);
    rf_vector morsels;
    RF_TRY(rf_vector_repeat(cx, scratch, &rf_type_int64, (rf_value){.integer = morsel},
                            entries->count, &morsels));
    columns[entries->column_count++] = rf_column_flat(morsels);
    entries->columns = columns;
    return RF_OK;
}

static rf_status offer(void *state, rf_worker *worker, rf_arena *scratch, const rf_batch *batch) {
    const topping *job = state;
    rf_context *cx = worker->cx;
    contest *own = &job->contests[worker->index];
    if (!own->spare) {
        rf_arena *first;
        RF_TRY(rf_arena_child(cx, worker->arena, &first));
        RF_TRY(rf_arena_child(cx, worker->arena, &own->spare));
        RF_TRY(rf_collection_create(cx, first, job->fields, job->column_count, &own->candidates));
    }
    rf_batch hopeful = *batch;
    if (own->filter)
        RF_TRY(rf_evaluate_filter(cx, scratch, own->filter, &hopeful));
    const int64_t passed = hopeful.selection.selected_count;
    if (passed == 0)
        return RF_OK;
    if (passed > batch->selection.selected_count / 2 && passed / 8 > job->node->row_count)
        RF_TRY(filter_by_last_rows(cx, scratch, job, &hopeful));
    rf_entries added;
    RF_TRY(rf_entries_of_batch(cx, scratch, &hopeful, &added));
    if (added.count > FEWEST_TO_TRIM && added.count / 2 > job->node->row_count)
        RF_TRY(best_of(cx, scratch, job, &added, &added)); /* spares copying the others */
    RF_TRY(add_morsel(cx, scratch, batch->morsel, &added));
    RF_TRY(rf_collection_append(cx, scratch, &own->candidates, &added));
    own->row_count += rf_min64(hopeful.selection.selected_count, INT64_MAX - own->row_count);
    const int64_t count = own->candidates.entries.count;
    if (count > RF_MAX_SORT_ENTRIES / (int64_t)worker->run->options.threads)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "a sort can hold at most %d rows", RF_MAX_SORT_ENTRIES);
    const bool is_due = own->row_count / 2 >= job->node->row_count &&
                        (!own->filter || count >= 2 * own->trimmed_count);
    return is_due ? trim(cx, scratch, job, own) : RF_OK;
}

/* Sorts the candidates of all threads, by the keys and then by morsel. */
static rf_status judge(top_operator *self, const topping *job, int contest_count) {
    rf_operator *op = &self->base;
    rf_context *cx = op->worker->cx;
    rf_collection all = job->contests[0].candidates;
    if (!all.arena)
        RF_TRY(rf_collection_create(cx, op->arena, job->fields, job->column_count, &all));
    for (int i = 1; i < contest_count; i++)
        if (job->contests[i].spare)
            RF_TRY(
                rf_collection_append(cx, op->scratch, &all, &job->contests[i].candidates.entries));
    self->sorted.entries = all.entries;
    return rf_sort_entries(cx, op->arena, &self->sorted.entries, job->keys,
                           job->node->spec.key_count + (contest_count > 1 || job->is_reversed),
                           job->node->row_count, op->worker->run->options.threads,
                           &self->sorted.order);
}

static rf_status guide_scan(rf_operator *op, topping *job) {
    const rf_node *input = op->node->inputs[0];
    const rf_sort_key *key = job->keys;
    if (job->fields[key->column].type->lane == RF_LANE_BOX)
        return RF_OK;
    RF_TRY(rf_scan_best_first(op->worker, input, key->column, key->descending, &job->is_reversed));
    if (key->nulls_first)
        return RF_OK;
    RF_NEW(op->worker->cx, op->arena, job->hopeful, 1);
    *job->hopeful = (rf_moving_range){INT64_MIN, INT64_MAX};
    return rf_push_hint(op->worker, input,
                        (rf_scan_hint){.column = key->column, .moving = job->hopeful});
}

static rf_status find_top(top_operator *self) {
    rf_operator *op = &self->base;
    rf_context *cx = op->worker->cx;
    const rf_node *input = op->node->inputs[0];
    topping job = {(const rf_sort_node *)op->node, .column_count = input->column_count + 1};
    const rf_sort_spec *spec = &job.node->spec;
    const int contest_count = rf_drain_worker_count(op->worker->run, input);
    RF_NEW(cx, op->arena, job.contests, contest_count);
    RF_NEW(cx, op->arena, job.fields, job.column_count);
    RF_NEW(cx, op->arena, job.keys, spec->key_count + 1);
    memcpy(job.fields, input->fields, (size_t)input->column_count * sizeof *job.fields);
    memcpy(job.keys, spec->keys, (size_t)spec->key_count * sizeof *job.keys);
    job.fields[input->column_count].type = &rf_type_int64;
    job.keys[spec->key_count].column = input->column_count;
    if (spec->key_count > 0)
        RF_TRY(guide_scan(op, &job));
    RF_TRY(rf_drain(op->worker, input, contest_count, offer, &job));
    return judge(self, &job, contest_count);
}

static rf_status top_next(rf_operator *op, rf_batch *out) {
    top_operator *self = (top_operator *)op;
    const int64_t row_count = ((const rf_sort_node *)op->node)->row_count;
    if (!self->is_sorted && row_count > 0)
        RF_TRY(find_top(self));
    self->is_sorted = true;
    RF_TRY(
        rf_sorted_batch(op, &self->sorted, self->given_entries, row_count - self->given_rows, out));
    self->given_entries += rf_min64(self->sorted.order.count - self->given_entries,
                                    op->worker->run->options.batch_entries);
    self->given_rows += out->row_count;
    return RF_OK;
}

static void top_describe(const rf_node *node, rf_text *out) {
    const rf_sort_node *self = (const rf_sort_node *)node;
    rf_text_printf(out, "%" PRId64 " by ", self->row_count);
    rf_sort_keys_describe(self->spec.keys, self->spec.key_count, node->inputs[0]->fields, out);
}

static const rf_node_kind top_kind = {
    .name = "TopK",
    .operator_size = sizeof(top_operator),
    .next = top_next,
    .describe = top_describe,
};

rf_status rf_node_top(rf_context *cx, rf_arena *arena, const rf_node *input,
                      const rf_sort_spec *spec, int64_t row_count, const rf_node **out) {
    if (row_count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "top-k cannot give %" PRId64 " rows", row_count);
    return rf_sort_node_create(cx, arena, &top_kind, input, spec, row_count, out);
}
