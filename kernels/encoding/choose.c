#include "kernels/encoding/choose.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "kernels/column/array.h"

static const double DEFAULT_MIN_SAVING = 0.1, DEFAULT_BUDGET_NS = 50;
/* Runs over a dictionary must beat plain runs by this factor: fewer readers take them. */
static const double COMBINED_HANDICAP = 1.05;

enum {
    /* Runs of this mean length are not spread unless that is forced: it could take any memory. */
    LONG_RUN = 4096,
    /* A flat column of this size stays in the cache, where nothing beats one load for a read. */
    CACHED_BYTES = 2 << 20
};

const char *const rf_goal_names[] = {"scan", "random", "size"};
const char *const rf_reason_names[] = {
    "fastest-scan", "fastest-look-up", "smallest", "small-saving", "over-budget",
    "consumer",     "forced",          "given",    "slow-reads",   "large-index"};

int rf_find_name(const char *const *names, int count, const char *name) {
    for (int i = 0; name && i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

const char *rf_encoding_name(rf_encoding encoding) {
    return rf_encodings_name((unsigned)encoding < RF_ENCODING_COUNT ? 1U << encoding : 0);
}

rf_status rf_encoding_parse(const char *name, rf_encoding *out, rf_error *error) {
    rf_context cx = {.error = error};
    for (int encoding = 0; name && encoding < RF_ENCODING_COUNT; encoding++) {
        if (strcmp(name, rf_encoding_name((rf_encoding)encoding)) == 0) {
            *out = (rf_encoding)encoding;
            return RF_OK;
        }
    }
    return RF_FAIL(&cx, RF_ERROR_INVALID,
                   "unknown encoding \"%s\": use flat, dict, ree or ree-dict", name ? name : "");
}

rf_status rf_goal_parse(const char *name, rf_goal *out, rf_error *error) {
    rf_context cx = {.error = error};
    const int found = rf_find_name(rf_goal_names, RF_COUNT_OF(rf_goal_names), name);
    if (found < 0)
        return RF_FAIL(&cx, RF_ERROR_INVALID, "unknown goal \"%s\": use scan, random or size",
                       name ? name : "");
    *out = (rf_goal)found;
    return RF_OK;
}

rf_status rf_policy_check(rf_context *cx, const rf_policy *policy) {
    if ((unsigned)policy->goal > RF_GOAL_SIZE)
        return RF_FAIL(cx, RF_ERROR_INVALID, "unknown goal %d", (int)policy->goal);
    if (!(policy->min_saving >= 0 && policy->min_saving < 1))
        return RF_FAIL(cx, RF_ERROR_INVALID, "min_saving must be at least 0 and below 1, not %g",
                       policy->min_saving);
    if (!(policy->p95_budget_ns >= 0))
        return RF_FAIL(cx, RF_ERROR_INVALID, "p95_budget_ns must be at least 0, not %g",
                       policy->p95_budget_ns);
    return RF_OK;
}

double rf_policy_min_saving(const rf_policy *policy) {
    return policy->min_saving > 0 ? policy->min_saving : DEFAULT_MIN_SAVING;
}

double rf_policy_budget(const rf_policy *policy) {
    return policy->p95_budget_ns > 0 ? policy->p95_budget_ns : DEFAULT_BUDGET_NS;
}

static double goal_cost(const rf_policy *policy, const rf_profile *profile, rf_encoding encoding) {
    switch (policy->goal) {
    case RF_GOAL_RANDOM: return rf_cost_look_up(profile, encoding);
    case RF_GOAL_SIZE: return rf_cost_bytes(profile, encoding);
    default: return rf_cost_scan(profile, encoding) + rf_cost_decode(profile, encoding, policy);
    }
}

static rf_encoding cheapest(const rf_policy *policy, const rf_profile *profile, unsigned allowed) {
    rf_encoding best = rf_encoding_in(allowed);
    double least = INFINITY;
    for (; allowed; allowed &= allowed - 1) {
        const rf_encoding encoding = rf_encoding_in(allowed);
        const double cost = goal_cost(policy, profile, encoding) *
                            (encoding == RF_ENCODING_REE_DICT ? COMBINED_HANDICAP : 1);
        if (cost < least) {
            least = cost;
            best = encoding;
        }
    }
    return best;
}

/* Why the policy prefers flat to `encoding`, or RF_REASON_COUNT if it does not. Only a budget that
 * the user set counts here; the default one waits for reads that are measured. */
static rf_reason objection(const rf_policy *policy, const rf_profile *profile,
                           rf_encoding encoding) {
    if (encoding == RF_ENCODING_FLAT)
        return RF_REASON_COUNT;
    const double most_bytes =
        rf_cost_bytes(profile, RF_ENCODING_FLAT) * (1 - rf_policy_min_saving(policy));
    if (rf_cost_bytes(profile, encoding) > most_bytes)
        return RF_REASON_SMALL_SAVING;
    const double budget = policy->p95_budget_ns;
    if (budget > 0 && rf_cost_look_up(profile, encoding) > budget &&
        rf_cost_look_up(profile, RF_ENCODING_FLAT) <= budget)
        return RF_REASON_OVER_BUDGET;
    return RF_REASON_COUNT;
}

/* The two cases that lie outside the range of the cost model. */
static unsigned candidates(const rf_policy *policy, const rf_profile *profile, unsigned allowed) {
    const double flat_bytes = (double)profile->column_rows * (profile->width + profile->payload);
    if (policy->goal == RF_GOAL_RANDOM && allowed & RF_FLAT && profile->column_rows &&
        flat_bytes <= CACHED_BYTES && profile->value_class < RF_CLASS_STRING)
        return RF_FLAT;
    const bool are_long = profile->row_count / LONG_RUN >= profile->run_count;
    return are_long && allowed & RF_ANY_RUNS ? allowed & RF_ANY_RUNS : allowed;
}

void rf_choose(const rf_policy *policy, unsigned allowed, rf_decision *decision) {
    const rf_profile *profile = &decision->profile;
    allowed = candidates(policy, profile, allowed);
    decision->reason = (rf_reason)policy->goal;
    decision->encoding = cheapest(policy, profile, allowed);
    if (policy->consumer_lacks_runs || policy->consumer_lacks_dictionaries) {
        const rf_policy reads_all = {.goal = policy->goal};
        if (cheapest(&reads_all, profile, allowed) != decision->encoding)
            decision->reason = RF_REASON_CONSUMER;
    }
    while (allowed & RF_FLAT) {
        const rf_reason reason = objection(policy, profile, decision->encoding);
        if (reason == RF_REASON_COUNT)
            return;
        allowed &= ~(1U << decision->encoding);
        decision->reason = reason;
        decision->encoding = cheapest(policy, profile, allowed);
    }
}

void rf_decision_describe(const rf_decision *decision, rf_text *out) {
    static const char *const sentences[RF_REASON_COUNT] = {
        "fastest to scan",
        "fastest to read by position",
        "smallest",
        "another encoding would save too little memory",
        "a more compact encoding would pass the budget for reads by position",
        "cheapest for a consumer that needs it decoded",
        "forced",
        "as given",
        "fell back: reads by position stayed over their budget",
        "fell back: the runs and their index saved too little memory"};
    const rf_profile *profile = &decision->profile;
    rf_text_printf(out, "%s", sentences[decision->reason]);
    if (profile->row_count == 0)
        return;
    const double rows = (double)profile->row_count;
    rf_text_printf(out, " (mean run %.1f", rows / (double)rf_max64(profile->run_count, 1));
    if (profile->distinct_count)
        rf_text_printf(out, ", %" PRId64 " distinct", profile->distinct_count);
    if (profile->null_count)
        rf_text_printf(out, ", %.3g%% null", 100 * (double)profile->null_count / rows);
    rf_text_printf(out, ", %.3g-byte values)", profile->width + profile->payload);
}
