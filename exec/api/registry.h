/* Putting one of the host's extensions into a session's catalog. */
#ifndef RF_EXEC_API_REGISTRY_H
#define RF_EXEC_API_REGISTRY_H

#include "exec/session.h"

typedef struct rf_registration {
    rf_entry_kind kind;
    const char *name;
    void *context;
    void (*release)(void *context); /* optional; called in the end, whatever happens */
    /* Checks `definition`, and builds the catalog's object from it in `arena`. */
    rf_status (*build)(rf_context *cx, rf_arena *arena, const char *name, const void *definition,
                       void **out);
    const void *definition;
} rf_registration;

RF_MUST_CHECK rf_status rf_register_extension(rf_session *session, rf_registration registration,
                                              rf_error *error);
/* NULL if `session` is, or has nothing of that kind and name. */
RF_MUST_CHECK rf_status rf_find_extension(rf_context *cx, rf_arena *arena, rf_session *session,
                                          rf_entry_kind kind, const char *name, void **out);

#endif
