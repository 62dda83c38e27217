/* Record batches, taken apart. As values, the rows of a struct are boxes, and copying those makes
 * its fields flat. A struct without nulls is just its columns, so a kernel can run on each instead,
 * and the columns keep their runs. */
#include <string.h>

#include "kernels/api/series.h"

bool rf_are_batches(const rf_series *const *parts, int64_t part_count) {
    for (int64_t i = 0; i < part_count; i++) {
        const rf_series *part = parts[i];
        if (part->model.layout != RF_LAYOUT_STRUCT || part->model.type->child_count == 0)
            return false;
        for (int64_t chunk = 0; chunk < part->chunk_count; chunk++)
            if (part->chunks[chunk].array->validity)
                return false;
    }
    return true;
}

rf_status rf_series_column(rf_job *job, const rf_series *batches, int column,
                           const rf_series **out) {
    rf_series *view;
    rf_array *arrays;
    RF_NEW(&job->cx, &job->plan, view, 1);
    RF_NEW(&job->cx, &job->plan, arrays, batches->chunk_count);
    RF_NEW(&job->cx, &job->plan, view->chunks, batches->chunk_count);
    view->model = batches->model.children[column];
    view->chunk_count = batches->chunk_count;
    view->row_count = batches->row_count;
    for (int64_t i = 0; i < batches->chunk_count; i++) {
        arrays[i] = rf_array_field(batches->chunks[i].array, column);
        view->chunks[i] =
            (rf_chunk){.first_row = batches->chunks[i].first_row, .array = &arrays[i]};
    }
    *out = view;
    return RF_OK;
}

rf_status rf_job_by_column(rf_job *job, const rf_series *const *parts, int64_t part_count,
                           rf_parts_kernel kernel, const void *argument) {
    const rf_type *type = parts[0]->model.type;
    const rf_series **views;
    rf_array *arrays; /* the columns, and then the batch */
    rf_field *fields;
    RF_NEW(&job->cx, &job->plan, views, part_count);
    RF_NEW(&job->cx, job->arena, arrays, type->child_count + 1);
    RF_NEW(&job->cx, job->arena, fields, type->child_count);
    for (int column = 0; column < type->child_count; column++) {
        for (int64_t i = 0; i < part_count; i++)
            RF_TRY(rf_series_column(job, parts[i], column, &views[i]));
        RF_TRY(kernel(job, views, part_count, argument));
        const char *name = type->children[column].name;
        arrays[column] = job->result->model;
        fields[column] =
            (rf_field){rf_arena_text(&job->cx, job->arena, name, (int64_t)strlen(name)),
                       arrays[column].type, rf_array_encoding(&arrays[column])};
        RF_NEED(fields[column].name);
    }
    rf_array *batch = &arrays[type->child_count];
    RF_TRY(rf_array_struct(&job->cx, job->arena, fields, arrays, type->child_count,
                           arrays->row_count, batch));
    return rf_job_set(job, batch, batch, 1);
}
