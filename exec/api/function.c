/* The host's scalar functions. Each becomes a value kernel, so rf_apply runs a pure one once per
 * run or dictionary value, as it does those that are built in. */
#include "exec/api/extensions.h"
#include "exec/api/host_values.h"
#include "exec/api/registry.h"
#include "exec/expr/typing.h"
#include "exec/operators/custom_host.h"

typedef struct host_function {
    rf_function function;
    rf_custom_function host;
    const rf_type **argument_types, *result_type;
} host_function;

/* Moves each result to the place of its wanted entry. The others repeat a neighbour's. */
static rf_status spread(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *values) {
    rf_vector indices;
    int64_t *index = rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I64, call->count, &indices);
    RF_NEED(index);
    for (int64_t i = 0, seen = 0; i < call->count; i++) {
        seen += rf_bit(call->wanted, i);
        index[i] = rf_max64(seen - 1, 0);
    }
    return rf_vector_take(cx, arena, values, &indices, values);
}

static rf_status call_host(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const host_function *self = call->options;
    int64_t kept = 0;
    for (int64_t word = 0; word < rf_word_count(call->count); word++)
        kept += __builtin_popcountll(rf_bits_word(call->wanted, word, call->count));
    if (kept == 0)
        return rf_vector_repeat(cx, arena, call->type, (rf_value){.is_null = true}, call->count,
                                out);
    const void **args;
    RF_NEW(cx, arena, args, call->arg_count);
    for (int a = 0; a < call->arg_count; a++)
        RF_TRY(rf_host_values(cx, arena, &call->args[a], call->wanted, kept, &args[a]));
    rf_host_results results;
    rf_error error;
    RF_TRY(rf_host_results_make(cx, arena, call->type, kept, &results));
    const rf_status status =
        self->host.call(self->host.context, args, &results.outputs, rf_host_error(&error));
    RF_TRY(rf_host_status(cx, status, &error, "function", self->function.name));
    RF_TRY(rf_host_results_read(&results, self->function.name, out));
    return kept < call->count ? spread(cx, arena, call, out) : RF_OK;
}

static rf_status build_function(rf_context *cx, rf_arena *arena, const char *name,
                                const void *definition, void **out) {
    const rf_custom_function *host = definition;
    if (!host->call || host->argument_count < 1 || !host->argument_formats)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a function needs call and at least one argument");
    host_function *self;
    RF_NEW(cx, arena, self, 1);
    self->function = (rf_function){name, call_host, .needs_rows = !host->is_pure};
    self->host = *host;
    RF_NEW(cx, arena, self->argument_types, host->argument_count);
    for (int a = 0; a < host->argument_count; a++)
        RF_TRY(rf_host_type(cx, arena, host->argument_formats[a], &self->argument_types[a]));
    *out = self;
    return rf_host_type(cx, arena, host->result_format, &self->result_type);
}

rf_status rf_register_function(rf_session *session, const char *name,
                               const rf_custom_function *function, rf_error *error) {
    return rf_register_extension(session,
                                 (rf_registration){RF_ENTRY_FUNCTION, name, function->context,
                                                   function->release, build_function, function},
                                 error);
}

rf_status rf_bind_custom_function(rf_context *cx, rf_arena *arena, rf_session *session,
                                  const char *name, const rf_expr *const *args, int arg_count,
                                  const rf_expr **out) {
    void *found;
    *out = NULL;
    RF_TRY(rf_find_extension(cx, arena, session, RF_ENTRY_FUNCTION, name, &found));
    const host_function *self = found;
    if (!self)
        return RF_OK;
    if (arg_count != self->host.argument_count)
        return RF_FAIL(cx, RF_ERROR_TYPE, "%s takes %d argument%s, not %d", name,
                       self->host.argument_count, self->host.argument_count == 1 ? "" : "s",
                       arg_count);
    const rf_expr **cast;
    RF_NEW(cx, arena, cast, arg_count);
    for (int a = 0; a < arg_count; a++) {
        cast[a] = args[a];
        RF_TRY(rf_host_argument(cx, arena, name, a + 1, self->argument_types[a], &cast[a]));
    }
    const rf_expr call = {RF_EXPR_CALL, self->result_type,           arg_count,
                          cast,         .function = &self->function, .options = self};
    return (self->host.is_pure ? rf_expr_fold : rf_expr_make)(cx, arena, &call, out);
}
