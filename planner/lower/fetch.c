#include "planner/lower/fetch.h"

#include "kernels/encoding/take.h"
#include "planner/rewrite/estimate.h"

typedef struct fetch_options {
    const rf_table_column *column;
    int64_t first_key;
} fetch_options;

static rf_status fetch_kernel(rf_context *cx, rf_arena *arena, const rf_call *call,
                              rf_vector *out) {
    const fetch_options *from = call->options;
    const rf_vector *keys = &call->args[0];
    const uint64_t row_count = (uint64_t)rf_table_column_rows(from->column);
    rf_vector positions;
    int64_t *rows = rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I64, call->count, &positions);
    RF_NEED(rows);
    for (int64_t i = 0; i < call->count;
         i++) { /* a key outside the table is one that is not wanted */
        const uint64_t row =
            (uint64_t)rf_lane_load_wide(keys->data, keys->lane, i) - (uint64_t)from->first_key;
        rows[i] = row < row_count ? (int64_t)row : 0;
    }
    rf_column taken;
    RF_TRY(rf_chunks_take(cx, arena, call->type, from->column->chunks, from->column->chunk_count,
                          &positions, &taken));
    return rf_column_entry_values(cx, arena, &taken, out);
}

/* The rows that are known once some key is: for each scan, a key that tells the position. */
typedef struct knowledge {
    struct known_row {
        const rf_step *scan;
        const rf_expr *key;
        int64_t first_key;
    } rows[RF_MAX_QUERY_TABLES];
    int count;
} knowledge;

static const struct known_row *row_of(const rf_logical *plan, const knowledge *known, int slot) {
    for (int i = 0; i < known->count; i++)
        if (known->rows[i].scan == rf_slot_at(plan, slot)->origin)
            return &known->rows[i];
    return NULL;
}

static bool tells_position(const rf_logical *plan, const rf_expr *expr) {
    if (expr->kind != RF_EXPR_COLUMN ||
        rf_slot_at(plan, expr->column)->origin->kind != RF_STEP_SCAN)
        return false;
    const rf_table_column *column = rf_slot_statistics(plan, expr->column);
    return column->is_sorted && column->is_unique && column->bounds.known &&
           (rf_i128)column->bounds.max - column->bounds.min + 1 == rf_table_column_rows(column);
}

static rf_status fetch(rf_logical *plan, const struct known_row *row, int slot,
                       const rf_expr **out) {
    static const rf_function function = {
        .name = "fetch", .kernel = fetch_kernel, .never_fails = true};
    fetch_options *options;
    RF_NEW(plan->cx, plan->arena, options, 1);
    *options = (fetch_options){rf_slot_statistics(plan, slot), row->first_key};
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = rf_slot_at(plan, slot)->type,
                           .args = &row->key,
                           .arg_count = 1,
                           .function = &function,
                           .options = options,
                           .options_size = sizeof *options};
    return rf_expr_make(plan->cx, plan->arena, &model, out);
}

/* `column` tells its scan's position, and has the value of `key`. */
static void learn(const rf_logical *plan, knowledge *known, const rf_expr *column,
                  const rf_expr *key) {
    known->rows[known->count++] =
        (struct known_row){rf_slot_at(plan, column->column)->origin, key,
                           rf_slot_statistics(plan, column->column)->bounds.min};
}

/* An inner join that equates something known with a table's key makes that table's row known. */
static rf_status follow_joins(rf_logical *plan, const rf_step *step, const rf_expr *key,
                              knowledge *known) {
    if (!step || step->kind < RF_STEP_COMPUTE)
        return RF_OK;
    for (int i = 0; step->kind == RF_STEP_JOIN && i < 2 * step->probe_keys.count; i++) {
        const rf_expr *from = (i % 2 ? &step->probe_keys : &step->build_keys)->items[i / 2];
        const rf_expr *to = (i % 2 ? &step->build_keys : &step->probe_keys)->items[i / 2];
        if (from->kind != RF_EXPR_COLUMN || !tells_position(plan, to) ||
            row_of(plan, known, to->column))
            continue;
        const struct known_row *row = row_of(plan, known, from->column);
        if (from->column != key->column && !row)
            continue;
        if (from->column != key->column)
            RF_TRY(fetch(plan, row, from->column, &from));
        learn(plan, known, to, from);
    }
    RF_TRY(follow_joins(plan, step->input, key, known));
    return follow_joins(plan, step->right, key, known);
}

static rf_status learn_from(rf_logical *plan, const rf_step *input, const rf_expr *key,
                            knowledge *known) {
    known->count = 0;
    if (tells_position(plan, key))
        learn(plan, known, key, key);
    for (int count_before = -1; known->count > count_before;) {
        count_before = known->count;
        RF_TRY(follow_joins(plan, input, key, known));
    }
    return RF_OK;
}

/* One key is the source of all the others: that from which the most follow. */
rf_status rf_find_fetched_keys(rf_logical *plan, const rf_step *aggregate,
                               const rf_expr **fetched) {
    const rf_exprs *keys = &aggregate->definitions.exprs.list;
    knowledge known;
    int best = -1, most = 0;
    for (int i = 0; keys->count > 1 && i < keys->count && i < RF_MAX_QUERY_TABLES; i++) {
        if (keys->items[i]->kind != RF_EXPR_COLUMN || keys->items[i]->type->id != RF_TYPE_INTEGER)
            continue;
        RF_TRY(learn_from(plan, aggregate->input, keys->items[i], &known));
        int count = 0;
        for (int j = 0; known.count && j < keys->count; j++)
            count += j != i && keys->items[j]->kind == RF_EXPR_COLUMN &&
                     row_of(plan, &known, keys->items[j]->column);
        best = count > most ? i : best;
        most = count > most ? count : most;
    }
    if (best < 0)
        return RF_OK;
    RF_TRY(learn_from(plan, aggregate->input, keys->items[best], &known));
    for (int i = 0; i < keys->count; i++) {
        const rf_expr *key = keys->items[i];
        const struct known_row *row =
            key->kind == RF_EXPR_COLUMN ? row_of(plan, &known, key->column) : NULL;
        if (row && i != best && key->type->id < RF_TYPE_STRUCT)
            RF_TRY(fetch(plan, row, key->column, &fetched[i]));
    }
    return RF_OK;
}
