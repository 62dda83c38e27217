/* The first rows of a file, of any widths, and the steps of opening that read them. Each step fills
 * its part of the layout, in the order in which they stand here. */
#ifndef RF_EXEC_IO_TEXT_SAMPLE_H
#define RF_EXEC_IO_TEXT_SAMPLE_H

#include "exec/io/text/field.h"

typedef struct rf_sample {
    rf_text_rows rows;
    int width; /* the commonest number of fields */
} rf_sample;

static inline int rf_sample_width(const rf_sample *sample, int64_t row) {
    return sample->rows.row_edges[row + 1] - sample->rows.row_edges[row] - 1;
}

/* Where a row starts in the file; the one after the last is allowed. */
static inline int64_t rf_sample_offset(const rf_sample *sample, const rf_delimited *file,
                                       int64_t row) {
    return rf_min64(sample->rows.first + sample->rows.edges[sample->rows.row_edges[row]],
                    file->end);
}

/* An empty field past the row's end. */
static inline rf_text_field rf_sample_field(const rf_sample *sample, const rf_delimited *file,
                                            int64_t row, int column) {
    if (column >= rf_sample_width(sample, row))
        return (rf_text_field){{"", 0}, false};
    return rf_field_at(file, sample->rows.text,
                       sample->rows.edges + sample->rows.row_edges[row] + column);
}

/* The fields of a row that are not blank: how many, and the number of the last one. */
typedef struct rf_filled {
    int count, last;
} rf_filled;
rf_filled rf_sample_filled(const rf_sample *sample, const rf_delimited *file, int64_t row);

/* Splits the rows from file->first on with file->separator. */
RF_MUST_CHECK rf_status rf_take_sample(rf_context *cx, rf_arena *scratch, const rf_delimited *file,
                                       rf_sample *out);
/* Sets the separator to the one that gives the most rows of one width. */
RF_MUST_CHECK rf_status rf_find_separator(rf_context *cx, rf_arena *scratch, rf_delimited *file);

/* Where the table lies in the sample. */
typedef struct rf_table_top {
    int64_t header; /* a row of the sample, or -1 */
    int64_t first_data;
    int column_count;
} rf_table_top;

/* Also sets what the sample shows of quotes, padding, spare fields, decimal marks and NA. */
RF_MUST_CHECK rf_status rf_find_top(rf_context *cx, rf_delimited *file, const rf_sample *sample,
                                    const rf_text_options *options, rf_table_top *out);
/* Sets the column count and the names. */
RF_MUST_CHECK rf_status rf_name_columns(rf_context *cx, rf_arena *scratch, rf_delimited *file,
                                        const rf_sample *sample, const rf_table_top *top);
/* Moves file->end above the empty rows and totals below the table. */
RF_MUST_CHECK rf_status rf_find_bottom(rf_context *cx, rf_delimited *file, const rf_sample *sample,
                                       const rf_table_top *top, const rf_text_options *options);

#endif
