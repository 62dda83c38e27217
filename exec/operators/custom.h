/* Custom: an operator of the host, which reads an Arrow stream and gives Arrow batches. */
#ifndef RF_EXEC_OPERATORS_CUSTOM_H
#define RF_EXEC_OPERATORS_CUSTOM_H

#include "exec/operator.h"
#include "runfold/extend.h"

typedef struct rf_host_operator {
    const char *name;
    rf_custom_operator host;
} rf_host_operator;

/* Its output for an input of these fields. Names and types do not depend on their encodings. */
RF_MUST_CHECK rf_status rf_custom_fields(rf_context *cx, rf_arena *arena,
                                         const rf_host_operator *custom, const rf_field *inputs,
                                         int input_count, const rf_field **out, int *out_count);

/* It reads every column of `input`, and needs rows in all unless the host reads runs. */
RF_MUST_CHECK rf_status rf_node_custom(rf_context *cx, rf_arena *arena, const rf_node *input,
                                       const rf_host_operator *custom, const rf_node **out);

#endif
