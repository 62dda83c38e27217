#include "planner/bind/why_text.h"

#include <inttypes.h>

#include "exec/table/run_reader.h"
#include "kernels/base/format.h"
#include "kernels/base/parse.h"
#include "planner/rewrite/estimate.h"

enum { ENTRIES_AT_ONCE = 1024, LONGEST_SHOWN = 40 };

/* Reads up to the batch that has the first value which is no number. It spells that value out if
 * the numbers until then are the majority. */
static rf_status find_stray(rf_context *cx, rf_arena *scratch, const rf_table_column *column,
                            rf_text *out) {
    int64_t lead = 0;
    for (rf_run_reader reader = {.column = column}; !rf_run_reader_is_done(&reader);) {
        rf_run_batch runs;
        int64_t stray = -1;
        rf_arena_reset(scratch);
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_run_reader_next(cx, scratch, &reader, ENTRIES_AT_ONCE, &runs));
        for (int64_t i = runs.values.count; i-- > 0;) {
            const rf_value value = rf_vector_get(&runs.values, i);
            double number;
            if (value.is_null)
                continue;
            const bool is_number =
                rf_parse_double(value.string.bytes, value.string.size, '.', &number);
            lead += is_number ? 1 : -1;
            stray = is_number ? stray : i;
        }
        if (stray < 0)
            continue;
        const rf_value value = rf_vector_get(&runs.values, stray);
        if (lead > 0)
            rf_text_printf(out, "; \"%s\" is text, and its row %" PRId64 " is no number",
                           column->field.name, runs.first_rows[stray] + 1);
        if (lead > 0 && value.string.size <= LONGEST_SHOWN) {
            rf_text_printf(out, ": ");
            rf_format_quoted(out, column->field.type, &value);
        }
        break;
    }
    return out->status;
}

rf_status rf_explain_text(const rf_logical *plan, rf_status status, const rf_expr *const *args,
                          int count) {
    if (status != RF_ERROR_TYPE || !plan->cx->error)
        return status;
    rf_context quiet = *plan->cx;
    quiet.error = NULL;
    rf_arena scratch = rf_arena_make(quiet.memory);
    rf_text found = rf_text_make(&quiet, plan->arena);
    for (int i = 0; i < count && found.bytes.size == 0; i++) {
        const bool is_text = args[i]->kind == RF_EXPR_COLUMN && args[i]->type->id == RF_TYPE_STRING;
        const rf_table_column *column = is_text ? rf_slot_statistics(plan, args[i]->column) : NULL;
        if (column && find_stray(&quiet, &scratch, column, &found) == RF_OK && found.bytes.size > 0)
            rf_record_error(plan->cx, status, "%s%s; --null reads such a cell as missing",
                            plan->cx->error->message, rf_text_get(&found));
    }
    rf_arena_destroy(&scratch);
    return status;
}
