/* Terms as text, to name the output columns that have no alias. The spelling is DuckDB's. */
#include "kernels/base/format.h"
#include "planner/diagnose.h"
#include "planner/syntax.h"

static void add(rf_text *out, const char *text) {
    rf_text_add(out, text, (int64_t)strlen(text));
}

static void add_upper_case(rf_text *out, const char *text) {
    for (; *text; text++) {
        const char letter = *text >= 'a' && *text <= 'z' ? (char)(*text - 'a' + 'A') : *text;
        rf_text_add(out, &letter, 1);
    }
}

static void add_quoted(rf_text *out, const char *quote, const char *text) {
    add(out, quote);
    for (const char *next; (next = strchr(text, *quote)); text = next + 1) {
        rf_text_add(out, text, next + 1 - text);
        add(out, quote);
    }
    add(out, text);
    add(out, quote);
}

static void add_name(rf_text *out, const char *name) {
    bool is_plain = *name > '9';
    for (const char *at = name; *at; at++) {
        const char c = rf_fold_letter(*at);
        is_plain &= (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
    }
    if (is_plain)
        add(out, name);
    else
        add_quoted(out, "\"", name);
}

static void add_around(rf_text *out, const char *before, const rf_term *term, const char *after) {
    add(out, before);
    rf_term_describe(term, out);
    add(out, after);
}

static void add_list(rf_text *out, const rf_terms *terms, int first, const char *separator) {
    for (int i = first; i < terms->count; i++)
        add_around(out, i > first ? separator : "", terms->items[i], "");
}

static void add_bound(rf_text *out, int64_t bound) {
    if (bound == 0)
        add(out, "CURRENT ROW");
    else if (bound == RF_UNBOUNDED_PRECEDING || bound == RF_UNBOUNDED_FOLLOWING)
        add(out, "UNBOUNDED");
    else
        rf_text_printf(out, "%lld", (long long)(bound < 0 ? -bound : bound));
    add(out, bound == 0 ? "" : bound < 0 ? " PRECEDING" : " FOLLOWING");
}

static void add_window(rf_text *out, const rf_window_syntax *window) {
    add(out, " OVER ");
    if (window->name) {
        add_name(out, window->name);
        return;
    }
    add(out, window->partition.count ? "(PARTITION BY " : "(");
    add_list(out, &window->partition, 0, ", ");
    const char *space = window->partition.count ? " " : "";
    for (int i = 0; i < window->order.count; i++, space = " ") {
        const rf_ordering *key = &window->order.items[i];
        add(out, i ? "," : space);
        add_around(out, i ? " " : "ORDER BY ", key->term, key->descending ? " DESC" : "");
        add(out, key->nulls_first ? " NULLS FIRST" : "");
    }
    const rf_frame *frame = &window->frame;
    if (!frame->by_peers || frame->first != RF_UNBOUNDED_PRECEDING || frame->last != 0) {
        add(out, space);
        add(out, frame->by_peers ? "RANGE BETWEEN " : "ROWS BETWEEN ");
        add_bound(out, frame->first);
        add(out, " AND ");
        add_bound(out, frame->last);
    }
    add(out, ")");
}

static void add_case(rf_text *out, const rf_terms *args) {
    add(out, "CASE ");
    for (int i = 0; i + 1 < args->count; i += 2) {
        add_around(out, " WHEN (", args->items[i], ")");
        add_around(out, " THEN (", args->items[i + 1], ")");
    }
    if (args->count % 2)
        add_around(out, " ELSE ", args->items[args->count - 1], " END");
    else
        add(out, " ELSE NULL END");
}

/* How an operator is written: before, between and after its operands. */
typedef struct spelling {
    const char *name;
    int arg_count; /* 0: any */
    const char *before, *after_first, *between, *after;
} spelling;

static const spelling spellings[] = {
    {"-", 1, "(-(", "", "", "))"},
    {"+", 1, "(+(", "", "", "))"},
    {"<>", 2, "(", " != ", "", ")"},
    {"and", 0, "(", " AND ", " AND ", ")"},
    {"or", 0, "(", " OR ", " OR ", ")"},
    {"not", 1, "(NOT ", "", "", ")"},
    {"in", 0, "(", " IN (", ", ", "))"},
    {"between", 3, "(", " BETWEEN ", " AND ", ")"},
    {"like", 2, "(", " ~~ ", "", ")"},
    {"ilike", 2, "(", " ~~* ", "", ")"},
    {"is null", 1, "(", " IS NULL", "", ")"},
    {"is not null", 1, "(", " IS NOT NULL", "", ")"},
    {"is true", 1, "(", " IS TRUE", "", ")"},
    {"is false", 1, "(", " IS FALSE", "", ")"},
    {"is distinct from", 2, "(", " IS DISTINCT FROM ", "", ")"},
    {"is not distinct from", 2, "(", " IS NOT DISTINCT FROM ", "", ")"},
    {"coalesce", 0, "COALESCE(", "", ", ", ")"},
    {"extract", 2, "date_part(", ", ", "", ")"},
};

/* Gives whether the call is of an operator. */
static bool add_operator(rf_text *out, const rf_term *call) {
    const rf_terms *args = &call->args;
    for (int i = 0; args->count && i < RF_COUNT_OF(spellings); i++) {
        const spelling *form = &spellings[i];
        if ((form->arg_count && form->arg_count != args->count) ||
            !rf_same_name(form->name, call->name))
            continue;
        add_around(out, form->before, args->items[0],
                   *form->after_first || args->count == 1 ? form->after_first : form->between);
        add_list(out, args, 1, form->between);
        add(out, form->after);
        return true;
    }
    if (args->count != 2 || !*call->name || !strchr("+-*/%^|<=>!", *call->name))
        return false;
    add_around(out, "(", args->items[0], " ");
    add(out, call->name);
    add_around(out, " ", args->items[1], ")");
    return true;
}

static void add_call(rf_text *out, const rf_term *call) {
    const bool has_star = call->args.count == 1 && call->args.items[0]->kind == RF_TERM_STAR;
    if (rf_term_calls(call, "count") && (has_star || !call->args.count)) {
        add(out, call->over ? "count()" : "count_star()");
    } else if (rf_term_calls(call, "case")) {
        add_case(out, &call->args);
    } else if (!add_operator(out, call)) {
        add(out, call->name);
        add(out, call->is_distinct ? "(DISTINCT " : "(");
        add_list(out, &call->args, 0, ", ");
        add(out, ")");
    }
    if (call->filter)
        add_around(out, " FILTER (WHERE ", call->filter, ")");
    if (call->over)
        add_window(out, call->over);
}

static void add_cast(rf_text *out, const rf_term *cast) {
    add_around(out, cast->kind == RF_TERM_CAST ? "CAST(" : "TRY_CAST(", cast->args.items[0],
               " AS ");
    add_upper_case(out, strcmp(cast->name, "int") == 0 ? "integer" : cast->name);
    add(out, cast->args.count > 1 ? "(" : "");
    add_list(out, &cast->args, 1, ", ");
    add(out, cast->args.count > 1 ? "))" : ")");
}

void rf_term_describe(const rf_term *term, rf_text *out) {
    if (term->qualifier) {
        add_name(out, term->qualifier);
        add(out, ".");
    }
    switch (term->kind) {
    case RF_TERM_COLUMN: add_name(out, term->name); break;
    case RF_TERM_STAR: add(out, "*"); break;
    case RF_TERM_NUMBER: add(out, term->name); break;
    case RF_TERM_STRING: add_quoted(out, "'", term->name); break;
    case RF_TERM_CONSTANT:
        rf_format_quoted(out, term->constant->type, &term->constant->value);
        break;
    case RF_TERM_PARAMETER: rf_text_printf(out, "$%d", term->parameter); break;
    case RF_TERM_INTERVAL:
        add_around(out, "INTERVAL ", term->args.items[0], term->name ? " " : "");
        add_upper_case(out, term->name ? term->name : "");
        break;
    case RF_TERM_CAST:
    case RF_TERM_TRY_CAST: add_cast(out, term); break;
    case RF_TERM_CALL: add_call(out, term); break;
    case RF_TERM_SUBQUERY: add(out, "(SELECT ...)"); break;
    case RF_TERM_EXISTS: add(out, "EXISTS(SELECT ...)"); break;
    default: add_around(out, "(", term->args.items[0], " IN (SELECT ...))"); break;
    }
}
