/* Looking for text in text: LIKE, and the functions that are its simple cases.
 *
 * A pattern is cut at each % into pieces. The first must start the text and the last must end it.
 * Each one between takes its leftmost place after the one before, which leaves the most room for
 * the rest, so nothing is ever tried twice:
 *
 *     ab%c_d%e    starts with "ab", ends with "e", and has "c_d" between them
 *
 * The cost is linear in the text, times the length of the longest inner piece that has a _. */
#include "kernels/functions/builtin.h"
#include "kernels/functions/characters.h"
#include "kernels/functions/kernel.h"
#include "kernels/functions/sieve.h"

/* Whether the needle's bytes, of which there are some, stand at `at`. */
RF_INLINE bool stands_at(const char *at, rf_string needle) {
    const int64_t size = needle.size;
    if (size > 16)
        return *at == *needle.bytes && memcmp(at, needle.bytes, (size_t)size) == 0;
    const char *bytes = needle.bytes;
    if (size >= 8)
        return !((rf_load_word(at) ^ rf_load_word(bytes)) |
                 (rf_load_word(at + size - 8) ^ rf_load_word(bytes + size - 8)));
    if (size >= 4)
        return !((rf_load_half(at) ^ rf_load_half(bytes)) |
                 (rf_load_half(at + size - 4) ^ rf_load_half(bytes + size - 4)));
    return !((at[0] ^ bytes[0]) | (at[size / 2] ^ bytes[size / 2]) |
             (at[size - 1] ^ bytes[size - 1]));
}

/* Tests eight places at once for the needle's first and last byte. The C library's search is linear
 * for any needle, but takes longer to start than this takes to finish on a short one. */
RF_INLINE int64_t find(rf_string text, int64_t from, rf_string needle) {
    enum { SHORT_NEEDLE = 32 };
    const int64_t last = text.size - needle.size;
    if (from > last || needle.size == 0)
        return from > last ? -1 : from;
    if (needle.size > SHORT_NEEDLE) {
        const char *found = memmem(text.bytes + from, (size_t)(text.size - from), needle.bytes,
                                   (size_t)needle.size);
        return found ? found - text.bytes : -1;
    }
    if (last - from < 7) {
        for (; from <= last; from++)
            if (stands_at(text.bytes + from, needle))
                return from;
        return -1;
    }
    const uint64_t ones = RF_HIGH_BITS >> 7, heads = ones * (uint8_t)needle.bytes[0],
                   tails = ones * (uint8_t)needle.bytes[needle.size - 1];
    for (; from <= last; from += 8) {
        from = rf_min64(from, last - 7);
        const char *at = text.bytes + from;
        const uint64_t differs =
            (rf_load_word(at) ^ heads) | (rf_load_word(at + needle.size - 1) ^ tails);
        for (uint64_t hits = (differs - ones) & ~differs & RF_HIGH_BITS; hits; hits &= hits - 1)
            if (stands_at(at + __builtin_ctzll(hits) / 8, needle))
                return from + __builtin_ctzll(hits) / 8;
    }
    return -1;
}

int64_t rf_string_find(rf_string text, int64_t from, rf_string needle) {
    return find(text, from, needle);
}

enum { STARTS_WITH, ENDS_WITH, CONTAINS };

RF_INLINE bool has(rf_string text, rf_string needle, int where) {
    if (where == CONTAINS)
        return find(text, 0, needle) >= 0;
    const int64_t spare = text.size - needle.size;
    return needle.size == 0 ||
           (spare >= 0 && stands_at(text.bytes + (where == ENDS_WITH ? spare : 0), needle));
}

static rf_status search(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_vector texts = call->args[0], needles = call->args[1];
    const int where = rf_variant(call);
    bool *found;
    RF_ALLOC(cx, arena, found, call->count);
    const bool sieves = where == CONTAINS && !rf_step(&needles);
    RF_TRY(rf_sieve(cx, arena, &texts, call->count,
                    sieves ? rf_string_at(&needles, 0) : (rf_string){"", 0}, false, found));
    for (int64_t i = 0, count = call->count; i < count; i++)
        found[i] = found[i] && has(rf_string_at(&texts, i), rf_string_at(&needles, i), where);
    return rf_give_flags(cx, arena, call, found, out);
}

static rf_status position(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    int64_t *positions;
    RF_ALLOC(cx, arena, positions, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const rf_string text = rf_string_at(&call->args[0], i);
        const int64_t at = find(text, 0, rf_string_at(&call->args[1], i));
        positions[i] = at < 0 ? 0 : rf_character_count(rf_string_part(text, 0, at)) + 1;
    }
    return rf_give_integers(cx, arena, call, positions, out);
}

typedef struct piece {
    rf_string text;
    bool is_literal;
} piece;

typedef struct pattern {
    piece *pieces;
    int64_t count;
    char *bytes;
} pattern;

/* False if the pattern ends with its escape character. */
static bool compile(rf_string source, rf_string escape, pattern *out) {
    char *next = out->bytes;
    piece *last = out->pieces;
    *last = (piece){{next, 0}, true};
    for (int64_t i = 0; i < source.size; i++) {
        const bool escaped =
            escape.size > 0 && has(rf_string_part(source, i, source.size), escape, STARTS_WITH);
        if (escaped && (i += escape.size) == source.size)
            return false;
        if (!escaped && source.bytes[i] == '%') {
            *++last = (piece){{next, 0}, true};
            continue;
        }
        const bool any = !escaped && source.bytes[i] == '_';
        *next++ = any ? RF_ANY_CHARACTER : source.bytes[i];
        last->text.size++;
        last->is_literal &= !any;
    }
    out->count = last - out->pieces + 1;
    return true;
}

/* Where a piece that starts at byte `at` ends, or -1 if it does not stand there. */
RF_INLINE int64_t match_at(rf_string text, int64_t at, const piece *wanted) {
    if (wanted->is_literal)
        return has(rf_string_part(text, at, text.size), wanted->text, STARTS_WITH)
                   ? at + wanted->text.size
                   : -1;
    for (int64_t i = 0; i < wanted->text.size; i++) {
        const char byte = wanted->text.bytes[i];
        if (at == text.size || (byte != RF_ANY_CHARACTER && byte != text.bytes[at]))
            return -1;
        for (at++;
             byte == RF_ANY_CHARACTER && at < text.size && rf_continues_character(text.bytes[at]);)
            at++;
    }
    return at;
}

/* Where the leftmost match from byte `from` on ends, or -1. */
RF_INLINE int64_t match_after(rf_string text, int64_t from, const piece *wanted) {
    const rf_string all = wanted->text;
    rf_string head = {all.bytes, wanted->is_literal ? all.size : 0};
    while (head.size < all.size && all.bytes[head.size] != RF_ANY_CHARACTER)
        head.size++;
    for (; (from = find(text, from, head)) >= 0;
         from = head.size ? from + 1 : rf_skip_characters(text, from, 1)) {
        const int64_t end = wanted->is_literal ? from + all.size : match_at(text, from, wanted);
        if (end >= 0 || from == text.size)
            return end;
    }
    return -1;
}

RF_INLINE bool matches(rf_string text, const pattern *compiled) {
    const piece *last = &compiled->pieces[compiled->count - 1];
    int64_t at = match_at(text, 0, compiled->pieces);
    if (at < 0 || compiled->count == 1)
        return at == text.size;
    const int64_t tail = last->is_literal
                             ? text.size - last->text.size
                             : rf_back_characters(text, text.size, rf_character_count(last->text));
    if (tail < at || match_at(text, tail, last) < 0)
        return false;
    text.size = tail;
    for (const piece *next = compiled->pieces + 1; next < last && at >= 0; next++)
        at = match_after(text, at, next);
    return at >= 0;
}

/* The longest of the pieces that may stand anywhere. */
static piece longest_inner_piece(const pattern *compiled) {
    piece longest = {{"", 0}, true};
    for (int64_t i = 1; i < compiled->count - 1; i++)
        if (compiled->pieces[i].text.size > longest.text.size)
            longest = compiled->pieces[i];
    return longest;
}

static rf_status like(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_vector texts = call->args[0], *sources = &call->args[1];
    const rf_vector *escapes = call->arg_count > 2 ? &call->args[2] : NULL;
    const bool varies = rf_step(sources) || (escapes && rf_step(escapes));
    int64_t longest = 0;
    for (int64_t i = 0; i < sources->count; i++)
        longest = rf_max64(longest, rf_string_at(sources, i).size);
    pattern compiled = {0};
    bool *found, *failed, valid = true;
    RF_ALLOC(cx, arena, compiled.pieces, longest + 1);
    RF_ALLOC(cx, arena, compiled.bytes, longest);
    RF_ALLOC(cx, arena, found, call->count);
    RF_ALLOC(cx, arena, failed, call->count);
    for (int64_t i = 0, count = call->count; i < count; i++) {
        if (i == 0 || varies) {
            const rf_string escape = escapes ? rf_string_at(escapes, i) : (rf_string){"", 0};
            valid = rf_character_count(escape) <= 1 &&
                    compile(rf_string_at(sources, i), escape, &compiled);
        }
        if (i == 0) {
            const piece needed = valid && !varies ? longest_inner_piece(&compiled) : (piece){0};
            RF_TRY(rf_sieve(cx, arena, &texts, count, needed.text, !needed.is_literal, found));
        }
        failed[i] = !valid;
        found[i] = found[i] && valid && matches(rf_string_at(&texts, i), &compiled);
    }
    RF_TRY(rf_check_flags(cx, arena, call, failed, RF_ERROR_VALUE,
                          "LIKE needs one escape character, which does not end the pattern"));
    return rf_give_flags(cx, arena, call, found, out);
}

enum { LIKE_BUILTIN, STARTS_WITH_BUILTIN };

rf_string rf_required_start(const rf_function *function, rf_string argument) {
    if (function == &rf_search_builtins[STARTS_WITH_BUILTIN].function)
        return argument;
    rf_string start = {argument.bytes, 0};
    while (function == &rf_search_builtins[LIKE_BUILTIN].function && start.size < argument.size &&
           argument.bytes[start.size] != '%' && argument.bytes[start.size] != '_')
        start.size++;
    return start;
}

const rf_builtin rf_search_builtins[] = {
    [LIKE_BUILTIN] = {{"like", like, .takes_constants = true, .never_fails = true},
                      "ss",
                      &rf_type_bool,
                      0},
    [STARTS_WITH_BUILTIN] = {{"starts_with", search, .takes_constants = true, .never_fails = true},
                             "ss",
                             &rf_type_bool,
                             STARTS_WITH},
    {{"like_escape", like, .takes_constants = true}, "sss", &rf_type_bool, 0},
    {{"ends_with", search, .takes_constants = true, .never_fails = true},
     "ss",
     &rf_type_bool,
     ENDS_WITH},
    {{"contains", search, .takes_constants = true, .never_fails = true},
     "ss",
     &rf_type_bool,
     CONTAINS},
    {{"strpos", position, .takes_constants = true, .never_fails = true}, "ss", &rf_type_int64, 0},
    {.parameters = NULL},
};
