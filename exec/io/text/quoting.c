#include "exec/io/text/quoting.h"

#include "exec/io/text/profile.h"
#include "kernels/base/parse.h"

rf_delimited rf_default_layout(void) {
    static const rf_string markers[] = {{"NA", 2},   {"N/A", 3},  {"n/a", 3}, {"#N/A", 4},
                                        {"NULL", 4}, {"null", 4}, {"\\N", 2}};
    rf_delimited file = {
        .separator = ',', .has_quotes = true, .readings = RF_AS_TYPED | RF_AS_CODE};
    rf_set_null_markers(&file, markers, RF_COUNT_OF(markers));
    return file;
}

static bool has_any(rf_string text, const char *wanted) {
    for (; *wanted; wanted++)
        if (memchr(text.bytes, *wanted, (size_t)text.size))
            return true;
    return false;
}

bool rf_is_formula(rf_string text) {
    const char *at = text.bytes, *end = at + text.size;
    while (at < end && *at == '\'')
        at++;
    while (at < end && rf_is_space(*at))
        at++;
    if (end - at < 2 || (*at != '=' && *at != '@' && *at != '+' && *at != '-'))
        return false;
    if (*at == '=' || *at == '@')
        return true;
    /* After a sign, neither -12.5 nor a dash before words can compute anything. */
    while (end - at > 1 && at[0] == '-' && at[1] == '-')
        at++;
    if (end - at > 1 && at[0] == '-' && at[1] == ' ')
        return has_any((rf_string){at, end - at}, "(|=+*/&^$[");
    for (at++; at < end; at++)
        if (!rf_is_digit(*at) && *at != '.' && *at != ',' && *at != ' ')
            return true;
    return false;
}

bool rf_is_total(rf_string text) {
    text.size -= text.size > 0 && text.bytes[text.size - 1] == ':';
    return rf_is_word(text.bytes, text.size, "total") ||
           rf_is_word(text.bytes, text.size, "totals") ||
           rf_is_word(text.bytes, text.size, "grand total");
}

bool rf_needs_quotes(const rf_delimited *defaults, rf_string text, bool leads) {
    enum { LONGEST_WORD = sizeof "infinity" - 1 };
    const rf_string inner = rf_trim(text);
    bool has_digit = false, has_mark = false;
    for (int64_t i = 0; i < text.size; i++) {
        const char c = text.bytes[i];
        has_digit |= rf_is_digit(c) | (c == '\xEF'); /* which starts a full-width one */
        has_mark |= (c == ',') | (c == '"') | (c == '\n') | (c == '\r');
    }
    if (has_mark || rf_spells_null(defaults, inner) || rf_is_formula(text) || rf_is_total(inner))
        return true;
    if (leads && (inner.size < text.size || has_any(text, ";|\t") ||
                  (text.size >= 3 && memcmp(text.bytes, "\uFEFF", 3) == 0) ||
                  (text.size == 5 && memcmp(text.bytes, "sep=", 4) == 0)))
        return true;
    return (has_digit || inner.size <= LONGEST_WORD + 3) &&
           (rf_readings_of(defaults, inner) & RF_AS_TYPED);
}
