#include "exec/session.h"

#include <inttypes.h>

#include "exec/table/offer.h"
#include "kernels/base/machine.h"
#include "kernels/base/parallel.h"

enum { CACHE_SHARE = 16, MOST_BATCH_ENTRIES = 1 << 20 };

static rf_status check_options(rf_context *cx, const rf_session_options *options) {
    if (options->threads < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the thread count is negative: %d", options->threads);
    if (options->batch_entries < 0 || options->batch_entries > MOST_BATCH_ENTRIES)
        return RF_FAIL(cx, RF_ERROR_INVALID, "batch_entries must be from 0 to %d, not %" PRId64,
                       MOST_BATCH_ENTRIES, options->batch_entries);
    if (options->cache_limit < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the cache limit is negative: %" PRId64,
                       options->cache_limit);
    if (options->instruction_set && !(cx->simd = rf_simd_capped(options->instruction_set)))
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "unknown instruction set \"%s\": use baseline, avx2 or avx512",
                       options->instruction_set);
    return RF_OK;
}

static rf_status create(rf_context *cx, rf_arena *call, rf_session_options options,
                        rf_session **out) {
    RF_TRY(check_options(cx, &options));
    options.allocator = NULL;
    options.instruction_set = NULL;
    options.threads =
        (int)rf_min64(options.threads ? options.threads : rf_machine_cores(), RF_MAX_THREADS);
    if (options.cache_limit == 0)
        options.cache_limit = rf_memory_limit(cx->memory) / CACHE_SHARE;
    rf_owner *owner;
    rf_session *session;
    RF_TRY(rf_owner_create_in(cx, call, &owner));
    rf_arena *arena = &owner->arena;
    RF_TRY(rf_file_options_copy(cx, arena, options.file_options, options.threads,
                                &options.file_options));
    RF_NEW(cx, arena, session, 1);
    *session =
        (rf_session){.owner = owner, .memory = cx->memory, .simd = cx->simd, .options = options};
    RF_TRY(rf_monitor_create(cx, arena, &options, &session->monitor));
    RF_TRY(rf_catalog_create(cx, arena, &session->catalog));
    rf_owner_retain(owner);
    *out = session;
    return RF_OK;
}

rf_status rf_session_create(const rf_session_options *options, rf_session **out, rf_error *error) {
    const rf_session_options given = options ? *options : (rf_session_options){0};
    rf_memory *memory;
    *out = NULL;
    RF_TRY(rf_memory_create(given.allocator, given.memory_limit, &memory, error));
    rf_session_call call = {rf_context_make(memory, error), rf_arena_make(memory)};
    const rf_status status = rf_session_end(&call, create(&call.cx, &call.arena, given, out));
    rf_memory_release(memory);
    return status;
}

void rf_session_destroy(rf_session *session) {
    if (session)
        rf_owner_release(session->owner);
}

rf_memory *rf_session_memory(rf_session *session) {
    return session->memory;
}

rf_context rf_session_context(const rf_session *session, rf_error *error) {
    return (rf_context){.memory = session->memory, .simd = session->simd, .error = error};
}

rf_session_call rf_session_begin(const rf_session *session, rf_error *error) {
    return (rf_session_call){rf_session_context(session, error), rf_arena_make(session->memory)};
}

rf_status rf_session_end(rf_session_call *call, rf_status status) {
    rf_arena_destroy(&call->arena);
    return status;
}

rf_status rf_session_find_table(rf_context *cx, rf_arena *arena, rf_session *session,
                                const char *name, const rf_wanted *wanted, const rf_table **out) {
    void *found;
    *out = NULL;
    rf_monitor_sweep(session->monitor);
    RF_TRY(rf_catalog_find(cx, arena, session->catalog, RF_ENTRY_TABLE, name, &found));
    rf_stored_table *stored = found;
    if (!stored)
        return RF_OK;
    return stored->offer ? rf_offer_read(cx, arena, stored, wanted, out)
                         : rf_stored_snapshot(cx, arena, stored, out);
}

rf_status rf_session_get_table(rf_context *cx, rf_arena *arena, rf_session *session,
                               const char *name, const rf_wanted *wanted, const rf_table **out) {
    name = name ? name : "";
    RF_TRY(rf_session_find_table(cx, arena, session, name, wanted, out));
    return *out ? RF_OK : RF_FAIL(cx, RF_ERROR_INVALID, "there is no table \"%s\"", name);
}

rf_status rf_session_find_file(rf_context *cx, rf_arena *arena, rf_session *session,
                               const char *path, const rf_wanted *wanted, const rf_table **out) {
    if (!session->options.allow_file_queries)
        return RF_FAIL(cx, RF_ERROR_SQL,
                       "cannot read the file '%s': this session does not set allow_file_queries",
                       path);
    rf_context own = *cx;
    own.memory = session->memory;
    rf_stored_table *stored;
    RF_TRY(rf_stored_create(&own, arena, session->monitor, path, &stored));
    RF_TRY(rf_offer_make(cx, stored, path, session->options.file_options));
    return rf_offer_read(cx, arena, stored, wanted, out);
}
