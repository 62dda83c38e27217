/* Copying the start of a batch into a picture. */
#include <inttypes.h>

#include "exec/io/text/display.h"
#include "kernels/base/format.h"
#include "kernels/column/array.h"
#include "planner/trace/trace.h"

enum { VALUE_WIDTH = 14, NAME_WIDTH = 28 };

rf_status rf_trace_label(rf_trace *trace, const rf_text *text, int most_width, rf_label *out) {
    rf_text shown = rf_text_make(trace->cx, trace->arena);
    RF_TRY(text->status);
    out->width = (int)rf_display_add(&shown, trace->unicode, rf_text_get(text), text->bytes.size,
                                     most_width);
    out->text = rf_text_get(&shown);
    return shown.status;
}

/* The end of the entry that holds `row`. */
static int64_t entry_end(const rf_column *column, int64_t row) {
    if (!column->ends)
        return row + 1;
    return column->ends[rf_find_run(column->ends, RF_LANE_I64, rf_column_entry_count(column), row)];
}

static void cut_slots(const rf_batch *batch, const rf_column *selected, rf_trace_picture *out) {
    int64_t row = 0;
    while (row < batch->row_count && out->slot_count < RF_TRACE_SLOTS) {
        int64_t end = batch->row_count <= RF_TRACE_SLOTS ? row + 1 : entry_end(selected, row);
        for (int i = 0; i < out->track_count; i++)
            end = rf_min64(end, entry_end(&batch->columns[i], row));
        out->is_selected[out->slot_count] = rf_column_get(selected, row).integer;
        out->first_rows[++out->slot_count] = row = end;
    }
}

static rf_status draw_track(rf_trace *trace, const rf_trace_picture *picture,
                            const rf_column *column, const char *name, rf_trace_track *out) {
    rf_text text = rf_text_make(trace->cx, trace->arena);
    rf_text_printf(&text, "%s", name);
    RF_TRY(rf_trace_label(trace, &text, NAME_WIDTH, &out->name));
    out->encoding = rf_encodings_name(rf_column_encoding(column));
    out->has_runs = column->ends != NULL;
    for (int slot = 0; slot < picture->slot_count;) {
        const int64_t row = picture->first_rows[slot];
        const rf_value value = rf_column_get(column, row);
        rf_trace_cell *cell = &out->cells[out->cell_count++];
        text = rf_text_make(trace->cx, trace->arena);
        rf_format_value(&text, column->values.type, &value);
        RF_TRY(rf_trace_label(trace, &text, VALUE_WIDTH, &cell->value));
        cell->is_null = value.is_null;
        cell->end_row = entry_end(column, row);
        while (slot < picture->slot_count && picture->first_rows[slot] < cell->end_row)
            slot++;
        cell->end_slot = slot;
    }
    return RF_OK;
}

static void note_selection(const rf_selection *selection, rf_text *notes) {
    if (selection->kind == RF_SELECT_MASK)
        rf_text_printf(notes, "The selection is a mask, a bit for each row.\n");
    if (selection->kind != RF_SELECT_SPANS)
        return;
    rf_text_printf(notes, "The selection is %" PRId64 " span%s of rows:", selection->span_count,
                   selection->span_count == 1 ? "" : "s");
    for (int64_t span = 0; span < rf_min64(selection->span_count, 6); span++)
        rf_text_printf(notes, " [%" PRId64 ", %" PRId64 ")", selection->edges[2 * span],
                       selection->edges[2 * span + 1]);
    rf_text_printf(notes, "%s\n", selection->span_count > 6 ? " …" : "");
}

rf_status rf_trace_picture_of(rf_trace *trace, const rf_batch *batch, const char *const *names,
                              rf_trace_picture *out, rf_text *notes) {
    rf_column selected;
    RF_TRY(rf_selection_column(trace->cx, trace->arena, &batch->selection, &selected));
    out->has_selection = batch->selection.kind != RF_SELECT_ALL;
    out->track_count = (int)rf_min64(batch->column_count, RF_TRACE_TRACKS);
    RF_NEW(trace->cx, trace->arena, out->tracks, out->track_count);
    cut_slots(batch, &selected, out);
    for (int i = 0; i < out->track_count; i++)
        RF_TRY(draw_track(trace, out, &batch->columns[i], names[i], &out->tracks[i]));
    note_selection(&batch->selection, notes);
    if (out->first_rows[out->slot_count] < batch->row_count)
        rf_text_printf(notes, "Cut short: the first %" PRId64 " of %" PRId64 " rows are drawn.\n",
                       out->first_rows[out->slot_count], batch->row_count);
    if (out->track_count < batch->column_count)
        rf_text_printf(notes, "Cut short: %d of %d columns are drawn.\n", out->track_count,
                       batch->column_count);
    return RF_OK;
}
