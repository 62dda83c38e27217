/* Reading delimited text, in two steps.
 *
 * Opening looks at the first lines only, and finds the separator, the header and the names.
 * Reading takes the wanted columns through two passes on several threads: one over every value to
 * settle the types, so that no late value is misread, and one that streams record batches. Working
 * memory is a few megabytes for each thread, whatever the file's size. */
#ifndef RF_EXEC_IO_TEXT_READER_H
#define RF_EXEC_IO_TEXT_READER_H

#include "kernels/base/type.h"
#include "runfold/text.h"

enum {
    RF_MAX_TEXT_COLUMNS = 100000,
    RF_MAX_TEXT_ROW_BYTES = 256 << 20, /* and so of one field */
};

/* An opened file. It is immutable, so any number of threads may read it at once. */
typedef struct rf_delimited rf_delimited;

/* The result lives in `owner`, which must also keep `bytes`; they need no padding. Messages begin
 * with `path`. If that names a TPC-H table, as in lineitem.tbl or lineitem.tbl.gz, the file takes
 * the table's schema. `options` may be NULL, and is copied. */
RF_MUST_CHECK rf_status rf_delimited_open(rf_context *cx, rf_owner *owner, const char *path,
                                          const char *bytes, int64_t size,
                                          const rf_text_options *options, const rf_delimited **out);

int rf_delimited_column_count(const rf_delimited *file);
/* Names are not empty, and differ in more than letter case. */
const char *rf_delimited_column_name(const rf_delimited *file, int column);

/* A stream of flat record batches with the given columns, in that order. `columns` NULL: all of
 * them; otherwise a count of 0 gives batches with only a length. A column's type does not depend on
 * which others are read. This call makes the first pass. The stream holds the file's owner, and
 * watches cx->cancelled, which must outlive it. */
RF_MUST_CHECK rf_status rf_delimited_read(rf_context *cx, const rf_delimited *file,
                                          const int *columns, int column_count, int threads,
                                          struct ArrowArrayStream *out);

#endif
