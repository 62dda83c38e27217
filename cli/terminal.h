/* The person at the terminal: Ctrl-C, progress and error messages. A process has one terminal and
 * one set of signals, so the state here is the tool's only global state. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdio.h>

#include "runfold/base.h"

/* Makes Ctrl-C, SIGTERM and SIGHUP set the canceller, so that work unwinds and leaves no temporary
 * file. If it is still set at a second signal, that ends the process at once. */
rf_canceller *cli_watch_signals(void);
bool cli_is_signalled(void);
/* Ends the process by the signal that arrived, if one did. */
void cli_end_if_signalled(void);
/* For the shell: forgets a Ctrl-C, and says whether there was one. From then on no Ctrl-C ends the
 * process, but other signals do. */
bool cli_forget_interrupt(void);

void cli_enable_progress(bool enabled);
/* Starts the clock of a step such as "loading". A quick step shows nothing. On a terminal one line
 * is kept up to date; elsewhere a line is added every few seconds. */
void cli_begin_progress(const char *step);
/* `total` is 0 if it is not known. */
void cli_show_progress(int64_t rows, int64_t total);
void cli_end_progress(void);

/* Lines of text that may quote a user's, with ? for any control character. */
void cli_print_lines(FILE *to, const char *text);
void cli_print_error(const char *message);

#endif
