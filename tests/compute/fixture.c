#include "tests/compute/fixture.h"

#include <math.h>

void for_seeds(int count, void (*check)(fixture *)) {
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    rf_memory *memory;
    cr_assert_eq(rf_memory_create(NULL, 0, &memory, NULL), RF_OK);
    for (int seed = 0; seed < count; seed++) {
        rf_error error = {0};
        rf_context cx = rf_context_make(memory, &error);
        rf_arena arena = rf_arena_make(memory);
        fixture f = {&cx, &arena, {.seed = (uint64_t)seed}, 0};
        cx.simd = rf_simd_capped(sets[seed % 3]);
        f.row_count = random_between(&f.random, 1, random_one_in(&f.random, 4) ? 5 : 400);
        check(&f);
        rf_arena_destroy(&arena);
    }
    cr_assert_eq(rf_memory_used(memory), 0);
    rf_memory_release(memory);
}

void *zeroed(fixture *f, int64_t count, size_t size) {
    void *objects = rf_arena_objects(f->cx, f->arena, count, size);
    CHECK(f, objects);
    return objects;
}

const rf_type *random_type(fixture *f) {
    static const rf_type *const types[] = {
        &rf_type_bool,   &rf_type_int8,    &rf_type_int32,   &rf_type_int64,   &rf_type_uint8,
        &rf_type_uint64, &rf_type_hugeint, &rf_type_float32, &rf_type_float64, &rf_type_string};
    return types[random_between(&f->random, 0, RF_COUNT_OF(types) - 1)];
}

static rf_value random_value(fixture *f, const rf_type *type, rf_i128 magnitude) {
    static const double reals[] = {0.0, -0.0, 1.5, -2, 1e6, NAN, INFINITY};
    static const int64_t sizes[] = {0, 1, 3, 3, 7, 12, 12, 13, 17};
    const int64_t pick = random_between(&f->random, 0, 6);
    if (type->lane == RF_LANE_BIT)
        return (rf_value){.integer = pick & 1};
    if (rf_lane_is_float(type->lane))
        return (rf_value){.real = reals[magnitude > 1000 ? pick : pick % 5]};
    if (type->lane == RF_LANE_STRING)
        return (rf_value){.string = {&"aaaaaaaaaaaaaabaaaaaaaaaaaaaaaa"[2 * pick],
                                     sizes[random_between(&f->random, 0, 8)]}};
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    const rf_i128 value = pick < 4 ? pick - 1 : pick == 4 ? -magnitude : magnitude - (pick & 1);
    return (rf_value){.integer = value < min ? min : value > max ? max : value};
}

/* A null keeps a value beneath it, which no kernel may notice. */
static rf_vector to_vector(fixture *f, const rf_type *type, const rf_value *values, int64_t count) {
    rf_vector vector;
    rf_vector_writer writer;
    OK(f, rf_vector_write(f->cx, f->arena, type, type->lane, count, &vector, &writer));
    for (int64_t i = 0; i < count; i++) {
        rf_value beneath = values[i];
        beneath.is_null = false;
        rf_vector_put(&writer, i, &beneath);
        rf_bit_put(writer.validity, i, !values[i].is_null);
        vector.validity = values[i].is_null ? writer.validity : vector.validity;
    }
    if (!rf_lane_is_integer(type->lane) || random_one_in(&f->random, 2))
        return vector;
    OK(f, rf_vector_to_computable(f->cx, f->arena, &vector, &vector));
    if (vector.lane != RF_LANE_I128) {
        vector.bounds = rf_vector_measure(f->cx, &vector);
        const rf_lane narrow = rf_lane_holding(vector.bounds.min, vector.bounds.max);
        OK(f, rf_vector_to_lane(f->cx, f->arena, &vector, narrow, &vector));
    }
    return vector;
}

sample random_sample(fixture *f, const rf_type *type, rf_i128 magnitude, unsigned encoding) {
    enum { POOL = 9 };
    encoding = encoding ? encoding : 1U << random_between(&f->random, 0, 3);
    const bool has_nulls = random_one_in(&f->random, 2), has_runs = encoding & RF_ANY_RUNS;
    const bool has_codes = encoding & (RF_DICTIONARY | RF_DICTIONARY_RUNS);
    const int64_t longest = has_runs ? INT64_C(1) << random_between(&f->random, 0, 10) : 1;
    rf_value pool[POOL];
    for (int i = 0; i < POOL; i++) {
        pool[i] = random_value(f, type, magnitude);
        pool[i].is_null = has_nulls && random_one_in(&f->random, 4);
    }
    sample out = {.rows = zeroed(f, f->row_count, sizeof(rf_value))};
    rf_value *entries = zeroed(f, f->row_count, sizeof *entries);
    int64_t *ends = zeroed(f, f->row_count, sizeof *ends), count = 0;
    const bool has_null_codes = has_codes && has_nulls && random_one_in(&f->random, 2);
    for (int64_t row = 0; row < f->row_count; count++) {
        const rf_value code = {.is_null = has_null_codes && random_one_in(&f->random, 6),
                               .integer = random_between(&f->random, 0, POOL - 1)};
        entries[count] = has_codes ? code : pool[code.integer];
        ends[count] = rf_min64(row + random_between(&f->random, 1, longest), f->row_count);
        while (row < ends[count])
            out.rows[row++] = code.is_null ? code : pool[code.integer];
    }
    out.column = (rf_column){.row_count = f->row_count, .ends = has_runs ? ends : NULL};
    out.column.values =
        has_codes ? to_vector(f, type, pool, POOL) : to_vector(f, type, entries, count);
    if (has_codes)
        out.column.codes = to_vector(f, &rf_type_int32, entries, count);
    OK(f, rf_column_check(f->cx, &out.column));
    return out;
}

rf_selection random_selection(fixture *f, bool **selected) {
    rf_selection selection = rf_select_all(f->row_count);
    *selected = zeroed(f, f->row_count, sizeof(bool));
    for (int64_t row = 0; row < f->row_count; row++)
        (*selected)[row] = true;
    for (int64_t i = random_between(&f->random, 0, 3); i > 0; i--) {
        const sample condition = random_sample(f, &rf_type_bool, 1, 0);
        OK(f, rf_selection_intersect(f->cx, f->arena, &selection, &condition.column));
        for (int64_t row = 0; row < f->row_count; row++)
            (*selected)[row] &= !condition.rows[row].is_null && condition.rows[row].integer;
    }
    return selection;
}

bool same_value(const rf_type *type, rf_value a, rf_value b) {
    return a.is_null == b.is_null && (a.is_null || rf_value_compare(type, &a, &b) == 0);
}
