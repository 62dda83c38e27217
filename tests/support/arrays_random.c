/* Random arrays. A column is first drawn as keys, small numbers of which each stands for one value
 * of any type. Storing those keys is a second, independent draw. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/arrays.h"
#include "tests/support/oracle.h"

const char *const test_types[] = {"n",
                                  "b",
                                  "c",
                                  "s",
                                  "i",
                                  "l",
                                  "C",
                                  "S",
                                  "I",
                                  "L",
                                  "f",
                                  "g",
                                  "d:9,2,32",
                                  "d:18,4,64",
                                  "d:15,2",
                                  "d:38,6",
                                  "tdD",
                                  "tdm",
                                  "tts",
                                  "ttm",
                                  "ttu",
                                  "ttn",
                                  "tss:",
                                  "tsm:UTC",
                                  "tsu:",
                                  "tsn:Europe/Paris",
                                  "tDs",
                                  "tDm",
                                  "tDu",
                                  "tDn",
                                  "u",
                                  "U",
                                  "vu",
                                  "z",
                                  "Z",
                                  "vz",
                                  "w:5",
                                  "+s(i,u,g,b)",
                                  "+s(~l,#u,+s(n,f),+l(s))",
                                  "+s()",
                                  "+l(i)",
                                  "+L(~u)",
                                  "+l(+s(#l,vu))",
                                  "+w:3(g)",
                                  "+w:2(+l(b))"};
const int test_type_count = sizeof test_types / sizeof *test_types;

enum { NULL_KEY = -1, MOST_SPARE = 9, LONGEST_TEXT = 96, INNER_KEYS = 12 };

typedef struct maker {
    array_recipe recipe;
    test_random random; /* for the form only */
} maker;

/* Rows as keys, with `lead` spare ones in front and `trail` behind. */
typedef struct keys {
    int64_t *at;
    int64_t count, lead, trail;
} keys;

static uint64_t mix(int64_t key, int64_t salt) {
    return random_word(&(test_random){(uint64_t)key, (uint64_t)salt});
}

static bool takes_liberty(maker *make, int chances) {
    return make->recipe.sliced && random_one_in(&make->random, chances);
}

static int64_t spare_count(maker *make) {
    return takes_liberty(make, 1) ? random_between(&make->random, 0, MOST_SPARE) : 0;
}

static keys with_spares(maker *make, const int64_t *rows, int64_t row_count) {
    keys out = {.lead = spare_count(make)};
    out.trail = spare_count(make);
    out.count = out.lead + row_count + out.trail;
    out.at = malloc((size_t)(out.count + 1) * sizeof *out.at);
    for (int64_t i = 0; i < out.count; i++)
        out.at[i] = i >= out.lead && i < out.lead + row_count
                        ? rows[i - out.lead]
                        : random_between(&make->random, 0, INNER_KEYS);
    return out;
}

/* The key whose value lies in the buffers: any, under a null. */
static int64_t stored_key(maker *make, int64_t key) {
    return key == NULL_KEY ? random_between(&make->random, 0, INNER_KEYS) : key;
}

static void add_buffer(maker *make, test_array *out, void *bytes, int64_t size) {
    array_add_buffer(out, bytes, size, make->recipe.unaligned);
    free(bytes);
}

/* A node with its offset, its null count and its bitmap. */
static test_array start_node(maker *make, const char *format, const keys *all) {
    test_array out = array_node(format, all->count - all->lead - all->trail);
    unsigned char *bits = calloc((size_t)all->count / 8 + 1, 1);
    out.array.offset = all->lead;
    for (int64_t i = 0; i < all->count; i++) {
        bits[i / 8] |= (all->at[i] != NULL_KEY) << i % 8;
        out.array.null_count += all->at[i] == NULL_KEY;
    }
    add_buffer(make, &out, bits,
               out.array.null_count || takes_liberty(make, 2) ? (all->count + 7) / 8 : 0);
    if (takes_liberty(make, 2))
        out.array.null_count = -1;
    return out;
}

/* Values */

static oracle_integer integer_of(const char *format, int64_t key, bool extremes) {
    const bool is_unsigned = strchr("CSIL", *format);
    oracle_integer max = 1;
    if (*format == 'd')
        for (long digits = strtol(format + 2, NULL, 10); digits > 0; digits--)
            max *= 10;
    else
        max <<= 8 * oracle_width(format) - !is_unsigned;
    max--;
    if (!strncmp(format, "tt", 2))
        return key * 61 % 86400;
    if (!strcmp(format, "tdm"))
        return (oracle_integer)(key - 3) * 86400000;
    if (extremes && key % 2 == 0)
        return key == 0   ? max
               : key == 2 ? (is_unsigned ? 0 : -max - (*format != 'd'))
                          : max - (oracle_integer)(mix(key, 0) % (uint64_t)(max % INT64_MAX + 1));
    return (key % 2 && !is_unsigned ? -key : key) % max;
}

static double real_of(int64_t key, bool extremes) {
    const double odd[] = {NAN, -0.0, 0.0, INFINITY, -INFINITY, -NAN, FLT_MIN / 4, FLT_MAX};
    return extremes && key < 8 ? odd[key] : (double)(key % 2 ? -key : key) * 0.25;
}

static int text_of(const char *format, int64_t key, char *out) {
    static const char *const stems[] = {"",
                                        "a",
                                        "ab",
                                        "caf\xC3\xA9",
                                        "twelve bytes",
                                        "twelve bytes+",
                                        "a stem that is shared by long strings ",
                                        "\xF0\x9F\x8C\x8D"};
    if (*format == 'w') {
        const int size = (int)strtol(format + 2, NULL, 10);
        for (int i = 0; i < size; i++)
            out[i] = (char)mix(key, i);
        return size;
    }
    int size = key < 8 ? snprintf(out, LONGEST_TEXT, "%s", stems[key])
                       : snprintf(out, LONGEST_TEXT, "%s%d", stems[key % 8], (int)key);
    if (strpbrk(format, "zZ") && key % 3 == 1) {
        out[size++] = '\0';
        out[size++] = (char)0xFF;
    }
    return size;
}

static void add_numbers(maker *make, const char *format, const keys *all, test_array *out) {
    const int width = oracle_width(format);
    unsigned char *data = calloc((size_t)all->count + 1, (size_t)width + 1);
    for (int64_t i = 0; i < all->count; i++) {
        const int64_t key = stored_key(make, all->at[i]);
        const double real = real_of(key, make->recipe.extremes);
        const float narrow = (float)real;
        if (*format == 'b') {
            data[i / 8] |= (key & 1) << i % 8;
        } else if (all->at[i] == NULL_KEY) {
            memset(data + i * width, (int)random_word(&make->random), (size_t)width);
        } else if (*format == 'f' || *format == 'g') {
            memcpy(data + i * width, width == 4 ? (const void *)&narrow : &real, (size_t)width);
        } else {
            const oracle_integer integer = integer_of(format, key, make->recipe.extremes);
            memcpy(data + i * width, &integer, (size_t)width);
        }
    }
    add_buffer(make, out, data, width ? all->count * width : (all->count + 7) / 8);
}

static void add_strings(maker *make, const char *format, const keys *all, test_array *out) {
    const int width = strchr("UZ", *format) ? 8 : 4;
    char *offsets = malloc((size_t)(all->count + 1) * 8);
    char *bytes = calloc((size_t)all->count + 1, LONGEST_TEXT);
    int64_t size = *format == 'w' ? 0 : spare_count(make);
    for (int64_t i = 0; i < all->count; i++) {
        memcpy(offsets + i * width, &size, (size_t)width);
        const int added = text_of(format, stored_key(make, all->at[i]), bytes + size);
        if (all->at[i] == NULL_KEY)
            memset(bytes + size, 0xFE, (size_t)added);
        size += added;
    }
    memcpy(offsets + all->count * width, &size, (size_t)width);
    if (*format == 'w')
        free(offsets);
    else
        add_buffer(make, out, offsets, (all->count + 1) * width);
    add_buffer(make, out, bytes, size);
}

static void add_views(maker *make, const char *format, const keys *all, test_array *out) {
    int32_t *views = calloc((size_t)all->count + 1, 16);
    int64_t *sizes = calloc(2, sizeof *sizes);
    char *buffers[2];
    for (int i = 0; i < 2; i++)
        buffers[i] = calloc((size_t)all->count + 1, LONGEST_TEXT);
    for (int64_t i = 0; i < all->count; i++) {
        int32_t *view = views + 4 * i;
        const int buffer = takes_liberty(make, 2);
        char *text = buffers[buffer] + sizes[buffer];
        if (all->at[i] == NULL_KEY) {
            memset(view, 0x7B, 16);
            continue;
        }
        view[0] = text_of(format, all->at[i], text);
        memcpy(view + 1, text, view[0] <= 12 ? (size_t)view[0] : 4);
        if (view[0] > 12) {
            view[2] = buffer;
            view[3] = (int32_t)sizes[buffer];
            sizes[buffer] += view[0];
        }
    }
    add_buffer(make, out, views, all->count * 16);
    for (int i = 0; i < 2; i++)
        add_buffer(make, out, buffers[i], sizes[i]);
    add_buffer(make, out, sizes, 2 * sizeof *sizes);
}

/* Nesting and encodings. `*type` moves past the type that is read. */

static test_array make_column(maker *make, const char **type, const int64_t *rows,
                              int64_t row_count, int end_width, const char *codes);

static int64_t inner_key(maker *make, int64_t key, int64_t place) {
    const uint64_t word = mix(key, place + 100);
    return make->recipe.nulls && word % 5 == 0 ? NULL_KEY : (int64_t)(word / 5 % INNER_KEYS);
}

static test_array make_child(maker *make, const char **type, const int64_t *rows, int64_t count) {
    const char mark = **type;
    *type += mark == '~' || mark == '#';
    return make_column(make, type, rows, count, mark == '~' ? 32 : 0, mark == '#' ? "s" : NULL);
}

static void add_fields(maker *make, const char **type, const keys *all, test_array *out) {
    int64_t *rows = malloc((size_t)(all->count + 1) * sizeof *rows);
    for (int field = 0; **type != ')'; field++, *type += **type == ',') {
        for (int64_t i = 0; i < all->count; i++)
            rows[i] = inner_key(make, stored_key(make, all->at[i]), field);
        array_add_child(out, (char[]){(char)('a' + field), '\0'},
                        make_child(make, type, rows, all->count));
    }
    free(rows);
}

static void add_items(maker *make, const char **type, const keys *all, test_array *out) {
    const char *format = out->schema.format;
    const bool is_fixed = format[1] == 'w';
    const int64_t most = is_fixed ? strtol(format + 3, NULL, 10) : 4;
    const int width = format[1] == 'L' ? 8 : 4;
    int64_t *items = calloc((size_t)(all->count * most + MOST_SPARE + 1), sizeof *items);
    char *offsets = malloc((size_t)(all->count + 1) * 8);
    int64_t count = is_fixed ? 0 : spare_count(make);
    for (int64_t i = 0; i < all->count; i++) {
        const int64_t key = stored_key(make, all->at[i]);
        memcpy(offsets + i * width, &count, (size_t)width);
        for (int64_t item = 0; item < (is_fixed ? most : key % (most + 1)); item++)
            items[count++] = inner_key(make, is_fixed ? key : key / 3, item / 2);
    }
    memcpy(offsets + all->count * width, &count, (size_t)width);
    if (is_fixed)
        free(offsets);
    else
        add_buffer(make, out, offsets, (all->count + 1) * width);
    array_add_child(out, "item", make_child(make, type, items, count));
    free(items);
}

static test_array make_flat(maker *make, const char **type, const int64_t *rows,
                            int64_t row_count) {
    char format[32] = "";
    const size_t size = strcspn(*type, **type == 'd' ? "()" : "(,)");
    memcpy(format, *type, size);
    *type += size;
    if (*format == 'n') {
        test_array nulls = array_node(format, row_count);
        nulls.array.null_count = row_count;
        return nulls;
    }
    const keys all = with_spares(make, rows, row_count);
    test_array out = start_node(make, format, &all);
    if (*format == '+') {
        ++*type;
        (format[1] == 's' ? add_fields : add_items)(make, type, &all, &out);
        ++*type;
    } else {
        (*format == 'v'             ? add_views
         : strchr("uUzZw", *format) ? add_strings
                                    : add_numbers)(make, format, &all, &out);
    }
    free(all.at);
    return out;
}

/* Ends or codes, given as keys. */
static test_array make_integers(maker *make, const char *format, const int64_t *rows,
                                int64_t row_count) {
    const int width = oracle_width(format);
    const keys all = with_spares(make, rows, row_count);
    test_array out = start_node(make, format, &all);
    char *data = malloc((size_t)(all.count + 1) * 8);
    for (int64_t i = 0; i < all.count; i++) {
        const uint64_t word =
            all.at[i] == NULL_KEY ? random_word(&make->random) : (uint64_t)all.at[i];
        memcpy(data + i * width, &word, (size_t)width);
    }
    add_buffer(make, &out, data, all.count * width);
    free(all.at);
    return out;
}

static test_array make_dictionary(maker *make, const char **type, const int64_t *rows,
                                  int64_t row_count, const char *format) {
    int64_t *values = malloc((size_t)(row_count + 1) * sizeof *values), count = 0;
    int64_t *codes = malloc((size_t)(row_count + 1) * sizeof *codes);
    int64_t *after_code =
        calloc((size_t)make->recipe.distinct + INNER_KEYS + 2, sizeof *after_code);
    for (int64_t i = 0; i < row_count; i++) {
        int64_t *known = &after_code[rows[i] + 1];
        codes[i] = NULL_KEY;
        if (rows[i] == NULL_KEY && !takes_liberty(make, 2))
            continue;
        if (!*known || (count < 50 && takes_liberty(make, 4))) {
            values[count++] = rows[i];
            *known = count;
        }
        codes[i] = *known - 1;
    }
    const test_array dictionary = make_flat(make, type, values, count);
    const test_array out =
        array_dictionary(make_integers(make, format, codes, row_count), dictionary);
    free(values);
    free(codes);
    free(after_code);
    return out;
}

static test_array make_column(maker *make, const char **type, const int64_t *rows,
                              int64_t row_count, int end_width, const char *codes) {
    if (!end_width)
        return codes ? make_dictionary(make, type, rows, row_count, codes)
                     : make_flat(make, type, rows, row_count);
    const keys all = with_spares(make, rows, row_count);
    int64_t *ends = malloc((size_t)(all.count + 1) * sizeof *ends), run_count = 0;
    int64_t *values = calloc((size_t)all.count + 2, sizeof *values);
    /* Spare rows often continue their neighbour, so that a slice starts or ends inside a run. */
    for (int64_t i = all.lead;
         i > 0 && row_count && takes_liberty(make, 1) && mix(i, row_count) % 3; i--)
        all.at[i - 1] = all.at[i];
    if (all.trail && row_count && takes_liberty(make, 2))
        all.at[all.lead + row_count] = all.at[all.lead + row_count - 1];
    for (int64_t i = 0; i < all.count; i++)
        if (i + 1 == all.count || all.at[i] != all.at[i + 1] || takes_liberty(make, 16)) {
            ends[run_count] = i + 1;
            values[run_count++] = all.at[i];
        }
    const test_array child =
        make_column(make, type, values, run_count + takes_liberty(make, 2), 0, codes);
    const char *format = end_width == 16 ? "s" : end_width == 32 ? "i" : "l";
    const test_array out =
        array_runs(make_integers(make, format, ends, run_count), child, all.lead, row_count);
    free(ends);
    free(values);
    free(all.at);
    return out;
}

test_array array_make(array_recipe recipe) {
    recipe.distinct = recipe.distinct ? recipe.distinct : 8;
    const int64_t end = recipe.first_row + recipe.row_count;
    test_random random = {recipe.seed, 0};
    int64_t *rows = malloc((size_t)(end + 1) * sizeof *rows);
    for (int64_t row = 0; row < end; row++) {
        if (row && recipe.mean_run > 1 && !random_one_in(&random, recipe.mean_run))
            rows[row] = rows[row - 1];
        else if (recipe.nulls && random_one_in(&random, 4))
            rows[row] = NULL_KEY;
        else
            rows[row] = random_between(&random, 0, recipe.distinct - 1);
    }
    maker make = {recipe, {mix((int64_t)recipe.seed, end + recipe.end_width), 0}};
    const test_array out = make_column(&make, &recipe.type, rows + recipe.first_row,
                                       recipe.row_count, recipe.end_width, recipe.codes);
    free(rows);
    return out;
}

void random_form(test_random *random, array_recipe *recipe) {
    static const char *const codes[] = {"i", "I", "l", "L", "s", "S", "c", "C"};
    const int narrowest = recipe->row_count + 2 * MOST_SPARE <= INT16_MAX ? 0 : 1;
    const int last_code = recipe->distinct <= 60 ? 7 : 3;
    recipe->end_width = random_one_in(random, 3) ? 0 : 16 << random_between(random, narrowest, 2);
    recipe->codes = random_one_in(random, 3) ? codes[random_between(random, 0, last_code)] : NULL;
    recipe->sliced = !random_one_in(random, 4);
    recipe->unaligned = random_one_in(random, 4);
}

array_recipe random_recipe(test_random *random, const char *type, int64_t row_count) {
    static const int mean_runs[] = {1, 2, 5, 40, 1000}, distincts[] = {1, 3, 8, 40};
    array_recipe recipe = {.type = type, .row_count = row_count, .seed = random_word(random)};
    recipe.mean_run = mean_runs[random_between(random, 0, 4)];
    recipe.distinct = distincts[random_between(random, 0, 3)];
    recipe.nulls = random_one_in(random, 2);
    recipe.extremes = random_one_in(random, 2);
    random_form(random, &recipe);
    return recipe;
}
