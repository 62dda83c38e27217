#include "cli/tables.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/samples.h"
#include "cli/terminal.h"

const char *cli_path(const char *path) {
    return strcmp(path, "-") == 0 ? NULL : path;
}

/* A file's name as a table's name and its ending, without any .gz. */
typedef struct file_name {
    const char *stem, *ending;
    int stem_size, ending_size;
} file_name;

static file_name split_name(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t size = strlen(name);
    if (size > 3 && strcasecmp(name + size - 3, ".gz") == 0)
        size -= 3;
    const char *dot = memrchr(name, '.', size);
    if (!dot || dot == name)
        dot = name + size;
    return (file_name){name, dot, (int)(dot - name), (int)(name + size - dot)};
}

static bool has_table_ending(file_name name) {
    static const char *const endings[] = {".arrow", ".arrows", ".feather", ".ipc", ".stream",
                                          ".csv",   ".tsv",    ".tab",     ".tbl"};
    for (int i = 0; i < CLI_COUNT_OF(endings); i++)
        if (strlen(endings[i]) == (size_t)name.ending_size &&
            strncasecmp(endings[i], name.ending, (size_t)name.ending_size) == 0)
            return true;
    return false;
}

static rf_status offer_as(rf_session *session, const cli_options *options, const char *name,
                          int name_size, const char *path, rf_error *error) {
    struct stat status;
    if (cli_path(path) && stat(path, &status) != 0)
        return cli_fail(error, RF_ERROR_IO, "%s: %s", path, strerror(errno));
    char *table = cli_format("%.*s", name_size, name);
    const rf_status result = rf_offer_file(session, table, cli_path(path), &options->file, error);
    free(table);
    return result;
}

/* By stem; of two files with one stem, the one that looks like a table comes first. */
static int compare_entries(const struct dirent **a, const struct dirent **b) {
    const file_name x = split_name((*a)->d_name), y = split_name((*b)->d_name);
    if (x.stem_size != y.stem_size)
        return x.stem_size - y.stem_size;
    const int by_stem = strncasecmp(x.stem, y.stem, (size_t)x.stem_size);
    const int by_kind = has_table_ending(y) - has_table_ending(x);
    if (by_stem || by_kind)
        return by_stem ? by_stem : by_kind;
    return strcmp(x.stem, y.stem);
}

static rf_status offer_entry(rf_session *session, const cli_options *options, const char *folder,
                             const char *entry, file_name *last, rf_error *error) {
    const file_name name = split_name(entry);
    char *path = cli_format("%s/%s", folder, entry);
    struct stat status;
    const bool is_file = entry[0] != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const bool is_taken = last->stem && last->stem_size == name.stem_size &&
                          strncasecmp(last->stem, name.stem, (size_t)name.stem_size) == 0;
    rf_status result = RF_OK;
    if (is_file && !is_taken) {
        result = offer_as(session, options, name.stem, name.stem_size, path, error);
        *last = name;
    } else if (is_file && has_table_ending(name)) {
        char *note = cli_format("note: table %.*s is %s; for %s, pass -t NAME=FILE", name.stem_size,
                                name.stem, last->stem, entry);
        cli_print_error(note);
        free(note);
    }
    free(path);
    return result;
}

static rf_status offer_folder(rf_session *session, const cli_options *options, const char *folder,
                              rf_error *error) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0)
        return cli_fail(error, RF_ERROR_IO, "%s: %s", folder, strerror(errno));
    rf_status status = RF_OK;
    file_name last = {0};
    for (int i = 0; i < count && status == RF_OK; i++)
        status = offer_entry(session, options, folder, entries[i]->d_name, &last, error);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return status;
}

rf_status cli_offer(rf_session *session, const cli_options *options, const char *table,
                    rf_error *error) {
    struct stat status;
    const bool exists = stat(table, &status) == 0;
    const char *equals = strchr(table, '=');
    if (exists && S_ISDIR(status.st_mode))
        return offer_folder(session, options, table, error);
    if (equals && !exists)
        return offer_as(session, options, table, (int)(equals - table), equals + 1, error);
    const file_name name = split_name(cli_path(table) ? table : "stdin");
    return offer_as(session, options, name.stem, name.stem_size, table, error);
}

rf_status cli_offer_tables(rf_session *session, const cli_options *options, rf_error *error) {
    if (options->tables.count == 0)
        return cli_load_samples(session, error);
    for (int i = 0; i < options->tables.count; i++)
        CLI_TRY(cli_offer(session, options, options->tables.items[i], error));
    return RF_OK;
}

static bool on_rows_loaded(void *state, int64_t row_count) {
    (void)state;
    cli_show_progress(row_count, 0);
    return !cli_is_signalled();
}

static rf_load_options with_progress(const rf_load_options *load) {
    rf_load_options watched = *load;
    watched.progress = on_rows_loaded;
    cli_begin_progress("loading");
    return watched;
}

rf_status cli_load(rf_session *session, const char *name, struct ArrowArrayStream *batches,
                   const rf_load_options *load, rf_error *error) {
    const rf_load_options watched = with_progress(load);
    return rf_load(session, name, batches, &watched, error);
}

rf_status cli_open_input(rf_session *session, const cli_options *options, const char *name,
                         const char *input, const rf_load_options *load, rf_error *error) {
    struct stat status;
    if (cli_is_sample(input) && stat(input, &status) != 0)
        return cli_load_sample(session, input, name, load, error);
    if (!load)
        return offer_as(session, options, name, (int)strlen(name), input, error);
    const rf_load_options watched = with_progress(load);
    return rf_load_file(session, name, cli_path(input), &options->file, &watched, error);
}
