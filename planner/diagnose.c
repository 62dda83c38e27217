#include "planner/diagnose.h"

#include <string.h>

#include "planner/planner.h"

enum {
    EXCERPT_REACH = 50, /* characters shown on each side of the place */
    LONGEST_COMPARED = 64
};

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static int character_count(const char *first, const char *end) {
    int count = 0;
    for (; first < end; first++)
        count += !continues_character(*first);
    return count;
}

static bool ends_line(char byte) {
    return byte == '\0' || byte == '\n';
}

rf_status rf_point_at(rf_context *cx, rf_status status, const char *place) {
    if (!place || !cx->error || status == RF_ERROR_MEMORY || status == RF_ERROR_CANCELLED)
        return status;
    const char *line_start = place;
    while (!ends_line(line_start[-1]))
        line_start--;
    int line = 1;
    for (const char *at = line_start; at[-1]; at--)
        line += at[-1] == '\n';

    const char *first = place - rf_min64(place - line_start, EXCERPT_REACH), *end = place;
    while (first < place && continues_character(*first))
        first++;
    while (!ends_line(*end) && end - place < EXCERPT_REACH)
        end++;
    while (end > place && continues_character(*end))
        end--;
    char excerpt[2 * EXCERPT_REACH + 1] = "";
    for (const char *at = first; at < end; at++) /* a control character would move the caret */
        excerpt[at - first] = (unsigned char)*at < ' ' || *at == 0x7F ? ' ' : *at;

    const char *before = first > line_start ? "..." : "";
    return RF_FAIL(cx, status, "%s (line %d, column %d)\n    %s%s%s\n    %*s^", cx->error->message,
                   line, character_count(line_start, place) + 1, before, excerpt,
                   ends_line(*end) ? "" : "...",
                   (int)strlen(before) + character_count(first, place), "");
}

rf_status rf_fail_too_deep(rf_context *cx, const char *place) {
    return RF_FAIL_AT(cx, RF_ERROR_LIMIT, place, "an expression is more than %d levels deep",
                      RF_MAX_EXPRESSION_DEPTH);
}

rf_status rf_fail_too_nested(rf_context *cx, const char *place) {
    return RF_FAIL_AT(cx, RF_ERROR_LIMIT, place,
                      "the query has more than %d levels of subqueries, joins and other steps",
                      RF_MAX_RELATION_DEPTH);
}

/* Insertions, deletions, changes and swaps of neighbours, over the start of each name. */
static int edit_distance(const char *a, int a_size, const char *b, int b_size) {
    uint8_t rows[3][LONGEST_COMPARED + 1];
    for (int j = 0; j <= b_size; j++)
        rows[0][j] = (uint8_t)j;
    for (int i = 1; i <= a_size; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i - 1) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (uint8_t)i;
        for (int j = 1; j <= b_size; j++) {
            const char x = rf_fold_letter(a[i - 1]), y = rf_fold_letter(b[j - 1]);
            int64_t best = rf_min64(rf_min64(above[j], row[j - 1]) + 1, above[j - 1] + (x != y));
            if (i > 1 && j > 1 && x == rf_fold_letter(b[j - 2]) && y == rf_fold_letter(a[i - 2]))
                best = rf_min64(best, two_above[j - 2] + 1);
            row[j] = (uint8_t)best;
        }
    }
    return rows[a_size % 3][b_size];
}

void rf_suggest(rf_suggestion *suggestion, const char *candidate) {
    const int wanted_size = (int)strnlen(suggestion->wanted, LONGEST_COMPARED);
    const int size = (int)strnlen(candidate, LONGEST_COMPARED);
    const int distance = edit_distance(suggestion->wanted, wanted_size, candidate, size);
    const bool is_near = 2 * (int64_t)distance <= rf_max64(wanted_size, size);
    if (is_near && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

rf_status rf_fail_unknown(rf_context *cx, const char *place, const char *what,
                          const rf_suggestion *suggestion) {
    if (!suggestion->nearest)
        return RF_FAIL_AT(cx, RF_ERROR_SQL, place, "unknown %s \"%s\"", what, suggestion->wanted);
    return RF_FAIL_AT(cx, RF_ERROR_SQL, place, "unknown %s \"%s\"; did you mean \"%s\"?", what,
                      suggestion->wanted, suggestion->nearest);
}
