#include "tests/support/oracle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int oracle_width(const char *format) {
    if (format[0] == 'd') {
        const char *bits = strchr(strchr(format, ',') + 1, ',');
        return bits ? (int)strtol(bits + 1, NULL, 10) / 8 : 16;
    }
    if (format[0] == 't')
        return !strcmp(format, "tdD") || !strcmp(format, "tts") || !strcmp(format, "ttm") ? 4 : 8;
    static const char letters[] = "cCsSiIlL";
    const char *letter = strchr(letters, format[0]);
    return letter ? 1 << (letter - letters) / 2 : format[0] == 'f' ? 4 : format[0] == 'g' ? 8 : 0;
}

static bool bit(const void *bits, int64_t i) {
    return ((const unsigned char *)bits)[i / 8] >> (i % 8) & 1;
}

static oracle_integer integer_at(const void *buffer, int64_t i, int width, bool is_signed) {
    const unsigned char *bytes = (const unsigned char *)buffer + i * width;
    oracle_integer value = is_signed ? (signed char)bytes[width - 1] : bytes[width - 1];
    for (int byte = width - 2; byte >= 0; byte--)
        value = value * 256 + bytes[byte];
    return value;
}

static oracle_integer number_at(const char *format, const struct ArrowArray *array, int64_t at) {
    return integer_at(array->buffers[1], at, oracle_width(format), !strchr("CSIL", format[0]));
}

static int64_t run_of(const struct ArrowSchema *schema, const struct ArrowArray *ends, int64_t at) {
    int64_t low = 0, high = ends->length - 1;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (number_at(schema->format, ends, ends->offset + middle) > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Where a string or list starts, and its size. */
static void find_extent(oracle_cell *cell, const char *form, int64_t at) {
    if (form[0] == 'w') {
        cell->size = strtol(form + 2, NULL, 10);
        cell->first = at * cell->size;
        return;
    }
    const int width = strchr("UZL", form[0]) ? 8 : 4;
    cell->first = (int64_t)integer_at(cell->array->buffers[1], at, width, true);
    cell->size = (int64_t)integer_at(cell->array->buffers[1], at + 1, width, true) - cell->first;
}

static void read_bytes(oracle_cell *cell, const char *format, int64_t at) {
    const void **buffers = cell->array->buffers;
    if (format[0] != 'v') {
        find_extent(cell, format, at);
        cell->bytes =
            cell->size ? (const char *)buffers[format[0] == 'w' ? 1 : 2] + cell->first : "";
        return;
    }
    const char *view = (const char *)buffers[1] + at * 16;
    cell->size = (int64_t)integer_at(view, 0, 4, true);
    cell->bytes = cell->size <= 12 ? view + 4
                                   : (const char *)buffers[2 + (int)integer_at(view, 2, 4, true)] +
                                         (int)integer_at(view, 3, 4, true);
}

/* `integer` keeps the bits. */
static void read_real(oracle_cell *cell, const char *format, int64_t at) {
    float narrow;
    cell->integer = number_at(format, cell->array, at);
    if (format[0] == 'g') {
        memcpy(&cell->real, &cell->integer, sizeof cell->real);
    } else {
        memcpy(&narrow, &cell->integer, sizeof narrow);
        cell->real = narrow;
    }
}

oracle_cell oracle_read(const struct ArrowSchema *schema, const struct ArrowArray *array,
                        int64_t row) {
    const char *format = schema->format;
    const int64_t at = array->offset + row;
    oracle_cell cell = {.schema = schema, .array = array};
    if (!strcmp(format, "+r"))
        return oracle_read(schema->children[1], array->children[1],
                           run_of(schema->children[0], array->children[0], at));
    if (format[0] == 'n' || (array->buffers[0] && !bit(array->buffers[0], at)))
        return cell;
    if (schema->dictionary)
        return oracle_read(schema->dictionary, array->dictionary,
                           (int64_t)number_at(format, array, at));
    if (!strcmp(format, "+s")) {
        cell.kind = ORACLE_STRUCT;
        cell.first = at;
        cell.size = schema->n_children;
    } else if (format[0] == '+') {
        cell.kind = ORACLE_LIST;
        find_extent(&cell, format + 1, at);
    } else if (strchr("uUzZvw", format[0])) {
        cell.kind = ORACLE_BYTES;
        read_bytes(&cell, format, at);
    } else if (strchr("fg", format[0])) {
        cell.kind = ORACLE_REAL;
        read_real(&cell, format, at);
    } else {
        cell.kind = ORACLE_INTEGER;
        cell.integer = format[0] == 'b' ? bit(array->buffers[1], at) : number_at(format, array, at);
    }
    return cell;
}

oracle_cell oracle_child(oracle_cell cell, int64_t i) {
    const int64_t child = cell.kind == ORACLE_STRUCT ? i : 0;
    return oracle_read(cell.schema->children[child], cell.array->children[child],
                       cell.first + i - child);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare(oracle_cell a, oracle_cell b, bool by_bits) {
    if (a.kind == ORACLE_NULL || b.kind == ORACLE_NULL)
        return ORDER(a.kind == ORACLE_NULL, b.kind == ORACLE_NULL);
    if (a.kind != b.kind)
        return ORDER(a.kind, b.kind);
    if (a.kind == ORACLE_REAL && !by_bits)
        return isnan(a.real) || isnan(b.real) ? ORDER(isnan(a.real) != 0, isnan(b.real) != 0)
                                              : ORDER(a.real, b.real);
    if (a.kind == ORACLE_INTEGER || a.kind == ORACLE_REAL)
        return ORDER(a.integer, b.integer);
    for (int64_t i = 0; i < a.size && i < b.size; i++) {
        const int order = a.kind == ORACLE_BYTES
                              ? ORDER((unsigned char)a.bytes[i], (unsigned char)b.bytes[i])
                              : compare(oracle_child(a, i), oracle_child(b, i), by_bits);
        if (order)
            return order;
    }
    return ORDER(a.size, b.size);
}

int oracle_compare(oracle_cell a, oracle_cell b) {
    return compare(a, b, false);
}

bool oracle_identical(oracle_cell a, oracle_cell b) {
    return compare(a, b, true) == 0;
}

static void print_digits(FILE *out, oracle_integer value) {
    if (value / 10)
        print_digits(out, value / 10);
    (void)fputc('0' + abs((int)(value % 10)), out);
}

static void print_cell(FILE *out, oracle_cell cell) {
    if (cell.kind == ORACLE_NULL) {
        (void)fputc('N', out);
    } else if (cell.kind == ORACLE_INTEGER) {
        (void)fputs(cell.integer < 0 ? "-" : "", out);
        print_digits(out, cell.integer);
    } else if (cell.kind == ORACLE_REAL) {
        (void)fprintf(out, "%.17g", cell.real);
    } else if (cell.kind == ORACLE_BYTES) {
        (void)fputc('"', out);
        for (int64_t i = 0; i < cell.size; i++)
            (void)fprintf(out, cell.bytes[i] && !strchr("\"\\", cell.bytes[i]) ? "%c" : "\\x%02X",
                          cell.bytes[i]);
        (void)fputc('"', out);
    } else {
        (void)fputc(cell.kind == ORACLE_STRUCT ? '{' : '[', out);
        for (int64_t i = 0; i < cell.size; i++) {
            (void)fputs(i ? "," : "", out);
            print_cell(out, oracle_child(cell, i));
        }
        (void)fputc(cell.kind == ORACLE_STRUCT ? '}' : ']', out);
    }
}

char *oracle_text(const struct ArrowSchema *schema, const struct ArrowArray *array) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int64_t row = 0; row < array->length; row++) {
        (void)fputs(row ? " " : "", out);
        print_cell(out, oracle_read(schema, array, row));
    }
    (void)fclose(out);
    return text;
}
