/* The last step of loading: a chunk of rows, or a stretch of runs, becomes a segment. Whether it
 * has runs is settled by then; whether it has codes is verified here, as they are made. */
#ifndef RF_EXEC_TABLE_SEGMENT_WRITER_H
#define RF_EXEC_TABLE_SEGMENT_WRITER_H

#include "exec/table/dictionary.h"
#include "exec/table/table.h"

/* A piece of a column on its way in. */
typedef struct rf_draft {
    rf_column column;       /* without codes; any runs are maximal */
    const rf_column *coded; /* optional: the same entries under codes, which are quicker to hash */
    rf_bounds bounds;       /* of the values that are not null */
    unsigned allowed;       /* the encodings that are still in question */
    rf_decision decision;
} rf_draft;

typedef struct rf_segment_writer {
    rf_policy policy;
    rf_owner *owner; /* of the new segments */
    rf_shelf shelf;
    rf_dictionary dictionary;
    rf_arena *work;
    rf_buffer segments;
    int64_t row_count;
    int64_t final_row_count; /* 0 until it is known */
    int64_t choice_nanoseconds;
} rf_segment_writer;

/* `arena` is for working memory. It holds the owner, until something else does. */
RF_MUST_CHECK rf_status rf_segment_writer_start(rf_context *cx, rf_arena *arena,
                                                const rf_type *type, const rf_policy *policy,
                                                rf_segment_writer *out);
/* Fills in the draft's bounds and profile from its column. */
RF_MUST_CHECK rf_status rf_draft_measure(rf_context *cx, rf_arena *scratch,
                                         rf_segment_writer *writer, rf_draft *draft);
/* Makes the draft's decision. Distinct values are estimated only if their number could matter. */
RF_MUST_CHECK rf_status rf_draft_decide(rf_context *cx, rf_arena *scratch,
                                        rf_segment_writer *writer, rf_draft *draft);
/* The draft has runs exactly if its decision has. */
RF_MUST_CHECK rf_status rf_segment_write(rf_context *cx, rf_arena *scratch,
                                         rf_segment_writer *writer, rf_draft *draft);
/* Adds a segment that is finished already. */
RF_MUST_CHECK rf_status rf_segment_keep(rf_context *cx, rf_segment_writer *writer,
                                        rf_segment segment);

#endif
