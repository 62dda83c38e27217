/* Windows against an oracle that walks each row's whole frame. Partitions and peers are stretches
 * of equal neighbours, so the input needs no sort. */
#include <math.h>

#include "exec/operators/window.h"
#include "tests/order/trial.h"

enum { PARTITION, ORDER, ANYTHING, FALLBACK, NUMBER, COLUMN_COUNT, CALL_COUNT = 4 };

typedef struct neighbours {
    int64_t first, end;           /* of the partition */
    int64_t peer_first, peer_end; /* and of the peers */
    int64_t dense_rank;
} neighbours;

static bool same(const sample *table, int column, int count, int64_t a, int64_t b) {
    return count == 0 || oracle_compare(table->cells[column][a], table->cells[column][b]) == 0;
}

static neighbours neighbours_of(const sample *table, const rf_window_spec *spec, int64_t row) {
    neighbours n = {row, row + 1, row, row + 1, 1};
    while (n.first > 0 && same(table, PARTITION, spec->partition_count, n.first - 1, row))
        n.first--;
    while (n.end < table->row_count && same(table, PARTITION, spec->partition_count, n.end, row))
        n.end++;
    while (n.peer_first > n.first && same(table, ORDER, spec->order_count, n.peer_first - 1, row))
        n.peer_first--;
    while (n.peer_end < n.end && same(table, ORDER, spec->order_count, n.peer_end, row))
        n.peer_end++;
    for (int64_t i = n.first; i < row; i++)
        n.dense_rank += !same(table, ORDER, spec->order_count, i, i + 1);
    return n;
}

static bool in_frame(rf_frame frame, neighbours n, int64_t row, int64_t other) {
    const bool is_peer = frame.by_peers && other >= n.peer_first && other < n.peer_end;
    return is_peer || (other - row >= frame.first && other - row <= frame.last);
}

static rf_value aggregate(const sample *table, const rf_window_call *call, neighbours n,
                          int64_t row, double *tolerance) {
    int64_t count = 0, best = -1;
    rf_i128 exact = 0;
    long double sum = 0, magnitude = 0;
    const oracle_cell *cells = call->argument < 0 ? NULL : table->cells[call->argument];
    const int sign = call->aggregate == RF_AGGREGATE_MIN ? -1 : 1;
    for (int64_t i = n.first; i < n.end; i++) {
        if (!in_frame(call->frame, n, row, i) || (cells && cells[i].kind == ORACLE_NULL))
            continue;
        count++;
        if (cells && (best < 0 || sign * oracle_compare(cells[i], cells[best]) > 0))
            best = i;
        if (call->argument == NUMBER) {
            const bool is_real = cells[i].kind == ORACLE_REAL;
            const long double value = is_real ? cells[i].real : (long double)cells[i].integer;
            exact += is_real ? 0 : cells[i].integer;
            sum += value;
            magnitude += fabsl(value);
        }
    }
    if (call->aggregate == RF_AGGREGATE_COUNT || count == 0)
        return (rf_value){call->aggregate != RF_AGGREGATE_COUNT, .integer = count};
    if (call->aggregate == RF_AGGREGATE_MIN || call->aggregate == RF_AGGREGATE_MAX)
        return table->values[call->argument][best];
    if (call->aggregate == RF_AGGREGATE_SUM && cells[best].kind != ORACLE_REAL)
        return (rf_value){.integer = exact};
    const long double divisor = call->aggregate == RF_AGGREGATE_SUM
                                    ? 1
                                    : count * powl(10, table->fields[NUMBER].type->scale);
    *tolerance = isfinite(magnitude) ? (double)(1e-12L * magnitude / divisor) : 0;
    return (rf_value){.real = (double)(sum / divisor)};
}

static rf_value naive_call(const sample *table, const rf_window_call *call, neighbours n,
                           int64_t row, double *tolerance) {
    const int64_t other = call->id == RF_WINDOW_LAG ? row - call->offset : row + call->offset;
    switch (call->id) {
    case RF_WINDOW_ROW_NUMBER: return (rf_value){.integer = row - n.first + 1};
    case RF_WINDOW_RANK: return (rf_value){.integer = n.peer_first - n.first + 1};
    case RF_WINDOW_DENSE_RANK: return (rf_value){.integer = n.dense_rank};
    case RF_WINDOW_AGGREGATE: return aggregate(table, call, n, row, tolerance);
    default:
        if (other >= n.first && other < n.end)
            return table->values[call->argument][other];
        return call->fallback < 0 ? (rf_value){.is_null = true}
                                  : table->values[call->fallback][row];
    }
}

static rf_window_call draw_call(trial *t) {
    rf_window_call call = {trial_draw(t, 0, 1) ? RF_WINDOW_AGGREGATE
                                               : (rf_window_id)trial_draw(t, 0, RF_WINDOW_LEAD),
                           "w",
                           ANYTHING,
                           trial_draw(t, -2, 9),
                           trial_draw(t, 0, 1) ? FALLBACK : -1,
                           (rf_aggregate_id)trial_draw(t, 0, RF_AGGREGATE_MAX),
                           .frame.by_peers = !trial_draw(t, 0, 2)};
    if (call.id == RF_WINDOW_AGGREGATE &&
        (call.aggregate == RF_AGGREGATE_SUM || call.aggregate == RF_AGGREGATE_AVG))
        call.argument = NUMBER;
    if (call.id == RF_WINDOW_AGGREGATE && call.aggregate == RF_AGGREGATE_COUNT)
        call.argument = trial_draw(t, 0, 1) ? ANYTHING : -1;
    const int reach = call.frame.by_peers ? 0 : 8;
    call.frame.first = trial_draw(t, 0, 2) ? trial_draw(t, -reach, reach / 3) : INT64_MIN;
    call.frame.last = trial_draw(t, 0, 4) ? trial_draw(t, -reach / 3, reach) : INT64_MAX;
    return call;
}

static sample *draw_sample(trial *t) {
    static const char *const numbers[] = {"c", "l", "L", "b", "f", "g", "d:15,2", "d:30,4"};
    const int64_t row_count = trial_draw(t, 0, t->options.batch_entries / 4 == 0 ? 70 : 260);
    array_recipe recipes[COLUMN_COUNT];
    for (int c = 0; c < COLUMN_COUNT; c++)
        recipes[c] = random_recipe(&t->random,
                                   c == NUMBER     ? numbers[trial_draw(t, 0, 7)]
                                   : c == FALLBACK ? recipes[ANYTHING].type
                                                   : trial_type(t),
                                   row_count);
    recipes[PARTITION].mean_run = trial_draw(t, 1, 40);
    recipes[ORDER].mean_run = trial_draw(t, 1, 5);
    return sample_make(t, recipes, (storage[COLUMN_COUNT]){ROWS_ONLY}, COLUMN_COUNT);
}

Test(window, agrees_with_walking_each_frame) {
    for (uint64_t seed = 0; seed < 700; seed++) {
        trial t;
        trial_start(&t, seed);
        const sample *table = draw_sample(&t);
        rf_window_call calls[CALL_COUNT];
        const rf_window_spec spec = {&(int){PARTITION},
                                     &(int){ORDER},
                                     trial_draw(&t, 0, 3) > 0,
                                     trial_draw(&t, 0, 3) > 0,
                                     calls,
                                     trial_draw(&t, 1, CALL_COUNT),
                                     trial_draw(&t, 0, COLUMN_COUNT)};
        expectation expected = {.row_count = table->row_count};
        for (int c = 0; c < spec.kept_count; c++)
            expected.columns[c] = table->values[c];
        for (int c = 0; c < spec.call_count; c++) {
            calls[c] = draw_call(&t);
            rf_value *values = trial_memory(&t, table->row_count, sizeof *values);
            double *tolerances = trial_memory(&t, table->row_count, sizeof *tolerances);
            for (int64_t row = 0; row < table->row_count; row++)
                values[row] = naive_call(table, &calls[c], neighbours_of(table, &spec, row), row,
                                         &tolerances[row]);
            expected.columns[spec.kept_count + c] = values;
            expected.tolerances[spec.kept_count + c] = tolerances;
        }
        const rf_node *plan;
        MUST(&t, rf_node_window(&t.cx, &t.arena, &table->node, &spec, &plan));
        expect_rows(&t, plan, &expected);
        trial_end(&t);
    }
}
