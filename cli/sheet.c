/* The stream has one batch. The sheet counts the structures that point into it, and ends with the
 * last of them. */
#include "cli/sheet.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/results.h"

typedef struct bytes {
    char *data;
    size_t size, capacity;
} bytes;

typedef struct sheet_column {
    bytes values, text; /* for strings, `values` has the offsets */
    const void *buffers[3];
    struct ArrowSchema schema;
    struct ArrowArray array;
} sheet_column;

struct cli_sheet {
    atomic_int references;
    const cli_column *kinds;
    int column_count;
    int64_t cell_count;
    bool was_read;
    sheet_column *columns;
    struct ArrowSchema **schemas;
    struct ArrowArray **arrays;
};

static void append(bytes *to, const void *data, size_t size) {
    if (to->size + size >= to->capacity) {
        to->capacity = 2 * (to->size + size) + 64;
        to->data = cli_resize(to->data, to->capacity);
    }
    memcpy(to->data + to->size, data, size);
    to->size += size;
}

cli_sheet *cli_sheet_create(const cli_column *columns, int column_count) {
    cli_sheet *sheet = cli_allocate(1, sizeof *sheet);
    sheet->kinds = columns;
    sheet->column_count = column_count;
    sheet->columns = cli_allocate((size_t)column_count, sizeof *sheet->columns);
    sheet->schemas = cli_allocate((size_t)column_count, sizeof(struct ArrowSchema *));
    sheet->arrays = cli_allocate((size_t)column_count, sizeof(struct ArrowArray *));
    for (int i = 0; i < column_count; i++) {
        append(&sheet->columns[i].values, &(int32_t){0}, columns[i].kind == CLI_STRING ? 4 : 0);
        sheet->schemas[i] = &sheet->columns[i].schema;
        sheet->arrays[i] = &sheet->columns[i].array;
    }
    return sheet;
}

/* Arrow's buffers are little-endian here, so a narrower value is the start of a wider one. */
void cli_put_number(cli_sheet *sheet, int64_t value) {
    static const size_t widths[] = {4, 8, 16, 4, 4};
    const int column = (int)(sheet->cell_count++ % sheet->column_count);
    const int64_t wide[2] = {value, value < 0 ? -1 : 0};
    append(&sheet->columns[column].values, wide, widths[sheet->kinds[column].kind]);
}

void cli_put_text(cli_sheet *sheet, const char *text) {
    bytes *all = &sheet->columns[sheet->cell_count % sheet->column_count].text;
    append(all, text, strlen(text));
    cli_put_number(sheet, (int64_t)all->size);
}

static void *retain(cli_sheet *sheet) {
    sheet->references++;
    return sheet;
}

static void release(cli_sheet *sheet) {
    if (--sheet->references > 0)
        return;
    for (int i = 0; i < sheet->column_count; i++) {
        free(sheet->columns[i].values.data);
        free(sheet->columns[i].text.data);
    }
    free(sheet->columns);
    free((void *)sheet->schemas);
    free((void *)sheet->arrays);
    free(sheet);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            release_schema(schema->children[i]);
    schema->release = NULL;
    release(schema->private_data);
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            release_array(array->children[i]);
    array->release = NULL;
    release(array->private_data);
}

/* The library asks for the schema once. */
static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    static const char *const formats[] = {"i", "l", "d:15,2", "tdD", "u"};
    cli_sheet *sheet = stream->private_data;
    for (int i = 0; i < sheet->column_count; i++)
        *sheet->schemas[i] = (struct ArrowSchema){.format = formats[sheet->kinds[i].kind],
                                                  .name = sheet->kinds[i].name,
                                                  .release = release_schema,
                                                  .private_data = retain(sheet)};
    *out = (struct ArrowSchema){.format = "+s",
                                .name = "",
                                .n_children = sheet->column_count,
                                .children = sheet->schemas,
                                .release = release_schema,
                                .private_data = retain(sheet)};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    static const void *no_validity[1];
    cli_sheet *sheet = stream->private_data;
    *out = (struct ArrowArray){0};
    if (sheet->was_read)
        return 0;
    sheet->was_read = true;
    const int64_t row_count = sheet->cell_count / sheet->column_count;
    for (int i = 0; i < sheet->column_count; i++) {
        sheet_column *column = &sheet->columns[i];
        column->buffers[1] = column->values.data;
        column->buffers[2] = column->text.data;
        column->array = (struct ArrowArray){.length = row_count,
                                            .n_buffers = sheet->kinds[i].kind == CLI_STRING ? 3 : 2,
                                            .buffers = column->buffers,
                                            .release = release_array,
                                            .private_data = retain(sheet)};
    }
    *out = (struct ArrowArray){.length = row_count,
                               .n_buffers = 1,
                               .buffers = no_validity,
                               .n_children = sheet->column_count,
                               .children = sheet->arrays,
                               .release = release_array,
                               .private_data = retain(sheet)};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
    release(stream->private_data);
}

void cli_sheet_stream(cli_sheet *sheet, struct ArrowArrayStream *out) {
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream,
                                     retain(sheet)};
}

rf_status cli_sheet_print(rf_session *session, cli_sheet *sheet, rf_error *error) {
    const rf_view_options whole = {.max_rows = -1, .max_width = -1, .bare = true};
    struct ArrowArrayStream batches;
    cli_sheet_stream(sheet, &batches);
    return rf_write_view(rf_session_memory(session), &batches, &whole, cli_standard_output, error);
}
