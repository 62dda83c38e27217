#include "exec/io/text/profile.h"

#include "exec/io/text/date.h"
#include "exec/io/text/number.h"
#include "exec/io/text/usual.h"

enum { NANOS_PER_MICRO = 1000 };

rf_profile rf_profile_make(const rf_delimited *file, const rf_type *given) {
    if (!given)
        return (rf_profile){.readings = file->readings};
    unsigned open = 0;
    if (given->id == RF_TYPE_INTEGER || given->id == RF_TYPE_FLOAT || given->id == RF_TYPE_DECIMAL)
        open = file->readings & RF_AS_NUMBER;
    if (given->id == RF_TYPE_DATE || given->id == RF_TYPE_TIMESTAMP)
        open = file->readings & RF_AS_DATE;
    return (rf_profile){.readings = open, .is_given = true};
}

static void add_needs(rf_number_needs *needs, int whole_digits, int scale, unsigned traits) {
    needs->whole_digits = (int)rf_max64(needs->whole_digits, whole_digits);
    needs->scale = (int)rf_max64(needs->scale, scale);
    needs->traits |= traits;
}

/* Each of the next four gives the readings of `text` among those that `profile` has left, and adds
 * to the set `witnessed` what the text is a witness of. */

static unsigned as_number(rf_profile *profile, rf_string text, unsigned *witnessed) {
    unsigned readings = 0;
    for (int i = 0; i < 2; i++) {
        rf_number number;
        if (!(profile->readings & RF_AS_POINT << i) || !rf_respell_number(text, ".,"[i], &number) ||
            ((number.traits & RF_NUMBER_CODE) && !profile->is_given) || !rf_measure_number(&number))
            continue;
        readings |= (unsigned)RF_AS_POINT << i;
        add_needs(&profile->numbers[i], number.whole_digits, number.scale, number.traits);
        if (number.traits & (RF_NUMBER_FRACTION | RF_NUMBER_GROUPED))
            *witnessed |= 1U << RF_WITNESS_MARK;
    }
    return readings;
}

static void add_moment(rf_profile *profile, const rf_moment *moment, unsigned *witnessed) {
    int64_t nanos;
    profile->saw |= (moment->has_time ? RF_SAW_CLOCK : 0) |
                    (moment->nanos % NANOS_PER_MICRO ? RF_SAW_NANOS : 0) |
                    (rf_moment_to_unit(moment, RF_NANOS, &nanos) ? 0 : RF_SAW_FAR_DATE);
    *witnessed |= 1U << (moment->has_zone ? RF_WITNESS_ZONE : RF_WITNESS_LOCAL);
}

static unsigned as_date(rf_profile *profile, const rf_delimited *file, rf_string text,
                        unsigned *witnessed) {
    const bool order_is_open = (file->readings & RF_AS_DATE) == RF_AS_DATE;
    unsigned readings = 0;
    int64_t days = 0;
    for (unsigned order = RF_AS_YMD; order <= RF_AS_MDY; order *= 2) {
        rf_moment moment;
        rf_date_spelling spelling;
        if (!(profile->readings & order) || !rf_read_date(text, order, &moment, &spelling))
            continue;
        if (spelling == RF_DATE_OR_CODE && order_is_open && !profile->is_given)
            return 0;
        add_moment(profile, &moment, witnessed);
        if (spelling == RF_DATE_PLAIN)
            return RF_AS_DATE;
        if (spelling != RF_DATE_NUMBERS && order_is_open)
            profile->saw |= RF_SAW_SHORT_YEAR;
        if ((readings && moment.days != days) || spelling != RF_DATE_NUMBERS)
            *witnessed |= 1U << RF_WITNESS_ORDER;
        days = moment.days;
        readings |= order;
    }
    return readings;
}

static unsigned as_time(rf_profile *profile, rf_string text) {
    int64_t nanos;
    if (!(profile->readings & RF_AS_TIME) ||
        !rf_parse_time(text.bytes, text.size, RF_NANOS, &nanos))
        return 0;
    profile->saw |= nanos % NANOS_PER_MICRO ? RF_SAW_NANOS : 0;
    return RF_AS_TIME;
}

static unsigned readings_of(rf_profile *profile, const rf_delimited *file, rf_string text,
                            unsigned *witnessed) {
    if (text.size == 2 && (unsigned)(text.bytes[0] - 'A') < 26 &&
        (unsigned)(text.bytes[1] - 'A') < 26)
        return RF_AS_CODE;
    if ((profile->readings & RF_AS_BOOL) &&
        (rf_is_word(text.bytes, text.size, "true") || rf_is_word(text.bytes, text.size, "false")))
        return RF_AS_BOOL;
    return as_number(profile, text, witnessed) | as_date(profile, file, text, witnessed) |
           as_time(profile, text);
}

unsigned rf_readings_of(const rf_delimited *file, rf_string text) {
    rf_profile profile = rf_profile_make(file, NULL);
    unsigned witnessed = 0;
    return readings_of(&profile, file, text, &witnessed);
}

void rf_profile_add(rf_profile *profile, const rf_delimited *file, const rf_text_rows *rows,
                    rf_text_field field) {
    const rf_string text = rf_trim(field.text);
    unsigned witnessed = 0;
    if (rf_spells_null(file, text)) {
        if (!field.is_quoted && text.size == 2 && memcmp(text.bytes, "NA", 2) == 0)
            witnessed = 1U << RF_WITNESS_NA;
    } else {
        const unsigned readings = readings_of(profile, file, text, &witnessed);
        if ((readings & profile->readings) || !profile->is_given)
            profile->readings &= readings;
        profile->saw |= field.is_quoted ? RF_SAW_QUOTED : RF_SAW_BARE;
    }
    for (; witnessed; witnessed &= witnessed - 1) {
        const int i = __builtin_ctz(witnessed);
        if (profile->witnesses[i].size == 0) {
            profile->witnesses[i].offset = rows->first + (text.bytes - rows->text);
            profile->witnesses[i].size = text.size;
        }
    }
}

/* The fields of one column from `edge` on. Each of the next three takes in those with a usual
 * spelling, and stops at the first with any other. */
typedef struct fields {
    const int32_t *edge, *end;
    int64_t stride;
    const char *text;
    const uint64_t *digits;
    bool takes_quoted; /* only once that could add nothing to the profile */
} fields;

/* While both marks are open, a fraction is not usual, since it may decide between them. */
RF_INLINE const int32_t *add_numbers(rf_profile *profile, fields f, bool with_fractions) {
    enum { ALWAYS_KEPT = 15 };
    const char mark = profile->readings == RF_AS_COMMA ? ',' : '.';
    rf_number_needs needs = {0};
    for (; f.edge < f.end; f.edge += f.stride) {
        rf_usual_number n;
        uint64_t digits;
        if (!rf_shape_number(f.text, f.digits, rf_usual_text(f.text, f.edge, f.takes_quoted), mark,
                             &n) ||
            (!with_fractions && n.scale > 0) || ((n.whole_digits > 1) & (n.first[0] == '0')))
            break;
        if (n.whole_digits + n.scale > ALWAYS_KEPT) {
            if (!rf_usual_digits(&n, &digits) || digits > INT64_MAX)
                break;
            if (!(needs.traits & RF_NUMBER_LOST) && !rf_double_surely_keeps(digits, n.scale))
                needs.traits |= rf_rounding_traits(digits, n.scale);
        }
        add_needs(&needs, n.whole_digits, n.scale, 0);
    }
    for (int i = 0; i < 2; i++)
        add_needs(&profile->numbers[i], needs.whole_digits, needs.scale,
                  needs.traits | (needs.scale ? RF_NUMBER_FRACTION : 0));
    return f.edge;
}

RF_INLINE bool is_near(rf_date date) {
    return date.year >= 1700 && date.year <= 2200;
}

static const int32_t *skip_dates(fields f) {
    for (; f.edge < f.end; f.edge += f.stride) {
        const rf_string text = rf_usual_text(f.text, f.edge, f.takes_quoted);
        rf_date date;
        if (text.size != 10 || !rf_usual_date(text.bytes, &date) || !is_near(date))
            break;
    }
    return f.edge;
}

static const int32_t *skip_timestamps(fields f, bool has_zone) {
    for (rf_usual_time time; f.edge < f.end; f.edge += f.stride)
        if (!rf_usual_timestamp(rf_usual_text(f.text, f.edge, f.takes_quoted), &time) ||
            time.has_zone != has_zone || !is_near(time.date))
            break;
    return f.edge;
}

/* These loops record only needs, so they start once a value like theirs has been seen. */
static const int32_t *add_usual(rf_profile *profile, const rf_delimited *file, fields f) {
    const bool saw_bare = profile->saw & RF_SAW_BARE;
    f.takes_quoted = profile->saw & RF_SAW_QUOTED;
    if (file->null_is_number || !(saw_bare || (f.takes_quoted && !file->quotes_mean_text)))
        return f.edge;
    if (profile->readings & RF_AS_NUMBER)
        return profile->readings != RF_AS_NUMBER && profile->witnesses[RF_WITNESS_MARK].size
                   ? add_numbers(profile, f, true)
                   : add_numbers(profile, f, false);
    if (profile->saw & RF_SAW_CLOCK)
        return skip_timestamps(f, profile->witnesses[RF_WITNESS_ZONE].size > 0);
    return profile->witnesses[RF_WITNESS_LOCAL].size ? skip_dates(f) : f.edge;
}

void rf_profile_add_rows(rf_profile *profile, const rf_delimited *file, const rf_text_rows *rows,
                         int column) {
    const int64_t stride = file->column_count + 1;
    fields f = {rows->edges + column,
                rows->edges + rows->count * stride,
                stride,
                rows->text,
                rows->digits,
                false};
    for (; f.edge < f.end && profile->readings; f.edge += stride) {
        f.edge = add_usual(profile, file, f);
        if (f.edge >= f.end)
            break;
        rf_profile_add(profile, file, rows, rf_field_at(file, rows->text, f.edge));
    }
}

void rf_profile_merge(rf_profile *profile, const rf_profile *later) {
    if ((profile->readings & later->readings) || !profile->is_given)
        profile->readings &= later->readings;
    profile->saw |= later->saw;
    for (int i = 0; i < 2; i++)
        add_needs(&profile->numbers[i], later->numbers[i].whole_digits, later->numbers[i].scale,
                  later->numbers[i].traits);
    for (int i = 0; i < RF_WITNESS_COUNT; i++)
        if (profile->witnesses[i].size == 0)
            profile->witnesses[i] = later->witnesses[i];
}

bool rf_profile_is_typed(const rf_profile *profile, const rf_delimited *file) {
    const unsigned values = file->quotes_mean_text ? RF_SAW_BARE : RF_SAW_BARE | RF_SAW_QUOTED;
    return (profile->readings & RF_AS_TYPED) && (profile->saw & values);
}
