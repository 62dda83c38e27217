/* Each extension lives in an owner of its own, which the catalog and the queries that use it hold.
 * So it can be replaced while they run, and the host's context is released after the last. */
#include "exec/api/registry.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "exec/api/extensions.h"
#include "kernels/arrow/schema.h"

rf_status rf_fail(rf_error *error, rf_status status, const char *format, ...) {
    char message[RF_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return RF_FAIL(&(rf_context){.error = error}, status, "%s", message);
}

static rf_status enter(rf_context *cx, rf_session *session, rf_owner *owner,
                       const rf_registration *what) {
    rf_arena *arena = &owner->arena;
    if (what->release)
        RF_TRY(rf_arena_defer(cx, arena, what->release, what->context));
    if (!what->name || !what->name[0])
        return RF_FAIL(cx, RF_ERROR_INVALID, "an extension needs a name");
    rf_entry entry = {.kind = what->kind, .owner = owner};
    RF_NEED(entry.name = rf_arena_text(cx, arena, what->name, (int64_t)strlen(what->name)));
    RF_TRY(rf_explain_error(cx, what->build(cx, arena, entry.name, what->definition, &entry.object),
                            "registering %s: ", entry.name));
    return rf_catalog_put(cx, session->catalog, entry);
}

rf_status rf_register_extension(rf_session *session, rf_registration registration,
                                rf_error *error) {
    rf_context cx = rf_session_context(session, error);
    rf_owner *owner;
    rf_status status = rf_owner_create(&cx, &owner);
    if (status == RF_OK)
        status = enter(&cx, session, owner, &registration);
    else if (registration.release)
        registration.release(registration.context);
    rf_owner_release(owner);
    return status;
}

rf_status rf_find_extension(rf_context *cx, rf_arena *arena, rf_session *session,
                            rf_entry_kind kind, const char *name, void **out) {
    *out = NULL;
    return session ? rf_catalog_find(cx, arena, session->catalog, kind, name, out) : RF_OK;
}

/* Sources. */

typedef struct source_definition {
    const struct ArrowSchema *schema;
    const rf_custom_source *host;
    struct ArrowArrayStream *stream; /* instead of those two */
} source_definition;

static rf_status build_source(rf_context *cx, rf_arena *arena, const char *name,
                              const void *definition, void **out) {
    const source_definition *given = definition;
    rf_source *source;
    RF_NEW(cx, arena, source, 1);
    *out = source;
    if (!given->host)
        return rf_source_of_stream(cx, arena, name, given->stream, source);
    if (!given->host->open || !given->host->next)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a source needs open and next");
    if (given->host->row_count < 0 || given->host->part_count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "its row count or part count is negative");
    rf_array model;
    RF_TRY(rf_import_batch_schema(cx, arena, given->schema, &model));
    *source = (rf_source){name, model.type->child_count, model.type->children, model, *given->host};
    return RF_OK;
}

rf_status rf_register_source(rf_session *session, const char *name, struct ArrowSchema *schema,
                             const rf_custom_source *source, rf_error *error) {
    const source_definition definition = {.schema = schema, .host = source};
    const rf_status status =
        rf_register_extension(session,
                              (rf_registration){RF_ENTRY_SOURCE, name, source->context,
                                                source->release, build_source, &definition},
                              error);
    if (schema && schema->release)
        schema->release(schema);
    return status;
}

rf_status rf_register_stream(rf_session *session, const char *name,
                             struct ArrowArrayStream *batches, rf_error *error) {
    const source_definition definition = {.stream = batches};
    const rf_status status = rf_register_extension(
        session, (rf_registration){RF_ENTRY_SOURCE, name, NULL, NULL, build_source, &definition},
        error);
    if (batches && batches->release)
        batches->release(batches);
    return status;
}

rf_status rf_find_source(rf_context *cx, rf_arena *arena, rf_session *session, const char *name,
                         const rf_source **out) {
    void *found;
    RF_TRY(rf_find_extension(cx, arena, session, RF_ENTRY_SOURCE, name, &found));
    *out = found;
    return RF_OK;
}

/* Operators. */

static rf_status build_operator(rf_context *cx, rf_arena *arena, const char *name,
                                const void *definition, void **out) {
    const rf_custom_operator *host = definition;
    if (!host->next)
        return RF_FAIL(cx, RF_ERROR_INVALID, "an operator needs next");
    rf_host_operator *custom;
    RF_NEW(cx, arena, custom, 1);
    *custom = (rf_host_operator){name, *host};
    *out = custom;
    return RF_OK;
}

rf_status rf_register_operator(rf_session *session, const char *name,
                               const rf_custom_operator *custom, rf_error *error) {
    return rf_register_extension(session,
                                 (rf_registration){RF_ENTRY_OPERATOR, name, custom->context,
                                                   custom->release, build_operator, custom},
                                 error);
}

rf_status rf_find_operator(rf_context *cx, rf_arena *arena, rf_session *session, const char *name,
                           const rf_host_operator **out) {
    void *found;
    RF_TRY(rf_find_extension(cx, arena, session, RF_ENTRY_OPERATOR, name, &found));
    *out = found;
    return RF_OK;
}
