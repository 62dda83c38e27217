/* Types that are given rather than found: by --type, or by the name of a TPC-H table. */
#ifndef RF_EXEC_IO_TEXT_GIVEN_H
#define RF_EXEC_IO_TEXT_GIVEN_H

#include "exec/io/text/layout.h"

/* If the file is named as dbgen names one, sets its whole layout. Otherwise it has no columns yet.
 */
RF_MUST_CHECK rf_status rf_give_tpch_layout(rf_context *cx, rf_delimited *file);

/* Applies the `column_types` of rf_text_options, which may be NULL. */
RF_MUST_CHECK rf_status rf_give_types(rf_context *cx, rf_delimited *file, const char *const *items);

#endif
