#include "exec/io/text/date.h"

#include <string.h>

typedef struct part {
    int value;
    int digit_count; /* 0 for the name of a month */
} part;

static bool read_month_name(const char *word, int64_t size, int *month) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (*month = 1; *month <= 12 && size >= 3; ++*month) {
        int64_t same = 0;
        while (same < size && rf_ascii_lower(word[same]) == names[*month - 1][same])
            same++;
        if (same == size)
            return true;
    }
    return false;
}

static bool read_part(const char **text, const char *end, part *out) {
    const char *first = *text;
    *out = (part){0};
    for (; *text < end && rf_is_digit(**text) && out->digit_count < 5; ++*text, out->digit_count++)
        out->value = out->value * 10 + (**text - '0');
    if (out->digit_count > 0)
        return out->digit_count <= 2 || out->digit_count == 4;
    while (*text < end && (unsigned)(rf_ascii_lower(**text) - 'a') < 26)
        ++*text;
    return read_month_name(first, *text - first, &out->value);
}

/* Reads three parts. `gap` is the byte between them, or ' ' where that is more or varies. */
static bool read_parts(const char **text, const char *end, part parts[3], char *gap) {
    for (int i = 0; i < 3; i++) {
        if (!read_part(text, end, &parts[i]))
            return false;
        if (i == 2)
            break;
        if (*text == end || !**text || !strchr("/.-, ", **text))
            return false;
        const char this_gap = *(*text)++;
        *gap = i == 0 || this_gap == *gap ? this_gap : ' ';
        if (*text < end && **text == ' ')
            ++*text, *gap = ' ';
    }
    return true;
}

/* Settles the order where the spelling does. False if it is no date in any order. */
static bool judge_spelling(const part parts[3], char gap, unsigned *order, rf_date_spelling *out) {
    *out = RF_DATE_PLAIN;
    const bool short_year = parts[0].digit_count < 4 && parts[2].digit_count < 4;
    if (parts[0].digit_count == 0) {
        *order = RF_AS_MDY;
    } else if (parts[1].digit_count == 0) {
        if (short_year)
            *out = RF_DATE_SHORT_YEAR;
        else
            *order = parts[0].digit_count == 4 ? RF_AS_YMD : RF_AS_DMY;
    } else if (gap == ' ' || gap == ',') {
        return false;
    } else if (short_year) {
        *out = gap == '/' ? RF_DATE_SHORT_YEAR : RF_DATE_OR_CODE;
    } else {
        *out = RF_DATE_NUMBERS;
    }
    return true;
}

bool rf_read_date(rf_string text, unsigned order, rf_moment *out, rf_date_spelling *spelling) {
    enum { ISO_SIZE = 10, LONGEST = 64, FIRST_SHORT_YEAR = 69 };
    *spelling = RF_DATE_PLAIN;
    if (rf_parse_moment(text.bytes, text.size, out))
        return text.bytes[0] == '-' || text.bytes[4] == '-' || text.bytes[4] == '/' ||
               (text.bytes[4] == '.' && text.size >= ISO_SIZE); /* 2024.1.3 is a version */
    const char *rest = text.bytes, *end = rest + text.size;
    part parts[3];
    char gap = 0, iso[ISO_SIZE + LONGEST];
    if (text.size > LONGEST || !read_parts(&rest, end, parts, &gap) ||
        !judge_spelling(parts, gap, &order, spelling))
        return false;
    part year = parts[order == RF_AS_YMD ? 0 : 2];
    const part month = parts[order == RF_AS_MDY ? 0 : 1];
    const part day = parts[order == RF_AS_YMD ? 2 : order == RF_AS_DMY ? 0 : 1];
    if (year.digit_count < 2 || month.digit_count > 2 || day.digit_count > 2 || !day.digit_count)
        return false;
    if (year.digit_count == 2)
        year.value += year.value < FIRST_SHORT_YEAR ? 2000 : 1900;
    int digits = (year.value * 100 + month.value) * 100 + day.value;
    for (int i = ISO_SIZE - 1; i >= 0; i--) {
        iso[i] = (char)(i == 4 || i == 7 ? '-' : '0' + digits % 10);
        digits /= iso[i] == '-' ? 1 : 10;
    }
    rest += rest < end && *rest == ',';
    memcpy(iso + ISO_SIZE, rest, (size_t)(end - rest));
    return rf_parse_moment(iso, ISO_SIZE + (end - rest), out);
}
