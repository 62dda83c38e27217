/* Functions that make new strings. Each writes its wanted entries one after the other into one
 * buffer, and points at them when it has stopped growing. */
#include <locale.h>
#include <wctype.h>

#include "kernels/base/utf8.h"
#include "kernels/functions/builtin.h"
#include "kernels/functions/characters.h"
#include "kernels/functions/kernel.h"

typedef struct writer {
    rf_context *cx;
    rf_arena *arena;
    const rf_call *call;
    rf_buffer bytes;
    const int64_t *numbers; /* the second argument, if it is an integer */
    locale_t unicode;       /* made when the first letter outside ASCII changes its case */
} writer;

RF_INLINE rf_status reserve(writer *out, int64_t size, char **at) {
    RF_TRY(rf_buffer_reserve(out->cx, out->arena, &out->bytes, size));
    *at = (char *)out->bytes.data + out->bytes.size;
    out->bytes.size += size;
    return RF_OK;
}

RF_INLINE rf_status append(writer *out, rf_string text) {
    char *at;
    RF_TRY(reserve(out, text.size, &at));
    memcpy(at, text.bytes, (size_t)text.size);
    return RF_OK;
}

/* Calls `write` for each wanted entry. */
RF_INLINE rf_status write_all(rf_context *cx, rf_arena *arena, const rf_call *call,
                              rf_status (*write)(writer *, int64_t), rf_vector *out) {
    writer to = {.cx = cx, .arena = arena, .call = call};
    rf_string *results = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(results);
    RF_TRY(rf_buffer_reserve(cx, arena, &to.bytes, 32 * call->count));
    if (call->arg_count > 1 && call->args[1].type->id == RF_TYPE_INTEGER)
        RF_TRY(rf_read_integers(cx, arena, &call->args[1], &to.numbers));
    rf_status status = RF_OK;
    for (int64_t i = 0; i < call->count && status == RF_OK; i++) {
        const int64_t start = to.bytes.size;
        status = rf_bit_or_all(call->wanted, i) ? write(&to, i) : RF_OK;
        results[i].size = to.bytes.size - start;
    }
    if (to.unicode)
        freelocale(to.unicode);
    RF_TRY(status);
    const char *next = to.bytes.data;
    for (int64_t i = 0; i < call->count; next += results[i++].size)
        results[i].bytes = next;
    return RF_OK;
}

RF_INLINE rf_status write_joined(writer *out, int64_t i) {
    for (const rf_vector *arg = out->call->args; arg < out->call->args + out->call->arg_count;
         arg++)
        if (rf_vector_is_valid(arg, i * rf_step(arg)))
            RF_TRY(append(out, rf_string_at(arg, i)));
    return RF_OK;
}

static rf_status concat(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return write_all(cx, arena, call, write_joined, out);
}

static rf_status append_character(writer *out, uint32_t code) {
    const int size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char *at;
    RF_TRY(reserve(out, size, &at));
    for (int i = size - 1; i > 0; i--, code >>= 6)
        at[i] = (char)(0x80 | (code & 0x3F));
    at[0] = (char)(size > 1 ? 0xFF00U >> size | code : code);
    return RF_OK;
}

static rf_status write_unicode_case(writer *out, rf_string text, bool upper) {
    if (!out->unicode && !(out->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        return RF_FAIL(out->cx, RF_ERROR_UNSUPPORTED,
                       "changing the case of letters outside ASCII needs the locale C.UTF-8");
    for (int64_t at = 0; at < text.size;) {
        uint32_t code;
        const int size = rf_utf8_decode(text.bytes + at, text.size - at, &code);
        if (size == 0) /* only under a null */
            break;
        at += size;
        RF_TRY(append_character(out, upper ? towupper_l(code, out->unicode)
                                           : towlower_l(code, out->unicode)));
    }
    return RF_OK;
}

/* Changes the case of the 26 letters from `first` on. */
RF_INLINE void flip_letters(rf_string text, char first, char *restrict out) {
    for (int64_t i = 0; i < text.size; i++)
        out[i] = (char)(text.bytes[i] ^ ((uint8_t)(text.bytes[i] - first) < 26 ? 'a' - 'A' : 0));
}

static rf_status write_case(writer *out, int64_t i) {
    const rf_string text = rf_string_at(out->call->args, i);
    const char first = (char)rf_variant(out->call);
    if (!rf_is_ascii(text))
        return write_unicode_case(out, text, first == 'a');
    char *at;
    RF_TRY(reserve(out, text.size, &at));
    flip_letters(text, first, at);
    return RF_OK;
}

/* ASCII keeps its size, so adjacent strings change in one loop. */
static rf_status change_case(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_string *texts = call->args->data;
    rf_string *results = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(results);
    for (int64_t i = 0, end = 0; i < call->count;) {
        const rf_string all = rf_take_adjacent(texts, call->count, &end);
        if (!rf_is_ascii(all))
            return write_all(cx, arena, call, write_case, out);
        char *bytes = rf_arena_bytes(cx, arena, all.size);
        RF_NEED(bytes);
        flip_letters(all, (char)rf_variant(call), bytes);
        for (; i < end; i++)
            results[i] = (rf_string){bytes + (texts[i].bytes - all.bytes), texts[i].size};
    }
    return RF_OK;
}

static rf_status write_replaced(writer *out, int64_t i) {
    const rf_vector *args = out->call->args;
    const rf_string text = rf_string_at(&args[0], i), old = rf_string_at(&args[1], i);
    int64_t from = 0;
    for (int64_t at; old.size > 0 && (at = rf_string_find(text, from, old)) >= 0;
         from = at + old.size) {
        RF_TRY(append(out, rf_string_part(text, from, at)));
        RF_TRY(append(out, rf_string_at(&args[2], i)));
    }
    return append(out, rf_string_part(text, from, text.size));
}

static rf_status replace(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return write_all(cx, arena, call, write_replaced, out);
}

static rf_status append_copies(writer *out, rf_string text, int64_t copies) {
    int64_t size;
    if (__builtin_mul_overflow(text.size, rf_max64(copies, 0), &size) || size > INT32_MAX)
        return RF_FAIL(out->cx, RF_ERROR_VALUE, "%lld copies of %lld bytes are more than 2 GiB",
                       (long long)copies, (long long)text.size);
    char *at;
    RF_TRY(reserve(out, size, &at));
    if (text.size == 1)
        memset(at, *text.bytes, (size_t)size);
    for (int64_t done = 0; done < size && text.size > 1; done += text.size)
        memcpy(at + done, text.bytes, (size_t)text.size);
    return RF_OK;
}

enum { REPEAT, PAD_LEFT, PAD_RIGHT };

static rf_status write_repeated(writer *out, int64_t i) {
    const rf_vector *args = out->call->args;
    const int variant = rf_variant(out->call);
    const int64_t count = rf_max64(out->numbers[i * rf_step(&args[1])], 0);
    rf_string text = rf_string_at(&args[0], i);
    if (variant == REPEAT)
        return append_copies(out, text, count);
    const rf_string fill = rf_string_at(&args[2], i);
    text.size = rf_skip_characters(text, 0, count);
    const int64_t missing = count - rf_character_count(text), each = rf_character_count(fill);
    if (missing == 0)
        return append(out, text);
    if (each == 0)
        return RF_FAIL(out->cx, RF_ERROR_VALUE, "cannot pad with an empty string");
    RF_TRY(variant == PAD_RIGHT ? append(out, text) : RF_OK);
    RF_TRY(append_copies(out, fill, missing / each));
    RF_TRY(append(out, rf_string_part(fill, 0, rf_skip_characters(fill, 0, missing % each))));
    return variant == PAD_LEFT ? append(out, text) : RF_OK;
}

static rf_status repeat(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return write_all(cx, arena, call, write_repeated, out);
}

const rf_builtin rf_rewrite_builtins[] = {
    {{"||", concat, .takes_constants = true, .never_fails = true}, "aa", &rf_type_string, 0},
    {{"concat", concat, .sees_nulls = true, .takes_constants = true, .never_fails = true},
     "a*",
     &rf_type_string,
     0},
    {{"lower", change_case, .never_fails = true}, "s", &rf_type_string, 'A'},
    {{"upper", change_case, .never_fails = true}, "s", &rf_type_string, 'a'},
    {{"replace", replace, .takes_constants = true, .never_fails = true}, "sss", &rf_type_string, 0},
    {{"repeat", repeat, .takes_constants = true}, "si", &rf_type_string, REPEAT},
    {{"lpad", repeat, .takes_constants = true}, "sis", &rf_type_string, PAD_LEFT},
    {{"rpad", repeat, .takes_constants = true}, "sis", &rf_type_string, PAD_RIGHT},
    {.parameters = NULL},
};
