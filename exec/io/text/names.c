/* Column names: the header's, without the spaces around them. A column without one is called
 * column0, column1 and so on by its place, and a repeated name gets _1, _2 and so on. */
#include <stdio.h>

#include "exec/io/text/quoting.h"
#include "exec/io/text/sample.h"
#include "kernels/base/parse.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SUFFIX_SIZE = 24 };

/* An open hash table of the names so far, in lower case. */
typedef struct taken_name {
    rf_string name;
    int repeats;
} taken_name;

typedef struct name_set {
    taken_name *slots;
    uint64_t slot_count;
} name_set;

/* Adds `name` and gives NULL, or gives the entry that has it already. `lower` is room to keep it.
 */
static taken_name *claim(name_set *set, rf_string name, char *lower) {
    for (int64_t i = 0; i < name.size; i++)
        lower[i] = rf_ascii_lower(name.bytes[i]);
    for (uint64_t hash = XXH3_64bits(lower, (size_t)name.size);; hash++) {
        taken_name *slot = &set->slots[hash % set->slot_count];
        if (!slot->name.bytes) {
            slot->name = (rf_string){lower, name.size};
            return NULL;
        }
        if (slot->name.size == name.size && memcmp(slot->name.bytes, lower, (size_t)name.size) == 0)
            return slot;
    }
}

static rf_status name_column(rf_context *cx, rf_arena *scratch, rf_delimited *file, name_set *set,
                             rf_text_field field, int column) {
    if (!field.is_quoted || !file->quotes_mean_text)
        field.text = rf_trim(field.text);
    char *name, *lower;
    RF_NEED(name = rf_arena_bytes(cx, &file->owner->arena, field.text.size + 2L * SUFFIX_SIZE));
    RF_NEED(lower = rf_arena_bytes(cx, scratch, field.text.size + 2L * SUFFIX_SIZE));
    int64_t size = rf_field_copy(rf_without_guard(file, field), name) - name;
    name[size] = '\0';
    size = (int64_t)strlen(name); /* a name ends at a NUL, as in Arrow */
    if (rf_trim((rf_string){name, size}).size == 0)
        size = snprintf(name, SUFFIX_SIZE, "column%d", column);
    taken_name *first = claim(set, (rf_string){name, size}, lower);
    for (const taken_name *clash = first; clash;) {
        const int suffix = snprintf(name + size, SUFFIX_SIZE, "_%d", ++first->repeats);
        clash = claim(set, (rf_string){name, size + suffix}, lower);
    }
    file->names[column] = name;
    return RF_OK;
}

rf_status rf_name_columns(rf_context *cx, rf_arena *scratch, rf_delimited *file,
                          const rf_sample *sample, const rf_table_top *top) {
    name_set set = {.slot_count = 2 * (uint64_t)top->column_count};
    RF_NEW(cx, scratch, set.slots, (int64_t)set.slot_count);
    RF_NEW(cx, &file->owner->arena, file->names, top->column_count);
    RF_NEW(cx, &file->owner->arena, file->types, top->column_count);
    file->column_count = top->column_count;
    for (int column = 0; column < top->column_count; column++) {
        const rf_text_field field = top->header < 0
                                        ? (rf_text_field){{"", 0}, false}
                                        : rf_sample_field(sample, file, top->header, column);
        RF_TRY(name_column(cx, scratch, file, &set, field, column));
    }
    return RF_OK;
}
