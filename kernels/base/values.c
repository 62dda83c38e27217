/* The small public values of base.h. */
#include <string.h>

#include "runfold/base.h"

rf_scalar rf_scalar_integer(int64_t value) {
    return (rf_scalar){.kind = RF_SCALAR_INTEGER, .integer = value};
}

rf_scalar rf_scalar_float(double value) {
    return (rf_scalar){.kind = RF_SCALAR_FLOAT, .real = value};
}

rf_scalar rf_scalar_string(const char *text) {
    if (!text)
        return (rf_scalar){.kind = RF_SCALAR_NULL};
    return (rf_scalar){.kind = RF_SCALAR_STRING, .bytes = text, .size = (int64_t)strlen(text)};
}

void rf_cancel(rf_canceller *canceller) {
    __atomic_store_n(&canceller->is_set, true, __ATOMIC_RELAXED);
}
