/* Splitting a query over a table in many parts.
 *
 * From that table's scan upwards, filters, computations and joins treat each row by itself, so each
 * part can run them alone. The plan is cut at the first step that does not:
 *
 *                  partial plan gives             merge plan starts with
 *     aggregate    keys and states                an aggregate of the states
 *     otherwise    the columns that are needed    those rows
 *
 * A count's state is a count, which is summed; an average's is a sum and a count. The argument of a
 * DISTINCT aggregate travels as one more key. */
#include "planner/diagnose.h"
#include "planner/rewrite/rewrite.h"

/* The links from the root down to the scan. */
typedef RF_LIST(rf_step **) path;

static rf_status refuse(const rf_logical *plan, const char *what, const char *name) {
    return RF_FAIL(plan->cx, RF_ERROR_UNSUPPORTED,
                   "the query cannot be split over the parts of \"%s\": it has %s%s",
                   plan->planning->split_table, what, name);
}

static bool reads_split_table(const rf_logical *plan, const rf_step *step) {
    const char *name = step->kind == RF_STEP_SOURCE                  ? step->source->name
                       : step->kind < RF_STEP_COMPUTE && step->table ? step->table->name
                                                                     : NULL;
    return name && rf_same_name(name, plan->planning->split_table);
}

static rf_status find_reader(const rf_logical *plan, const rf_step *step, const rf_step **found) {
    if (!step)
        return RF_OK;
    if (reads_split_table(plan, step)) {
        if (step->kind == RF_STEP_RUNS || step->kind == RF_STEP_TAKE)
            return refuse(plan, step->kind == RF_STEP_RUNS ? "runs()" : "take()", " of that table");
        if (*found)
            return refuse(plan, "a self-join or subquery", " that reads the table again");
        *found = step;
    }
    RF_TRY(find_reader(plan, step->input, found));
    return find_reader(plan, step->right, found);
}

static rf_status find_path(rf_logical *plan, path *out) {
    const rf_step *scan = NULL;
    RF_TRY(find_reader(plan, plan->root, &scan));
    if (!scan)
        return refuse(plan, "no use of that table", "");
    rf_step **link = &plan->root;
    for (; *link != scan;
         link = (*link)->input->tables & scan->tables ? &(*link)->input : &(*link)->right)
        RF_PUSH(plan, *out, link);
    RF_PUSH(plan, *out, link);
    return RF_OK;
}

/* The place in the path of the highest step that each part can run alone. */
static rf_status find_cut(const rf_logical *plan, const path *links, int *cut) {
    for (*cut = links->count - 1; *cut > 0; --*cut) {
        const rf_step *above = *links->items[*cut - 1];
        if (above->kind == RF_STEP_LEFT_JOIN && links->items[*cut] == &above->right)
            return refuse(plan, "an outer join", " that keeps the rows of another table");
        if (above->kind != RF_STEP_COMPUTE && above->kind < RF_STEP_JOIN)
            break;
    }
    const bool is_grouped = *cut > 0 && (*links->items[*cut - 1])->kind == RF_STEP_AGGREGATE;
    for (int i = 0; i < *cut; i++) {
        const rf_step *above = *links->items[i];
        if (above->right || above->kind == RF_STEP_TAKE)
            return refuse(plan, "a join or subquery", " after an aggregate, ORDER BY or LIMIT");
        if (above->kind == RF_STEP_CUSTOM && !is_grouped)
            return refuse(plan, "the custom operator ", above->custom->name);
        if (above->kind == RF_STEP_WINDOW && !is_grouped)
            return refuse(plan, "a window function", "");
    }
    return RF_OK;
}

/* Makes `slots` the result. Their names are fixed, so that they differ. */
static rf_status give_states(rf_logical *plan, rf_step *step, rf_ints slots) {
    plan->root = step;
    plan->outputs = slots;
    RF_NEW(plan->cx, plan->arena, plan->output_names, slots.count);
    for (int i = 0; i < slots.count; i++) {
        rf_text name = rf_text_make(plan->cx, plan->arena);
        rf_text_printf(&name, "state_%d", i);
        RF_TRY(name.status);
        plan->output_names[i] = rf_text_get(&name);
    }
    return RF_OK;
}

/* Makes `value` the meaning of a slot that the steps above know already. */
static rf_status redefine(rf_logical *plan, rf_definitions *definitions, int slot,
                          const rf_expr *value) {
    RF_TRY(rf_expr_cast(plan->cx, plan->arena, value, rf_slot_at(plan, slot)->type, &value));
    RF_PUSH(plan, definitions->exprs.list, value);
    RF_PUSH(plan, definitions->slots, slot);
    return RF_OK;
}

/* A step that gives `slots` from the partial results. */
static rf_status read_states(rf_logical *plan, rf_ints slots, rf_step **out) {
    const rf_source *states = plan->planning->states;
    if (states->column_count != slots.count)
        return RF_FAIL(plan->cx, RF_ERROR_INVALID,
                       "the states have %d columns, but this query's partial plan gives %d",
                       states->column_count, slots.count);
    plan->table_count = 0; /* the merge reads no other table, and has no join to tell them apart */
    RF_TRY(rf_step_make(plan, RF_STEP_SOURCE, NULL, NULL, out));
    RF_TRY(rf_step_add_fields(plan, *out, states->fields, states->column_count));
    (*out)->source = states;
    rf_definitions renamed = {0};
    for (int i = 0; i < slots.count; i++) {
        const rf_type *given = states->fields[i].type,
                      *wanted = rf_slot_at(plan, slots.items[i])->type;
        if (given->id != wanted->id || given->scale != wanted->scale)
            return RF_FAIL(plan->cx, RF_ERROR_TYPE,
                           "column %d of the states is %s, but this query's partial plan gives %s",
                           i + 1, rf_type_name(given).text, rf_type_name(wanted).text);
        const rf_expr *column;
        RF_TRY(rf_slot_expr(plan, (*out)->first_slot + i, &column));
        RF_TRY(redefine(plan, &renamed, slots.items[i], column));
    }
    return rf_add_compute(plan, &renamed, out);
}

/* An aggregate in two: `partial` on each part, then `merging`, then `finished` from that. */
typedef struct halves {
    rf_definitions partial_keys, finished;
    rf_measures partial, merging;
} halves;

/* Gives the aggregate over all parts. */
static rf_status add_state(rf_logical *plan, halves *both, rf_aggregate_id id,
                           const rf_slot_measure *whole, const rf_expr **out) {
    const char *name = rf_slot_at(plan, whole->slot)->name;
    RF_TRY(rf_add_measure(plan, &both->partial, id, whole->measure.argument, name, out));
    RF_TRY(rf_add_measure(plan, &both->merging, id == RF_AGGREGATE_COUNT ? RF_AGGREGATE_SUM : id,
                          *out, name, out));
    if (id != RF_AGGREGATE_COUNT)
        return RF_OK;
    const rf_expr *zero;
    RF_TRY(rf_expr_integer(plan->cx, plan->arena, 0, &zero));
    return rf_expr_apply(plan, "coalesce", *out, zero, out);
}

static rf_status split_measure(rf_logical *plan, halves *both, rf_slot_measure whole) {
    if (whole.measure.is_distinct) {
        int key;
        RF_TRY(rf_define(plan, &both->partial_keys, whole.measure.argument, NULL, &key));
        RF_TRY(rf_slot_expr(plan, key, &whole.measure.argument));
        RF_PUSH(plan, both->merging, whole);
        return RF_OK;
    }
    if (whole.id < 0)
        return refuse(plan, "the custom aggregate ", whole.measure.aggregate.name);
    const rf_expr *value, *count;
    const bool is_average = whole.id == RF_AGGREGATE_AVG;
    RF_TRY(add_state(plan, both, is_average ? RF_AGGREGATE_SUM : (rf_aggregate_id)whole.id, &whole,
                     &value));
    if (is_average) {
        RF_TRY(add_state(plan, both, RF_AGGREGATE_COUNT, &whole, &count));
        RF_TRY(rf_expr_apply(plan, "/", value, count, &value));
    }
    return redefine(plan, &both->finished, whole.slot, value);
}

static rf_status split_aggregate(rf_logical *plan, rf_step **link) {
    const rf_step *whole = *link;
    halves both = {.partial_keys = whole->definitions};
    rf_definitions keys = {0};
    for (int i = 0; i < whole->definitions.slots.count; i++) {
        const rf_expr *key;
        int slot;
        RF_TRY(rf_slot_expr(plan, whole->definitions.slots.items[i], &key));
        RF_TRY(rf_define(plan, &keys, key, NULL, &slot));
    }
    for (int i = 0; i < whole->measures.count; i++)
        RF_TRY(split_measure(plan, &both, whole->measures.items[i]));
    const rf_expr *unused; /* a batch needs a column */
    if (both.partial_keys.slots.count + both.partial.count == 0)
        RF_TRY(rf_add_measure(plan, &both.partial, RF_AGGREGATE_COUNT, NULL, "rows", &unused));
    rf_ints states = {both.partial_keys.slots.items, .count = both.partial_keys.slots.count};
    for (int i = 0; i < both.partial.count; i++)
        RF_PUSH(plan, states, both.partial.items[i].slot);

    rf_step *step = whole->input;
    if (plan->planning->phase == RF_PHASE_PARTIAL) {
        RF_TRY(rf_add_aggregate(plan, &both.partial_keys, both.partial, &step));
        return give_states(plan, step, states);
    }
    RF_TRY(read_states(plan, states, &step));
    RF_TRY(rf_add_aggregate(plan, &keys, both.merging, &step));
    RF_TRY(rf_add_compute(plan, &both.finished, &step));
    step->filters = whole->filters;
    *link = step;
    return RF_OK;
}

static rf_status gather_all(rf_lineup *read, const rf_exprs *exprs) {
    for (int i = 0; i < exprs->count; i++)
        RF_TRY(rf_lineup_gather(read, exprs->items[i]));
    return RF_OK;
}

static rf_status gather_reads(rf_lineup *read, const rf_step *step) {
    for (int i = 0; step->kind == RF_STEP_SORT && i < step->order.count; i++)
        RF_TRY(rf_lineup_add(read, step->order.items[i].column, NULL));
    for (int i = 0; step->kind == RF_STEP_AGGREGATE && i < step->measures.count; i++)
        RF_TRY(rf_lineup_gather(read, step->measures.items[i].measure.argument));
    if (step->kind == RF_STEP_COMPUTE || step->kind == RF_STEP_AGGREGATE)
        RF_TRY(gather_all(read, &step->definitions.exprs.list));
    return gather_all(read, &step->filters);
}

/* Under a LIMIT, each part sends only its own first rows. */
static rf_status limit_part(rf_logical *plan, const path *links, int cut, rf_step **step) {
    rf_step *above = cut > 0 ? *links->items[--cut] : NULL, *first_rows = *step;
    if (above && above->kind == RF_STEP_SORT && !above->filters.count) {
        first_rows = above;
        do
            above = cut > 0 ? *links->items[--cut] : NULL;
        while (above && above->kind == RF_STEP_COMPUTE && !above->filters.count);
    }
    int64_t end;
    if (!above || above->kind != RF_STEP_SLICE ||
        __builtin_add_overflow(above->range.first, above->range.count, &end))
        return RF_OK;
    *step = first_rows;
    return rf_add_slice(plan, (rf_row_range){0, end}, step);
}

static rf_status split_rows(rf_logical *plan, const path *links, int cut) {
    rf_step *step = *links->items[cut];
    rf_lineup read;
    rf_ints sent = {0};
    RF_TRY(rf_lineup_start(plan, plan->outputs, &read));
    for (int i = 0; i < cut; i++)
        RF_TRY(gather_reads(&read, *links->items[i]));
    for (int i = 0; i < read.slots.count; i++)
        if (rf_slot_at(plan, read.slots.items[i])->origin->height <= step->height)
            RF_PUSH(plan, sent, read.slots.items[i]);
    if (sent.count == 0) { /* a batch needs a column */
        rf_definitions filler = {0};
        const rf_expr *one;
        int slot;
        RF_TRY(rf_expr_integer(plan->cx, plan->arena, 1, &one));
        RF_TRY(rf_define(plan, &filler, one, "row", &slot));
        RF_TRY(rf_add_compute(plan, &filler, links->items[cut]));
        RF_PUSH(plan, sent, slot);
        step = *links->items[cut];
    }
    if (plan->planning->phase == RF_PHASE_MERGE)
        return read_states(plan, sent, links->items[cut]);
    RF_TRY(limit_part(plan, links, cut, &step));
    return give_states(plan, step, sent);
}

rf_status rf_split(rf_logical *plan) {
    const rf_planning *planning = plan->planning;
    if (!planning->split_table || (planning->phase == RF_PHASE_MERGE && !planning->states))
        return RF_FAIL(plan->cx, RF_ERROR_INVALID, "a split query needs %s",
                       planning->split_table ? "its states" : "the name of the split table");
    path links = {0};
    int cut;
    RF_TRY(find_path(plan, &links));
    RF_TRY(find_cut(plan, &links, &cut));
    if (cut > 0 && (*links.items[cut - 1])->kind == RF_STEP_AGGREGATE)
        return split_aggregate(plan, links.items[cut - 1]);
    return split_rows(plan, &links, cut);
}
