/* The log as a custom source. Each page is one batch, whose columns point into the page. */
#include <stdlib.h>

#include "plantdb.h"

enum { SECOND, MODE, LOAD, COLUMN_COUNT };
enum { PAGES_PER_PART = 32 };

static const rf_plain_column schema_columns[COLUMN_COUNT] = {
    {.name = "second", .format = "l"},
    {.name = "mode", .format = "i", .has_runs = true},
    {.name = "load", .format = "i", .has_runs = true}};

typedef struct cursor {
    plant_log *log;
    const rf_scan_request *request;
    int64_t next_page, end_page;
} cursor;

static rf_status open_part(void *context, const rf_scan_request *request, void **out,
                           rf_error *error) {
    cursor *self = malloc(sizeof *self);
    if (!self)
        return rf_fail(error, RF_ERROR_MEMORY, "no memory for a cursor");
    const int64_t first_page = request->part * PAGES_PER_PART;
    *self = (cursor){context, request, first_page, first_page + PAGES_PER_PART};
    *out = self;
    return RF_OK;
}

/* Predicates are advice, so it is enough to know the ones that are cheap to use. */
static bool can_skip(const page *rows, const rf_scan_request *request) {
    const int64_t first = rows->seconds[0], last = rows->seconds[rows->row_count - 1];
    for (int p = 0; p < request->predicate_count; p++) {
        const rf_predicate *predicate = &request->predicates[p];
        if (predicate->column != SECOND)
            continue;
        const bool is_equal = predicate->test == RF_TEST_EQUAL;
        if ((is_equal || predicate->test == RF_TEST_AT_LEAST) && last < predicate->value.integer)
            return true;
        if ((is_equal || predicate->test == RF_TEST_AT_MOST) && first > predicate->value.integer)
            return true;
    }
    return false;
}

static rf_plain_column column_of(const page *rows, int number) {
    rf_plain_column column = schema_columns[number];
    column.values = rows->seconds;
    if (column.has_runs) {
        const run_list *runs = number == MODE ? &rows->mode : &rows->load;
        column.values = runs->values;
        column.run_ends = runs->ends;
        column.run_count = runs->count;
    }
    return column;
}

static rf_status next_page(void *state, struct ArrowArray *out, rf_error *error) {
    cursor *self = state;
    const rf_scan_request *request = self->request;
    while (self->next_page < self->end_page && self->next_page < self->log->page_count) {
        const page *rows = self->log->pages[self->next_page++];
        if (can_skip(rows, request))
            continue;
        self->log->pages_read++;
        rf_plain_column columns[COLUMN_COUNT];
        for (int c = 0; c < request->column_count; c++)
            columns[c] = column_of(rows, request->columns[c]);
        return rf_plain_batch(self->log->memory, columns, request->column_count, rows->row_count,
                              out, error);
    }
    return RF_OK;
}

rf_status register_log(rf_session *session, plant_log *log, rf_error *error) {
    const rf_custom_source source = {.context = log,
                                     .row_count = log->row_count,
                                     .part_count =
                                         (log->page_count + PAGES_PER_PART - 1) / PAGES_PER_PART,
                                     .open = open_part,
                                     .next = next_page,
                                     .close = free};
    struct ArrowSchema schema;
    log->memory = rf_session_memory(session);
    const rf_status status =
        rf_plain_schema(log->memory, schema_columns, COLUMN_COUNT, &schema, error);
    return status ? status : rf_register_source(session, "log", &schema, &source, error);
}
