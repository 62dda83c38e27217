/* ORDER BY, and windows: OVER (PARTITION BY ... ORDER BY ... ROWS BETWEEN ... AND ...). */
#include <stdlib.h>

#include "planner/sql/parser.h"

rf_orderings rf_parse_order(rf_parser *parser) {
    rf_orderings order = {0};
    if (!rf_accept(parser, "order"))
        return order;
    rf_expect(parser, "by");
    do {
        rf_ordering key = {0};
        key.term = rf_at(parser, "all") ? rf_build_over(parser->builder, RF_TERM_STAR,
                                                        rf_advance(parser), NULL, NULL, 0)
                                        : rf_parse_expression(parser);
        key.descending = !rf_accept(parser, "asc") && rf_accept(parser, "desc");
        if (rf_accept(parser, "nulls") && !(key.nulls_first = rf_accept(parser, "first")))
            rf_expect(parser, "last");
        rf_build_add_ordering(parser->builder, &order, key);
    } while (rf_accept(parser, ","));
    return order;
}

/* One end of a frame, in rows from the current one. */
static int64_t parse_bound(rf_parser *parser, bool by_peers) {
    if (rf_accept(parser, "current")) {
        rf_expect(parser, "row");
        return 0;
    }
    const bool is_unbounded = rf_at(parser, "unbounded");
    char *end = NULL;
    const int64_t distance = strtoll(parser->token.start, &end, 10);
    if (!is_unbounded && by_peers)
        rf_parser_refuse(parser, "a RANGE frame with an offset");
    if (!is_unbounded && (parser->token.kind != RF_TOKEN_NUMBER || end != parser->token.end))
        rf_parser_expected(parser, "a number of rows, UNBOUNDED or CURRENT ROW");
    rf_advance(parser);
    if (rf_accept(parser, "preceding"))
        return is_unbounded ? RF_UNBOUNDED_PRECEDING : -distance;
    if (!rf_accept(parser, "following"))
        rf_parser_expected(parser, "PRECEDING or FOLLOWING");
    return is_unbounded ? RF_UNBOUNDED_FOLLOWING : rf_min64(distance, RF_UNBOUNDED_FOLLOWING - 1);
}

static rf_frame parse_frame(rf_parser *parser) {
    if (rf_at(parser, "groups"))
        rf_parser_refuse(parser, "a GROUPS frame");
    rf_frame frame = {RF_UNBOUNDED_PRECEDING, 0, .by_peers = !rf_at(parser, "rows")};
    if (!rf_accept(parser, "rows") && !rf_accept(parser, "range"))
        return frame;
    const bool has_both_ends = rf_accept(parser, "between");
    frame.first = parse_bound(parser, frame.by_peers);
    if (has_both_ends) {
        rf_expect(parser, "and");
        frame.last = parse_bound(parser, frame.by_peers);
    }
    return frame;
}

const rf_window_syntax *rf_parse_window(rf_parser *parser) {
    rf_window_syntax window = {0};
    if (!rf_accept(parser, "(")) {
        window.name = rf_parse_name(parser, "a window");
        return rf_build_copy(parser->builder, &window, sizeof window);
    }
    if (rf_accept(parser, "partition")) {
        rf_expect(parser, "by");
        window.partition = rf_parse_expressions(parser);
    }
    window.order = rf_parse_order(parser);
    window.frame = parse_frame(parser);
    if (rf_at_name(parser) && !rf_at(parser, "exclude") &&
        (rf_then(parser, ")") || rf_then(parser, "order") || rf_then(parser, "rows")))
        rf_parser_refuse(parser, "a window that extends a named one");
    rf_expect(parser, ")");
    return rf_build_copy(parser->builder, &window, sizeof window);
}
