/* A script: a text file of tables, queries and what they must give. Blocks end with an empty line,
 * and a line that starts with # is a comment.
 *
 *     table t: state integer | name varchar      a table, with a type for each column
 *     1 | up
 *     1000 x 2 | NULL                            a row that repeats; "" is the empty string
 *
 *     select state, count(*) from t group by 1 order by 1
 *     ----
 *     1 | 1
 *     2 | 1000
 *
 * After "---- error" comes a part of the message. tests/differential checks that DuckDB gives the
 * same rows, or fails too, unless the dashes are followed by the word "unlike". */
#ifndef RF_TESTS_SQL_SCRIPT_H
#define RF_TESTS_SQL_SCRIPT_H

#include "tests/support/arrays.h"

enum { MOST_COLUMNS = 16, MOST_LINES = 256, MOST_TABLES = 8, MOST_CASES = 256 };

typedef struct script_table {
    const char *name;
    int column_count, line_count;
    char *names[MOST_COLUMNS], *types[MOST_COLUMNS];
    const char *cells[MOST_COLUMNS][MOST_LINES]; /* NULL for a null */
    int64_t repeats[MOST_LINES], row_count;
} script_table;

typedef struct script_case {
    const char *sql, *expected;
    bool fails;
} script_case;

typedef struct script {
    char *text;
    script_table tables[MOST_TABLES];
    script_case cases[MOST_CASES];
    int table_count, case_count;
} script;

script *script_read(const char *path);
void script_free(script *file);

/* How a column is stored. */
typedef struct column_form {
    int end_width; /* 0 for no runs */
    bool has_codes;
} column_form;

/* A record batch, with column i in forms[i % form_count]. */
test_array script_table_batch(const script_table *table, const column_form *forms, int form_count);

#endif
