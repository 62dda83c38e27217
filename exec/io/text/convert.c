#include "exec/io/text/convert.h"

#include "exec/io/text/date.h"
#include "exec/io/text/number.h"
#include "exec/io/text/quoting.h"

typedef struct converter {
    rf_context *cx;
    rf_arena *arena;
    const rf_delimited *file;
    const rf_text_column *column;
    const rf_text_rows *rows;
    rf_text_buffers *out;
    int64_t blocks_left;
} converter;

/* Sets a buffer's size, where `block_size` is what one block adds to it. */
static rf_status resize(const converter *c, rf_buffer *buffer, int64_t size, int64_t block_size) {
    if (!buffer->data || size > buffer->capacity) {
        const int64_t later = (c->blocks_left - 1) * (block_size + block_size / 8);
        RF_TRY(rf_buffer_grow(c->cx, c->arena, buffer, size - buffer->size + later));
    }
    buffer->size = size;
    return RF_OK;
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

static rf_status convert_field(const converter *c, int64_t row, const int32_t *edge) {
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

typedef enum usual { NONE, INT32, INT64, DECIMAL, DOUBLE, DATE } usual;

/* `column` and `type` are copies, so that stores do not make the loop load them again. */
RF_INLINE bool read_usual(usual kind, rf_text_column column, const rf_type *type, rf_string text,
                          void *data, int64_t row) {
    rf_short_number number;
    rf_date date;
    if (kind == NONE)
        return false;
    if (kind == DATE) {
        if (text.size != 10 || !rf_read_iso_date(text.bytes, &date))
            return false;
        ((int32_t *)data)[row] = (int32_t)rf_days_from_date(date);
        return true;
    }
    if (!rf_read_short_number(text, column.decimal_mark, &number))
        return false;
    const int64_t digits = number.is_negative ? -number.digits : number.digits;
    if (kind == DOUBLE) {
        const double value = rf_double_from_digits((uint64_t)number.digits, -number.scale);
        ((double *)data)[row] = number.is_negative ? -value : value;
        return true;
    }
    if (kind == DECIMAL) {
        const int missing = type->scale - number.scale;
        if (missing < 0 || number.whole_digits + type->scale > type->precision)
            return false;
        ((rf_i128 *)data)[row] = missing ? digits * rf_power_of_ten(missing) : digits;
        return true;
    }
    rf_lane_store(data, kind == INT32 ? RF_LANE_I32 : RF_LANE_I64, row, digits);
    return number.scale == 0 && (kind == INT64 || digits == (int32_t)digits);
}

RF_INLINE rf_status convert_as(const converter *c, usual kind) {
    const rf_text_column column = *c->column;
    const rf_type type = *column.type;
    const char *text = c->rows->text;
    const int32_t *edge = c->rows->edges + column.index;
    const int64_t stride = c->file->column_count + 1, count = c->rows->count;
    void *data = (char *)c->out->data.data + c->out->row_count * rf_lane_width(type.lane);
    for (int64_t row = 0; row < count; row++, edge += stride) {
        rf_string raw = {text + edge[0], edge[1] - edge[0] - 1};
        if (raw.bytes[0] == '"' && raw.size >= 2 && raw.bytes[raw.size - 1] == '"' &&
            c->file->has_quotes)
            raw = (rf_string){raw.bytes + 1, raw.size - 2};
        if (__builtin_expect(!read_usual(kind, column, &type, raw, data, row), 0))
            RF_TRY(convert_field(c, row, edge));
    }
    return RF_OK;
}

static rf_status convert_fixed(const converter *c) {
    const rf_type *type = c->column->type;
    const int64_t size = c->rows->count * rf_lane_width(type->lane);
    RF_TRY(type->lane == RF_LANE_BIT ? extend_bits(c, &c->out->data)
                                     : resize(c, &c->out->data, c->out->data.size + size, size));
    if (c->file->null_is_number)
        return convert_as(c, NONE);
    if (type->id == RF_TYPE_INTEGER && type->lane == RF_LANE_I32)
        return convert_as(c, INT32);
    if (type->id == RF_TYPE_INTEGER && type->lane == RF_LANE_I64)
        return convert_as(c, INT64);
    if (type->lane == RF_LANE_I128)
        return convert_as(c, DECIMAL);
    if (type->lane == RF_LANE_F64)
        return convert_as(c, DOUBLE);
    return type->unit == RF_DAYS ? convert_as(c, DATE) : convert_as(c, NONE);
}

/* Bare text is copied in whole steps that overshoot, into the buffer's padding at worst. */
static rf_status convert_strings(const converter *c) {
    const rf_delimited file = *c->file;
    const char *text = c->rows->text;
    const int32_t *edge = c->rows->edges + c->column->index;
    const int64_t stride = file.column_count + 1, count = c->rows->count;
    int64_t size = 0;
    for (int64_t row = 0; row < count; row++)
        size += edge[row * stride + 1] - edge[row * stride] - 1;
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
