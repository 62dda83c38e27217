/* String functions, against the same functions on arrays of characters. */
#include "tests/functions/fixture.h"

TestSuite(strings, .init = fixture_open, .fini = fixture_close);

enum { COUNT = 40, LONGEST = 48, ANY = 0, MANY = 1, FIRST_LETTER = 2 };
static const char *const alphabet[] = {"_", "%", "a", "b", "é", "語", "𐐨"};
static const char *const capitals[] = {"_", "%", "A", "B", "É", "語", "𐐀"};

/* Indices into the alphabet. */
typedef struct word {
    int count, letters[LONGEST];
} word;

static word random_letters(test_random *random, int longest, int first) {
    const int last = random_one_in(random, 2) ? FIRST_LETTER + 1 : RF_COUNT_OF(alphabet) - 1;
    word out = {.count = (int)random_between(random, 0, longest)};
    for (int i = 0; i < out.count; i++)
        out.letters[i] = (int)random_between(random, first, last);
    return out;
}

/* The characters [first, end) that the word has. */
static rf_value spell(const word *text, int first, int end, const char *const *letters) {
    char bytes[4 * LONGEST + 1], *next = bytes;
    for (int i = first < 0 ? 0 : first; i < end && i < text->count; i++)
        next = stpcpy(next, letters[text->letters[i]]);
    const rf_string string = {rf_arena_text(cx, arena, bytes, next - bytes), next - bytes};
    return (rf_value){.string = string};
}

static const rf_expr *literal(const word *text) {
    return constant(&rf_type_string, spell(text, 0, LONGEST, alphabet));
}

/* Often they lie end to end, as in an Arrow array, and sometimes all are ASCII. */
static rf_vector random_texts(test_random *random, word *words) {
    const bool are_ascii = random_one_in(random, 2);
    char *next = rf_arena_bytes(cx, arena, (int64_t)4 * LONGEST * COUNT);
    rf_value values[COUNT];
    for (int i = 0; i < COUNT; i++) {
        words[i] = random_letters(random, i % 2 ? LONGEST : 6, FIRST_LETTER);
        for (int j = 0; are_ascii && j < words[i].count; j++)
            words[i].letters[j] = FIRST_LETTER + words[i].letters[j] % 2;
        values[i] = spell(&words[i], 0, LONGEST, alphabet);
        if (!random_one_in(random, COUNT))
            values[i].string = rf_string_copy(next, values[i].string);
        next += values[i].string.size;
    }
    return vector_of(&rf_type_string, RF_LANE_STRING, values, COUNT);
}

/* matched[j]: whether the pattern so far matches the first j characters. */
static bool naive_like(const word *text, const word *pattern) {
    bool matched[LONGEST + 1] = {true};
    for (const int *next = pattern->letters; next < pattern->letters + pattern->count; next++) {
        for (int j = 1; j <= text->count && *next == MANY; j++)
            matched[j] |= matched[j - 1];
        for (int j = text->count; j >= 0 && *next != MANY; j--)
            matched[j] = j > 0 && matched[j - 1] && (*next == ANY || *next == text->letters[j - 1]);
    }
    return matched[text->count];
}

static bool stands_at(const word *text, int at, const word *needle) {
    return at >= 0 && at + needle->count <= text->count &&
           memcmp(text->letters + at, needle->letters, (size_t)needle->count * sizeof(int)) == 0;
}

Test(strings, like_matches_as_defined) {
    int matches = 0;
    for (uint64_t seed = 0; seed < 4000; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        word words[COUNT];
        const word pattern = random_letters(&random, 7, ANY);
        const rf_vector results =
            evaluate(call("like", column(0, &rf_type_string), literal(&pattern), NULL),
                     random_texts(&random, words));
        for (int i = 0; i < COUNT; i++) {
            const bool expected = naive_like(&words[i], &pattern);
            CHECK(rf_vector_get(&results, i).integer == expected, "seed %d, entry %d", (int)seed,
                  i);
            matches += expected;
        }
    }
    cr_assert_gt(matches, 5000);
}

Test(strings, needles_of_any_length_are_found) {
    for (uint64_t seed = 0; seed < 1500; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        word words[COUNT], needle = {0};
        const rf_vector texts = random_texts(&random, words);
        const int first = (int)random_between(&random, 0, words[1].count);
        needle.count = (int)random_between(&random, 0, words[1].count - first);
        memcpy(needle.letters, words[1].letters + first, (size_t)needle.count * sizeof(int));
        const rf_expr *text = column(0, &rf_type_string), *wanted = literal(&needle);
        const rf_vector places = evaluate(call("strpos", text, wanted, NULL), texts),
                        starts = evaluate(call("starts_with", text, wanted, NULL), texts),
                        ends = evaluate(call("ends_with", text, wanted, NULL), texts);
        for (int i = 0; i < COUNT; i++) {
            int place = 0;
            for (int at = words[i].count; at >= 0; at--)
                place = stands_at(&words[i], at, &needle) ? at + 1 : place;
            CHECK(rf_vector_get(&places, i).integer == place &&
                      rf_vector_get(&starts, i).integer == (place == 1) &&
                      rf_vector_get(&ends, i).integer ==
                          stands_at(&words[i], words[i].count - needle.count, &needle),
                  "seed %d, entry %d", (int)seed, i);
        }
    }
}

static bool gives(const rf_vector *results, int i, rf_value expected) {
    return rf_string_equal(rf_vector_get(results, i).string, expected.string);
}

Test(strings, parts_count_characters) {
    for (uint64_t seed = 0; seed < 1000; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        word words[COUNT];
        const rf_vector texts = random_texts(&random, words);
        const int start = (int)random_between(&random, -20, 20),
                  count = (int)random_between(&random, -9, 30);
        const rf_expr *text = column(0, &rf_type_string);
        const rf_expr *a = constant(&rf_type_int64, (rf_value){.integer = start});
        const rf_expr *b = constant(&rf_type_int64, (rf_value){.integer = count});
        const rf_vector parts = evaluate(call("substring", text, a, b), texts),
                        lefts = evaluate(call("left", text, a, NULL), texts),
                        rights = evaluate(call("right", text, a, NULL), texts),
                        lengths = evaluate(call("length", text, NULL, NULL), texts),
                        uppers = evaluate(call("upper", text, NULL, NULL), texts),
                        lowers = evaluate(call("lower", text, NULL, NULL), uppers);
        for (int i = 0; i < COUNT; i++) {
            const word *w = &words[i];
            const int from = start < 0 ? w->count + start : start - 1;
            CHECK(
                gives(&parts, i,
                      spell(w, count < 0 ? from + count : from, count < 0 ? from : from + count,
                            alphabet)) &&
                    gives(&lefts, i, spell(w, 0, start < 0 ? w->count + start : start, alphabet)) &&
                    gives(&rights, i,
                          spell(w, start < 0 ? -start : w->count - start, LONGEST, alphabet)) &&
                    gives(&uppers, i, spell(w, 0, LONGEST, capitals)) &&
                    gives(&lowers, i, spell(w, 0, LONGEST, alphabet)) &&
                    rf_vector_get(&lengths, i).integer == w->count,
                "seed %d, entry %d", (int)seed, i);
        }
    }
}

Test(strings, forms_compare_without_a_cast) {
    rf_type view = rf_type_string;
    view.form = RF_FORM_VIEW;
    const rf_expr *test = call("<", column(0, &view), column(1, &rf_type_string), NULL);
    cr_assert(test->args[0]->kind == RF_EXPR_COLUMN && test->args[1]->kind == RF_EXPR_COLUMN);
}
