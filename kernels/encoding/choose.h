/* The chooser: from a profile and a policy to an encoding, with the reason for it. */
#ifndef RF_KERNELS_ENCODING_CHOOSE_H
#define RF_KERNELS_ENCODING_CHOOSE_H

#include "kernels/base/text.h"
#include "kernels/encoding/cost.h"

enum { RF_ANY_ENCODING = RF_FLAT | RF_DICTIONARY | RF_ANY_RUNS };

typedef enum rf_reason {
    RF_REASON_FASTEST_SCAN, /* these three are in the order of the goals */
    RF_REASON_FASTEST_LOOK_UP,
    RF_REASON_SMALLEST,
    RF_REASON_SMALL_SAVING, /* the best for the goal saves less than the policy asks */
    RF_REASON_OVER_BUDGET,  /* the best for the goal is too slow to read by position */
    RF_REASON_CONSUMER,     /* the best for the goal would have to be decoded */
    RF_REASON_FORCED,
    RF_REASON_GIVEN,
    RF_REASON_SLOW_READS,  /* a fallback: reads by position stayed over the budget */
    RF_REASON_LARGE_INDEX, /* a fallback: with its index, the column saved too little */
    RF_REASON_COUNT
} rf_reason;

typedef struct rf_decision {
    rf_encoding encoding;
    rf_reason reason;
    rf_profile profile;
} rf_decision;

extern const char *const rf_goal_names[RF_GOAL_SIZE + 1];
extern const char *const rf_reason_names[RF_REASON_COUNT];

/* The place of `name` among `names`, or -1. */
int rf_find_name(const char *const *names, int count, const char *name);

RF_MUST_CHECK rf_status rf_policy_check(rf_context *cx, const rf_policy *policy);
double rf_policy_min_saving(const rf_policy *policy);
double rf_policy_budget(const rf_policy *policy);

/* Sets the encoding and the reason from the decision's profile. `allowed` is a set of encodings. */
void rf_choose(const rf_policy *policy, unsigned allowed, rf_decision *decision);
/* The reason as a sentence, with the figures behind it. */
void rf_decision_describe(const rf_decision *decision, rf_text *out);

#endif
