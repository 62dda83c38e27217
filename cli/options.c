#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/command.h"

/* What an option's value is, and so the type of the member that it sets. */
typedef enum kind {
    FLAG,      /* bool */
    TEXT,      /* const char * */
    LIST,      /* cli_list */
    COUNT,     /* int, from 0 */
    WIDTH,     /* int, from 1; -1 for "all" */
    ROWS,      /* int64_t, from 1; -1 for "all" */
    BYTES,     /* int64_t, as in 512M */
    CHARACTER, /* char */
    CHOICE     /* rf_choice */
} kind;

typedef struct option {
    unsigned group;
    char letter;
    const char *name;
    const char *value; /* for the help; if it has bars, the only values that are taken */
    kind kind;
    size_t member;
    const char *help;
} option;

#define AT(member) offsetof(cli_options, member)

static const option all_options[] = {
    {CLI_TABLES, 't', "table", "NAME=FILE", LIST, AT(tables),
     "a table, with - for standard input; or a FILE or DIR, named by stem"},
    {CLI_SQL_FILE, 'f', "file", "FILE.sql", TEXT, AT(sql_file), "read the query from a file"},
    {CLI_OUTPUT, 'o', "output", "FILE", TEXT, AT(output),
     "write there; an existing file is replaced only on success"},
    {CLI_FORMAT, 0, "format", NULL, TEXT, AT(format), "how to print; the first is the default"},
    {CLI_RESULTS, 0, "max-rows", "N", ROWS, AT(view.max_rows),
     "rows in a table view, or all (100)"},
    {CLI_RESULTS, 0, "max-width", "N", WIDTH, AT(view.max_width),
     "width of a value in a table view, or all (120)"},
    {CLI_RESULTS, 0, "raw-formulas", NULL, FLAG, AT(csv.raw_formulas),
     "in CSV, put no apostrophe before text such as =1+1"},
    {CLI_RESULTS, 0, "keep-encodings", NULL, FLAG, AT(keep_encodings),
     "in an Arrow file, keep runs and dictionaries"},
    {CLI_RESULTS, 0, "force-flat", NULL, FLAG, AT(force_flat),
     "decode every column first, for comparison"},
    {CLI_POLICY, 0, "goal", "scan|random|size", TEXT, AT(goal),
     "what the encodings are chosen for"},
    {CLI_POLICY, 0, "encoding", "COLUMN=NAME", LIST, AT(encodings),
     "force flat, ree, dict or ree-dict on a column"},
    {CLI_ENCODE, 0, "sort-by", "A,B", TEXT, AT(sort_by), "sort first, which makes runs longer"},
    {CLI_ENCODE, 0, "log", NULL, FLAG, AT(print_log),
     "print the decision log instead of the report"},
    {CLI_ENCODE, 0, "replay", "LOG", TEXT, AT(replay), "follow such a log instead of choosing"},
    {CLI_SESSION, 0, "threads", "N", COUNT, AT(file.threads), "threads to use (one for each core)"},
    {CLI_SESSION, 0, "memory-limit", "SIZE", BYTES, AT(memory_limit),
     "such as 512M or 2G (80% of the machine's)"},
    {CLI_SESSION, 'q', "quiet", NULL, FLAG, AT(quiet), "show no progress"},
    {CLI_SESSION, 'h', "help", NULL, FLAG, AT(help), "show this help"},
    {CLI_TEXT, 0, "separator", "CHARACTER", CHARACTER, AT(text.separator), "such as ';' or tab"},
    {CLI_TEXT, 0, "header", "yes|no", CHOICE, AT(text.header), "whether the first row has names"},
    {CLI_TEXT, 0, "skip-lines", "N", COUNT, AT(text.skip_lines), "the lines above the table"},
    {CLI_TEXT, 0, "null", "TEXT", LIST, AT(null_markers),
     "a marker of NULL, in place of NA, NULL and the like; '' for none"},
    {CLI_TEXT, 0, "type", "COLUMN=TYPE", LIST, AT(column_types),
     "such as zip=text or 'price=decimal(9,2)'; * is every column"},
    {CLI_TEXT, 0, "decimal", ".|,", CHARACTER, AT(text.decimal_mark), "the decimal mark"},
    {CLI_TEXT, 0, "date-order", "dmy|mdy|ymd", TEXT, AT(text.date_order), "how to read 01/02/2024"},
    {CLI_TEXT, 0, "text-encoding", "NAME", TEXT, AT(text.encoding),
     "such as windows-1252 or utf-16 (UTF-8)"},
    {CLI_TEXT, 0, "units-row", NULL, FLAG, AT(text.units_row),
     "leave out the row below the header"},
    {CLI_TEXT, 0, "total-row", "yes|no", CHOICE, AT(text.total_row),
     "whether the last row is totals, to be left out"},
    {CLI_TEXT, 0, "empty-rows", "yes|no", CHOICE, AT(text.empty_rows),
     "whether a row of bare separators is a row of NULLs"},
    {CLI_TEXT, 0, "trim", NULL, FLAG, AT(text.trim), "drop the spaces around text"},
    {CLI_TEXT, 0, "no-quotes", NULL, FLAG, AT(text.no_quotes), "read \" as a plain character"},
};

static bool takes(const cli_command *command, const option *o) {
    return o->group & (command->option_groups | CLI_SESSION);
}

static const char *value_of(const cli_command *command, const option *o) {
    return o->group == CLI_FORMAT ? command->formats : o->value;
}

void cli_print_help(const cli_command *command) {
    printf("Usage: runfold %s %s\n\n%s\nOptions:\n", command->name, command->usage,
           command->description);
    for (const option *o = all_options; o < all_options + CLI_COUNT_OF(all_options); o++) {
        if (!takes(command, o))
            continue;
        if (o->group == CLI_TEXT && o[-1].group != CLI_TEXT)
            printf("\nFor CSV and TSV files, where what is found from the file is not enough:\n");
        const char *value = value_of(command, o);
        char *spelled = cli_format("--%s %s", o->name, value ? value : "");
        printf(o->letter ? "  -%c, " : "     %c", o->letter ? o->letter : ' ');
        printf("%-26s%s\n", spelled, o->help);
        free(spelled);
    }
}

static bool is_among(const char *value, const char *choices) {
    for (const char *at = choices;; at++) {
        const size_t size = strcspn(at, "|");
        if (size == strlen(value) && strncmp(at, value, size) == 0)
            return true;
        at += size;
        if (!*at)
            return false;
    }
}

static bool read_count(const char *value, int64_t least, int64_t most, int64_t *out) {
    char *end;
    errno = 0;
    *out = strtoll(value, &end, 10);
    return end > value && !*end && errno == 0 && *out >= least && *out <= most;
}

/* 2G, 2GB and 2GiB are all 2^31. */
static bool read_bytes(const char *value, int64_t *out) {
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(value, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size *= (double)(INT64_C(1024) << 10 * (unit - units));
        end += 1 + (end[1] == 'i');
    }
    if (!(size >= 1 && size < 0x1p62) || (*end && strcasecmp(end, "b") != 0))
        return false;
    *out = (int64_t)size;
    return true;
}

/* Gives NULL, or what the value should have been. */
static const char *set_value(const option *o, const char *value, void *member) {
    int64_t count = -1;
    cli_list *list = member;
    switch (o->kind) {
    case FLAG: *(bool *)member = true; return NULL;
    case TEXT: *(const char **)member = value; return NULL;
    case LIST: list->items[list->count++] = value; return NULL;
    case CHOICE: *(rf_choice *)member = strcmp(value, "yes") == 0 ? RF_YES : RF_NO; return NULL;
    case BYTES: return read_bytes(value, member) ? NULL : "a size such as 512M or 2G";
    case CHARACTER:
        value = is_among(value, "tab|\\t") ? "\t" : value;
        *(char *)member = value[0];
        return strlen(value) == 1 ? NULL : "one ASCII character, or tab";
    case COUNT:
        if (!read_count(value, 0, INT_MAX, &count))
            return "a whole number that is not negative";
        break;
    default:
        if (strcmp(value, "all") != 0 && !read_count(value, 1, INT_MAX, &count))
            return "a positive whole number, or all";
    }
    if (o->kind == ROWS)
        *(int64_t *)member = count;
    else
        *(int *)member = (int)count;
    return NULL;
}

/* The option that `word` names. Sets *value if the word has one too: --threads=2 or -tdata. */
static const option *find_option(const cli_command *command, const char *word, const char **value) {
    const size_t size = word[1] == '-' ? strcspn(word, "=") : 2;
    *value = word[size] ? word + size + (word[1] == '-') : NULL;
    for (const option *o = all_options; o < all_options + CLI_COUNT_OF(all_options); o++)
        if (takes(command, o) &&
            (word[1] == '-' ? size == 2 + strlen(o->name) && !strncmp(word + 2, o->name, size - 2)
                            : word[1] == o->letter))
            return o;
    return NULL;
}

/* Takes the option at arguments[*at], and its value. */
static rf_status take_option(const cli_command *command, char **arguments, int *at,
                             cli_options *out, rf_error *error) {
    const char *word = arguments[*at], *value;
    const option *o = find_option(command, word, &value);
    if (!o || (o->kind == FLAG && value))
        return cli_fail(error, RF_ERROR_INVALID, "%s has no option %s", command->name, word);
    const char *form = value_of(command, o);
    if (form && !value && !(value = arguments[++*at]))
        return cli_fail(error, RF_ERROR_INVALID, "%s needs a value: %s", word, form);
    const char *wanted = form && strchr(form, '|') && !is_among(value, form)
                             ? form
                             : set_value(o, value, (char *)out + o->member);
    if (wanted)
        return cli_fail(error, RF_ERROR_INVALID, "--%s takes %s, not '%s'", o->name, wanted, value);
    return RF_OK;
}

static rf_status make_load_options(cli_options *out, rf_error *error) {
    rf_forced_encoding *forced = cli_allocate((size_t)out->encodings.count, sizeof *forced);
    out->load.forced = forced;
    for (const char **item = out->encodings.items; *item; item++, forced++) {
        const char *equals = strrchr(*item, '=');
        if (!equals)
            return cli_fail(error, RF_ERROR_INVALID, "--encoding takes COLUMN=NAME, not '%s'",
                            *item);
        CLI_TRY(rf_encoding_parse(equals + 1, &forced->encoding, error));
        forced->column = cli_format("%.*s", (int)(equals - *item), *item);
        out->load.forced_count++;
    }
    return out->goal ? rf_goal_parse(out->goal, &out->load.policy.goal, error) : RF_OK;
}

/* SQL may start with a comment, as in "-- totals\nselect ...". */
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !(word[1] == '-' && strchr(word, '\n'));
}

rf_status cli_parse_options(const cli_command *command, int count, char **arguments,
                            cli_options *out, rf_error *error) {
    *out = (cli_options){0};
    cli_list *lists[] = {&out->operands, &out->tables, &out->encodings, &out->null_markers,
                         &out->column_types};
    const char **room = cli_allocate((size_t)count * CLI_COUNT_OF(lists), sizeof *room);
    for (int i = 0; i < CLI_COUNT_OF(lists); i++, room += count)
        lists[i]->items = room;
    bool only_operands = false;
    for (int at = 1; at < count; at++) {
        if (only_operands || !is_option(arguments[at]))
            out->operands.items[out->operands.count++] = arguments[at];
        else if (strcmp(arguments[at], "--") == 0)
            only_operands = true;
        else
            CLI_TRY(take_option(command, arguments, &at, out, error));
    }
    out->text.null_markers = out->null_markers.count ? out->null_markers.items : NULL;
    out->text.column_types = out->column_types.items;
    out->file.text = &out->text;
    return make_load_options(out, error);
}

void cli_release_options(cli_options *options) {
    for (int i = 0; i < options->load.forced_count; i++)
        free((void *)options->load.forced[i].column);
    free((void *)options->load.forced);
    free((void *)options->operands.items);
}

bool cli_wants_format(const cli_options *options, const char *name) {
    return options->format && strcmp(options->format, name) == 0;
}
