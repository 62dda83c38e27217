/* Splitting text into rows and fields, a block at a time.
 *
 * A SIMD loop marks the four bytes that can matter, another turns the marks into positions, and a
 * walk over those finds the fields. So the cost follows the fields, and not their bytes. In a
 * block without quotes whose rows are all alike, the positions are the answer and nothing is
 * walked.
 *
 *     text    a b , " c , d " , e \n
 *     edges   0     3           9    11      field i is [edges[i], edges[i + 1] - 1)
 *
 * A line ends in LF, CRLF or CR. A quote counts only at the start of a field, after any spaces. */
#ifndef RF_EXEC_IO_TEXT_SPLIT_H
#define RF_EXEC_IO_TEXT_SPLIT_H

#include "exec/io/text/layout.h"

enum { RF_TEXT_OVERREAD = 32 };

typedef struct rf_text_rows {
    const char *text;   /* RF_TEXT_OVERREAD bytes before and after any field are readable */
    int64_t first, end; /* the offsets in the file of text[0], and of the next block */
    int64_t count;
    const int32_t *edges;
    int64_t stride;  /* from a row's first edge to the next row's */
    bool has_quotes; /* whether any field is quoted */
    /* Only for a file whose column count is still 0, where rows may have any width: */
    const int32_t *row_edges; /* where each row starts in `edges`, and where the last ends */
    int64_t malformed_count;  /* fields with text after their closing quote */
    int64_t stray_count;      /* quotes inside a field that is not quoted */
} rf_text_rows;

/* The next block of whole rows, from the row at `first`; at least one line is consumed. No row
 * that starts at `stop` or later is taken, and one longer than `longest_row` is an error. Empty
 * rows are dropped, and a row of another width than the file's is an error. */
RF_MUST_CHECK rf_status rf_split_rows(rf_context *cx, rf_arena *arena, const rf_delimited *file,
                                      int64_t first, int64_t stop, int64_t longest_row,
                                      rf_text_rows *out);

/* Whether the bytes hold only separators and spaces. */
bool rf_is_padding(const rf_delimited *file, const char *bytes, int64_t size);

#endif
