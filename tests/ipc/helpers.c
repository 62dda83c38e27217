#include "tests/ipc/helpers.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runfold/kernels.h"
#include "tests/support/oracle.h"

static int append(void *state, const char *data, size_t size) {
    bytes *to = state;
    char *grown = realloc(to->data, to->size + size + 1);
    if (!grown)
        abort();
    memcpy(grown + to->size, data, size);
    *to = (bytes){grown, to->size + size};
    grown[to->size] = '\0';
    return 0;
}

rf_sink bytes_sink(bytes *to) {
    return (rf_sink){append, to};
}

bytes bytes_of_file(const char *path) {
    FILE *file = fopen(path, "rb");
    cr_assert(file, "%s", path);
    bytes contents = {0};
    char block[4096];
    for (size_t size = 1; size;) {
        size = fread(block, 1, sizeof block, file);
        append(&contents, block, size);
    }
    cr_assert(fclose(file) == 0);
    return contents;
}

void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

struct ArrowArrayStream numbers(const char *words) {
    test_array column = array_of("l", words), batch = array_batch(&column, NULL, 1);
    return array_stream(&batch, 1);
}

bytes written(struct ArrowArrayStream stream, rf_file_format format) {
    bytes out = {0};
    rf_error error;
    cr_assert(rf_write_to(NULL, bytes_sink(&out), &stream, &(rf_write_options){.format = format},
                          &error) == RF_OK,
              "%s", error.message);
    return out;
}

char *stream_text(struct ArrowArrayStream stream) {
    struct ArrowSchema schema;
    bytes all = {0};
    append(&all, "", 0);
    cr_assert(stream.get_schema(&stream, &schema) == 0);
    for (;;) {
        struct ArrowArray batch;
        cr_assert(stream.get_next(&stream, &batch) == 0, "%s", stream.get_last_error(&stream));
        if (!batch.release)
            break;
        char *text = oracle_text(&schema, &batch);
        append(&all, text, strlen(text));
        append(&all, ";", 1);
        free(text);
        batch.release(&batch);
    }
    schema.release(&schema);
    stream.release(&stream);
    return all.data;
}

void assert_file_holds(const char *path, const char *text) {
    rf_file *file;
    struct ArrowArrayStream stream;
    rf_error error;
    cr_assert(rf_file_open(NULL, path, NULL, &file, &error) == RF_OK, "%s", error.message);
    cr_assert(rf_file_read(file, NULL, 0, &stream, &error) == RF_OK, "%s", error.message);
    rf_file_close(file);
    char *found = stream_text(stream);
    cr_assert_str_eq(found, text);
    free(found);
}

rf_status read_whole(rf_memory *memory, bytes contents, rf_error *error) {
    rf_file *file;
    rf_series *series = NULL;
    struct ArrowArrayStream stream;
    rf_status status =
        rf_file_open_bytes(memory, "t", contents.data, (int64_t)contents.size, NULL, &file, error);
    if (status == RF_OK)
        status = rf_file_read(file, NULL, 0, &stream, error);
    if (status == RF_OK)
        status = rf_series_from_stream(memory, &stream, &series, error);
    rf_series_release(series);
    rf_file_close(file);
    return status;
}

static char folder[] = "/tmp/runfold-test-XXXXXX";

void enter_folder(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

void leave_folder(void) {
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        unlink(entry->d_name);
    if (entries)
        closedir(entries);
    rmdir(folder);
}
