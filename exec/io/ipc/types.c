#include "exec/io/ipc/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/text.h"

enum {
    NULL_TYPE = 1,
    INTEGER = RF_IPC_INTEGER_TAG,
    FLOAT,
    BINARY,
    UTF8,
    BOOL,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    INTERVAL,
    LIST,
    STRUCT,
    UNION,
    FIXED_BINARY,
    FIXED_LIST,
    MAP,
    DURATION,
    LARGE_BINARY,
    LARGE_UTF8,
    LARGE_LIST,
    RUNS,
    BINARY_VIEW,
    UTF8_VIEW,
    LIST_VIEW,
    LARGE_LIST_VIEW,
    TAG_COUNT
};

enum { MAX_UNION_MEMBERS = 128 };

/* The first two fields of a tag's table, where they choose among its types. */
static const struct selector {
    int width, if_absent;
} selectors[TAG_COUNT][2] = {
    [INTEGER] = {{4, 0}, {1, 0}}, [FLOAT] = {{2, 0}},     [DATE] = {{2, 1}},
    [TIME] = {{2, 1}, {4, 32}},   [TIMESTAMP] = {{2, 0}}, [INTERVAL] = {{2, 0}},
    [UNION] = {{2, 0}},           [DURATION] = {{2, 1}},
};

/* A format that ends in a colon goes on with parameters. */
static const struct entry {
    const char *format;
    int tag, selected[2];
    rf_ipc_layout layout;
    int width, child_count; /* -1: any number */
} entries[] = {
    {"n", NULL_TYPE, {0}, RF_IPC_NULL, 0, 0},
    {"b", BOOL, {0}, RF_IPC_BITS, 0, 0},
    {"c", INTEGER, {8, 1}, RF_IPC_FIXED, 1, 0},
    {"C", INTEGER, {8, 0}, RF_IPC_FIXED, 1, 0},
    {"s", INTEGER, {16, 1}, RF_IPC_FIXED, 2, 0},
    {"S", INTEGER, {16, 0}, RF_IPC_FIXED, 2, 0},
    {"i", INTEGER, {32, 1}, RF_IPC_FIXED, 4, 0},
    {"I", INTEGER, {32, 0}, RF_IPC_FIXED, 4, 0},
    {"l", INTEGER, {64, 1}, RF_IPC_FIXED, 8, 0},
    {"L", INTEGER, {64, 0}, RF_IPC_FIXED, 8, 0},
    {"e", FLOAT, {0}, RF_IPC_FIXED, 2, 0},
    {"f", FLOAT, {1}, RF_IPC_FIXED, 4, 0},
    {"g", FLOAT, {2}, RF_IPC_FIXED, 8, 0},
    {"z", BINARY, {0}, RF_IPC_BYTES, 4, 0},
    {"Z", LARGE_BINARY, {0}, RF_IPC_BYTES, 8, 0},
    {"u", UTF8, {0}, RF_IPC_BYTES, 4, 0},
    {"U", LARGE_UTF8, {0}, RF_IPC_BYTES, 8, 0},
    {"vz", BINARY_VIEW, {0}, RF_IPC_VIEWS, 16, 0},
    {"vu", UTF8_VIEW, {0}, RF_IPC_VIEWS, 16, 0},
    {"d:", DECIMAL, {0}, RF_IPC_FIXED, 0, 0},
    {"w:", FIXED_BINARY, {0}, RF_IPC_FIXED, 0, 0},
    {"tdD", DATE, {0}, RF_IPC_FIXED, 4, 0},
    {"tdm", DATE, {1}, RF_IPC_FIXED, 8, 0},
    {"tts", TIME, {0, 32}, RF_IPC_FIXED, 4, 0},
    {"ttm", TIME, {1, 32}, RF_IPC_FIXED, 4, 0},
    {"ttu", TIME, {2, 64}, RF_IPC_FIXED, 8, 0},
    {"ttn", TIME, {3, 64}, RF_IPC_FIXED, 8, 0},
    {"tss:", TIMESTAMP, {0}, RF_IPC_FIXED, 8, 0},
    {"tsm:", TIMESTAMP, {1}, RF_IPC_FIXED, 8, 0},
    {"tsu:", TIMESTAMP, {2}, RF_IPC_FIXED, 8, 0},
    {"tsn:", TIMESTAMP, {3}, RF_IPC_FIXED, 8, 0},
    {"tDs", DURATION, {0}, RF_IPC_FIXED, 8, 0},
    {"tDm", DURATION, {1}, RF_IPC_FIXED, 8, 0},
    {"tDu", DURATION, {2}, RF_IPC_FIXED, 8, 0},
    {"tDn", DURATION, {3}, RF_IPC_FIXED, 8, 0},
    {"tiM", INTERVAL, {0}, RF_IPC_FIXED, 4, 0},
    {"tiD", INTERVAL, {1}, RF_IPC_FIXED, 8, 0},
    {"tin", INTERVAL, {2}, RF_IPC_FIXED, 16, 0},
    {"+l", LIST, {0}, RF_IPC_LIST, 4, 1},
    {"+L", LARGE_LIST, {0}, RF_IPC_LIST, 8, 1},
    {"+vl", LIST_VIEW, {0}, RF_IPC_LIST_VIEW, 4, 1},
    {"+vL", LARGE_LIST_VIEW, {0}, RF_IPC_LIST_VIEW, 8, 1},
    {"+w:", FIXED_LIST, {0}, RF_IPC_FIXED_LIST, 0, 1},
    {"+s", STRUCT, {0}, RF_IPC_STRUCT, 0, -1},
    {"+m", MAP, {0}, RF_IPC_LIST, 4, 1},
    {"+us:", UNION, {0}, RF_IPC_SPARSE_UNION, 0, -1},
    {"+ud:", UNION, {1}, RF_IPC_DENSE_UNION, 4, -1},
    {"+r", RUNS, {0}, RF_IPC_RUNS, 0, 2},
};

static bool is_selected(const struct entry *entry, rf_fb_table table) {
    for (int i = 0; i < 2; i++) {
        const struct selector selector = selectors[entry->tag][i];
        if (selector.width &&
            rf_fb_number(table, i, selector.width, selector.if_absent) != entry->selected[i])
            return false;
    }
    return true;
}

static rf_status read_decimal(rf_fb_table table, rf_text *format, rf_ipc_type *out) {
    const int64_t bits = rf_fb_number(table, 2, 4, 128);
    if (bits != 32 && bits != 64 && bits != 128 && bits != 256)
        return RF_FAIL(format->cx, RF_ERROR_INVALID, "a decimal has %" PRId64 " bits", bits);
    rf_text_printf(format, "%" PRId64 ",%" PRId64, rf_fb_number(table, 0, 4, 0),
                   rf_fb_number(table, 1, 4, 0));
    if (bits != 128)
        rf_text_printf(format, ",%" PRId64, bits);
    out->width = bits / 8;
    return RF_OK;
}

static rf_status read_union(rf_fb_table table, int64_t child_count, rf_text *format) {
    const rf_fb_vector ids = rf_fb_items(table, 1, 4);
    if (child_count > MAX_UNION_MEMBERS || (ids.count && ids.count != child_count))
        return RF_FAIL(format->cx, RF_ERROR_INVALID,
                       "a union has %" PRId64 " members and %" PRId64 " type ids", child_count,
                       ids.count);
    for (int64_t i = 0; i < child_count; i++)
        rf_text_printf(format, "%s%" PRId64, i ? "," : "",
                       ids.count ? rf_fb_load(ids.fb, ids.position + 4 * i, 4) : i);
    return RF_OK;
}

static rf_status read_parameters(int tag, rf_fb_table table, int64_t child_count, rf_text *format,
                                 rf_ipc_type *out) {
    if (tag == DECIMAL)
        return read_decimal(table, format, out);
    if (tag == UNION)
        return read_union(table, child_count, format);
    if (tag == FIXED_BINARY || tag == FIXED_LIST) {
        out->width = rf_fb_number(table, 0, 4, 0);
        if (out->width < 0)
            return RF_FAIL(format->cx, RF_ERROR_INVALID, "a fixed size is %" PRId64, out->width);
        rf_text_printf(format, "%" PRId64, out->width);
    } else if (tag == TIMESTAMP) {
        const rf_string zone = rf_fb_string(table, 1);
        rf_text_add(format, zone.bytes, zone.size);
    } else if (tag == MAP && rf_fb_number(table, 0, 1, 0)) {
        out->flags = ARROW_FLAG_MAP_KEYS_SORTED;
    }
    return RF_OK;
}

rf_status rf_ipc_type_read(rf_context *cx, rf_arena *arena, int64_t tag, rf_fb_table table,
                           int64_t child_count, rf_ipc_type *out) {
    if (tag >= TAG_COUNT)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "Arrow type number %" PRId64 " is not supported",
                       tag);
    const struct entry *entry = entries, *end = entries + RF_COUNT_OF(entries);
    while (entry < end && !(entry->tag == tag && is_selected(entry, table)))
        entry++;
    if (entry == end)
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "Arrow type number %" PRId64 " has no such width or unit", tag);
    if (entry->child_count >= 0 && entry->child_count != child_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "type %s needs %d children, not %" PRId64,
                       entry->format, entry->child_count, child_count);
    *out = (rf_ipc_type){.layout = entry->layout, .width = entry->width};
    rf_text format = rf_text_make(cx, arena);
    rf_text_printf(&format, "%s", entry->format);
    RF_TRY(read_parameters(entry->tag, table, child_count, &format, out));
    out->format = rf_text_get(&format);
    return format.status;
}

int rf_ipc_type_write(rf_fb_builder *builder, int64_t link, const char *format) {
    /* No format in the list is the start of another. */
    const struct entry *entry = entries;
    while (strncmp(format, entry->format, strlen(entry->format)) != 0)
        entry++;
    const int64_t table = rf_fb_add_table(builder, link, 3);
    for (int i = 0; i < 2; i++)
        if (selectors[entry->tag][i].width)
            rf_fb_set(builder, table, i, entry->selected[i]);

    const char *parameters = format + strlen(entry->format);
    if (entry->tag == TIMESTAMP && *parameters)
        rf_fb_add_string(builder, rf_fb_link(builder, table, 1), parameters,
                         (int64_t)strlen(parameters));
    for (int i = 0; entry->tag != TIMESTAMP && *parameters && i < 3; i++) {
        char *end;
        rf_fb_set(builder, table, i, strtol(parameters, &end, 10));
        parameters = end + (*end == ',');
    }
    return entry->tag;
}
