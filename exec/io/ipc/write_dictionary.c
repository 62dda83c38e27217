#include "exec/io/ipc/write_dictionary.h"

#include <inttypes.h>

#include "kernels/arrow/schema.h"
#include "kernels/column/builder.h"

int64_t rf_ipc_dictionary_size(const rf_ipc_dictionary *dictionary) {
    return dictionary->values ? rf_groups_count(dictionary->values) : 0;
}

void rf_ipc_dictionary_clear(rf_ipc_dictionary *dictionary) {
    rf_arena_reset(dictionary->arena);
    dictionary->values = NULL;
    dictionary->codes = (rf_buffer){0};
}

rf_status rf_ipc_dictionary_add(rf_context *cx, rf_arena *scratch, rf_ipc_dictionary *dictionary,
                                const rf_vector *values) {
    rf_arena *arena = dictionary->arena;
    if (!dictionary->values)
        RF_TRY(rf_groups_create(cx, arena, &dictionary->type, 1, true, &dictionary->values));
    const int64_t size = values->count * (int64_t)sizeof(int32_t);
    dictionary->codes.size = 0;
    RF_TRY(rf_buffer_reserve(cx, arena, &dictionary->codes, size));
    dictionary->codes.size = size;

    int32_t *codes = dictionary->codes.data;
    const rf_column column = rf_column_flat(*values);
    if (values->count)
        RF_TRY(rf_groups_assign(cx, scratch, dictionary->values, &column, NULL, codes));
    dictionary->keeps_codes = true;
    for (int64_t i = 0; i < values->count; i++)
        dictionary->keeps_codes &= codes[i] == i;
    return RF_OK;
}

bool rf_ipc_dictionary_keeps_order(const rf_ipc_dictionary *dictionary) {
    const int32_t *codes = dictionary->codes.data;
    for (int64_t i = 1; i < dictionary->codes.size / (int64_t)sizeof *codes; i++)
        if (codes[i] < codes[i - 1])
            return false;
    return true;
}

rf_status rf_ipc_dictionary_translate(rf_context *cx, rf_arena *arena,
                                      const rf_ipc_dictionary *dictionary, rf_lane lane,
                                      int64_t count, const void **codes) {
    if (dictionary->keeps_codes)
        return RF_OK;
    const int32_t *table = dictionary->codes.data;
    void *translated = rf_arena_values(cx, arena, count, (size_t)rf_lane_width(lane));
    RF_NEED(translated);
    for (int64_t i = 0; i < count; i++) {
        const int32_t code = table[rf_lane_load(*codes, lane, i)];
        rf_lane_store(translated, lane, i, code);
        if (rf_lane_load(translated, lane, i) != code)
            return RF_FAIL(cx, RF_ERROR_OVERFLOW,
                           "its dictionaries hold %" PRId64 " values together, too many for %d-bit "
                           "codes: use wider codes, or the stream format",
                           rf_ipc_dictionary_size(dictionary), 8 * rf_lane_width(lane));
    }
    *codes = translated;
    return RF_OK;
}

rf_status rf_ipc_dictionary_values(rf_context *cx, rf_arena *arena,
                                   const rf_ipc_dictionary *dictionary, rf_array *out) {
    rf_array model;
    rf_vector values;
    RF_TRY(rf_array_empty(cx, arena, dictionary->type, NULL, &model));
    const int64_t count = rf_ipc_dictionary_size(dictionary);
    *out = model;
    if (count == 0)
        return RF_OK;
    RF_TRY(rf_groups_keys(cx, arena, dictionary->values, 0, 0, count, &values));
    const rf_column column = rf_column_flat(values);
    RF_TRY(rf_array_from_column(cx, arena, &column, NULL, out));
    if (!rf_same_model(&model, out))
        return RF_FAIL(cx, RF_ERROR_OVERFLOW,
                       "a dictionary of %s outgrows its 32-bit offsets: use a large type",
                       rf_type_name(dictionary->type).text);
    return RF_OK;
}
