/* Functions that measure a string or give a part of it. A part points into its argument, so no byte
 * is copied. Positions count characters, from 1. */
#include "kernels/functions/builtin.h"
#include "kernels/functions/characters.h"
#include "kernels/functions/kernel.h"

static rf_status size(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_string *texts = call->args->data;
    int64_t *sizes;
    RF_ALLOC(cx, arena, sizes, call->count);
    for (int64_t i = 0, count = call->count; i < count; i++)
        sizes[i] = texts[i].size;
    return rf_give_integers(cx, arena, call, sizes, out);
}

static rf_status length(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_string *texts = call->args->data;

    int64_t *lengths;
    RF_ALLOC(cx, arena, lengths, call->count);
    for (int64_t i = 0, end = 0, count = call->count; i < count;) {
        const bool is_plain = rf_is_ascii(rf_take_adjacent(texts, count, &end));
        for (; i < end; i++)
            lengths[i] = is_plain ? texts[i].size : rf_character_count(texts[i]);
    }
    return rf_give_integers(cx, arena, call, lengths, out);
}

/* Beyond any string's length, and small enough to add and negate. */
#define FAR (INT64_C(1) << 60)

RF_INLINE int64_t near(int64_t number) {
    return rf_min64(rf_max64(number, -FAR), FAR);
}

/* A negative start counts from the end, and a negative count reaches back. Start 0 is the place
 * before the first character. */
RF_INLINE rf_string substring_of(rf_string text, int64_t start, int64_t count) {
    const int64_t from = start < 0 ? rf_character_count(text) + start : start - 1;
    const int64_t first = rf_max64(from + rf_min64(count, 0), 0);
    const int64_t end = rf_max64(from + rf_max64(count, 0), 0);
    const int64_t at = rf_skip_characters(text, 0, first);
    return rf_string_part(text, at, rf_skip_characters(text, at, end - first));
}

/* Where to cut for `count` characters before the cut or, if `from_end`, after it. */
RF_INLINE int64_t cut_at(rf_string text, int64_t count, bool from_end) {
    return from_end ? rf_max64(rf_back_characters(text, text.size, count), 0)
                    : rf_skip_characters(text, 0, count);
}

enum { SUBSTRING, LEFT, RIGHT, BOTH };

static rf_status part(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    static const int64_t rest = 4 * FAR;
    const int variant = rf_variant(call);
    const rf_vector texts = call->args[0];
    const bool counted = call->arg_count > 2;
    const int64_t *numbers, *counts = &rest, number_step = rf_step(&call->args[1]);
    const int64_t count_step = counted && rf_step(&call->args[2]);
    RF_TRY(rf_read_integers(cx, arena, &call->args[1], &numbers));
    if (counted)
        RF_TRY(rf_read_integers(cx, arena, &call->args[2], &counts));
    rf_string *parts = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(parts);
    for (int64_t i = 0; i < out->count; i++) {
        const rf_string text = rf_string_at(&texts, i);
        const int64_t number = near(numbers[i * number_step]),
                      count = number < 0 ? -number : number;
        if (variant == SUBSTRING)
            parts[i] = substring_of(text, number, counted ? near(counts[i * count_step]) : rest);
        else if (variant == LEFT)
            parts[i] = rf_string_part(text, 0, cut_at(text, count, number < 0));
        else
            parts[i] = rf_string_part(text, cut_at(text, count, number >= 0), text.size);
    }
    return RF_OK;
}

/* Whether the character in bytes [first, end) is one of `set`. */
RF_INLINE bool is_among(rf_string text, int64_t first, int64_t end, rf_string set) {
    if (set.size == 1)
        return text.bytes[first] == *set.bytes;
    return rf_string_find(set, 0, rf_string_part(text, first, end)) >= 0;
}

static rf_status trim(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int side = rf_variant(call);
    rf_string *parts = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(parts);
    for (int64_t i = 0; i < call->count; i++) {
        const rf_string set =
            call->arg_count > 1 ? rf_string_at(&call->args[1], i) : (rf_string){" ", 1};
        rf_string text = rf_string_at(&call->args[0], i);
        while (side != RIGHT && text.size > 0) {
            const int64_t end = rf_skip_characters(text, 0, 1);
            if (!is_among(text, 0, end, set))
                break;
            text = rf_string_part(text, end, text.size);
        }
        while (side != LEFT && text.size > 0) {
            const int64_t first = rf_back_characters(text, text.size, 1);
            if (!is_among(text, first, text.size, set))
                break;
            text.size = first;
        }
        parts[i] = text;
    }
    return RF_OK;
}

/* Field `number` of the text, counting from the end if negative. Without a separator, each
 * character is a field. */
static rf_string field_of(rf_string text, rf_string separator, int64_t number) {
    if (separator.size == 0)
        return substring_of(text, number, 1);
    if (number < 0) {
        number += 2;
        for (int64_t at = 0; (at = rf_string_find(text, at, separator)) >= 0; at += separator.size)
            number++;
    }
    for (int64_t first = 0; number > 0; number--) {
        const int64_t end = rf_string_find(text, first, separator);
        if (number == 1)
            return rf_string_part(text, first, end < 0 ? text.size : end);
        if (end < 0)
            break;
        first = end + separator.size;
    }
    return (rf_string){"", 0};
}

static rf_status split_part(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_vector *args = call->args;
    const int64_t *numbers;
    RF_TRY(rf_read_integers(cx, arena, &args[2], &numbers));
    rf_string *parts = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(parts);
    for (int64_t i = 0; i < call->count; i++)
        parts[i] = field_of(rf_string_at(&args[0], i), rf_string_at(&args[1], i),
                            near(numbers[i * rf_step(&args[2])]));
    return RF_OK;
}

const rf_builtin rf_string_builtins[] = {
    {{"length", length, .never_fails = true}, "s", &rf_type_int64, 0},
    {{"strlen", size, .never_fails = true}, "b", &rf_type_int64, 0},
    {{"substring", part, .takes_constants = true, .never_fails = true},
     "si?i",
     &rf_type_string,
     SUBSTRING},
    {{"left", part, .takes_constants = true, .never_fails = true}, "si", &rf_type_string, LEFT},
    {{"right", part, .takes_constants = true, .never_fails = true}, "si", &rf_type_string, RIGHT},
    {{"trim", trim, .takes_constants = true, .never_fails = true}, "s?s", &rf_type_string, BOTH},
    {{"ltrim", trim, .takes_constants = true, .never_fails = true}, "s?s", &rf_type_string, LEFT},
    {{"rtrim", trim, .takes_constants = true, .never_fails = true}, "s?s", &rf_type_string, RIGHT},
    {{"split_part", split_part, .takes_constants = true, .never_fails = true},
     "ssi",
     &rf_type_string,
     0},
    {.parameters = NULL},
};
