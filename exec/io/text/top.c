/* The top of a table: any title, the header and the first row of data.
 *
 * A row is judged against the rows below it. A word above a column of numbers is a name, and a
 * number above numbers is data. Lines are skipped as a title only on such evidence, or where an
 * empty row or a # sets them apart; otherwise they are the table, and a ragged row is reported. */
#include "exec/io/text/number.h"
#include "exec/io/text/profile.h"
#include "exec/io/text/quoting.h"
#include "exec/io/text/sample.h"
#include "kernels/base/parse.h"

typedef struct search {
    rf_context *cx;
    rf_delimited *file;
    const rf_sample *sample;
    const rf_text_options *options;
    rf_filled most; /* over the rows of the commonest width */
} search;

/* The cells of a row, by what they say. */
typedef struct verdict {
    int names;  /* not of the type of their column */
    int words;  /* the names that have no digit */
    int values; /* of that type */
    int years;  /* the values that are years, above something else */
    int texts;  /* above text */
} verdict;

static rf_profile profile_below(const search *s, int64_t row, int column) {
    rf_profile profile = rf_profile_make(s->file, NULL);
    while (++row < s->sample->rows.count && profile.readings)
        rf_profile_add(&profile, s->file, &s->sample->rows,
                       rf_sample_field(s->sample, s->file, row, column));
    return profile;
}

static bool is_year(const search *s, int64_t row, int column) {
    if (row >= s->sample->rows.count)
        return true;
    const rf_string text = rf_trim(rf_sample_field(s->sample, s->file, row, column).text);
    int64_t year;
    return rf_parse_int64(text.bytes, text.size, &year) && year >= 1800 && year <= 2200;
}

static bool has_digit(rf_string text) {
    for (int64_t i = 0; i < text.size; i++)
        if (rf_is_digit(text.bytes[i]))
            return true;
    return false;
}

static verdict judge(const search *s, int64_t row) {
    verdict v = {0};
    for (int column = 0; column < rf_sample_width(s->sample, row); column++) {
        const rf_text_field field = rf_sample_field(s->sample, s->file, row, column);
        const rf_string text = rf_trim(field.text);
        if (rf_spells_null(s->file, text))
            continue;
        const bool is_text = field.is_quoted && s->file->quotes_mean_text;
        const unsigned readings = is_text ? 0 : rf_readings_of(s->file, text) & RF_AS_TYPED;
        const rf_profile below = profile_below(s, row, column);
        if (readings & below.readings) {
            v.values++;
            v.years += is_year(s, row, column) && !is_year(s, row + 1, column);
        } else if (!rf_profile_is_typed(&below, s->file)) {
            v.texts += !readings;
        } else if (readings || is_text || !rf_is_digit(text.bytes[0])) { /* 007 may be data */
            v.names++;
            v.words += !has_digit(text) && !is_text;
        }
    }
    return v;
}

/* In "country,2020,2021" the numbers are names too. */
static bool is_header(verdict v) {
    return v.names > 0 || v.values == 0 || (v.years == v.values && v.texts > 0);
}

/* A row that is too narrow or too wide for the table, or that fills little of its left side. */
static bool may_be_title(const search *s, int64_t row) {
    const int width = rf_sample_width(s->sample, row);
    const rf_filled filled = rf_sample_filled(s->sample, s->file, row);
    if (width < s->most.last || filled.last > s->sample->width || filled.count == 0)
        return true;
    return filled.last < s->most.last && 2 * filled.count <= s->most.count;
}

static bool is_blank(const search *s, int64_t row) {
    const int64_t first = rf_sample_offset(s->sample, s->file, row);
    int64_t end = rf_sample_offset(s->sample, s->file, row + 1);
    while (end > first && rf_is_line_end(s->file->bytes[end - 1]))
        end--;
    return rf_is_padding(s->file, s->file->bytes + first, end - first);
}

/* The table's first row, or the row count if all are blank. */
static rf_status skip_title(const search *s, int64_t *out) {
    const int64_t count = s->sample->rows.count;
    int64_t first = 0;
    while (first < count && is_blank(s, first))
        first++;
    int64_t row = *out = first;
    while (row < count && may_be_title(s, row))
        row++;
    if (row == first || row == count || s->options->skip_lines > 0 || s->options->header == RF_NO)
        return RF_OK;
    const verdict v = judge(s, row);
    if (!is_header(v))
        return RF_OK;
    const bool first_is_ragged = rf_sample_width(s->sample, first) != s->sample->width;
    const bool is_comment = s->file->bytes[rf_sample_offset(s->sample, s->file, row - 1)] == '#';
    if (v.names > 0 || v.years > 0 || is_comment || is_blank(s, row - 1))
        *out = row;
    else if (!first_is_ragged && s->options->header == RF_DETECT)
        return rf_fail_at(s->cx, s->file, rf_sample_offset(s->sample, s->file, first), -1,
                          "this may be a title or the header; pass --skip-lines with the number "
                          "of lines above the table, or --header yes");
    return RF_OK;
}

static bool quotes_only_by_need(const search *s) {
    const rf_delimited defaults = rf_default_layout();
    for (int64_t row = 0; row < s->sample->rows.count; row++)
        for (int column = 0; column < rf_sample_width(s->sample, row); column++) {
            const rf_text_field field = rf_sample_field(s->sample, s->file, row, column);
            if (field.is_quoted && !rf_needs_quotes(&defaults, field.text, true))
                return false;
        }
    return true;
}

/* Whether a space follows each separator of the row. */
static bool is_padded(const search *s, int64_t row) {
    const int32_t *edges = s->sample->rows.edges + s->sample->rows.row_edges[row];
    const int last = rf_sample_filled(s->sample, s->file, row).last;
    for (int column = 1; column < last; column++)
        if (s->sample->rows.text[edges[column]] != ' ')
            return false;
    return last > 1;
}

/* What the columns tell of each other's decimal marks and of NA, and which hold doubles. That
 * dozens of 17-digit numbers all survive a double by chance is out of the question. */
static rf_status gather_hints(const search *s, const rf_table_top *top) {
    enum { ENOUGH_LONG_NUMBERS = 64 };
    RF_NEW(s->cx, &s->file->owner->arena, s->file->prints_doubles, top->column_count);
    for (int column = 0; column < top->column_count; column++) {
        const rf_profile profile = profile_below(s, top->first_data - 1, column);
        if (!rf_profile_is_typed(&profile, s->file))
            continue;
        s->file->na_is_null |= profile.witnesses[RF_WITNESS_NA].size > 0;
        const unsigned mark = profile.readings & RF_AS_NUMBER;
        const unsigned traits = profile.numbers[mark == RF_AS_COMMA].traits;
        if (mark != RF_AS_NUMBER && (traits & RF_NUMBER_FRACTION))
            s->file->marks_seen |= mark;
        s->file->prints_doubles[column] =
            profile.long_count >= ENOUGH_LONG_NUMBERS && !(traits & RF_NUMBER_ROUNDED);
    }
    return RF_OK;
}

static rf_status check_units(const search *s, int64_t row) {
    enum { FEWEST_ROWS_BELOW = 2, FEWEST_UNITS = 2 };
    if (row + FEWEST_ROWS_BELOW >= s->sample->rows.count)
        return RF_OK;
    const verdict v = judge(s, row);
    if (v.values > 0 || v.words < FEWEST_UNITS)
        return RF_OK;
    return rf_fail_at(s->cx, s->file, rf_sample_offset(s->sample, s->file, row), -1,
                      "this row has words above columns of numbers or dates; pass --units-row to "
                      "leave it out, --skip-lines if it is the header, or --header yes if it is "
                      "data");
}

/* Nameless, empty columns at the right are what a separator at the end of each line leaves. */
static void count_columns(const search *s, int64_t first, rf_table_top *top) {
    const int width = rf_sample_width(s->sample, first);
    const int named = rf_sample_filled(s->sample, s->file, first).last;
    top->column_count = width;
    if (width < s->most.last || top->header < 0)
        return;
    top->column_count = (int)rf_max64(rf_max64(named, s->most.last), 1);
    s->file->spare_fields = (int)rf_max64(width, s->sample->width) - top->column_count;
}

rf_status rf_find_top(rf_context *cx, rf_delimited *file, const rf_sample *sample,
                      const rf_text_options *options, rf_table_top *out) {
    search s = {cx, file, sample, options, {0}};
    for (int64_t row = 0; row < sample->rows.count; row++)
        if (rf_sample_width(sample, row) == sample->width) {
            const rf_filled filled = rf_sample_filled(sample, file, row);
            s.most.count = (int)rf_max64(s.most.count, filled.count);
            s.most.last = (int)rf_max64(s.most.last, filled.last);
        }
    file->quotes_mean_text = quotes_only_by_need(&s);
    int64_t first;
    RF_TRY(skip_title(&s, &first));
    if (first == sample->rows.count)
        return rf_fail_at(cx, file, file->first, -1, "no table starts here: the lines are empty");
    const bool has_header =
        options->header == RF_DETECT ? is_header(judge(&s, first)) : options->header == RF_YES;
    *out = (rf_table_top){.header = has_header ? first : -1, .first_data = first + has_header};
    if (options->units_row)
        out->first_data = rf_min64(out->first_data + 1, sample->rows.count);
    else if (has_header && options->header == RF_DETECT)
        RF_TRY(check_units(&s, out->first_data));
    file->trims |= is_padded(&s, first);
    count_columns(&s, first, out);
    return gather_hints(&s, out);
}
