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
        profile->long_count += (number.traits & RF_NUMBER_LONG) && profile->long_count < INT16_MAX;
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

static void add_field(rf_profile *profile, const rf_delimited *file, const rf_text_rows *rows,
                      int column, int64_t row) {
    const int32_t *edge = rows->edges + row * rows->stride + column;
    rf_profile_add(profile, file, rows, rf_field_at(file, rows->text, edge));
}

/* Each of the next three takes in fields from `row` on, and gives the row where it stopped. They
 * record only needs, so they are called once a value like theirs has gone through add_field. */

static int64_t add_numbers(const rf_context *cx, rf_profile *profile, const rf_delimited *file,
                           const rf_text_rows *rows, int column, int64_t row) {
    enum { EXACT_WHOLE_DIGITS = 15 };
    const unsigned reading = profile->readings & RF_AS_NUMBER;
    /* Until the mark is settled, a fraction says more than its digits.   */
    const bool is_settled = reading != RF_AS_NUMBER && profile->witnesses[RF_WITNESS_MARK].size;
    rf_numbers n;
    const int count = rf_usual_numbers(cx, rows, column, row,
                                       is_settled ? ".,"[reading == RF_AS_COMMA] : RF_NO_MARK, &n);
    unsigned traits = n.most_scale ? RF_NUMBER_FRACTION : 0;
    const bool are_prints = file->prints_doubles[column] &&
                            n.most_digits < (uint64_t)rf_ten_to(17) &&
                            n.most_whole_digits <= EXACT_WHOLE_DIGITS;
    if (n.most_digits >> 52 && !are_prints &&
        !(profile->numbers[reading == RF_AS_COMMA].traits & RF_NUMBER_LOST))
        for (int i = 0; i < count; i++)
            traits |= rf_rounding_traits(n.digits[i], (int)n.scales[i]);
    for (int i = 0; i < 2; i++)
        add_needs(&profile->numbers[i], (int)n.most_whole_digits, (int)n.most_scale, traits);
    for (int i = 0; n.any_refused && i < count; i++)
        if (n.whole_digits[i] == 0)
            add_field(profile, file, rows, column, row + i);
    return row + count;
}

RF_INLINE bool is_near(rf_date date) {
    return date.year >= 1700 && date.year <= 2200;
}

static int64_t skip_dates(const rf_text_rows *rows, int column, int64_t row) {
    for (rf_date date; row < rows->count; row++) {
        const rf_string text = rf_usual_text(rows, column, row);
        if (text.size != 10 || !rf_usual_date(text.bytes, &date) || !is_near(date))
            break;
    }
    return row;
}

static int64_t skip_timestamps(const rf_text_rows *rows, int column, int64_t row, bool has_zone) {
    for (rf_usual_time time; row < rows->count; row++)
        if (!rf_usual_timestamp(rf_usual_text(rows, column, row), &time) ||
            time.has_zone != has_zone || !is_near(time.date))
            break;
    return row;
}

void rf_profile_add_rows(const rf_context *cx, rf_profile *profile, const rf_delimited *file,
                         const rf_text_rows *rows, int column) {
    for (int64_t row = 0; row < rows->count && profile->readings; row++) {
        if (rf_profile_is_typed(profile, file) && !file->null_is_number) {
            while (row < rows->count && (profile->readings & RF_AS_NUMBER))
                row = add_numbers(cx, profile, file, rows, column, row);
            if (profile->saw & RF_SAW_CLOCK)
                row = skip_timestamps(rows, column, row, profile->witnesses[RF_WITNESS_ZONE].size);
            else if (profile->readings & RF_AS_DATE)
                row = skip_dates(rows, column, row);
        }
        if (row < rows->count)
            add_field(profile, file, rows, column, row);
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
