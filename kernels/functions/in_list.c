/* The options of IN start with its items as text, which identifies the list and describes it in
 * plans. The set that the kernel reads follows, at the next aligned byte. */
#include "kernels/functions/in_list.h"

#include <string.h>

#include "kernels/base/format.h"
#include "kernels/compute/groups.h"
#include "kernels/compute/members.h"
#include "kernels/functions/kernel.h"

/* Up to these lengths, comparing with each item is faster than a look-up. */
enum { SHORT_LIST = 8, SHORT_FLOAT_LIST = 16 };
/* A table of this many bits still lies in the L2 cache. */
enum { MOST_MEMBER_BITS = 1 << 20 };

typedef struct item_set {
    int64_t count;
    rf_value least, greatest;
    const rf_vector *items;  /* of one entry each, for a short list */
    rf_members members;      /* for a long one of integers that lie close together */
    const rf_groups *groups; /* for any other */
} item_set;

typedef struct list_options {
    int64_t set_offset;
    char text[];
} list_options;

static rf_status compare_with_each(rf_context *cx, rf_arena *arena, const rf_call *call,
                                   const item_set *set, uint64_t *found) {
    const int64_t words = rf_word_count(call->count);
    rf_vector values, equal;
    RF_TRY(rf_vector_to_computable(cx, arena, call->args, &values));
    memset(found, 0, (size_t)words * sizeof *found);
    for (int64_t i = 0; i < set->count; i++) {
        RF_TRY(rf_call_pair(cx, arena, &rf_function_compare[RF_EQ], call, values, set->items[i],
                            &equal));
        for (int64_t word = 0; word < words; word++)
            found[word] |= rf_stepped_word(equal.data, (int)rf_step(&equal), word);
    }
    return RF_OK;
}

/* Most strings have a size that no item has, which one shift tells. */
static void compare_strings(const rf_call *call, const item_set *set, uint64_t *found) {
    const rf_string *texts = call->args->data;
    uint64_t sizes = 0;
    for (int64_t item = 0; item < set->count; item++)
        sizes |= UINT64_C(1) << (rf_string_at(&set->items[item], 0).size & 63);
    for (int64_t word = 0; word < rf_word_count(call->count); word++, texts += 64) {
        uint64_t likely = 0, equal = 0;
        for (int64_t i = rf_min64(call->count - word * 64, 64); i-- > 0;)
            likely = likely << 1 | (sizes >> (texts[i].size & 63) & 1);
        for (; likely; likely &= likely - 1)
            for (int64_t item = 0; item < set->count; item++)
                if (rf_string_equal(texts[__builtin_ctzll(likely)],
                                    rf_string_at(&set->items[item], 0)))
                    equal |= likely & -likely;
        found[word] = equal;
    }
}

static const item_set *set_of(const list_options *options) {
    return (const void *)((const char *)options + options->set_offset);
}

static rf_status in_list(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const item_set *set = set_of(call->options);
    if (set->members.bits) {
        rf_call member = *call;
        member.options = &set->members;
        return rf_function_member.kernel(cx, arena, &member, out);
    }
    uint64_t *found = rf_vector_make(cx, arena, call->type, RF_LANE_BIT, call->count, out);
    RF_NEED(found);
    if (set->items && call->args->lane == RF_LANE_STRING) {
        compare_strings(call, set, found);
        return RF_OK;
    }
    if (set->items)
        return compare_with_each(cx, arena, call, set, found);
    const rf_column keys = rf_column_flat(*call->args);
    int32_t *ids;
    RF_ALLOC(cx, arena, ids, call->count);
    RF_TRY(rf_groups_find(cx, arena, set->groups, &keys, call->wanted, ids));
    cx->simd->compare->range(ids, RF_LANE_I32, call->count, 0, INT32_MAX, found);
    return RF_OK;
}

static void describe(const void *options, rf_text *out) {
    enum { SHOWN_BYTES = 200 };
    const char *text = ((const list_options *)options)->text;
    const char *cut =
        strnlen(text, SHOWN_BYTES) < SHOWN_BYTES ? NULL : strstr(text + SHOWN_BYTES, ", ");
    rf_text_add(out, text, cut ? cut - text : (int64_t)strlen(text));
    rf_text_printf(out, "%s", cut ? ", ..." : "");
}

static rf_status vector_of(rf_context *cx, rf_arena *arena, const rf_type *type,
                           const rf_value *items, int64_t count, rf_vector *out) {
    const rf_lane lane = rf_lane_is_integer(type->lane) ? RF_LANE_I128
                         : type->id == RF_TYPE_FLOAT    ? RF_LANE_F64
                                                        : type->lane;
    const size_t width = (size_t)rf_lane_width(lane);
    char *data = rf_vector_make(cx, arena, type, lane, count, out);
    RF_NEED(data);
    for (int64_t i = 0; i < count; i++)
        memcpy(data + (size_t)i * width, &items[i].integer, width);
    if (lane != RF_LANE_I128)
        return rf_vector_to_lane(cx, arena, out, type->lane, out);
    RF_TRY(rf_vector_to_computable(cx, arena, out, out));
    if (out->lane == RF_LANE_I64)
        out->bounds = rf_vector_measure(cx, out);
    return RF_OK;
}

static rf_status make_set(rf_context *cx, rf_arena *arena, const rf_type *type,
                          const rf_value *items, int64_t count, item_set *set) {
    *set = (item_set){.count = count, .least = items[0], .greatest = items[0]};
    for (const rf_value *item = items; item < items + count; item++) {
        set->least = rf_value_compare(type, item, &set->least) < 0 ? *item : set->least;
        set->greatest = rf_value_compare(type, item, &set->greatest) > 0 ? *item : set->greatest;
    }
    if (type->id == RF_TYPE_BOOL ||
        count <= (type->id == RF_TYPE_FLOAT ? SHORT_FLOAT_LIST : SHORT_LIST)) {
        rf_vector *vectors;
        RF_NEW(cx, arena, vectors, count);
        set->items = vectors;
        for (int64_t i = 0; i < count; i++)
            RF_TRY(rf_vector_repeat(cx, arena, type, items[i], 1, &vectors[i]));
        return RF_OK;
    }
    rf_groups *groups;
    rf_vector all;
    int32_t *ids;
    RF_TRY(vector_of(cx, arena, type, items, count, &all));
    if (all.bounds.known && (rf_i128)all.bounds.max - all.bounds.min < MOST_MEMBER_BITS)
        return rf_members_make(cx, arena, &all, all.bounds, &set->members);
    RF_TRY(rf_groups_create(cx, arena, &type, 1, false, &groups));
    RF_ALLOC(cx, arena, ids, count);
    const rf_column keys = rf_column_flat(all);
    set->groups = groups;
    return rf_groups_assign(cx, arena, groups, &keys, NULL, ids);
}

rf_status rf_in_list_bind(rf_context *cx, rf_arena *arena, const rf_type *type,
                          const rf_value *items, int64_t count, rf_bound_function *out,
                          size_t *options_size) {
    static const rf_function function = {
        .name = "in", .kernel = in_list, .never_fails = true, .describe = describe};
    rf_text text = rf_text_make(cx, arena);
    for (int64_t i = 0; i < count; i++) {
        rf_text_add(&text, ", ", 2);
        rf_format_quoted(&text, type, &items[i]);
    }
    RF_TRY(text.status);
    *options_size = sizeof(list_options) + (size_t)text.bytes.size;
    const int64_t set_word = (int64_t)(*options_size / sizeof(int64_t)) + 1;
    int64_t *words;
    RF_NEW(cx, arena, words, set_word + (int64_t)(sizeof(item_set) / sizeof(int64_t)));
    list_options *options = (list_options *)words;
    options->set_offset = set_word * (int64_t)sizeof(int64_t);
    memcpy(options->text, rf_text_get(&text), (size_t)text.bytes.size);
    *out = (rf_bound_function){.function = &function, .type = &rf_type_bool, .options = options};
    return make_set(cx, arena, type, items, count, (item_set *)(words + set_word));
}

bool rf_in_list_range(const rf_function *function, const void *options, rf_value *least,
                      rf_value *greatest) {
    if (function->kernel != in_list)
        return false;
    *least = set_of(options)->least;
    *greatest = set_of(options)->greatest;
    return true;
}
