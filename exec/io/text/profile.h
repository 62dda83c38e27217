/* A column's profile: the readings that fit every value so far, and what they ask of a type.
 *
 * Each value can only strike readings out and add needs, so the profiles of pieces merge in any
 * order, and a column's type is the same however the file is cut. With no reading left, the column
 * is text, and its later values cost nothing. */
#ifndef RF_EXEC_IO_TEXT_PROFILE_H
#define RF_EXEC_IO_TEXT_PROFILE_H

#include "exec/io/text/field.h"

/* What some value of the column was, as a set. */
enum {
    RF_SAW_BARE = 1, /* a value without quotes */
    RF_SAW_QUOTED = 2,
    RF_SAW_CLOCK = 4, /* a date with a time */
    RF_SAW_NANOS = 8,
    RF_SAW_FAR_DATE = 16, /* too far from 1970 to count in nanoseconds */
    RF_SAW_SHORT_YEAR = 32
};

/* Values that a message may have to point at. */
typedef enum rf_witness {
    RF_WITNESS_MARK,  /* a number with a point or a comma */
    RF_WITNESS_ORDER, /* a date that depends on the order */
    RF_WITNESS_ZONE,  /* a time with a zone */
    RF_WITNESS_LOCAL, /* a date or time without one */
    RF_WITNESS_NA,    /* a bare NA */
    RF_WITNESS_COUNT
} rf_witness;

typedef struct rf_number_needs {
    int whole_digits, scale;
    unsigned traits;
} rf_number_needs;

typedef struct rf_profile {
    unsigned readings, saw;
    bool is_given;  /* by --type: a value that fits no reading is the second pass's error */
    int long_count; /* numbers with RF_NUMBER_LONG, among those that rf_profile_add took */
    rf_number_needs numbers[2]; /* as RF_AS_POINT, and as RF_AS_COMMA */
    struct {
        int64_t offset, size; /* of the first such value in the file; a size of 0 if none */
    } witnesses[RF_WITNESS_COUNT];
} rf_profile;

/* Before any value. `given` is the type that the options name, or NULL. */
rf_profile rf_profile_make(const rf_delimited *file, const rf_type *given);
/* Takes in one field, which lies in `rows`. */
void rf_profile_add(rf_profile *profile, const rf_delimited *file, const rf_text_rows *rows,
                    rf_text_field field);
/* Takes in a column of a block. */
void rf_profile_add_rows(const rf_context *cx, rf_profile *profile, const rf_delimited *file,
                         const rf_text_rows *rows, int column);
/* Takes in the profile of later rows. */
void rf_profile_merge(rf_profile *profile, const rf_profile *later);
/* The readings of `text` alone, which is trimmed and not empty. */
unsigned rf_readings_of(const rf_delimited *file, rf_string text);

/* Whether the values so far are all of some type other than text, and there is one. */
bool rf_profile_is_typed(const rf_profile *profile, const rf_delimited *file);

/* How a column's text becomes values. */
typedef struct rf_text_column {
    int index; /* in the file */
    const rf_type *type;
    char decimal_mark;
    unsigned date_order;
} rf_text_column;

/* Chooses from the profile of a whole column, or fails where two readings are left. */
RF_MUST_CHECK rf_status rf_settle_column(rf_context *cx, rf_arena *arena, const rf_delimited *file,
                                         int index, const rf_profile *profile, rf_text_column *out);

#endif
