/* Reading a log, which may come from anywhere: every number is checked before it is believed. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "exec/table/log.h"

typedef struct reader {
    rf_context *cx;
    rf_arena *arena;
    rf_string line;
    const rf_type *schema;
    rf_recipe *recipes;
    int column_count;
    rf_buffer steps;   /* of the last column */
    int64_t row_count; /* that they cover */
} reader;

static bool is(rf_string text, const char *word) {
    return (size_t)text.size == strlen(word) && memcmp(text.bytes, word, (size_t)text.size) == 0;
}

/* Splits off what comes before the next `separator`. */
static rf_string cut(rf_string *text, char separator) {
    const char *end = memchr(text->bytes, separator, (size_t)text->size);
    const rf_string first = {text->bytes, end ? end - text->bytes : text->size};
    const int64_t used = first.size + (end != NULL);
    *text = (rf_string){text->bytes + used, text->size - used};
    return first;
}

/* The value of a key on the current line; `bytes` is NULL if it has none. */
static rf_string value_of(const reader *self, const char *key) {
    for (rf_string rest = self->line; rest.size > 0;) {
        rf_string pair = cut(&rest, ' ');
        if (is(cut(&pair, '='), key))
            return pair;
    }
    return (rf_string){0};
}

static rf_status refuse(const reader *self, const char *key, const char *expected) {
    return RF_FAIL(self->cx, RF_ERROR_INVALID, "%s must be %s", key, expected);
}

/* A missing number is 0. */
static rf_status read_number(const reader *self, const char *key, int64_t *out) {
    const rf_string digits = value_of(self, key);
    *out = 0;
    for (int64_t i = 0; i < digits.size; i++) {
        const int digit = digits.bytes[i] - '0';
        if (digit < 0 || digit > 9 || *out > (INT64_MAX - digit) / 10)
            return refuse(self, key, "a whole number below 2^63");
        *out = *out * 10 + digit;
    }
    return RF_OK;
}

static rf_status read_name(const reader *self, const char *key, const char *const *names, int count,
                           int *out) {
    const rf_string name = value_of(self, key);
    for (*out = 0; name.bytes && *out < count; ++*out)
        if (is(name, names[*out]))
            return RF_OK;
    return refuse(self, key, "one that this release knows");
}

static rf_status read_choice(const reader *self, rf_decision *out) {
    const char *encodings[RF_ENCODING_COUNT];
    int encoding, reason;
    for (int i = 0; i < RF_ENCODING_COUNT; i++)
        encodings[i] = rf_encoding_name((rf_encoding)i);
    RF_TRY(read_name(self, "encoding", encodings, RF_ENCODING_COUNT, &encoding));
    RF_TRY(read_name(self, "reason", rf_reason_names, RF_REASON_COUNT, &reason));
    *out = (rf_decision){.encoding = (rf_encoding)encoding, .reason = (rf_reason)reason};
    return RF_OK;
}

static rf_status read_version(const reader *self, const char *key, int known) {
    int64_t version;
    RF_TRY(read_number(self, key, &version));
    if (version == known)
        return RF_OK;
    return RF_FAIL(self->cx, version > known ? RF_ERROR_UNSUPPORTED : RF_ERROR_INVALID,
                   "%s is %" PRId64 ", and this release reads %d", key, version, known);
}

static rf_status read_header(const reader *self, rf_string word, rf_policy *out) {
    if (!is(word, "runfold-log"))
        return RF_FAIL(self->cx, RF_ERROR_INVALID, "it does not begin with runfold-log");
    int64_t saving, budget, lacks_runs, lacks_dictionaries;
    int goal;
    RF_TRY(read_version(self, "format", RF_LOG_FORMAT));
    RF_TRY(read_name(self, "goal", rf_goal_names, RF_COUNT_OF(rf_goal_names), &goal));
    RF_TRY(read_number(self, "min_saving_ppm", &saving));
    RF_TRY(read_number(self, "p95_budget_ps", &budget));
    RF_TRY(read_number(self, "lacks_runs", &lacks_runs));
    RF_TRY(read_number(self, "lacks_dictionaries", &lacks_dictionaries));
    *out = (rf_policy){(rf_goal)goal, (double)saving / 1e6, (double)budget / 1000, lacks_runs != 0,
                       lacks_dictionaries != 0};
    return rf_policy_check(self->cx, out);
}

static rf_status check_same(const reader *self, const char *key, const char *actual) {
    rf_text escaped = rf_text_make(self->cx, self->arena);
    rf_log_escape(actual, &escaped);
    RF_TRY(escaped.status);
    const rf_string logged = value_of(self, key);
    if (logged.bytes && is(logged, rf_text_get(&escaped)))
        return RF_OK;
    return RF_FAIL(self->cx, RF_ERROR_INVALID,
                   "it is of other data: column %d here has the %s \"%s\"", self->column_count + 1,
                   key, actual);
}

static rf_status read_column(reader *self) {
    if (self->column_count == self->schema->child_count)
        return RF_FAIL(self->cx, RF_ERROR_INVALID, "it is of other data, with more than %d columns",
                       self->column_count);
    const rf_field *field = &self->schema->children[self->column_count];
    RF_TRY(check_same(self, "name", field->name));
    RF_TRY(check_same(self, "type", rf_type_name(field->type).text));
    rf_recipe *recipe = &self->recipes[self->column_count++];
    recipe->allowed = RF_ANY_ENCODING;
    if (value_of(self, "encoding").bytes) {
        rf_decision fixed;
        RF_TRY(read_choice(self, &fixed));
        *recipe = (rf_recipe){.allowed = 1U << fixed.encoding, .reason = fixed.reason};
    }
    self->steps = (rf_buffer){0};
    self->row_count = 0;
    RF_TRY(rf_buffer_reserve(self->cx, self->arena, &self->steps, 0));
    recipe->steps = self->steps.data;
    return RF_OK;
}

static rf_status read_profile(const reader *self, rf_profile *out) {
    int64_t bits;
    RF_TRY(read_number(self, "rows", &out->row_count));
    RF_TRY(read_number(self, "runs", &out->run_count));
    RF_TRY(read_number(self, "nulls", &out->null_count));
    RF_TRY(read_number(self, "distinct", &out->distinct_count));
    RF_TRY(read_number(self, "value_bits", &bits));
    out->width = (double)bits / 8;
    for (int size = 0; size < RF_LENGTH_CLASSES; size++) {
        char key[32];
        (void)snprintf(key, sizeof key, "runs_of_%d", 1 << size);
        RF_TRY(read_number(self, key, &out->lengths[size]));
    }
    if (out->row_count == 0 || out->run_count > out->row_count)
        return refuse(self, "rows", "at least 1, and at least runs");
    return RF_OK;
}

static rf_status read_segment(reader *self) {
    if (self->column_count == 0)
        return RF_FAIL(self->cx, RF_ERROR_INVALID, "a segment comes before any column");
    rf_recipe *recipe = &self->recipes[self->column_count - 1];
    rf_step step;
    int64_t first_row, shares;
    RF_TRY(read_version(self, "version", RF_ENCODING_VERSION));
    RF_TRY(read_choice(self, &step.decision));
    RF_TRY(read_profile(self, &step.decision.profile));
    RF_TRY(read_number(self, "first_row", &first_row));
    RF_TRY(read_number(self, "shares_dictionary", &shares));
    step.shares_dictionary = shares != 0;
    while (self->row_count > first_row)
        self->row_count -= recipe->steps[--recipe->step_count].decision.profile.row_count;
    if (self->row_count != first_row)
        return refuse(self, "first_row", "where an earlier segment begins, or the last one ends");
    if (__builtin_add_overflow(first_row, step.decision.profile.row_count, &self->row_count))
        return refuse(self, "first_row + rows", "below 2^63");
    self->steps.size = recipe->step_count++ * (int64_t)sizeof step;
    RF_TRY(rf_buffer_append(self->cx, self->arena, &self->steps, &step, sizeof step));
    recipe->steps = self->steps.data;
    return RF_OK;
}

rf_status rf_log_read(rf_context *cx, rf_arena *arena, rf_string log, const rf_type *schema,
                      rf_policy *policy, rf_recipe **recipes) {
    reader self = {.cx = cx, .arena = arena, .schema = schema};
    RF_NEW(cx, arena, self.recipes, schema->child_count);
    *recipes = self.recipes;
    for (int64_t number = 1; log.size > 0; number++) {
        self.line = cut(&log, '\n');
        self.line = cut(&self.line, '\r');
        const rf_string word = cut(&self.line, ' ');
        rf_status status = RF_OK;
        if (number == 1)
            status = read_header(&self, word, policy);
        else if (is(word, "column"))
            status = read_column(&self);
        else if (is(word, "segment"))
            status = read_segment(&self);
        else if (is(word, "end") && self.column_count == schema->child_count)
            return RF_OK;
        else if (is(word, "end"))
            status =
                RF_FAIL(cx, RF_ERROR_INVALID, "it is of other data, with %d columns and not %d",
                        self.column_count, schema->child_count);
        RF_TRY(rf_explain_error(cx, status, "line %" PRId64 " of the log: ", number));
    }
    return RF_FAIL(cx, RF_ERROR_INVALID, "the log is cut short: its last line is not \"end\"");
}
