/* The sample, the cost model and the policy. Only choices that are far from a break-even point are
 * asserted, so that new factors from the benchmark do not break them. */
#include <inttypes.h>
#include <math.h>

#include "exec/table/encoder.h"
#include "tests/tables/support.h"

enum { ROWS = 2 * RF_CHUNK_ENTRIES };

static int64_t long_runs(int64_t row) {
    return scramble(row / 2000);
}

static int64_t few_values(int64_t row) {
    return scramble(scramble(row) % 20);
}

static int64_t few_values_in_runs(int64_t row) {
    return few_values(row / 8);
}

static int64_t mostly_null(int64_t row) {
    return row % 1000 ? NO_VALUE : scramble(row);
}

static int64_t runs_of_four(int64_t row) {
    return scramble(row / 4);
}

static int64_t runs_then_none(int64_t row) {
    return row < RF_CHUNK_ENTRIES ? long_runs(row) : scramble(row);
}

/* Neighbours repeat, so every window finds few values; the chunk has many. */
static int64_t repeats_nearby(int64_t row) {
    return scramble(row / 4 * 2 + row % 2);
}

Test(choice, follows_the_data_and_the_policy) {
    static const struct {
        const char *format;
        row_rule rule;
        rf_policy policy;
        rf_encoding expected;
        const char *words;
    } cases[] = {
        {"l", long_runs, {0}, RF_ENCODING_REE, "fastest to scan (mean run 19"},
        {"l", scramble, {0}, RF_ENCODING_FLAT, "mean run 1.0"},
        {"u", scramble, {0}, RF_ENCODING_FLAT, "mean run 1.0"},
        {"u", few_values, {0}, RF_ENCODING_DICT, "20 distinct"},
        {"l", mostly_null, {0}, RF_ENCODING_REE, "99.9% null"},
        {"l", runs_then_none, {0}, RF_ENCODING_MIXED, "; ree for 50% of the rows: fastest"},
        {"l", few_values, {.goal = RF_GOAL_SIZE}, RF_ENCODING_DICT, "smallest"},
        {"u", few_values_in_runs, {.goal = RF_GOAL_SIZE}, RF_ENCODING_REE_DICT, "smallest"},
        {"l", runs_of_four, {.goal = RF_GOAL_SIZE}, RF_ENCODING_REE, "smallest"},
        {"l", long_runs, {.goal = RF_GOAL_RANDOM}, RF_ENCODING_FLAT, "by position"},
        {"l",
         runs_of_four,
         {.goal = RF_GOAL_SIZE, .min_saving = 0.7},
         RF_ENCODING_FLAT,
         "too little"},
        {"l",
         repeats_nearby,
         {.goal = RF_GOAL_SIZE, .min_saving = 0.3},
         RF_ENCODING_FLAT,
         "too little"},
    };
    rf_session *session = new_session((rf_session_options){0});
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        load_column(session, column_by(cases[i].format, 0, ROWS, cases[i].rule),
                    (rf_load_options){.policy = cases[i].policy});
        const rf_column_report report = inspect_column(session);
        cr_expect_eq(report.encoding, cases[i].expected, "case %d is %s: %s", i,
                     rf_encoding_name(report.encoding), report.reason);
        cr_expect(strstr(report.reason, cases[i].words), "case %d: %s", i, report.reason);
        expect_sound_segments(session);
    }
    end_session(session);
}

Test(choice, counts_the_bytes_that_each_encoding_takes) {
    static const row_rule rules[] = {few_values_in_runs, mostly_null, few_values};
    rf_session *session = new_session((rf_session_options){0});
    for (int round = 0; round < 2 * RF_COUNT_OF(rules); round++) {
        test_array column = column_by(round % 2 ? "u" : "l", 0, 40000, rules[round / 2]);
        test_array batch = array_batch(&column, NULL, 1);
        for (int encoding = 0; encoding < RF_ENCODING_COUNT; encoding++) {
            struct ArrowArrayStream stream = stream_in_batches(&batch, ROWS);
            const rf_load_options options = {
                .forced = &(rf_forced_encoding){"c0", (rf_encoding)encoding}, .forced_count = 1};
            CHECK(rf_load(session, "t", &stream, &options, &error));
            const rf_column_report report = inspect_column(session);
            cr_assert_leq(llabs(report.bytes_as[encoding] - report.bytes),
                          5 * 64 + report.bytes / 200,
                          "round %d, encoding %d: %" PRId64 " for %" PRId64, round, encoding,
                          report.bytes_as[encoding], report.bytes);
        }
        array_release(&batch);
    }
    end_session(session);
}

static rf_profile profile_of(const int64_t *values, int64_t count, uint64_t seed) {
    rf_memory *memory;
    CHECK(rf_memory_acquire(NULL, &memory, &error));
    rf_context cx = rf_context_make(memory, NULL);
    rf_arena arena = rf_arena_make(memory);
    const rf_column column = rf_column_flat(
        (rf_vector){.type = &rf_type_int64, .lane = RF_LANE_I64, .count = count, .data = values});
    rf_profile profile;
    EXPECT(rf_profile_sample(&cx, &arena, &column, (rf_bounds){0}, seed, &profile) == RF_OK,
           "sample");
    EXPECT(rf_profile_distinct(&cx, &arena, &column, seed, &profile) == RF_OK, "distinct");
    rf_arena_destroy(&arena);
    rf_memory_release(memory);
    return profile;
}

/* Half of each period is one run and half has none. Windows at a fixed stride would see only one.
 */
Test(choice, periodic_data_does_not_fool_the_sample) {
    int64_t *values = malloc(RF_CHUNK_ENTRIES * sizeof *values);
    for (int64_t period = 2; period <= RF_CHUNK_ENTRIES; period *= 2) {
        double mean = 0;
        for (int64_t row = 0; row < RF_CHUNK_ENTRIES; row++)
            values[row] = row % period < period / 2 ? -1 : row;
        const int64_t run_count = RF_CHUNK_ENTRIES / 2 + RF_CHUNK_ENTRIES / period;
        for (uint64_t chunk = 0; chunk < 16; chunk++) {
            const double share =
                (double)profile_of(values, RF_CHUNK_ENTRIES, chunk * RF_CHUNK_ENTRIES).run_count /
                (double)run_count;
            EXPECT(share > 0.3 && share < 1.7, "period %" PRId64 ": %g", period, share);
            mean += share / 16;
        }
        EXPECT(fabs(mean - 1) < 0.15, "period %" PRId64 ": %g on average", period, mean);
    }
    free(values);
}

Test(choice, a_small_chunk_is_measured_exactly) {
    static const int64_t values[] = {1, 2, 2, 3, 3, 3, 1, 1, 1, 1, 1, 7, 8, 8, 8, 8, 8, 8, 8, 8, 8};
    const rf_profile profile = profile_of(values, RF_COUNT_OF(values), 0);
    cr_assert_eq(profile.run_count, 6);
    cr_assert_eq(profile.fewest_runs, 6);
    cr_assert_eq(profile.distinct_count, 5);

    const int64_t lengths[RF_LENGTH_CLASSES] = {2, 2, 1, 1, 0, 0};
    cr_assert_arr_eq(profile.lengths, lengths, sizeof lengths);
}

static int64_t shortest_winning_run(rf_profile profile, const rf_policy *policy,
                                    rf_reason *reason) {
    profile.row_count = RF_CHUNK_ENTRIES;
    for (int64_t length = 1; length < RF_CHUNK_ENTRIES; length++) {
        rf_decision decision = {.profile = profile};
        decision.profile.run_count = profile.row_count / length;
        rf_choose(policy, RF_FLAT | RF_RUNS, &decision);
        if (decision.encoding == RF_ENCODING_REE)
            return length;
        *reason = decision.reason;
    }
    return RF_CHUNK_ENTRIES;
}

Test(choice, break_even_points_differ_by_type_and_policy) {
    const rf_profile byte = {.value_class = RF_CLASS_INTEGER, .width = 1};
    const rf_profile word = {.value_class = RF_CLASS_INTEGER, .width = 8};
    const rf_profile wide = {.value_class = RF_CLASS_NESTED, .payload = 64};
    rf_reason reason;
    for (int goal = RF_GOAL_SCAN; goal <= RF_GOAL_SIZE; goal += 2) {
        const rf_policy policy = {.goal = (rf_goal)goal};
        cr_assert_gt(shortest_winning_run(byte, &policy, &reason),
                     shortest_winning_run(word, &policy, &reason));
        cr_assert_leq(shortest_winning_run(wide, &policy, &reason), 2);
    }
    const int64_t plain = shortest_winning_run(byte, &(rf_policy){0}, &reason);
    cr_assert_gt(shortest_winning_run(byte, &(rf_policy){.consumer_lacks_runs = true}, &reason),
                 plain);
    cr_assert_eq(reason, RF_REASON_CONSUMER);

    rf_decision pairs = {.profile = word};
    pairs.profile.row_count = RF_CHUNK_ENTRIES;
    pairs.profile.run_count = pairs.profile.distinct_count = RF_CHUNK_ENTRIES / 2;
    rf_policy policy = {.goal = RF_GOAL_SIZE};
    rf_choose(&policy, RF_FLAT | RF_RUNS, &pairs);
    cr_assert_eq(pairs.encoding, RF_ENCODING_REE);
    policy.p95_budget_ns = rf_cost_look_up(&pairs.profile, RF_ENCODING_FLAT);
    rf_choose(&policy, RF_FLAT | RF_RUNS, &pairs);
    cr_assert_eq(pairs.encoding, RF_ENCODING_FLAT);
    cr_assert_eq(pairs.reason, RF_REASON_OVER_BUDGET);
}

Test(choice, the_planner_keeps_runs_unless_short_ones_meet) {
    cr_assert(rf_runs_are_too_short(&rf_type_int64, 1000000, 900000, 2));
    cr_assert_not(rf_runs_are_too_short(&rf_type_int64, 1000000, 900000, 1));
    cr_assert_not(rf_runs_are_too_short(&rf_type_int64, 1000000, 30000, 4));
    cr_assert_not(rf_runs_are_too_short(&rf_type_int64, INT64_MAX, 3, 2));
    cr_assert_not(rf_runs_are_too_short(&rf_type_int64, 0, 0, 2));
}
