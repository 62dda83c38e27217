/* Which text needs quotes, for the reader and the writer alike.
 *
 * The writer quotes exactly the text that would not read back bare. So where a file quotes nothing
 * else, the reader takes its quotes at their word, and "12" stays text. Where a file quotes out of
 * habit, they say nothing, and "12" is a number. */
#ifndef RF_EXEC_IO_TEXT_QUOTING_H
#define RF_EXEC_IO_TEXT_QUOTING_H

#include "exec/io/text/field.h"

/* A file with no bytes yet, and the null markers and readings that apply without options. */
rf_delimited rf_default_layout(void);

/* `leads`: the text is a name or the only field of its row, so it also suggests the separator. */
bool rf_needs_quotes(const rf_delimited *defaults, rf_string text, bool leads);

/* Whether a spreadsheet would run the text, once any apostrophes in front are taken off. Writing
 * adds an apostrophe to all such text and reading takes one off, so none is lost. */
bool rf_is_formula(rf_string text);

static inline rf_text_field rf_without_guard(const rf_delimited *file, rf_text_field field) {
    if (field.is_quoted && field.text.bytes[0] == '\'' && file->quotes_mean_text &&
        rf_is_formula(field.text))
        field.text = (rf_string){field.text.bytes + 1, field.text.size - 1};
    return field;
}

/* Whether the text labels a row of totals. */
bool rf_is_total(rf_string text);

#endif
