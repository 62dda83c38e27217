#include "cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

rf_status cli_fail(rf_error *error, rf_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = status;
}

static void *or_exit(void *memory) {
    if (!memory) {
        (void)fputs("runfold: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

void *cli_allocate(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size));
}

void *cli_resize(void *memory, size_t size) {
    return or_exit(realloc(memory, size));
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments) {
    char *text;
    return or_exit(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *cli_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void cli_append(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *more = format_list(format, arguments);
    va_end(arguments);
    const size_t size = *text ? strlen(*text) : 0, more_size = strlen(more) + 1;
    *text = cli_resize(*text, size + more_size);
    memcpy(*text + size, more, more_size);
    free(more);
}

rf_status cli_read_text(const char *path, char **out, rf_error *error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!file)
        return cli_fail(error, RF_ERROR_IO, "%s: %s", path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t size = getdelim(&text, &capacity, '\0', file);
    rf_status status = RF_OK;
    if (ferror(file))
        status = cli_fail(error, RF_ERROR_IO, "%s: %s", path, strerror(errno));
    else if (size > 0 && text[size - 1] == '\0')
        status =
            cli_fail(error, RF_ERROR_INVALID, "%s: a NUL byte, so this is not UTF-8 text", path);
    else
        *out = cli_format("%s", size <= 0 ? "" : text + (strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0));
    free(text);
    if (file != stdin)
        (void)fclose(file);
    return status;
}

double cli_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
