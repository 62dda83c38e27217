#include "exec/io/text/number.h"

#include <math.h>
#include <string.h>

#include "kernels/base/parse.h"
#include "kernels/base/utf8.h"

static bool skip_prefix(rf_string *text, const char *prefix) {
    const int64_t size = (int64_t)strlen(prefix);
    if (text->size < size || memcmp(text->bytes, prefix, (size_t)size) != 0)
        return false;
    *text = (rf_string){text->bytes + size, text->size - size};
    return true;
}

static int copy_digits(rf_string *text, rf_number *out) {
    int count = 0;
    for (; count < text->size && rf_is_digit(text->bytes[count]); count++)
        out->text[out->size++] = text->bytes[count];
    *text = (rf_string){text->bytes + count, text->size - count};
    return count;
}

/* Takes the sign off. Gives '-', '+', 0, or '(' for the minus of accounts: (1.50) or 1.50-. */
static char take_sign(rf_string *text) {
    const char last = text->bytes[text->size - 1];
    if (skip_prefix(text, "-") || skip_prefix(text, "\u2212"))
        return '-';
    if (skip_prefix(text, "+"))
        return '+';
    if (last != '-' && (last != ')' || !skip_prefix(text, "(")))
        return 0;
    text->size--;
    return '(';
}

/* The digits before the mark. Thousands have three digits, and one kind of gap between them. */
static bool copy_whole(rf_string *text, char mark, rf_number *out) {
    const char *const gaps[] = {mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "\u2019"};
    const bool leads_with_zero = text->size > 0 && text->bytes[0] == '0';
    out->whole_digits = copy_digits(text, out);
    if (leads_with_zero && out->whole_digits > 1)
        out->traits |= RF_NUMBER_CODE;
    if (leads_with_zero || out->whole_digits == 0 || out->whole_digits > 3)
        return true;
    for (int gap = 0; gap < RF_COUNT_OF(gaps) && out->whole_digits <= 3; gap++)
        while (skip_prefix(text, gaps[gap])) {
            if (copy_digits(text, out) != 3)
                return false;
            out->whole_digits += 3;
            out->traits |= gap == 0 ? RF_NUMBER_GROUPED : gap == 1 ? RF_NUMBER_SPACED : 0;
        }
    return true;
}

/* East Asian keyboards type １２．５, whose characters lie at a fixed distance from ASCII's. */
static rf_string narrow_full_width(rf_string text, char *out) {
    enum { DISTANCE = 0xFEE0 };
    int64_t size = 0;
    for (int64_t at = 0; at < text.size; at += 3) {
        uint32_t c;
        if (rf_utf8_decode(text.bytes + at, text.size - at, &c) != 3 || c < DISTANCE + '+' ||
            c > DISTANCE + '9')
            return text;
        out[size++] = (char)(c - DISTANCE);
    }
    return (rf_string){out, size};
}

bool rf_respell_number(rf_string text, char mark, rf_number *out) {
    enum { LONGEST_SIGNED_WHOLE = 6 }; /* longer ones with a plus are telephone numbers */
    if (text.size + 1 >= (int64_t)sizeof out->text)
        return false;
    char narrow[sizeof out->text];
    if (text.bytes[0] & 0x80)
        text = narrow_full_width(text, narrow);
    out->size = out->scale = 0;
    out->traits = 0;
    const char sign = take_sign(&text);
    if (sign == '-' || sign == '(')
        out->text[out->size++] = '-';
    if (!copy_whole(&text, mark, out))
        return false;
    if (skip_prefix(&text, mark == '.' ? "." : ",")) {
        out->text[out->size++] = '.';
        out->scale = copy_digits(&text, out);
        out->traits |= RF_NUMBER_FRACTION | (out->scale ? 0 : RF_NUMBER_CODE);
    } else if (sign == '(' || (sign == '+' && out->whole_digits > LONGEST_SIGNED_WHOLE)) {
        out->traits |= RF_NUMBER_CODE;
    }
    if (out->scale == RF_MAX_PRECISION && out->whole_digits == 1 &&
        out->text[out->size - out->scale - 2] == '0')
        out->whole_digits = 0; /* the zero takes no place in a decimal that has none to spare */
    if (text.size == 0)
        return out->whole_digits + out->scale > 0;
    memcpy(out->text + out->size, text.bytes, (size_t)text.size);
    out->size += (int)text.size;
    out->whole_digits = out->scale = 0;
    out->traits |= RF_NUMBER_SCIENTIFIC;
    return strchr("eEnNiI", text.bytes[0]) != NULL;
}

unsigned rf_rounding_traits(uint64_t digits, int scale) {
    const uint64_t past_17_digits = UINT64_C(100000000000000000);
    for (; scale > 0 && digits % 10 == 0; scale--)
        digits /= 10;
    if (digits >> 52 == 0) /* doubles lie closer together than the last digit */
        return 0;
    if (scale == 0)
        return (rf_u128)(double)digits == digits ? 0 : RF_NUMBER_ROUNDED | RF_NUMBER_LOST;
    if (digits >= past_17_digits)
        return RF_NUMBER_ROUNDED | RF_NUMBER_LOST;
    if (scale > RF_MAX_FIVES)
        return RF_NUMBER_ROUNDED;
    /* The nearest double is fraction x 2^exponent. Scale it by 10^scale, and round. */
    int exponent;
    const double fraction = frexp(rf_double_from_digits(digits, -scale), &exponent);
    const rf_u128 scaled = (rf_u128)(uint64_t)(fraction * 0x1p53) * rf_power_of_five(scale);
    const int shift = 53 - exponent - scale;
    if (shift <= 0)
        return scaled << -shift == digits ? RF_NUMBER_LONG : RF_NUMBER_ROUNDED;
    const rf_u128 written = (rf_u128)digits << shift;
    const rf_u128 gap = scaled > written ? scaled - written : written - scaled;
    return gap <= (rf_u128)1 << (shift - 1) ? RF_NUMBER_LONG : RF_NUMBER_ROUNDED;
}

bool rf_measure_number(rf_number *number) {
    if (number->traits & RF_NUMBER_SCIENTIFIC) {
        double value;
        number->text[number->size] = '\0';
        const bool is_zero = strcspn(number->text, "123456789") >= strcspn(number->text, "eE");
        return rf_parse_double(number->text, number->size, '.', &value) && (value != 0 || is_zero);
    }
    int size = number->size, scale = number->scale;
    for (; scale > 0 && number->text[size - 1] == '0'; scale--)
        size--;
    uint64_t digits = 0;
    bool overflows = false;
    for (int i = 0; i < size; i++)
        if (rf_is_digit(number->text[i]))
            overflows |= __builtin_mul_overflow(digits, 10, &digits) ||
                         __builtin_add_overflow(digits, number->text[i] - '0', &digits);
    number->traits |=
        overflows ? RF_NUMBER_ROUNDED | RF_NUMBER_LOST : rf_rounding_traits(digits, scale);
    if (overflows || digits > (uint64_t)INT64_MAX + (number->text[0] == '-'))
        number->traits |= RF_NUMBER_WIDE;
    return true;
}
