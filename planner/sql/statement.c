/* Statements, by recursive descent:
 *
 *     statement   [EXPLAIN [ANALYZE]] query [;]
 *     query       [WITH name [(names)] AS (query), ...] block [ORDER BY ...] [LIMIT n] [OFFSET n]
 *     block       SELECT [DISTINCT] outputs [FROM tables] [WHERE] [GROUP BY] [HAVING] [WINDOW]
 *                 [QUALIFY], or a query in parentheses
 *     tables      joined, ...
 *     joined      table {[INNER | LEFT | RIGHT | CROSS] JOIN table [ON condition | USING (names)]}
 *     table       (name | 'path' | name(arguments) | (query) | (joined)) [[AS] alias [(names)]] */
#include "planner/diagnose.h"
#include "planner/sql/parser.h"

static const rf_relation *parse_query(rf_parser *parser);
static const rf_relation *parse_joined(rf_parser *parser);

static const rf_relation *parse_enclosed(rf_parser *parser,
                                         const rf_relation *(*rule)(rf_parser *)) {
    rf_builder *builder = parser->builder;
    if (builder->status == RF_OK && parser->relation_depth == RF_MAX_RELATION_DEPTH)
        builder->status = rf_fail_too_nested(builder->cx, parser->token.start);
    rf_expect(parser, "(");
    if (builder->status != RF_OK)
        return NULL;
    parser->relation_depth++;
    const rf_relation *inner = rule(parser);
    parser->relation_depth--;
    rf_expect(parser, ")");
    return inner;
}

bool rf_at_subquery(const rf_parser *parser) {
    return rf_at(parser, "(") && (rf_then(parser, "select") || rf_then(parser, "with") ||
                                  rf_then(parser, "from") || rf_then(parser, "values"));
}

const rf_relation *rf_parse_subquery(rf_parser *parser) {
    return parse_enclosed(parser, parse_query);
}

/* An optional list in parentheses. */
static rf_name_list parse_names(rf_parser *parser) {
    rf_name_list names = {0};
    if (!rf_accept(parser, "("))
        return names;
    do
        rf_build_add_name(parser->builder, &names, rf_parse_name(parser, "a column name"));
    while (rf_accept(parser, ","));
    rf_expect(parser, ")");
    return names;
}

/* NULL if there is none. After AS, a keyword or a string is a name too. */
static const char *parse_alias(rf_parser *parser) {
    if (!rf_accept(parser, "as"))
        return rf_at_name(parser) ? rf_parse_text(parser) : NULL;
    if (parser->token.kind < RF_TOKEN_WORD || parser->token.kind > RF_TOKEN_STRING)
        return rf_parser_expected(parser, "a name");
    return rf_parse_text(parser);
}

static const rf_relation *parse_named(rf_parser *parser) {
    rf_relation table = {.kind = RF_RELATION_TABLE, .place = parser->token.start};
    if (parser->token.kind == RF_TOKEN_STRING) {
        table.kind = RF_RELATION_FILE;
        table.name = rf_parse_text(parser);
        return rf_build_relation(parser->builder, &table);
    }
    table.name = rf_parse_name(parser, "a table");
    if (rf_at(parser, "."))
        return rf_parser_refuse(parser, "a schema's name, or a path without 'quotes',");
    if (rf_accept(parser, "(")) {
        table.kind = RF_RELATION_FUNCTION;
        if (!rf_at(parser, ")"))
            table.args = rf_parse_expressions(parser);
        rf_expect(parser, ")");
    }
    return rf_build_relation(parser->builder, &table);
}

static const rf_relation *parse_table(rf_parser *parser) {
    rf_relation alias = {.kind = RF_RELATION_ALIAS, .place = parser->token.start};
    const bool is_query = rf_at_subquery(parser);
    alias.input = rf_at(parser, "(") ? parse_enclosed(parser, is_query ? parse_query : parse_joined)
                                     : parse_named(parser);
    alias.name = parse_alias(parser);
    if (alias.name)
        alias.names = parse_names(parser);
    return alias.name || is_query ? rf_build_relation(parser->builder, &alias) : alias.input;
}

static const rf_relation *parse_joined(rf_parser *parser) {
    const rf_relation *left = parse_table(parser);
    while (rf_at(parser, "join") || rf_at(parser, "inner") || rf_at(parser, "left") ||
           rf_at(parser, "right") || rf_at(parser, "cross")) {
        rf_relation join = {.kind = RF_RELATION_JOIN, .place = parser->token.start, .input = left};
        const bool is_cross = rf_at(parser, "cross");
        join.kept = rf_at(parser, "left")    ? RF_KEEP_LEFT
                    : rf_at(parser, "right") ? RF_KEEP_RIGHT
                                             : RF_KEEP_NEITHER;
        if (!rf_at(parser, "join"))
            rf_advance(parser);
        if (join.kept != RF_KEEP_NEITHER)
            (void)rf_accept(parser, "outer");
        rf_expect(parser, "join");
        join.right = parse_table(parser);
        if (!is_cross && rf_accept(parser, "on"))
            join.condition = rf_parse_expression(parser);
        else if (!is_cross && rf_at(parser, "using") && rf_then(parser, "(") && rf_advance(parser))
            join.names = parse_names(parser);
        else if (!is_cross)
            rf_parser_expected(parser, "ON or USING");
        left = rf_build_relation(parser->builder, &join);
    }
    return left;
}

static const rf_relation *parse_tables(rf_parser *parser) {
    const rf_relation *left = parse_joined(parser);
    while (rf_at(parser, ",")) {
        rf_relation join = {.kind = RF_RELATION_JOIN, .place = rf_advance(parser), .input = left};
        join.right = parse_joined(parser);
        left = rf_build_relation(parser->builder, &join);
    }
    return left;
}

const rf_term *rf_parse_output(rf_parser *parser) {
    const rf_term *term = rf_parse_expression(parser);
    if (term && term->kind == RF_TERM_STAR) {
        if (rf_at(parser, "replace") || rf_at(parser, "rename"))
            return rf_parser_refuse(parser, "REPLACE or RENAME after *");
        return term;
    }
    const char *alias = parse_alias(parser);
    if (term && alias)
        ((rf_term *)term)->alias = alias; /* it was just made, and nothing shares it yet */
    return term;
}

static void parse_outputs(rf_parser *parser, rf_select *select) {
    select->is_distinct = !rf_accept(parser, "all") && rf_accept(parser, "distinct");
    if (rf_at(parser, "on"))
        rf_parser_refuse(parser, "DISTINCT ON");
    do
        rf_build_add_term(parser->builder, &select->outputs, rf_parse_output(parser));
    while (rf_accept(parser, ",") && !rf_at(parser, "from"));
}

static void parse_grouping(rf_parser *parser, rf_select *select) {
    if (rf_accept(parser, "group")) {
        rf_expect(parser, "by");
        if (((rf_at(parser, "rollup") || rf_at(parser, "cube")) && rf_then(parser, "(")) ||
            (rf_at(parser, "grouping") && rf_then(parser, "sets")))
            rf_parser_refuse(parser, "GROUPING SETS, ROLLUP or CUBE");
        select->is_grouped = true;
        if (!(select->groups_by_all = rf_accept(parser, "all")))
            select->keys = rf_parse_expressions(parser);
    }
    if (rf_accept(parser, "having"))
        select->having = rf_parse_expression(parser);
}

static rf_status add_window(rf_builder *builder, rf_select *select, rf_named_window window) {
    RF_TRY(builder->status);
    RF_PUSH(builder, select->windows, window);
    return RF_OK;
}

static void parse_windows(rf_parser *parser, rf_select *select) {
    for (bool more = rf_accept(parser, "window"); more; more = rf_accept(parser, ",")) {
        rf_named_window named = {.name = rf_parse_name(parser, "a name for the window")};
        rf_expect(parser, "as");
        named.window =
            rf_at(parser, "(") ? rf_parse_window(parser) : rf_parser_expected(parser, "\"(\"");
        parser->builder->status = add_window(parser->builder, select, named);
    }
    if (rf_accept(parser, "qualify"))
        select->qualify = rf_parse_expression(parser);
}

static void parse_limits(rf_parser *parser, rf_select *select) {
    for (int i = 0; i < 2; i++) {
        if (!select->offset && rf_accept(parser, "offset")) {
            select->offset = rf_parse_expression(parser);
            (void)(rf_accept(parser, "rows") || rf_accept(parser, "row"));
        } else if (!select->limit && rf_accept(parser, "limit") && !rf_accept(parser, "all")) {
            select->limit = rf_parse_expression(parser);
        } else if (!select->limit && rf_accept(parser, "fetch")) {
            if (!rf_accept(parser, "next"))
                rf_expect(parser, "first");
            select->limit = rf_at(parser, "row") ? rf_build_over(parser->builder, RF_TERM_NUMBER,
                                                                 parser->token.start, "1", NULL, 0)
                                                 : rf_parse_expression(parser);
            if (!rf_accept(parser, "row"))
                rf_expect(parser, "rows");
            rf_expect(parser, "only");
        }
    }
}

static rf_status add_with(rf_builder *builder, rf_select *select, const rf_relation *query) {
    RF_TRY(builder->status);
    RF_PUSH(builder, select->with, query);
    return RF_OK;
}

static void parse_with(rf_parser *parser, rf_select *select) {
    for (bool more = rf_accept(parser, "with"); more; more = rf_accept(parser, ",")) {
        if (rf_at(parser, "recursive"))
            rf_parser_refuse(parser, "WITH RECURSIVE");
        rf_relation named = {.kind = RF_RELATION_ALIAS, .place = parser->token.start};
        named.name = rf_parse_name(parser, "a name for the query");
        named.names = parse_names(parser);
        rf_expect(parser, "as");
        if (rf_accept(parser, "not") || rf_at(parser, "materialized"))
            rf_expect(parser, "materialized");
        named.input = rf_parse_subquery(parser);
        const rf_relation *query = rf_build_relation(parser->builder, &named);
        parser->builder->status = add_with(parser->builder, select, query);
    }
}

static void select_all(rf_parser *parser, rf_select *select) {
    rf_build_add_term(
        parser->builder, &select->outputs,
        rf_build_over(parser->builder, RF_TERM_STAR, parser->token.start, NULL, NULL, 0));
}

/* Gives what the block reads. FROM may come first, and then SELECT may be left out. */
static const rf_relation *parse_block(rf_parser *parser, rf_select *select) {
    if (rf_at(parser, "(")) {
        select_all(parser, select);
        return rf_parse_subquery(parser);
    }
    const rf_relation *input = rf_accept(parser, "from") ? parse_tables(parser) : NULL;
    if (rf_accept(parser, "select"))
        parse_outputs(parser, select);
    else if (input)
        select_all(parser, select);
    else
        return rf_parser_expected(parser, "SELECT");
    if (!input && rf_accept(parser, "from"))
        input = parse_tables(parser);
    if (rf_accept(parser, "where"))
        select->where = rf_parse_expression(parser);
    parse_grouping(parser, select);
    parse_windows(parser, select);
    return input;
}

static const rf_relation *parse_query(rf_parser *parser) {
    rf_select *select = rf_build_copy(parser->builder, &(const rf_select){0}, sizeof *select);
    if (!select)
        return NULL;
    rf_relation query = {
        .kind = RF_RELATION_SELECT, .place = parser->token.start, .select = select};
    parse_with(parser, select);
    query.input = parse_block(parser, select);
    select->order = rf_parse_order(parser);
    parse_limits(parser, select);
    return rf_build_relation(parser->builder, &query);
}

const rf_relation *rf_parse_statement(rf_builder *builder, const char *sql,
                                      rf_explain_mode *explain) {
    rf_parser parser = rf_parser_start(builder, sql);
    if (explain && rf_accept(&parser, "explain"))
        *explain = rf_accept(&parser, "analyze") ? RF_EXPLAIN_ANALYZE : RF_EXPLAIN;
    const rf_relation *query = parse_query(&parser);
    bool has_ended = false;
    while (rf_accept(&parser, ";"))
        has_ended = true;
    if (parser.token.kind != RF_TOKEN_END && has_ended)
        return rf_parser_refuse(&parser, "more than one statement");
    if (parser.token.kind != RF_TOKEN_END)
        return rf_parser_expected(&parser, "the end of the query");
    return query;
}

const rf_term *rf_parse_term(rf_builder *builder, const char *sql) {
    rf_parser parser = rf_parser_start(builder, sql);
    const rf_term *term = rf_parse_output(&parser);
    if (parser.token.kind != RF_TOKEN_END)
        return rf_parser_expected(&parser, "the end of the expression");
    return builder->status == RF_OK ? term : NULL;
}

rf_status rf_parse_sql(rf_context *cx, rf_arena *arena, const char *sql, rf_statement *out) {
    rf_builder builder = {cx, arena, RF_OK};
    *out = (rf_statement){0};
    out->relation = rf_parse_statement(&builder, sql, &out->explain);
    RF_TRY(builder.status);
    out->parameter_count = out->relation->parameter;
    return RF_OK;
}
