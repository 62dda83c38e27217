/* Any bytes, as Arrow IPC. Each column that reads is validated, copied value by value and written
 * again; what was written must read back equal. */
#include <stdlib.h>
#include <string.h>

#include "exec/io/ipc/messages.h"
#include "runfold/files.h"
#include "runfold/kernels.h"

enum { MEMORY_LIMIT = 16 << 20, DECOMPRESSED_LIMIT = 1 << 20, MOST_COLUMNS = 8 };

typedef struct written {
    char bytes[1 << 18];
    size_t size;
} written;

static int keep(void *state, const char *bytes, size_t size) {
    written *w = state;
    if (size > sizeof w->bytes - w->size)
        return 1;
    memcpy(w->bytes + w->size, bytes, size);
    w->size += size;
    return 0;
}

static rf_status read_column(rf_memory *memory, rf_file *file, int column, rf_series **out) {
    struct ArrowArrayStream stream;
    RF_TRY(rf_file_read(file, &column, 1, &stream, NULL));
    return rf_series_from_stream(memory, &stream, out, NULL);
}

static void check_read_back(rf_memory *memory, const written *w, const rf_series *original) {
    rf_file *file = NULL;
    rf_series *copy = NULL;
    bool equal = false;
    rf_status status =
        rf_file_open_bytes(memory, "copy", w->bytes, (int64_t)w->size, NULL, &file, NULL);
    if (status == RF_OK)
        status = read_column(memory, file, 0, &copy);
    if (status == RF_OK)
        status = rf_series_equals(original, copy, &equal, NULL);
    if (!equal && status != RF_ERROR_MEMORY)
        abort();
    rf_series_release(copy);
    rf_file_close(file);
}

static void try_column(rf_memory *memory, rf_file *file, int column, rf_file_format format) {
    static written w;
    rf_series *series = NULL, *flat = NULL;
    struct ArrowArrayStream stream;
    w.size = 0;
    if (read_column(memory, file, column, &series) == RF_OK &&
        rf_series_describe(series).row_count < MEMORY_LIMIT / 1024 &&
        rf_series_decode(series, &flat, NULL) == RF_OK &&
        rf_file_read(file, &column, 1, &stream, NULL) == RF_OK &&
        rf_write_to(memory, (rf_sink){keep, &w}, &stream, &(rf_write_options){.format = format},
                    NULL) == RF_OK)
        check_read_back(memory, &w, flat);
    rf_series_release(flat);
    rf_series_release(series);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const rf_input input = {.bytes = (const char *)data, .size = (int64_t)size};
    const bool is_gzip = size > 1 && data[0] == 0x1f && data[1] == 0x8b;
    rf_memory *memory;
    rf_file *file;
    if (!(is_gzip || rf_ipc_is_file(&input) || rf_ipc_is_stream(&input)) ||
        rf_memory_create(NULL, MEMORY_LIMIT, &memory, NULL) != RF_OK)
        return 0;
    const rf_file_options options = {.threads = 1, .decompressed_limit = DECOMPRESSED_LIMIT};
    if (rf_file_open_bytes(memory, "input", data, input.size, &options, &file, NULL) == RF_OK) {
        for (int i = 0; i < rf_file_column_count(file) && i < MOST_COLUMNS; i++)
            try_column(memory, file, i,
                       (size / 8 + (size_t)i) % 2 ? RF_FORMAT_ARROW_FILE : RF_FORMAT_ARROW_STREAM);
        rf_file_close(file);
    }
    if (rf_memory_used(memory) != 0)
        abort();
    rf_memory_release(memory);
    return 0;
}
