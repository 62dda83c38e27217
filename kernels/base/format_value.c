/* Any value to text, nested ones too. The recursion is as deep as the type, which import limits. */
#include <string.h>

#include "kernels/base/format.h"
#include "kernels/column/array.h"

static void add(rf_text *out, const char *text) {
    rf_text_add(out, text, (int64_t)strlen(text));
}

static void add_binary(rf_text *out, rf_string binary) {
    for (int64_t i = 0; i < binary.size; i++) {
        const unsigned char byte = (unsigned char)binary.bytes[i];
        const char escape[] = {'\\', 'x', "0123456789ABCDEF"[byte >> 4],
                               "0123456789ABCDEF"[byte & 15]};
        if (byte < ' ' || byte > '~' || strchr("\\'\"", byte))
            rf_text_add(out, escape, sizeof escape);
        else
            rf_text_add(out, binary.bytes + i, 1);
    }
}

static void add_quoted(rf_text *out, rf_string text) {
    add(out, "'");
    for (const char *quote; (quote = memchr(text.bytes, '\'', (size_t)text.size));) {
        rf_text_add(out, text.bytes, quote - text.bytes);
        add(out, "''");
        text = (rf_string){quote + 1, text.bytes + text.size - quote - 1};
    }
    rf_text_add(out, text.bytes, text.size);
    add(out, "'");
}

/* Rows [first, first + count) of a child, with commas between. */
static void add_rows(rf_text *out, const rf_array *array, int64_t first, int64_t count) {
    if (count == 0 || out->status != RF_OK)
        return;
    rf_arena scratch = rf_arena_make(out->cx->memory);
    rf_column rows;
    out->status = rf_array_window(out->cx, &scratch, array, first, count, &rows);
    for (int64_t row = 0; row < count && out->status == RF_OK; row++) {
        const rf_value value = rf_column_get(&rows, row);
        add(out, row ? ", " : "");
        rf_format_quoted(out, array->type, &value);
    }
    rf_arena_destroy(&scratch);
}

static void add_struct(rf_text *out, rf_box box) {
    const rf_type *type = box.array->type;
    add(out, "{");
    for (int i = 0; i < type->child_count; i++) {
        const char *name = type->children[i].name;
        add(out, i ? ", " : "");
        add_quoted(out, (rf_string){name, (int64_t)strlen(name)});
        add(out, ": ");
        add_rows(out, &box.array->children[i], box.array->offset + box.row, 1);
    }
    add(out, "}");
}

static void add_list(rf_text *out, rf_box box) {
    const rf_array *list = box.array;
    const int64_t row = list->offset + box.row;
    int64_t ends[2] = {row * list->type->fixed_size, (row + 1) * list->type->fixed_size};
    if (list->data) {
        const size_t width = (size_t)rf_lane_width(list->lane);
        int32_t narrow[2];
        memcpy(width == 8 ? (void *)ends : narrow, (const char *)list->data + row * width,
               2 * width);
        for (int i = 0; i < 2 && width == 4; i++)
            ends[i] = narrow[i];
    }
    add(out, "[");
    add_rows(out, &list->children[0], ends[0], ends[1] - ends[0]);
    add(out, "]");
}

void rf_format_value(rf_text *out, const rf_type *type, const rf_value *value) {
    char text[RF_FORMAT_SIZE];
    switch (value->is_null ? RF_TYPE_NULL : type->id) {
    case RF_TYPE_NULL: add(out, "NULL"); break;
    case RF_TYPE_STRING: rf_text_add(out, value->string.bytes, value->string.size); break;
    case RF_TYPE_BINARY: add_binary(out, value->string); break;
    case RF_TYPE_STRUCT: add_struct(out, value->box); break;
    case RF_TYPE_LIST: add_list(out, value->box); break;
    default: rf_text_add(out, text, rf_format_scalar(text, type, value) - text); break;
    }
}

void rf_format_quoted(rf_text *out, const rf_type *type, const rf_value *value) {
    if (value->is_null || type->id < RF_TYPE_DATE || type->id > RF_TYPE_BINARY) {
        rf_format_value(out, type, value);
    } else if (type->id == RF_TYPE_STRING) {
        add_quoted(out, value->string);
    } else {
        add(out, "'");
        rf_format_value(out, type, value);
        add(out, "'");
    }
}
