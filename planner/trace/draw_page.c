/* A trace as one HTML page that loads nothing. Every step is in the markup, and the script only
 * shows one at a time. Whatever came from the query or the data passes through add_escaped. */
#include <inttypes.h>
#include <string.h>

#include "planner/trace/trace.h"

static const char head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'>\n"
    "<meta http-equiv=Content-Security-Policy\n"
    " content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>Runfold trace</title>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1a202c;background:#fff;margin:20px 28px}\n"
    "h2{font-size:15px;margin:14px 0 6px}\n"
    "pre,li,.picture{font:13px/1.5 ui-monospace,monospace}\n"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;margin:10px 0}\n"
    "#sql{background:#f1f5f9;padding:10px 12px;border-radius:6px}\n"
    "main{display:flex;flex-wrap:wrap;gap:0 36px}\n"
    "aside{flex:0 1 350px}article{flex:1 1 560px;min-width:0}\n"
    "ul{list-style:none;margin:0;padding:0}\n"
    "li{border:2px solid #e2e8f0;border-radius:6px;padding:3px 8px;margin:4px 0;"
    "overflow-wrap:anywhere}\n"
    "li.decodes,section.decodes h2{background:#feebc8}li.now{border-color:#2b6cb0}\n"
    "td,th{font-size:13px;padding:1px 0 1px "
    "16px;text-align:right;font-variant-numeric:tabular-nums}\n"
    "th:first-child{padding:0;text-align:left;font-weight:400}\n"
    "nav{margin-top:10px}button{font:inherit;padding:2px 12px}\n"
    ".picture{display:grid;gap:2px;overflow-x:auto;justify-content:start}\n"
    ".picture>*{white-space:pre;padding:0 4px}\n"
    ".name{grid-column:1;text-align:right;align-self:center}\n"
    ".name small,.row{color:#64748b}\n"
    ".end{text-align:right;font-weight:700;font-size:11px;margin:5px 0 -3px}\n"
    ".cell{padding:5px 4px;border-radius:4px;text-align:center;background:#edf2f7}\n"
    ".null{background:repeating-linear-gradient(45deg,#fff,#fff 4px,#e2e8f0 4px,#e2e8f0 8px)}\n"
    ".in,.out{height:10px;align-self:center;background:#edf2f7}.in{background:#2f855a}\n"
    "</style>\n";

static const char script[] =
    "<script>\n"
    "const steps = [...document.querySelectorAll('section')];\n"
    "const nodes = [...document.querySelectorAll('li')];\n"
    "const [back, forward] = document.querySelectorAll('button');\n"
    "let now = 0;\n"
    "function show(step) {\n"
    "  now = Math.max(0, Math.min(steps.length - 1, step));\n"
    "  steps.forEach((section, i) => section.hidden = i != now);\n"
    "  nodes.forEach((li, i) => li.classList.toggle('now', i == steps[now].dataset.node));\n"
    "  back.disabled = now == 0;\n"
    "  forward.disabled = now == steps.length - 1;\n"
    "}\n"
    "back.onclick = () => show(now - 1);\n"
    "forward.onclick = () => show(now + 1);\n"
    "onkeydown = event => {\n"
    "  const to = {ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: Infinity}[event.key];\n"
    "  if (to !== undefined) show(to);\n"
    "};\n"
    "show((parseInt(location.hash.slice(1)) || 1) - 1);\n"
    "</script>\n</html>\n";

/* Only ever between tags, never in an attribute. */
static void add_escaped(rf_text *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&", *text))
            rf_text_printf(out, "&#%d;", *text);
        else
            rf_text_add(out, text, 1);
    }
}

/* Equal values get equal colours, in every step. */
static unsigned hue_of(const char *text) {
    unsigned hue = 0;
    for (; *text; text++)
        hue = (hue * 7 + (unsigned char)*text * 137) % 360;
    return hue;
}

static void draw_track(const rf_trace_track *track, rf_text *out) {
    if (track->has_runs) {
        rf_text_printf(out, "<div class='name end'><small>ends</small></div>");
        for (int i = 0, first = 0; i < track->cell_count; first = track->cells[i++].end_slot)
            rf_text_printf(out, "<div class=end style='grid-column:span %d'>%" PRId64 "</div>",
                           track->cells[i].end_slot - first, track->cells[i].end_row);
    }
    rf_text_printf(out, "<div class=name>");
    add_escaped(out, track->name.text);
    rf_text_printf(out, " <small>%s</small></div>", track->encoding);
    for (int i = 0, first = 0; i < track->cell_count; first = track->cells[i++].end_slot) {
        const rf_trace_cell *cell = &track->cells[i];
        rf_text_printf(out, "<div class='cell%s' style='grid-column:span %d",
                       cell->is_null ? " null" : "", cell->end_slot - first);
        if (track->has_runs && !cell->is_null)
            rf_text_printf(out, ";background:hsl(%u 65%% 80%%)", hue_of(cell->value.text));
        rf_text_printf(out, "'>");
        add_escaped(out, cell->value.text);
        rf_text_printf(out, "</div>");
    }
    rf_text_printf(out, "\n");
}

static void draw_picture(const rf_trace_picture *picture, rf_text *out) {
    rf_text_printf(out,
                   "<div class=picture style='grid-template-columns:repeat(%d,auto)'>"
                   "<div class='name row'>row</div>",
                   picture->slot_count + 1);
    for (int slot = 0; slot < picture->slot_count; slot++)
        rf_text_printf(out, "<div class=row style='min-width:22px'>%" PRId64 "</div>",
                       picture->first_rows[slot]);
    for (int i = 0; i < picture->track_count; i++)
        draw_track(&picture->tracks[i], out);
    if (picture->has_selection)
        rf_text_printf(out, "<div class=name>selected</div>");
    for (int slot = 0; picture->has_selection && slot < picture->slot_count; slot++)
        rf_text_printf(out, "<div class=%s></div>", picture->is_selected[slot] ? "in" : "out");
    rf_text_printf(out, "</div>\n");
}

static void draw_plan(const rf_trace *trace, rf_text *out) {
    rf_text_printf(out, "<h2>Plan</h2>\n<ul>\n");
    for (const rf_trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++) {
        rf_text_printf(out, "<li class='%s' style='margin-left:%dpx'><b>",
                       node->decodes ? "decodes" : "", 14 * node->depth);
        add_escaped(out, node->node->kind->name);
        rf_text_printf(out, "</b> ");
        add_escaped(out, node->details);
        rf_text_printf(out, "</li>\n");
    }
    rf_text_printf(out, "</ul>\n");
}

static void draw_work(const rf_trace *trace, rf_text *out) {
    rf_text_printf(out, "<h2>Work</h2>\n<table><tr><th><th>as stored<th>on flat data\n");
    for (int i = 0; i < RF_WORK_COUNT; i++)
        rf_text_printf(out, "<tr><th>%s<td>%" PRId64 "%s<td>%" PRId64 "%s\n", rf_work_names[i],
                       trace->on_runs.amounts[i], trace->on_runs.was_stopped ? "+" : "",
                       trace->on_rows.amounts[i], trace->on_rows.was_stopped ? "+" : "");
    rf_text_printf(out, "</table>\n<pre>");
    rf_trace_cuts(trace, out);
    rf_text_printf(out, "</pre>\n");
}

void rf_trace_draw_page(const rf_trace *trace, rf_text *out) {
    rf_text_printf(out, "%s<pre id=sql>", head);
    add_escaped(out, trace->sql);
    rf_text_printf(out, "</pre>\n<main>\n<aside>\n");
    draw_plan(trace, out);
    draw_work(trace, out);
    rf_text_printf(out,
                   "</aside>\n<article>\n<nav><button>← Back</button> <button>Forward →</button>"
                   " or the arrow keys</nav>\n");
    for (int i = 0; i < trace->step_count; i++) {
        const rf_trace_step *step = &trace->steps[i];
        rf_text_printf(out, "<section class='%s' data-node=%d><h2>Step %d of %d: ",
                       trace->nodes[step->node].decodes ? "decodes" : "", step->node, i + 1,
                       trace->step_count);
        add_escaped(out, step->title);
        rf_text_printf(out, "</h2>\n");
        if (step->picture.slot_count > 0)
            draw_picture(&step->picture, out);
        rf_text_printf(out, "<pre>");
        add_escaped(out, step->notes);
        rf_text_printf(out, "</pre></section>\n");
    }
    rf_text_printf(out, "</article>\n</main>\n%s", script);
}
