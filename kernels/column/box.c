/* Boxes are opened a value at a time, so their fields and items may be in any encoding. The
 * recursion is as deep as the type. */
#include "kernels/column/box.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kernels/column/builder.h"

/* The fields of a struct, or the items of a list. */
typedef struct parts {
    const rf_array *children;
    int64_t first, count;
    bool is_list;
} parts;

static parts open_box(rf_box box) {
    const rf_array *array = box.array;
    parts out = {array->children, array->offset + box.row, array->type->child_count,
                 array->layout == RF_LAYOUT_LIST};
    if (out.is_list)
        rf_array_items(array, box.row, &out.first, &out.count);
    return out;
}

static const rf_array *part_array(const parts *box, int64_t i) {
    return &box->children[box->is_list ? 0 : i];
}

static int64_t part_row(const parts *box, int64_t i) {
    return box->first + (box->is_list ? i : 0);
}

static rf_value part(const parts *box, int64_t i) {
    return rf_array_get(part_array(box, i), part_row(box, i));
}

/* How many parts from `i` on are known to be the same value: items may lie in one long run. */
static int64_t repeats(const parts *box, int64_t i) {
    if (!box->is_list)
        return 1;
    if (box->children->layout == RF_LAYOUT_NULL)
        return box->count - i;
    return rf_min64(rf_array_reach(box->children, box->first + i, 1), box->count - i);
}

int rf_box_compare(rf_box a, rf_box b) {
    const parts x = open_box(a), y = open_box(b);
    for (int64_t i = 0; i < x.count && i < y.count; i += rf_min64(repeats(&x, i), repeats(&y, i))) {
        const rf_value p = part(&x, i), q = part(&y, i);
        const int order = p.is_null || q.is_null
                              ? p.is_null - q.is_null
                              : rf_value_compare(part_array(&x, i)->type, &p, &q);
        if (order)
            return order;
    }
    return (x.count > y.count) - (x.count < y.count);
}

static bool identical(const rf_array *a, int64_t a_row, const rf_array *b, int64_t b_row) {
    a = rf_array_resolve(a, &a_row);
    b = rf_array_resolve(b, &b_row);
    if (!a || !b)
        return a == b;
    if (a->type->lane == RF_LANE_BOX)
        return rf_box_identical((rf_box){a, a_row}, (rf_box){b, b_row});
    if (rf_lane_is_float(a->type->lane)) {
        const int64_t width = rf_lane_width(a->lane);
        return memcmp((const char *)a->data + (a->offset + a_row) * width,
                      (const char *)b->data + (b->offset + b_row) * width, (size_t)width) == 0;
    }
    const rf_value p = rf_array_get(a, a_row), q = rf_array_get(b, b_row);
    return rf_value_compare(a->type, &p, &q) == 0;
}

bool rf_box_identical(rf_box a, rf_box b) {
    if (a.array == b.array && a.row == b.row)
        return true;
    const parts x = open_box(a), y = open_box(b);
    if (x.count != y.count)
        return false;
    for (int64_t i = 0; i < x.count; i += rf_min64(repeats(&x, i), repeats(&y, i)))
        if (!identical(part_array(&x, i), part_row(&x, i), part_array(&y, i), part_row(&y, i)))
            return false;
    return true;
}

static uint64_t hash_value(const rf_type *type, rf_value value, uint64_t seed) {
    if (value.is_null)
        return XXH3_64bits_withSeed("", 0, ~seed);
    if (type->lane == RF_LANE_BOX)
        return rf_box_hash(value.box, seed);
    if (type->lane == RF_LANE_STRING)
        return XXH3_64bits_withSeed(value.string.bytes, (size_t)value.string.size, seed);
    if (!rf_lane_is_float(type->lane))
        return XXH3_64bits_withSeed(&value.integer, sizeof value.integer, seed);
    const double real = isnan(value.real) ? NAN : value.real + 0.0; /* -0.0 + 0.0 is 0.0 */
    return XXH3_64bits_withSeed(&real, sizeof real, seed);
}

/* Each stretch of equal parts is hashed once, with its place, however it is stored. */
uint64_t rf_box_hash(rf_box box, uint64_t seed) {
    const parts x = open_box(box);
    uint64_t hash = XXH3_64bits_withSeed(&x.count, sizeof x.count, seed), previous = 0;
    for (int64_t i = 0; i < x.count; i += repeats(&x, i)) {
        const uint64_t words[2] = {hash_value(part_array(&x, i)->type, part(&x, i), 0),
                                   (uint64_t)i};
        if (i == 0 || words[0] != previous)
            hash = XXH3_64bits_withSeed(words, sizeof words, hash);
        previous = words[0];
    }
    return hash;
}

static int64_t type_size(const rf_type *type) {
    int64_t size = 1 + rf_lane_width(type->lane);
    if (type->id == RF_TYPE_STRUCT)
        for (int i = 0; i < type->child_count; i++)
            size += type_size(type->children[i].type);
    return size + (type->form == RF_FORM_FIXED ? type->fixed_size : 0);
}

int64_t rf_box_size(rf_box box) {
    const parts x = open_box(box);
    rf_i128 size = 0;
    for (int64_t i = 0, count; i < x.count && size < RF_BOX_SIZE_CAP; i += count) {
        const rf_type *type = part_array(&x, i)->type;
        int64_t each = type_size(type);
        if (type->lane == RF_LANE_STRING || type->lane == RF_LANE_BOX) {
            const rf_value value = part(&x, i);
            if (!value.is_null)
                each += type->lane == RF_LANE_BOX ? rf_box_size(value.box) : value.string.size;
            count = repeats(&x, i);
        } else {
            count = x.is_list ? x.count : 1;
        }
        size += (rf_i128)each * count;
    }
    return size < RF_BOX_SIZE_CAP ? (int64_t)size : RF_BOX_SIZE_CAP;
}

rf_status rf_boxes_keep(rf_context *cx, rf_arena *arena, const rf_vector *vector, rf_vector *out) {
    const rf_column column = rf_column_flat(*vector);
    rf_array *array;
    RF_NEW(cx, arena, array, 1);
    RF_TRY(rf_array_from_column(cx, arena, &column, NULL, array));
    return rf_array_values(cx, arena, array, out);
}
