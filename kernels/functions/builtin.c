/* Finding a built-in function. There are few enough to look at each. */
#include "kernels/functions/builtin.h"

#include <string.h>

static const rf_builtin *const tables[] = {rf_choice_builtins,  rf_math_builtins,
                                           rf_search_builtins,  rf_string_builtins,
                                           rf_rewrite_builtins, rf_date_builtins};

static const rf_builtin *find(const char *name, int index) {
    for (int i = 0; i < RF_COUNT_OF(tables); i++)
        for (const rf_builtin *entry = tables[i]; entry->function.name; entry++)
            if (name ? strcmp(entry->function.name, name) == 0 : entry->parameters && index-- == 0)
                return entry;
    return NULL;
}

const rf_builtin *rf_builtin_at(int index) {
    return find(NULL, index);
}

const rf_builtin *rf_builtin_find(const char *name) {
    return find(name, 0);
}
