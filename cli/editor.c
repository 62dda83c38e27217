#include "cli/editor.h"

#include <ctype.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/terminal.h"

enum { HISTORY_SIZE = 1000 };

struct cli_editor {
    rf_session *session;
    const char *const *words;
    const char *prompt;
    EditLine *edit; /* NULL if the input is no terminal */
    History *history;
    char *history_path; /* NULL if there is no home */
    char *line;
    size_t capacity;
};

static cli_editor *editor_of(EditLine *edit) {
    cli_editor *editor = NULL;
    el_get(edit, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *get_prompt(EditLine *edit) {
    return editor_of(edit)->prompt;
}

/* The names that start with what has been typed. */
typedef struct matches {
    const char *typed;
    size_t typed_size;
    int count;
    char *list;   /* each between spaces */
    char *common; /* the start that all share */
} matches;

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static void consider(matches *found, const char *name) {
    for (const char *at = name + (name[0] == '.'); *at; at++)
        if (!is_name_character(*at))
            return;
    char *spaced = cli_format(" %s ", name);
    if (strncasecmp(name, found->typed, found->typed_size) == 0 && !strstr(found->list, spaced)) {
        cli_append(&found->list, "%s", spaced);
        if (found->count++ == 0)
            found->common = cli_format("%s", name);
        size_t same = found->typed_size;
        while (name[same] && name[same] == found->common[same])
            same++;
        while (same > found->typed_size && (found->common[same] & 0xC0) == 0x80)
            same--;
        found->common[same] = '\0';
    }
    free(spaced);
}

/* A table that cannot be read just has no columns to offer. */
static void consider_tables(matches *found, rf_session *session) {
    const rf_names *tables, *columns;
    if (rf_list_tables(session, &tables, NULL) != RF_OK)
        return;
    for (int t = 0; t < tables->count; t++) {
        consider(found, tables->names[t]);
        if (rf_list_column_names(session, tables->names[t], &columns, NULL) != RF_OK)
            continue;
        for (int c = 0; c < columns->count; c++)
            consider(found, columns->names[c]);
        rf_report_release(columns);
    }
    rf_report_release(tables);
}

static unsigned char complete(EditLine *edit, int key) {
    (void)key;
    const cli_editor *editor = editor_of(edit);
    const LineInfo *line = el_line(edit);
    const char *start = line->cursor;
    while (start > line->buffer && is_name_character(start[-1]))
        start--;
    start -= start == line->buffer + 1 && line->buffer[0] == '.';
    matches found = {start, (size_t)(line->cursor - start), 0, cli_format("%s", ""), NULL};
    unsigned char result = CC_ERROR;
    if (found.typed_size > 0) {
        for (const char *const *word = editor->words; *word; word++)
            consider(&found, *word);
        if (start[0] != '.')
            consider_tables(&found, editor->session);
    }
    if (found.count > 0 && found.common[found.typed_size]) {
        el_insertstr(edit, found.common + found.typed_size);
        result = CC_REFRESH;
    } else if (found.count > 1) {
        printf("\n");
        cli_print_lines(stdout, found.list);
        result = CC_REDISPLAY;
    }
    free(found.list);
    free(found.common);
    return result;
}

static void start_editing(cli_editor *editor) {
    (void)setlocale(LC_CTYPE, "C.UTF-8"); /* SQL is UTF-8 */
    editor->edit = el_init("runfold", stdin, stdout, stderr);
    editor->history = history_init();
    if (!editor->edit || !editor->history)
        return;
    const char *given = getenv("RUNFOLD_HISTORY"), *home = getenv("HOME");
    if (given || home)
        editor->history_path =
            cli_format("%s%s", given ? given : home, given ? "" : "/.runfold_history");
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_SIZE);
    history(editor->history, &event, H_SETUNIQUE, 1);
    if (editor->history_path)
        history(editor->history, &event, H_LOAD, editor->history_path);
    el_set(editor->edit, EL_CLIENTDATA, editor);
    el_set(editor->edit, EL_PROMPT, get_prompt);
    el_set(editor->edit, EL_EDITOR, "emacs");
    el_set(editor->edit, EL_SIGNAL, 1);
    el_set(editor->edit, EL_HIST, history, editor->history);
    el_set(editor->edit, EL_ADDFN, "complete", "complete a name", complete);
    el_set(editor->edit, EL_BIND, "^I", "complete", NULL);
    el_set(editor->edit, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor->edit, NULL);
}

cli_editor *cli_editor_create(rf_session *session, const char *const *words) {
    cli_editor *editor = cli_allocate(1, sizeof *editor);
    editor->session = session;
    editor->words = words;
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        start_editing(editor);
    return editor;
}

void cli_editor_destroy(cli_editor *editor) {
    if (editor->edit)
        el_end(editor->edit);
    if (editor->history)
        history_end(editor->history);
    free(editor->history_path);
    free(editor->line);
    free(editor);
}

bool cli_editor_is_interactive(const cli_editor *editor) {
    return editor->edit && editor->history;
}

const char *cli_editor_read(cli_editor *editor, const char *prompt) {
    if (!cli_editor_is_interactive(editor))
        return getline(&editor->line, &editor->capacity, stdin) > 0 ? editor->line : NULL;
    int size;
    editor->prompt = prompt;
    (void)fflush(stdout);
    const char *line = el_gets(editor->edit, &size);
    return size > 0 ? line : NULL;
}

void cli_editor_remember(cli_editor *editor, const char *text) {
    if (!cli_editor_is_interactive(editor))
        return;
    HistEvent event;
    history(editor->history, &event, H_ENTER, text);
    if (editor->history_path)
        history(editor->history, &event, H_SAVE, editor->history_path);
}
