/* Finding the separator: split the first lines with each candidate, and see which makes a table. */
#include "exec/io/text/sample.h"

enum {
    SAMPLE_ROWS = 256, /* the most that are looked at */
    ENOUGH_ROWS = 16,  /* with fewer, the sample grows */
    FIRST_SAMPLE_SIZE = 32 << 10,
    LARGEST_SAMPLE_SIZE = 8 << 20
};

rf_filled rf_sample_filled(const rf_sample *sample, const rf_delimited *file, int64_t row) {
    rf_filled filled = {0};
    for (int column = 0; column < rf_sample_width(sample, row); column++) {
        const rf_text_field field = rf_sample_field(sample, file, row, column);
        if (rf_trim(field.text).size > 0)
            filled = (rf_filled){filled.count + 1, column + 1};
    }
    return filled;
}

static int count_of_width(const rf_sample *sample, int width) {
    int count = 0;
    for (int64_t row = 0; row < sample->rows.count; row++)
        count += rf_sample_width(sample, row) == width;
    return count;
}

rf_status rf_take_sample(rf_context *cx, rf_arena *scratch, const rf_delimited *file,
                         rf_sample *out) {
    rf_delimited any_width = *file;
    any_width.column_count = 0;
    any_width.block_size = FIRST_SAMPLE_SIZE;
    do {
        rf_arena_reset(scratch);
        RF_TRY(rf_split_rows(cx, scratch, &any_width, file->first, file->end, RF_MAX_TEXT_ROW_BYTES,
                             &out->rows));
        any_width.block_size *= 4;
    } while (out->rows.count < ENOUGH_ROWS && out->rows.end < file->end &&
             any_width.block_size <= LARGEST_SAMPLE_SIZE);
    out->rows.count = rf_min64(out->rows.count, SAMPLE_ROWS);
    out->width = 1;
    for (int row = 0, most = 0; row < out->rows.count; row++) {
        const int width = rf_sample_width(out, row);
        const int count = width > 1 && width != out->width ? count_of_width(out, width) : 0;
        if (count > most || (count == most && width > out->width))
            most = count, out->width = width;
    }
    return RF_OK;
}

/* The share of the rows that have the commonest width, in which the first counts one and a half
 * times. Where only stray rows of a one-column file hold the candidate, that is no table: 0. */
static double score(const rf_sample *sample, const rf_delimited *file) {
    if (sample->width == 1)
        return 0;
    int64_t filled_rows = 0, first = -1, stretch = 0, longest_stretch = 0;
    for (int64_t row = 0; row < sample->rows.count; row++) {
        const bool fits = rf_sample_width(sample, row) == sample->width;
        if (!fits && rf_sample_filled(sample, file, row).count == 0)
            continue;
        filled_rows++;
        first = first < 0 ? row : first;
        stretch = fits ? stretch + 1 : 0;
        longest_stretch = rf_max64(longest_stretch, stretch);
    }
    const int count = count_of_width(sample, sample->width);
    const bool ends_as_table = stretch >= 2 && stretch == longest_stretch;
    if (rf_sample_width(sample, first) == 1 && 2 * (int64_t)count < filled_rows && !ends_as_table)
        return 0;
    const double share = (count + 0.5 * (rf_sample_width(sample, first) == sample->width)) /
                         ((double)filled_rows + 0.5);
    const bool ends_in_open_quote =
        sample->rows.count < ENOUGH_ROWS && sample->rows.end < file->end;
    if (sample->rows.malformed_count || ends_in_open_quote)
        return share / 4;
    return sample->rows.stray_count ? share * 0.999 : share; /* which only breaks a tie */
}

rf_status rf_find_separator(rf_context *cx, rf_arena *scratch, rf_delimited *file) {
    static const char candidates[] = "\t,;|";
    rf_delimited tried = *file;
    rf_context quiet = *cx;
    rf_error ignored;
    quiet.error = &ignored;
    double best = 0;
    char rival = 0;
    for (const char *candidate = candidates; *candidate; candidate++) {
        rf_sample sample;
        tried.separator = *candidate;
        const rf_status status = rf_take_sample(&quiet, scratch, &tried, &sample);
        if (status == RF_ERROR_MEMORY)
            return RF_FAIL(cx, status, "%s", ignored.message);
        const double points = status == RF_OK ? score(&sample, &tried) : 0;
        if (points > best)
            best = points, file->separator = *candidate, rival = 0;
        else if (points == best && best > 0 && file->separator != '\t') /* text holds few tabs */
            rival = *candidate;
    }
    if (!rival)
        return RF_OK;
    return rf_fail_at(cx, file, file->first, -1,
                      "the separator may be '%c' or '%c'; say which with --separator",
                      file->separator, rival);
}
