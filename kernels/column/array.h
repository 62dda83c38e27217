/* An array: a column as it is stored, in Arrow's layouts, with any offset and run-end width.
 *
 * Imported arrays, a table's segments and the builder's output all have this form. It is valid by
 * construction, immutable, and a view: an arena or an owner keeps its memory. Kernels never see it.
 * They read it through windows, which are rf_columns.
 *
 * Buffers are unpadded. `data` is aligned to its lane, up to 8 bytes, but bitmaps may lie anywhere.
 * Codes are in range under nulls too, or 0 if the dictionary is empty. */
#ifndef RF_KERNELS_COLUMN_ARRAY_H
#define RF_KERNELS_COLUMN_ARRAY_H

#include "kernels/column/column.h"

typedef enum rf_layout {
    RF_LAYOUT_NULL,       /* no buffers */
    RF_LAYOUT_FIXED,      /* `data` in `lane`, bits included; integers may be narrower than typed */
    RF_LAYOUT_BYTES,      /* `data` is offsets in `lane` (I32 or I64) into `bytes` */
    RF_LAYOUT_FIXED_SIZE, /* `bytes`, type->fixed_size to a value */
    RF_LAYOUT_VIEWS,      /* `data` is Arrow's 16-byte views into `view_buffers` */
    RF_LAYOUT_STRUCT,     /* `children`, to which `offset` applies too */
    RF_LAYOUT_LIST,       /* `data` is offsets in `lane` into children[0]; NULL at a fixed size */
    RF_LAYOUT_DICTIONARY, /* `data` is codes in `lane` into children[0] */
    RF_LAYOUT_RUNS,       /* `data` is `run_count` ends in `lane`; children[0] has their values */
    RF_LAYOUT_UNSUPPORTED /* reading it fails with the type's label */
} rf_layout;

typedef struct rf_array {
    const rf_type *type;
    rf_layout layout;
    rf_lane lane;
    int64_t row_count;
    int64_t offset;          /* in rows; under runs it is logical, and `data` has none */
    const uint8_t *validity; /* NULL if no row is null here; always NULL under runs */
    const void *data;
    const char *bytes;
    int64_t run_count;
    const struct rf_array *children;
    const char *const *view_buffers;
    const int64_t *view_buffer_sizes;
    int64_t view_buffer_count;
    const rf_vector *dictionary; /* children[0] as a vector, made once for all windows */
    rf_bounds bounds;            /* of a fixed integer layout, as in rf_vector */
    bool is_transient; /* may end before the query does, so its windows have no dictionary_id */
    const struct ArrowArray *source; /* what it was imported from, if it was */
} rf_array;

/* RF_FLAT, RF_DICTIONARY, RF_RUNS or RF_DICTIONARY_RUNS. */
unsigned rf_array_encoding(const rf_array *array);

/* "flat", "dict", "ree", "ree-dict" or, for a set of several, "mixed". */
const char *rf_encodings_name(unsigned encodings);

/* Its runs or rows. */
int64_t rf_array_entry_count(const rf_array *array);
/* The size of the buffers that it reads. */
int64_t rf_array_bytes(const rf_array *array);
/* The nulls that its own bitmap marks; those in runs and dictionaries are not seen. */
int64_t rf_array_own_nulls(const rf_context *cx, const rf_array *array);
int rf_array_child_count(const rf_array *array);

/* The run that `row` lies in, by binary search. */
static inline int64_t rf_array_find_run(const rf_array *array, int64_t row) {
    return rf_find_run(array->data, array->lane, array->run_count, array->offset + row);
}

/* The flat array under any runs and codes that holds *row, which becomes its row; NULL for a null.
 */
const rf_array *rf_array_resolve(const rf_array *array, int64_t *row);
/* One value. A box points at the struct or list array under any runs and codes. */
rf_value rf_array_get(const rf_array *array, int64_t row);
/* The rows of children[0] that make up list `row`: [*first, *first + *count). */
void rf_array_items(const rf_array *list, int64_t row, int64_t *first, int64_t *count);

/* A field of a struct array, with the struct's offset and length but not its nulls. */
rf_array rf_array_field(const rf_array *array, int field);
/* A struct array without nulls, such as a record batch. It keeps `fields` and `columns`. */
RF_MUST_CHECK rf_status rf_array_struct(rf_context *cx, rf_arena *arena, const rf_field *fields,
                                        const rf_array *columns, int column_count,
                                        int64_t row_count, rf_array *out);
/* A range of rows, sharing all values. Runs get new ends, with offset 0, as many values as ends and
 * the last end at `row_count`. A struct without nulls, which may be a record batch, has its fields
 * sliced. Other layouts only get an offset. */
RF_MUST_CHECK rf_status rf_array_slice(rf_context *cx, rf_arena *arena, const rf_array *array,
                                       int64_t first_row, int64_t row_count, rf_array *out);

/* RF_ERROR_UNSUPPORTED, by its name, for a type that cannot be read. */
RF_MUST_CHECK rf_status rf_type_check_readable(rf_context *cx, const rf_type *type);

/* How many rows from `first_row` on lie in at most `entry_count` entries. */
int64_t rf_array_reach(const rf_array *array, int64_t first_row, int64_t entry_count);

/* A range of rows in the array's own encoding, in time that follows its entries. Fixed-width
 * values, codes and the bytes of strings are not copied. Boxes point at `array` or its children. */
RF_MUST_CHECK rf_status rf_array_window(rf_context *cx, rf_arena *arena, const rf_array *array,
                                        int64_t first_row, int64_t row_count, rf_column *out);
/* Gives rows: the value of each, as a dictionary array keeps them in `dictionary`. */
RF_MUST_CHECK rf_status rf_array_values(rf_context *cx, rf_arena *arena, const rf_array *array,
                                        rf_vector *out);

/* Reads an array from front to back. It remembers its run, so a step costs no search of all ends.
 */
typedef struct rf_array_reader {
    const rf_array *array;
    int64_t row_count, end;       /* the rows of the last step, and the row after them */
    int64_t first_run, run_count; /* the runs that those lie in; none in an array without runs */
    int64_t next_run;             /* the run of row `end` */
} rf_array_reader;

rf_array_reader rf_reader_at(const rf_array *array, int64_t row);
/* How many of the next rows lie in at most `entry_count` entries. */
int64_t rf_reader_reach(const rf_array_reader *reader, int64_t entry_count);
/* Moves over the next rows, at least one. */
void rf_reader_step(rf_array_reader *reader, int64_t row_count);
/* Moves over runs of integers outside [low, high], by `most_rows` rows at most. In any other layout
 * it stays where it is. */
void rf_reader_skip_outside(rf_array_reader *reader, int64_t most_rows, int64_t low, int64_t high);
/* The rows of the last step. */
RF_MUST_CHECK rf_status rf_reader_window(rf_context *cx, rf_arena *arena,
                                         const rf_array_reader *reader, rf_column *out);

#endif
