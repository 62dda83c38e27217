#include "exec/table/metadata.h"

#include <string.h>

#include "kernels/encoding/choose.h"

static const char FORMAT_KEY[] = "runfold.format", FORMAT[] = "1", REASON_KEY[] = "runfold.reason.";

static void write_text(rf_text *out, const char *prefix, const char *text) {
    const int32_t size = (int32_t)(strlen(prefix) + strlen(text));
    rf_text_add(out, (const char *)&size, sizeof size);
    rf_text_printf(out, "%s%s", prefix, text);
}

rf_status rf_metadata_write(rf_context *cx, rf_arena *arena, rf_goal goal, const rf_field *fields,
                            const char *const *notes, int field_count, rf_string *out) {
    rf_text text = rf_text_make(cx, arena);
    const int32_t pair_count = field_count + 2;
    rf_text_add(&text, (const char *)&pair_count, sizeof pair_count);
    write_text(&text, "", FORMAT_KEY);
    write_text(&text, "", FORMAT);
    write_text(&text, "", "runfold.goal");
    write_text(&text, "", rf_goal_names[goal]);
    for (int i = 0; i < field_count; i++) {
        write_text(&text, REASON_KEY, fields[i].name);
        write_text(&text, "", notes[i]);
    }
    *out = (rf_string){text.bytes.data, text.bytes.size};
    return text.status;
}

static int32_t read_count(const char **next) {
    int32_t count;
    memcpy(&count, *next, sizeof count);
    *next += sizeof count;
    return count < 0 ? 0 : count;
}

static rf_string read_text(const char **next) {
    const int32_t size = read_count(next);
    *next += size;
    return (rf_string){*next - size, size};
}

static bool is(rf_string text, const char *prefix, const char *rest) {
    const size_t first = strlen(prefix), second = strlen(rest);
    return (size_t)text.size == first + second && memcmp(text.bytes, prefix, first) == 0 &&
           memcmp(text.bytes + first, rest, second) == 0;
}

/* A note comes from a file and goes into reports, so only plain ASCII is believed. */
static bool is_plain(rf_string text) {
    for (int64_t i = 0; i < text.size; i++)
        if (text.bytes[i] < ' ' || text.bytes[i] > '~')
            return false;
    return true;
}

rf_status rf_metadata_read_notes(rf_context *cx, rf_arena *arena, const char *metadata,
                                 const rf_type *schema, const char ***out) {
    RF_NEW(cx, arena, *out, schema->child_count);
    bool is_known = false;
    int field = 0;
    for (int32_t pairs = metadata ? read_count(&metadata) : 0; pairs > 0; pairs--) {
        const rf_string key = read_text(&metadata), value = read_text(&metadata);
        if (is(key, "", FORMAT_KEY))
            is_known = is(value, "", FORMAT);
        if (!is_known || field == schema->child_count ||
            !is(key, REASON_KEY, schema->children[field].name))
            continue;
        if (is_plain(value))
            RF_NEED((*out)[field] = rf_arena_text(cx, arena, value.bytes, value.size));
        field++;
    }
    return RF_OK;
}
