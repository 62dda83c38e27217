/* From the profile of a whole column to its type. Text loses nothing, so it is the answer wherever
 * no type holds every value. Two readings that give different values are an error. */
#include "exec/io/text/number.h"
#include "exec/io/text/profile.h"

typedef struct settling {
    rf_context *cx;
    rf_arena *arena;
    const rf_delimited *file;
    const rf_profile *profile;
    rf_text_column *column;
} settling;

static bool saw(const settling *s, rf_witness witness) {
    return s->profile->witnesses[witness].size > 0;
}

static rf_status refuse(const settling *s, rf_witness witness, const char *doubt) {
    const int64_t offset = s->profile->witnesses[witness].offset;
    const char *name = s->file->names[s->column->index];
    return rf_fail_at(s->cx, s->file, offset, s->column->index,
                      "%s %s; or keep the column as it is written with --type '%s=text'",
                      rf_excerpt(s->file->bytes + offset, s->profile->witnesses[witness].size).text,
                      doubt, rf_excerpt(name, (int64_t)strlen(name)).text);
}

/* Where a column's own numbers leave the mark open, the other columns decide. Failing that, 1.234
 * has a decimal point, except between semicolons: those are the sign of a decimal comma. */
static rf_status settle_mark(const settling *s) {
    const rf_delimited *file = s->file;
    unsigned readings = s->profile->readings & RF_AS_NUMBER;
    if (saw(s, RF_WITNESS_MARK) && (file->readings & RF_AS_NUMBER) == RF_AS_NUMBER) {
        const bool has_comma = s->profile->numbers[1].traits & RF_NUMBER_FRACTION;
        if (readings == RF_AS_NUMBER && file->marks_seen)
            readings = file->marks_seen;
        if (readings == RF_AS_NUMBER && !has_comma && file->separator != ';')
            readings = RF_AS_POINT;
        if (readings == RF_AS_NUMBER)
            return refuse(s, RF_WITNESS_MARK,
                          "may have a decimal mark or a mark between thousands; name the decimal "
                          "mark with --decimal . or --decimal ,");
        if (readings == RF_AS_COMMA && has_comma && (file->marks_seen & RF_AS_POINT) &&
            !s->profile->is_given)
            return refuse(s, RF_WITNESS_MARK,
                          "may have a decimal comma, but other columns have a decimal point; name "
                          "the decimal mark with --decimal . or --decimal ,");
    }
    s->column->decimal_mark = readings == RF_AS_COMMA ? ',' : '.';
    return RF_OK;
}

static rf_status settle_number(const settling *s) {
    const rf_delimited *file = s->file;
    const bool by_comma = s->column->decimal_mark == ',';
    const rf_number_needs needs = s->profile->numbers[by_comma];
    const bool is_whole = !(needs.traits & (RF_NUMBER_FRACTION | RF_NUMBER_SCIENTIFIC));
    const bool expects_comma = file->separator == ';' || (file->marks_seen & RF_AS_COMMA) ||
                               !(file->readings & RF_AS_POINT);
    /* 555 123 456 and 192.168.100.200 are no quantities. */
    if (is_whole && ((needs.traits & RF_NUMBER_SPACED) ||
                     ((needs.traits & RF_NUMBER_GROUPED) && by_comma && !expects_comma)))
        return RF_OK;
    const unsigned inexact =
        file->prints_doubles[s->column->index] ? RF_NUMBER_LOST : RF_NUMBER_ROUNDED;
    if (!(needs.traits & (is_whole ? RF_NUMBER_WIDE : inexact)))
        s->column->type = is_whole ? &rf_type_int64 : &rf_type_float64;
    else if (!(needs.traits & RF_NUMBER_SCIENTIFIC) &&
             needs.whole_digits + needs.scale <= RF_MAX_PRECISION)
        return rf_type_decimal(s->cx, s->arena, RF_MAX_PRECISION, needs.scale, &s->column->type);
    else if (!(needs.traits & RF_NUMBER_LOST))
        s->column->type = &rf_type_float64;
    return RF_OK;
}

static rf_status settle_order(const settling *s) {
    const unsigned orders = s->profile->readings & RF_AS_DATE;
    s->column->date_order = orders & -orders;
    if (s->profile->saw & RF_SAW_SHORT_YEAR)
        return refuse(s, RF_WITNESS_ORDER,
                      "has a year of two digits; give the order of its parts with --date-order "
                      "dmy, mdy or ymd");
    if (orders != s->column->date_order && saw(s, RF_WITNESS_ORDER))
        return refuse(s, RF_WITNESS_ORDER,
                      "may have the day or the month first; say which with --date-order dmy or "
                      "--date-order mdy");
    return RF_OK;
}

static rf_status settle_clock(const settling *s, rf_type_id id) {
    const unsigned seen = s->profile->saw;
    if (saw(s, RF_WITNESS_ZONE) && saw(s, RF_WITNESS_LOCAL))
        return refuse(s, RF_WITNESS_LOCAL,
                      "has no time zone, but other values have one; --type NAME=timestamp reads "
                      "it as UTC");
    if ((seen & RF_SAW_NANOS) && (seen & RF_SAW_FAR_DATE))
        return RF_OK;
    rf_type *type;
    RF_NEW(s->cx, s->arena, type, 1);
    *type = (rf_type){.id = id,
                      .lane = RF_LANE_I64,
                      .unit = seen & RF_SAW_NANOS ? RF_NANOS : RF_MICROS,
                      .label = saw(s, RF_WITNESS_ZONE) ? "UTC" : NULL};
    s->column->type = type;
    return RF_OK;
}

static rf_status settle_text(const settling *s) {
    if ((s->profile->readings & RF_AS_CODE) && (s->profile->saw & RF_SAW_BARE) &&
        saw(s, RF_WITNESS_NA) && !s->file->na_is_null)
        return refuse(s, RF_WITNESS_NA,
                      "may be a missing value or a code like the others, such as Namibia's; "
                      "--null NA makes it NULL, and --null '' leaves only empty fields NULL");
    return RF_OK;
}

rf_status rf_settle_column(rf_context *cx, rf_arena *arena, const rf_delimited *file, int index,
                           const rf_profile *profile, rf_text_column *out) {
    const settling s = {cx, arena, file, profile, out};
    const rf_type *given = file->types[index];
    const unsigned readings = profile->readings;
    *out = (rf_text_column){index, given ? given : &rf_type_string, '.', RF_AS_YMD};
    if (!given && !rf_profile_is_typed(profile, file))
        return settle_text(&s);
    if (readings & RF_AS_NUMBER)
        RF_TRY(settle_mark(&s));
    if (readings & RF_AS_DATE)
        RF_TRY(settle_order(&s));
    if (given)
        return RF_OK;
    if (readings & RF_AS_NUMBER)
        return settle_number(&s);
    if ((readings & RF_AS_TIME) || (profile->saw & RF_SAW_CLOCK))
        return settle_clock(&s, readings & RF_AS_TIME ? RF_TYPE_TIME : RF_TYPE_TIMESTAMP);
    out->type = readings & RF_AS_DATE ? &rf_type_date : &rf_type_bool;
    return RF_OK;
}
