/* Validation, and then every kernel on whatever passes.
 *
 * The input describes a tree of Arrow arrays. Lengths, offsets, null counts and the contents of all
 * buffers are its own. The C interface has no buffer sizes, so those alone are kept honest: each
 * buffer has exactly the bytes that its array claims. What passes must read as the oracle reads it.
 */
#include <stdlib.h>
#include <string.h>

#include "kernels/api/series.h"
#include "tests/support/arrays.h"
#include "tests/support/oracle.h"

enum { MOST_ROWS = 300, MOST_DEPTH = 4 };

typedef struct input {
    const uint8_t *next, *end;
} input;

static int draw(input *in) {
    return in->next < in->end ? *in->next++ : 0;
}

static void require(bool condition) {
    if (!condition)
        abort();
}

typedef enum content { RAW, SMALL, RISING } content;

/* Gives the last element. Most elements are plausible, and some are any bytes. */
static int64_t add_elements(input *in, test_array *out, int64_t count, int width, content kind) {
    uint8_t *bytes = calloc((size_t)count + 1, (size_t)width + 1);
    int64_t value = 0;
    for (int64_t i = 0; i < count; i++) {
        const int byte = kind == RAW ? 0xFF : draw(in);
        value = kind == RISING ? value + byte % 8 : byte % 32;
        memcpy(bytes + i * width, &value, (size_t)rf_min64(width, 8));
        for (int at = 0; byte == 0xFF && at < width; at++)
            bytes[i * width + at] = (uint8_t)draw(in);
    }
    const int64_t last =
        count && kind == RISING && width >= 4
            ? rf_lane_load(bytes, width == 4 ? RF_LANE_I32 : RF_LANE_I64, count - 1)
            : 0;
    array_add_buffer(out, bytes, count * width, draw(in) % 4 == 1);
    free(bytes);
    return last;
}

static test_array start_array(input *in, const char *format, bool has_bitmap) {
    const int flags = draw(in);
    test_array out = array_node(format, draw(in) % (flags & 1 ? 140 : 12));
    out.array.offset = flags & 2 ? draw(in) % 70 : 0;
    out.array.null_count = flags & 4 ? draw(in) - 2 : -1;
    if (has_bitmap)
        add_elements(in, &out, flags & 8 ? (out.array.offset + out.array.length + 7) / 8 : 0, 1,
                     RAW);
    return out;
}

static test_array draw_integers(input *in, const char *letters, content kind) {
    const char format[] = {letters[(size_t)draw(in) % strlen(letters)], '\0'};
    test_array out = start_array(in, format, true);
    add_elements(in, &out, out.array.offset + out.array.length, oracle_width(format), kind);
    return out;
}

static void add_strings(input *in, test_array *out, int64_t count) {
    const char *format = out->schema.format;
    if (*format == 'w') {
        add_elements(in, out, count, format[2] - '0', RAW);
    } else if (*format == 'v') {
        const int64_t size = draw(in) % 64;
        add_elements(in, out, count * 4, 4, SMALL);
        add_elements(in, out, size, 1, SMALL);
        array_add_buffer(out, &size, sizeof size, draw(in) & 1);
    } else {
        const int64_t last =
            add_elements(in, out, count + 1, strchr("UZ", *format) ? 8 : 4, RISING);
        add_elements(in, out, last >= 0 && last <= 8 * MOST_ROWS ? last : 0, 1, SMALL);
    }
}

static test_array draw_array(input *in, int depth) {
    static const char *const formats[] = {
        "l",  "c",    "s",    "i",   "C",    "I",        "L",          "b",
        "n",  "f",    "g",    "tdD", "tsn:", "d:5,2,32", "d:38,3",     "u",
        "U",  "z",    "vu",   "vz",  "w:0",  "w:3",      "+s",         "+l",
        "+L", "+w:0", "+w:2", "+r",  "+r",   "+r",       "dictionary", "dictionary"};
    const char *format = formats[draw(in) % (depth < MOST_DEPTH ? RF_COUNT_OF(formats) : 22)];
    if (strcmp(format, "dictionary") == 0) {
        const test_array codes = draw_integers(in, "cCsSiIlL", SMALL);
        return array_dictionary(codes, draw_array(in, depth + 1));
    }
    const bool has_runs = strcmp(format, "+r") == 0;
    test_array out = start_array(in, format, *format != 'n' && !has_runs);
    const int64_t count = out.array.offset + out.array.length;
    if (has_runs)
        array_add_child(&out, NULL, draw_integers(in, "sil", RISING));
    if (*format == '+') {
        if (strchr("lL", format[1]))
            add_elements(in, &out, count + 1, format[1] == 'L' ? 8 : 4, RISING);
        for (int children = format[1] == 's' ? draw(in) % 3 : 1; children > 0; children--)
            array_add_child(&out, NULL, draw_array(in, depth + 1));
    } else if (strchr("uUzvw", *format)) {
        add_strings(in, &out, count);
    } else if (*format == 'b') {
        add_elements(in, &out, (count + 7) / 8, 1, RAW);
    } else if (*format != 'n') {
        add_elements(in, &out, count, oracle_width(format), SMALL);
    }
    return out;
}

/* Row i of `result` must be row rows[i] of `source`, or row i without `rows`. Releases `result`. */
static void check_rows(rf_series *result, const test_array *source, const int64_t *rows,
                       int64_t count) {
    test_array out;
    rf_series *again;
    require(rf_series_to_array(result, &out.schema, &out.array, NULL) == RF_OK);
    rf_series_release(result);
    require(out.array.length == count);
    for (int64_t i = 0; i < count; i++)
        require(oracle_identical(oracle_read(&out.schema, &out.array, i),
                                 oracle_read(&source->schema, &source->array, rows ? rows[i] : i)));
    require(rf_series_from_array(NULL, &out.schema, &out.array, &again, NULL) == RF_OK);
    rf_series_release(again);
    array_release(&out);
}

static void move_rows(input *in, const rf_series *x, const test_array *source) {
    const int64_t count = x->row_count, first = draw(in) % (count + 1);
    const int choice = draw(in);
    int64_t rows[2 * MOST_ROWS];
    rf_series *out, *indices;
    bool equal;
    require(rf_series_decode(x, &out, NULL) == RF_OK);
    check_rows(out, source, NULL, count);
    const rf_encode_options options = {choice & 1, (choice & 3) == 3, 16 << choice / 4 % 3};
    require(rf_series_encode(x, &options, &out, NULL) == RF_OK);
    require(rf_series_equals(x, out, &equal, NULL) == RF_OK && equal);
    check_rows(out, source, NULL, count);
    const rf_consumer consumer = {choice & 16, choice & 32, choice & 64, false};
    require(rf_series_adapt(x, &consumer, NULL, &out, NULL) == RF_OK);
    check_rows(out, source, NULL, count);
    for (int64_t i = 0; i < 2 * count; i++)
        rows[i] = i % count;
    require(rf_series_concat((const rf_series *[]){x, x}, 2, &out, NULL) == RF_OK);
    check_rows(out, source, rows, 2 * count);
    require(rf_series_slice(x, first, count - first, &out, NULL) == RF_OK);
    check_rows(out, source, rows + first, count - first);
    for (int64_t i = 0; i < count; i++)
        rows[i] = (first + i * choice) % count;
    require(rf_series_from_values(NULL, "l", rows, count, &indices, NULL) == RF_OK);
    require(rf_series_take(x, indices, &out, NULL) == RF_OK);
    check_rows(out, source, rows, count);
    rf_series_release(indices);
}

static void filter_rows(const rf_series *x, const test_array *source, const rf_series *mask) {
    int64_t rows[MOST_ROWS], count = 0;
    rf_series *out;
    rf_cell cell;
    for (int64_t row = 0; row < x->row_count; row++) {
        require(rf_series_get(mask, row, &cell, NULL) == RF_OK);
        rows[count] = row;
        count += cell.value.integer;
    }
    require(rf_series_filter(x, mask, &out, NULL) == RF_OK);
    check_rows(out, source, rows, count);
}

/* These may refuse their operands. */
static void compute(input *in, const rf_series *x, const test_array *source, const rf_series *y) {
    static const char *const ops[] = {"=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/"};
    const int op = draw(in) % RF_COUNT_OF(ops);
    rf_series *out[8] = {0};
    rf_cell cell;
    int64_t count, expected = 0;
    for (int64_t row = 0; row < x->row_count; row++)
        expected += oracle_read(&source->schema, &source->array, row).kind != ORACLE_NULL;
    require(rf_series_count(x, &count, NULL) == RF_OK && count == expected);
    require(rf_series_is_null(x, &out[0], NULL) == RF_OK);
    filter_rows(x, source, out[0]);
    if ((op < 6 ? rf_series_compare : rf_series_arithmetic)(x, ops[op], y, &out[1], NULL) ==
            RF_OK &&
        op < 6)
        filter_rows(x, source, out[1]);
    const rf_status statuses[] = {
        rf_series_sum(x, &out[2], NULL),
        rf_series_min(x, &out[3], NULL),
        rf_series_max(x, &out[4], NULL),
        rf_series_take(x, y, &out[5], NULL),
        rf_series_filter(x, y, &out[6], NULL),
        rf_series_get(y, 0, &cell, NULL) != RF_OK
            ? RF_OK
            : (op < 6 ? rf_series_compare_scalar
                      : rf_series_arithmetic_scalar)(x, ops[op], cell.value, &out[7], NULL)};
    for (int i = 0; i < RF_COUNT_OF(statuses); i++)
        require(statuses[i] != RF_ERROR_MEMORY);
    for (int i = 0; i < RF_COUNT_OF(out); i++)
        rf_series_release(out[i]);
}

/* NULL if the array is refused. `source` lives as long as the series. */
static rf_series *draw_series(input *in, test_array *source) {
    static const char *const caps[] = {"baseline", "avx2", "avx512"};
    *source = draw_array(in, 0);
    struct ArrowArray moved = source->array;
    rf_series *series;
    rf_error error;
    source->array.release = NULL;
    if (rf_series_from_array(NULL, &source->schema, &moved, &series, &error) == RF_OK)
        series->simd = rf_simd_capped(caps[draw(in) % 3]);
    else
        require(error.status == RF_ERROR_INVALID && error.message[0]);
    return series;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, data + size};
    test_array first, second = {0};
    rf_series *x = draw_series(&in, &first), *y = NULL;
    if (x) {
        move_rows(&in, x, &first);
        y = draw_series(&in, &second);
        compute(&in, x, &first, y ? y : x);
    }
    rf_series_release(x);
    rf_series_release(y);
    array_release(&first);
    array_release(&second);
    return 0;
}
