/* Writing a stream of record batches: picks the format's writer, and commits only what is whole. */
#include <string.h>
#include <strings.h>

#include "exec/io/ipc/writer.h"
#include "runfold/files.h"

static const struct ending {
    const char *text;
    rf_file_format format;
} endings[] = {{".arrow", RF_FORMAT_ARROW_FILE},
               {".feather", RF_FORMAT_ARROW_FILE},
               {".ipc", RF_FORMAT_ARROW_FILE},
               {".arrows", RF_FORMAT_ARROW_STREAM},
               {".csv", RF_FORMAT_TEXT}};

static rf_status format_by_name(rf_context *cx, const char *path, rf_file_format *out) {
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < RF_COUNT_OF(endings); i++)
        if (strcasecmp(dot, endings[i].text) == 0) {
            *out = endings[i].format;
            return RF_OK;
        }
    return RF_FAIL(cx, RF_ERROR_INVALID,
                   "the name does not tell the format: end it in .arrow, .arrows or .csv");
}

static rf_status write_in(rf_context *cx, rf_arena *arena, const char *path, const rf_sink *sink,
                          struct ArrowArrayStream *batches, rf_write_options options) {
    rf_output *output;
    if (options.format == RF_FORMAT_AUTO && path)
        RF_TRY(format_by_name(cx, path, &options.format));
    RF_TRY(sink ? rf_output_open_sink(cx, arena, *sink, &output)
                : rf_output_open(cx, arena, path, &output));
    if (options.format == RF_FORMAT_TEXT)
        RF_TRY(rf_write_csv(cx->memory, batches, &options.csv, rf_output_sink(output), cx->error));
    else
        RF_TRY(rf_ipc_write(cx, arena, batches, options.format == RF_FORMAT_ARROW_FILE, output));
    return rf_output_commit(cx, output);
}

static rf_status write_public(rf_memory *memory, const char *path, const rf_sink *sink,
                              struct ArrowArrayStream *batches, const rf_write_options *options,
                              rf_error *error) {
    rf_status status = rf_memory_acquire(memory, &memory, error);
    if (status == RF_OK) {
        rf_context cx = rf_context_make(memory, error);
        rf_arena arena = rf_arena_make(memory);
        status =
            write_in(&cx, &arena, path, sink, batches, options ? *options : (rf_write_options){0});
        if (path)
            rf_explain_error(&cx, status, "writing %s: ", path);
        rf_arena_destroy(&arena);
        rf_memory_release(memory);
    }
    if (batches && batches->release)
        batches->release(batches);
    return status;
}

rf_status rf_write_file(rf_memory *memory, const char *path, struct ArrowArrayStream *batches,
                        const rf_write_options *options, rf_error *error) {
    return write_public(memory, path, NULL, batches, options, error);
}

rf_status rf_write_to(rf_memory *memory, rf_sink sink, struct ArrowArrayStream *batches,
                      const rf_write_options *options, rf_error *error) {
    return write_public(memory, NULL, &sink, batches, options, error);
}
