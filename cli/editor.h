/* Lines for the shell. On a terminal they are edited with libedit, with a history that is kept in
 * $RUNFOLD_HISTORY or ~/.runfold_history, and Tab completes names. */
#ifndef CLI_EDITOR_H
#define CLI_EDITOR_H

#include "runfold/session.h"

typedef struct cli_editor cli_editor;

/* Tab offers the session's tables and columns, and `words`, a list that ends with NULL. */
cli_editor *cli_editor_create(rf_session *session, const char *const *words);
void cli_editor_destroy(cli_editor *editor);

bool cli_editor_is_interactive(const cli_editor *editor);
/* The next line with its line end, valid until the next call; NULL at the end or on a signal. */
const char *cli_editor_read(cli_editor *editor, const char *prompt);
void cli_editor_remember(cli_editor *editor, const char *text);

#endif
