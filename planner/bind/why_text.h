/* One stray cell, such as #DIV/0!, makes a file's column text. A type error then names that cell.
 */
#ifndef RF_PLANNER_BIND_WHY_TEXT_H
#define RF_PLANNER_BIND_WHY_TEXT_H

#include "planner/logical.h"

/* If `status` is a type error and one of `args` is a table's column of text that is mostly numbers,
 * adds its first other value to the recorded message. Gives `status` back. */
rf_status rf_explain_text(const rf_logical *plan, rf_status status, const rf_expr *const *args,
                          int count) __attribute__((cold));

#endif
