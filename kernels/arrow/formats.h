/* Arrow's format strings that have no parameter, but for a timestamp's zone. One table serves both
 * directions. */
#ifndef RF_KERNELS_ARROW_FORMATS_H
#define RF_KERNELS_ARROW_FORMATS_H

#include "kernels/base/type.h"

typedef struct rf_arrow_format {
    const char *text;
    rf_type type;
} rf_arrow_format;

extern const rf_arrow_format rf_arrow_formats[];
extern const int rf_arrow_format_count;

#endif
