/* Arrow arrays out, without copying a buffer. Each node of an exported tree holds a reference to
 * the owner, so a child may be moved out and released on its own, on any thread. */
#ifndef RF_KERNELS_ARROW_EXPORT_H
#define RF_KERNELS_ARROW_EXPORT_H

#include "kernels/arrow/schema.h"

/* `owner` keeps the buffers of `array`, whose values lie in their type's lane. The schema is that
 * of `array` as a model. For a record batch, see rf_array_struct. */
RF_MUST_CHECK rf_status rf_export_array(rf_context *cx, rf_owner *owner, const rf_array *array,
                                        struct ArrowArray *out);

/* For a release callback: releases the children and the dictionary, unless they were moved out. */
void rf_release_schema_children(struct ArrowSchema *schema);
void rf_release_array_children(struct ArrowArray *array);

#endif
