/* What the tests of files share. */
#ifndef RF_TESTS_IPC_HELPERS_H
#define RF_TESTS_IPC_HELPERS_H

#include <criterion/criterion.h>

#include "runfold/files.h"
#include "tests/support/arrays.h"

typedef struct bytes {
    char *data; /* for free */
    size_t size;
} bytes;

rf_sink bytes_sink(bytes *to);
bytes bytes_of_file(const char *path);
void write_text(const char *path, const char *text);

/* One batch, with one column of int64 from words as in array_of. */
struct ArrowArrayStream numbers(const char *words);
bytes written(struct ArrowArrayStream stream, rf_file_format format);
/* The rows of all batches as the oracle prints them, for free. Releases the stream. */
char *stream_text(struct ArrowArrayStream stream);
void assert_file_holds(const char *path, const char *text);
/* Opens, reads and validates all columns. */
rf_status read_whole(rf_memory *memory, bytes contents, rf_error *error);

/* Fixtures: each test works in a new folder. */
void enter_folder(void);
void leave_folder(void);

#endif
