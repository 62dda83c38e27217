/* The share of loading that goes into choosing: sampling, the cost model, and attempts that are
 * given up. One thread loads a column of each kind; the figures are of the fastest of five loads.
 */
#include <stdio.h>

#include "exec/session.h"
#include "tests/support/arrays.h"

enum { ROWS = 1 << 19, LOADS = 5 };

static rf_status time_load(rf_session *session, array_recipe recipe, int64_t *loading,
                           int64_t *choosing) {
    test_array column = array_make(recipe), batch = array_batch(&column, NULL, 1);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    const int64_t start = rf_now();
    RF_TRY(rf_load(session, "t", &stream, NULL, NULL));
    const int64_t elapsed = rf_now() - start;
    rf_session_call call = rf_session_begin(session, NULL);
    const rf_table *table;
    const rf_status status =
        rf_session_get_table(&call.cx, &call.arena, session, "t", NULL, &table);
    if (status == RF_OK && elapsed < *loading) {
        *loading = elapsed;
        *choosing = table->columns[0].choice_nanoseconds;
    }
    return rf_session_end(&call, status);
}

int main(void) {
    static const char *const types[] = {"i", "l", "g", "u"};
    static const int runs[] = {1, 6, 100};
    rf_session *session;
    if (rf_session_create(&(rf_session_options){.threads = 1}, &session, NULL) != RF_OK)
        return 1;
    double all_loading = 0, all_choosing = 0;
    puts("| Arrow format | Mean run | Loading, ns per row | Choosing |\n|---|---|---|---|");
    for (int i = 0; i < RF_COUNT_OF(types) * RF_COUNT_OF(runs); i++) {
        const array_recipe recipe = {.type = types[i / RF_COUNT_OF(runs)],
                                     .row_count = ROWS,
                                     .mean_run = runs[i % RF_COUNT_OF(runs)],
                                     .distinct = 1000};
        int64_t loading = INT64_MAX, choosing = 0;
        for (int load = 0; load < LOADS; load++)
            if (time_load(session, recipe, &loading, &choosing) != RF_OK)
                return 1;
        printf("| %s | %d | %.2f | %.1f%% |\n", recipe.type, recipe.mean_run,
               (double)loading / ROWS, 100 * (double)choosing / (double)loading);
        all_loading += (double)loading;
        all_choosing += (double)choosing;
    }
    printf("| all | | | %.1f%% |\n", 100 * all_choosing / all_loading);
    rf_session_destroy(session);
    return 0;
}
