/* Messages that point into the query and suggest what was meant:
 *
 *     unknown column "levle"; did you mean "level"? (line 1, column 12)
 *         select sum(levle) from status
 *                    ^ */
#ifndef RF_PLANNER_DIAGNOSE_H
#define RF_PLANNER_DIAGNOSE_H

#include "kernels/base/context.h"

/* Adds the place (syntax.h), if there is one, to the recorded message, and gives `status` back.
 * Failures that the query's text has no part in, such as lack of memory, stay as they are. */
rf_status rf_point_at(rf_context *cx, rf_status status, const char *place) __attribute__((cold));

#define RF_FAIL_AT(cx, status, place, ...)                                                         \
    (rf_record_error(cx, status, __VA_ARGS__), (void)rf_point_at(cx, status, place), (status))

/* Like RF_TRY, for a call that knows nothing of the text. */
#define RF_TRY_AT(cx, place, call)                                                                 \
    do {                                                                                           \
        const rf_status placed_ = (call);                                                          \
        if (placed_ != RF_OK)                                                                      \
            return (void)rf_point_at(cx, placed_, place), placed_;                                 \
    } while (0)

/* Past RF_MAX_EXPRESSION_DEPTH, and past RF_MAX_RELATION_DEPTH. */
rf_status rf_fail_too_deep(rf_context *cx, const char *place);
rf_status rf_fail_too_nested(rf_context *cx, const char *place);

/* The search for the name nearest to one that does not exist. Start it with `wanted` alone. */
typedef struct rf_suggestion {
    const char *wanted;
    const char *nearest;
    int distance;
} rf_suggestion;

void rf_suggest(rf_suggestion *suggestion, const char *candidate);
/* Fails with "unknown <what> ...", and the nearest name if any came near. */
rf_status rf_fail_unknown(rf_context *cx, const char *place, const char *what,
                          const rf_suggestion *suggestion);

static inline char rf_fold_letter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

/* Names are equal if only the case of ASCII letters differs, in any locale. */
static inline bool rf_same_name(const char *a, const char *b) {
    for (; rf_fold_letter(*a) == rf_fold_letter(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

#endif
