/* One field of a split row: its text without quotes or padding, and whether it stands for NULL. */
#ifndef RF_EXEC_IO_TEXT_FIELD_H
#define RF_EXEC_IO_TEXT_FIELD_H

#include <string.h>

#include "exec/io/text/split.h"

typedef struct rf_text_field {
    rf_string text; /* inside quotes, a quote is still written twice */
    bool is_quoted;
} rf_text_field;

RF_INLINE rf_string rf_trim(rf_string text) {
    while (text.size > 0 && (text.bytes[0] == ' ' || text.bytes[0] == '\t'))
        text.bytes++, text.size--;
    while (text.size > 0 && (text.bytes[text.size - 1] == ' ' || text.bytes[text.size - 1] == '\t'))
        text.size--;
    return text;
}

/* The field whose edges are edge[0] and edge[1]. */
RF_INLINE rf_text_field rf_field_at(const rf_delimited *file, const char *text,
                                    const int32_t *edge) {
    const rf_string raw = {text + edge[0], edge[1] - edge[0] - 1};
    if (__builtin_expect((unsigned char)raw.bytes[0] > '"', 1) && !file->trims)
        return (rf_text_field){raw, false};
    int64_t spaces = 0;
    while (spaces < raw.size && raw.bytes[spaces] == ' ')
        spaces++;
    const rf_string inner = rf_trim(raw);
    if (file->has_quotes && inner.size >= 2 && raw.bytes[spaces] == '"')
        return (rf_text_field){{inner.bytes + 1, inner.size - 2}, true};
    return (rf_text_field){file->trims ? inner : raw, false};
}

/* Whether the text is empty or a null marker. In a column of text, quotes make it text again. */
RF_INLINE bool rf_spells_null(const rf_delimited *file, rf_string text) {
    if (text.size == 0)
        return true;
    if (!(file->null_initials >> (text.bytes[0] & 63) & file->null_sizes >> (text.size & 63) & 1))
        return false;
    for (int i = 0; i < file->null_marker_count; i++)
        if (file->null_markers[i].size == text.size &&
            memcmp(file->null_markers[i].bytes, text.bytes, (size_t)text.size) == 0)
            return true;
    return false;
}

/* Copies a field's text with each doubled quote made single, and gives the end of the copy. */
static inline char *rf_field_copy(rf_text_field field, char *out) {
    const char *from = field.text.bytes, *end = from + field.text.size;
    while (from < end) {
        const char *quote = field.is_quoted ? memchr(from, '"', (size_t)(end - from)) : NULL;
        const size_t size = (size_t)((quote ? quote + 1 : end) - from);
        out = (char *)memcpy(out, from, size) + size;
        from += size + (quote != NULL);
    }
    return out;
}

#endif
