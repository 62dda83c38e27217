#include "exec/io/text/convert.h"

#include "exec/io/text/date.h"
#include "exec/io/text/number.h"
#include "exec/io/text/quoting.h"
#include "exec/io/text/usual.h"

typedef struct converter {
    rf_context *cx;
    rf_arena *arena;
    const rf_delimited *file;
    const rf_text_column *column;
    const rf_text_rows *rows;
    rf_text_buffers *out;
    int64_t blocks_left;
} converter;

/* What the blocks after this one will add, with a margin. */
static int64_t later_size(int64_t block_size, int64_t blocks_left) {
    return (blocks_left - 1) * (block_size + block_size / 8);
}

/* Sets a buffer's size, where `block_size` is what one block adds to it. It rarely grows twice, so
 * it is cut from the arena's shared block. */
static rf_status resize(const converter *c, rf_buffer *buffer, int64_t size, int64_t block_size) {
    if (!buffer->data || size > buffer->capacity) {
        char *data;
        buffer->capacity =
            rf_max64(size + later_size(block_size, c->blocks_left), buffer->capacity / 2 * 3);
        RF_ALLOC(c->cx, c->arena, data, buffer->capacity);
        buffer->data = buffer->data ? memcpy(data, buffer->data, (size_t)buffer->size) : data;
    }
    buffer->size = size;
    return RF_OK;
}

static int64_t field_bytes(const rf_text_rows *rows, int column) {
    const int32_t *edge = rows->edges + column;
    int64_t size = 0;
    for (int64_t row = 0; row < rows->count; row++)
        size += edge[row * rows->stride + 1] - edge[row * rows->stride] - 1;
    return size;
}

int64_t rf_converted_size(const rf_text_column *column, const rf_text_rows *rows,
                          int64_t blocks_left) {
    const int64_t size = column->type->id == RF_TYPE_STRING
                             ? field_bytes(rows, column->index) + 4 * rows->count
                             : rf_lane_width(column->type->lane) * rows->count;
    const int64_t with_bitmaps = size + rows->count / 4 + 8;
    return with_bitmaps + later_size(with_bitmaps, blocks_left) + 4 * (int64_t)RF_PADDING;
}

/* Extends a bitmap over this block's rows, with ones. */
static rf_status extend_bits(const converter *c, rf_buffer *bits) {
    const int64_t old_size = bits->size;
    RF_TRY(resize(c, bits, rf_word_count(c->out->row_count + c->rows->count) * 8,
                  c->rows->count / 8 + 1));
    memset((char *)bits->data + old_size, 0xFF, (size_t)(bits->size - old_size));
    return RF_OK;
}

static rf_status set_null(const converter *c, int64_t row) {
    if (!c->out->validity.data)
        RF_TRY(extend_bits(c, &c->out->validity));
    rf_bit_put(c->out->validity.data, c->out->row_count + row, false);
    return RF_OK;
}

/* Any spelling. */

/* An integer or a decimal, if the type holds it without rounding. */
static bool read_exact(rf_number *number, const rf_type *type, rf_i128 *out) {
    for (; number->scale > type->scale; number->scale--)
        if (number->text[--number->size] != '0')
            return false;
    number->text[number->size] = '\0';
    const char *exponent = strpbrk(number->text, "eE"), *point = strchr(number->text, '.');
    if (exponent) {
        int64_t places, shift;
        const char *last = exponent;
        while (last > number->text && last[-1] == '0')
            last--;
        places = point ? last - point - 1 : last - exponent;
        if (!rf_parse_int64(exponent + 1, number->text + number->size - exponent - 1, &shift) ||
            shift < places - type->scale)
            return false;
    }
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    return rf_parse_decimal(number->text, number->size, '.', RF_MAX_PRECISION, type->scale, out) &&
           *out >= min && *out <= max;
}

static bool read_number(const rf_text_column *column, rf_string text, rf_value *out) {
    rf_number number;
    if (!rf_respell_number(text, column->decimal_mark, &number))
        return false;
    if (column->type->id != RF_TYPE_FLOAT)
        return read_exact(&number, column->type, &out->integer);
    if (column->type->lane == RF_LANE_F64)
        return rf_parse_double(number.text, number.size, '.', &out->real);
    float narrow = 0;
    const bool fits = rf_parse_float(number.text, number.size, '.', &narrow);
    out->real = narrow;
    return fits;
}

static bool read_value(const rf_text_column *column, rf_string text, rf_value *out) {
    const rf_type *type = column->type;
    rf_moment moment;
    rf_date_spelling spelling;
    int64_t ticks = 0;
    bool fits, truth = false;
    switch (type->id) {
    case RF_TYPE_BOOL:
        fits = rf_parse_bool(text.bytes, text.size, &truth);
        ticks = truth;
        break;
    case RF_TYPE_TIME: fits = rf_parse_time(text.bytes, text.size, type->unit, &ticks); break;
    case RF_TYPE_DATE:
    case RF_TYPE_TIMESTAMP:
        fits = rf_read_date(text, column->date_order, &moment, &spelling) &&
               (type->id == RF_TYPE_TIMESTAMP || (moment.nanos == 0 && !moment.zone_seconds)) &&
               rf_moment_to_unit(&moment, type->unit, &ticks) &&
               (type->lane == RF_LANE_I64 || ticks == (int32_t)ticks);
        break;
    default: return read_number(column, text, out);
    }
    out->integer = ticks;
    return fits;
}

static rf_status convert_field(const converter *c, int64_t row) {
    const int32_t *edge = c->rows->edges + row * c->rows->stride + c->column->index;
    const rf_type *type = c->column->type;
    const rf_string text = rf_trim(rf_field_at(c->file, c->rows->text, edge).text);
    rf_value value = {.integer = 0};
    if (rf_spells_null(c->file, text))
        RF_TRY(set_null(c, row));
    else if (!read_value(c->column, text, &value))
        return rf_fail_at(c->cx, c->file, c->rows->first + edge[0], c->column->index,
                          "%s is not a value of type %s; see --type and --null",
                          rf_excerpt(text.bytes, text.size).text, rf_type_name(type).text);
    void *data = c->out->data.data;
    row += c->out->row_count;
    switch (type->lane) {
    case RF_LANE_BIT: rf_bit_put(data, row, value.integer != 0); break;
    case RF_LANE_F32: ((float *)data)[row] = (float)value.real; break;
    case RF_LANE_F64: ((double *)data)[row] = value.real; break;
    case RF_LANE_I128: ((rf_i128 *)data)[row] = value.integer; break;
    default: rf_lane_store(data, type->lane, row, (int64_t)value.integer); break;
    }
    return RF_OK;
}

/* The usual spellings. */

/* Each of the next three stores all the numbers, and says whether its type holds them. */

static bool store_integers(const rf_context *cx, rf_numbers *n, int count, const rf_type *type,
                           void *data) {
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    for (int i = 0; i < count; i++)
        n->digits[i] = (n->digits[i] ^ n->signs[i]) - n->signs[i];
    if (type->lane == RF_LANE_I64)
        memcpy(data, n->digits, (size_t)count * sizeof *n->digits);
    else
        cx->simd->math->convert(n->digits, RF_LANE_I64, type->lane, count, data);
    return n->most_digits <= max && min < 0;
}

static bool store_decimals(const rf_numbers *n, int count, const rf_type *type, rf_i128 *data) {
    const int scale = type->scale;
    if (n->most_scale > scale || scale >= RF_TEN_COUNT ||
        n->most_whole_digits + scale > type->precision)
        return false;
    for (int i = 0; i < count; i++)
        data[i] = (rf_i128)(int64_t)((n->digits[i] ^ n->signs[i]) - n->signs[i]) *
                  rf_ten_to(scale - n->scales[i]);
    return true;
}

static bool store_doubles(const rf_numbers *n, int count, uint64_t *data) {
    for (int i = 0; i < count; i++) {
        const double value = rf_usual_double(n->digits[i], n->scales[i]);
        data[i] = rf_load_word(&value) | n->signs[i] << 63;
    }
    return true;
}

static rf_status convert_numbers(const converter *c, char *data) {
    const rf_type *type = c->column->type;
    const char mark = type->id == RF_TYPE_INTEGER ? RF_NO_MARK : c->column->decimal_mark;
    rf_numbers n;
    for (int64_t row = 0; row < c->rows->count; row += RF_NUMBERS_AT_ONCE) {
        const int count = rf_usual_numbers(c->cx, c->rows, c->column->index, row, mark, &n);
        void *to = data + row * rf_lane_width(type->lane);
        bool are_stored = false;
        if (type->id == RF_TYPE_INTEGER)
            are_stored = store_integers(c->cx, &n, count, type, to);
        else if (type->lane == RF_LANE_I128)
            are_stored = store_decimals(&n, count, type, to);
        else if (type->lane == RF_LANE_F64)
            are_stored = store_doubles(&n, count, to);
        for (int i = 0; (n.any_refused || !are_stored) && i < count; i++)
            if (!are_stored || n.whole_digits[i] == 0)
                RF_TRY(convert_field(c, row + i));
    }
    return RF_OK;
}

static rf_status convert_dates(const converter *c, int32_t *data) {
    const rf_text_rows rows = *c->rows;
    const int column = c->column->index;
    for (int64_t row = 0; row < rows.count; row++) {
        const rf_string text = rf_usual_text(&rows, column, row);
        rf_date date;
        if (text.size == 10 && rf_usual_date(text.bytes, &date))
            data[row] = (int32_t)rf_days_from_date(date);
        else
            RF_TRY(convert_field(c, row));
    }
    return RF_OK;
}

static rf_status convert_timestamps(const converter *c, int64_t *data) {
    const rf_text_rows rows = *c->rows;
    const int column = c->column->index;
    for (int64_t row = 0; row < rows.count; row++) {
        rf_usual_time time;
        if (rf_usual_timestamp(rf_usual_text(&rows, column, row), &time))
            data[row] = rf_days_from_date(time.date) * rf_units_per_day(RF_MICROS) + time.micros;
        else
            RF_TRY(convert_field(c, row));
    }
    return RF_OK;
}

static rf_status convert_fixed(const converter *c) {
    const rf_type *type = c->column->type;
    const int64_t old_size = c->out->data.size, size = c->rows->count * rf_lane_width(type->lane);
    RF_TRY(type->lane == RF_LANE_BIT ? extend_bits(c, &c->out->data)
                                     : resize(c, &c->out->data, old_size + size, size));
    void *data = (char *)c->out->data.data + old_size;
    if (!c->file->null_is_number) {
        if (type->id >= RF_TYPE_INTEGER && type->id <= RF_TYPE_DECIMAL)
            return convert_numbers(c, data);
        if (type->id == RF_TYPE_DATE && type->unit == RF_DAYS)
            return convert_dates(c, data);
        if (type->id == RF_TYPE_TIMESTAMP && type->unit == RF_MICROS)
            return convert_timestamps(c, data);
    }
    for (int64_t row = 0; row < c->rows->count; row++)
        RF_TRY(convert_field(c, row));
    return RF_OK;
}

/* Bare text is copied in whole steps that overshoot, into the buffer's padding at worst. */
static rf_status convert_strings(const converter *c) {
    const rf_delimited file = *c->file;
    const char *text = c->rows->text;
    const int32_t *edge = c->rows->edges + c->column->index;
    const int64_t stride = c->rows->stride, count = c->rows->count;
    const int64_t size = field_bytes(c->rows, c->column->index);
    const int64_t old_size = c->out->bytes.size;
    RF_TRY(resize(c, &c->out->bytes, old_size + size, size));
    RF_TRY(resize(c, &c->out->data, (c->out->row_count + count + 1) * 4, count * 4));
    int32_t *offsets = (int32_t *)c->out->data.data + c->out->row_count;
    char *const bytes = c->out->bytes.data, *next = bytes + old_size;
    offsets[0] = (int32_t)old_size;
    for (int64_t row = 0; row < count; row++, edge += stride) {
        const rf_text_field field = rf_field_at(&file, text, edge);
        if (field.is_quoted) {
            next = rf_field_copy(rf_without_guard(&file, field), next);
        } else if (rf_spells_null(&file, field.text)) {
            RF_TRY(set_null(c, row));
        } else {
            for (int64_t i = 0; i < field.text.size; i += RF_TEXT_OVERREAD)
                memcpy(next + i, field.text.bytes + i, RF_TEXT_OVERREAD);
            next += field.text.size;
        }
        offsets[row + 1] = (int32_t)(next - bytes);
    }
    c->out->bytes.size = next - bytes;
    return RF_OK;
}

rf_status rf_convert_rows(rf_context *cx, rf_arena *arena, const rf_delimited *file,
                          const rf_text_column *column, const rf_text_rows *rows,
                          int64_t blocks_left, rf_text_buffers *out) {
    const converter c = {cx, arena, file, column, rows, out, blocks_left};
    if (out->validity.data)
        RF_TRY(extend_bits(&c, &out->validity));
    RF_TRY(column->type->id == RF_TYPE_STRING ? convert_strings(&c) : convert_fixed(&c));
    out->row_count += rows->count;
    return RF_OK;
}

rf_array rf_converted_array(const rf_text_column *column, const rf_text_buffers *buffers) {
    const bool is_text = column->type->id == RF_TYPE_STRING;
    return (rf_array){.type = column->type,
                      .layout = is_text ? RF_LAYOUT_BYTES : RF_LAYOUT_FIXED,
                      .lane = is_text ? RF_LANE_I32 : column->type->lane,
                      .row_count = buffers->row_count,
                      .validity = buffers->validity.data,
                      .data = buffers->data.data,
                      .bytes = buffers->bytes.data};
}
