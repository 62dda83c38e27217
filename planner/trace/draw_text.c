/* A trace for the terminal.
 *
 *     row      0  1  2  3  4
 *     ends            3     5
 *     letter  │A ──────│B ───│ ree */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "planner/trace/trace.h"

/* Where each slot starts on the line. A slot's first column is for the bar of a cell. */
typedef struct layout {
    int name_width;
    int starts[RF_TRACE_SLOTS + 1];
} layout;

static int digits_of(int64_t number) {
    return snprintf(NULL, 0, "%" PRId64, number);
}

/* Each slot is as wide as its row number, and as the cells that end with it need. */
static layout lay_out(const rf_trace_picture *picture) {
    layout out = {.name_width = (int)strlen("selected")};
    for (int slot = 1; slot <= picture->slot_count; slot++) {
        int end =
            out.starts[slot - 1] + 1 + (int)rf_max64(digits_of(picture->first_rows[slot - 1]), 2);
        for (const rf_trace_track *track = picture->tracks;
             track < picture->tracks + picture->track_count; track++) {
            out.name_width = (int)rf_max64(out.name_width, track->name.width);
            for (int i = 0, first = 0; i < track->cell_count; first = track->cells[i++].end_slot) {
                const rf_trace_cell *cell = &track->cells[i];
                const int needed = (int)rf_max64(cell->value.width,
                                                 track->has_runs ? digits_of(cell->end_row) : 0);
                if (cell->end_slot == slot)
                    end = (int)rf_max64(end, out.starts[first] + 1 + needed);
            }
        }
        out.starts[slot] = end;
    }
    return out;
}

static void draw_track(const rf_trace_track *track, const layout *at, rf_text *out) {
    if (track->has_runs) {
        rf_text_printf(out, "  %*s  ", at->name_width, "ends");
        for (int i = 0, first = 0; i < track->cell_count; first = track->cells[i++].end_slot)
            rf_text_printf(out, "%*" PRId64,
                           at->starts[track->cells[i].end_slot] - at->starts[first],
                           track->cells[i].end_row);
        rf_text_printf(out, "\n");
    }
    rf_text_printf(out, "  %*s%s ", at->name_width - track->name.width, "", track->name.text);
    for (int i = 0, first = 0; i < track->cell_count; first = track->cells[i++].end_slot) {
        const rf_trace_cell *cell = &track->cells[i];
        rf_text_printf(out, "│%s", cell->value.text);
        const int spare = at->starts[cell->end_slot] - at->starts[first] - 1 - cell->value.width;
        for (int k = 0; k < spare; k++)
            rf_text_printf(out, k > 0 && track->has_runs ? "─" : " ");
    }
    rf_text_printf(out, "│ %s\n", track->encoding);
}

static void draw_picture(const rf_trace_picture *picture, rf_text *out) {
    const layout at = lay_out(picture);
    rf_text_printf(out, "  %*s ", at.name_width, "row");
    for (int slot = 0; slot < picture->slot_count; slot++)
        rf_text_printf(out, " %-*" PRId64,
                       slot + 1 < picture->slot_count ? at.starts[slot + 1] - at.starts[slot] - 1
                                                      : 0,
                       picture->first_rows[slot]);
    rf_text_printf(out, "\n");
    for (int i = 0; i < picture->track_count; i++)
        draw_track(&picture->tracks[i], &at, out);
    if (!picture->has_selection)
        return;
    rf_text_printf(out, "  %*s  ", at.name_width, "selected");
    for (int slot = 0; slot < picture->slot_count; slot++)
        for (int k = at.starts[slot]; k < at.starts[slot + 1]; k++)
            rf_text_printf(out, picture->is_selected[slot] ? "█" : "·");
    rf_text_printf(out, "\n");
}

static void draw_work(const rf_trace *trace, rf_text *out) {
    rf_text_printf(out, "\n%-19s %14s %14s\n", "Work", "as stored", "on flat data");
    for (int i = 0; i < RF_WORK_COUNT; i++)
        rf_text_printf(out, "  %-17s %14" PRId64 "%s%14" PRId64 "%s\n", rf_work_names[i],
                       trace->on_runs.amounts[i], trace->on_runs.was_stopped ? "+" : " ",
                       trace->on_rows.amounts[i], trace->on_rows.was_stopped ? "+" : "");
    rf_trace_cuts(trace, out);
}

void rf_trace_draw_text(const rf_trace *trace, rf_text *out) {
    rf_text_printf(out, "Plan\n");
    for (const rf_trace_node *node = trace->nodes; node < trace->nodes + trace->node_count; node++)
        rf_text_printf(out, "%*s%s %s%s\n", 2 + 2 * node->depth, "", node->node->kind->name,
                       node->details, node->decodes ? "   ◀ decodes" : "");
    for (int i = 0; i < trace->step_count; i++) {
        const rf_trace_step *step = &trace->steps[i];
        rf_text_printf(out, "\n%d. %s\n", i + 1, step->title);
        if (step->picture.slot_count > 0)
            draw_picture(&step->picture, out);
        for (const char *line = step->notes; *line; line += strcspn(line, "\n") + 1)
            rf_text_printf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    }
    draw_work(trace, out);
}
