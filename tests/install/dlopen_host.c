/* Loads the shared library, runs a query and unloads it, twice. Its malloc must stay its own. */
#include <dlfcn.h>
#include <stdio.h>

#include <runfold/runfold.h>

#define CALL(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static bool print_answer(void *library) {
    rf_session *session = NULL;
    rf_result *result = NULL;
    rf_cell cell;
    const bool failed = CALL(library, rf_session_create)(NULL, &session, NULL) ||
                        CALL(library, rf_query)(session, "SELECT 6 * 7", NULL, &result, NULL) ||
                        CALL(library, rf_result_get)(result, 0, 0, &cell, NULL);
    if (!failed)
        printf("%d\n", (int)cell.value.integer);
    CALL(library, rf_result_destroy)(result);
    CALL(library, rf_session_destroy)(session);
    return !failed;
}

int main(int argc, char **argv) {
    const void *own_malloc = dlsym(RTLD_DEFAULT, "malloc");
    for (int round = 0; round < 2 && argc == 2; round++) {
        void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        /* A look-up in the library searches it and all that it has brought along. */
        if (dlsym(library, "malloc") != own_malloc || !print_answer(library) || dlclose(library))
            return 1;
    }
    return 0;
}
