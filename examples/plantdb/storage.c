/* The storage. It knows nothing of Runfold or Arrow. */
#include <stdlib.h>

#include "plantdb.h"

static void extend(run_list *runs, int32_t value, int32_t end) {
    if (runs->count == 0 || runs->values[runs->count - 1] != value)
        runs->values[runs->count++] = value;
    runs->ends[runs->count - 1] = end;
}

static bool add_page(plant_log *log) {
    page **pages = realloc(log->pages, (size_t)(log->page_count + 1) * sizeof *pages);
    if (!pages)
        return false;
    log->pages = pages;
    pages[log->page_count] = calloc(1, sizeof(page));
    if (!pages[log->page_count])
        return false;
    log->page_count++;
    return true;
}

bool log_append(plant_log *log, int64_t second, int32_t mode, int32_t load) {
    if (log->row_count % PAGE_ROWS == 0 && !add_page(log))
        return false;
    page *last = log->pages[log->page_count - 1];
    last->seconds[last->row_count++] = second;
    extend(&last->mode, mode, last->row_count);
    extend(&last->load, load, last->row_count);
    log->row_count++;
    return true;
}

void log_free(plant_log *log) {
    for (int64_t p = 0; p < log->page_count; p++)
        free(log->pages[p]);
    free(log->pages);
}
