#include "exec/table/segment_writer.h"

enum { LOOK_UP_ENTRIES = 2048 }; /* whole words of validity */

rf_status rf_segment_writer_start(rf_context *cx, rf_arena *arena, const rf_type *type,
                                  const rf_policy *policy, rf_segment_writer *out) {
    *out = (rf_segment_writer){.policy = *policy, .work = arena};
    RF_TRY(rf_owner_create_in(cx, arena, &out->owner));
    out->shelf =
        (rf_shelf){.arena = &out->owner->arena, .never_widens = policy->goal == RF_GOAL_SIZE};
    RF_TRY(rf_type_copy(cx, out->shelf.arena, type, &out->shelf.type));
    return rf_arena_child(cx, arena, &out->dictionary.work);
}

rf_status rf_draft_measure(rf_context *cx, rf_arena *scratch, rf_segment_writer *writer,
                           rf_draft *draft) {
    rf_vector *values = &draft->column.values;
    if (values->lane == RF_LANE_I128)
        RF_TRY(rf_vector_to_computable(cx, scratch, values, values));
    RF_TRY(rf_vector_valid_bounds(cx, scratch, values, &draft->bounds));
    const int64_t start = rf_now();
    RF_TRY(rf_profile_sample(cx, scratch, &draft->column,
                             rf_shelf_narrowing(&writer->shelf, draft->bounds),
                             (uint64_t)writer->row_count, &draft->decision.profile));
    draft->decision.profile.column_rows = writer->final_row_count;
    writer->choice_nanoseconds += rf_now() - start;
    return RF_OK;
}

rf_status rf_draft_decide(rf_context *cx, rf_arena *scratch, rf_segment_writer *writer,
                          rf_draft *draft) {
    rf_decision *decision = &draft->decision;
    if ((draft->allowed & (draft->allowed - 1)) == 0) {
        decision->encoding = rf_encoding_in(draft->allowed);
        return RF_OK;
    }
    const int64_t start = rf_now();
    const bool is_shared = writer->dictionary.count > 0 && writer->dictionary.last_added == 0;
    if (is_shared) /* the last chunk brought no new value, so expect none from this one */
        decision->profile.code_count = writer->dictionary.count;
    rf_choose(&writer->policy, draft->allowed, decision);
    if (rf_encoding_has_codes(decision->encoding) && !decision->profile.distinct_count &&
        !is_shared) {
        RF_TRY(rf_profile_distinct(cx, scratch, &draft->column, (uint64_t)writer->row_count,
                                   &decision->profile));
        rf_choose(&writer->policy, draft->allowed, decision);
    }
    writer->choice_nanoseconds += rf_now() - start;
    return RF_OK;
}

/* Looks the values up a batch at a time, and gives up once the new ones are too many to pay. Values
 * that the dictionary had already cost this segment nothing. */
static rf_status make_codes(rf_context *cx, rf_arena *scratch, rf_segment_writer *writer,
                            rf_draft *draft, rf_vector *out) {
    const rf_vector *values = &draft->column.values;
    const rf_column entries = draft->coded ? *draft->coded : rf_column_flat(*values);
    rf_decision *decision = &draft->decision;
    rf_profile *profile = &decision->profile;
    const unsigned rivals =
        1U << decision->encoding | 1U << (decision->encoding - RF_ENCODING_DICT);
    int32_t *codes = rf_vector_make(cx, scratch, &rf_type_int32, RF_LANE_I32, values->count, out);
    RF_NEED(codes);
    out->validity = values->validity;
    rf_arena *piece;
    RF_TRY(rf_arena_child(cx, scratch, &piece));
    for (int64_t first = 0; first < values->count; first += LOOK_UP_ENTRIES) {
        const int64_t count = rf_min64(values->count - first, LOOK_UP_ENTRIES);
        rf_column keys;
        rf_arena_reset(piece);
        RF_TRY(rf_column_slice(cx, piece, &entries, first, count, &keys));
        RF_TRY(rf_dictionary_look_up(cx, piece, &writer->dictionary, &writer->shelf, &keys,
                                     values->validity ? values->validity + first / 64 : NULL,
                                     codes + first, &profile->code_count));
        if ((draft->allowed & rivals) != rivals)
            continue;
        rf_decision verified = *decision;
        verified.profile.distinct_count = profile->code_count - writer->dictionary.count;
        rf_choose(&writer->policy, rivals, &verified);
        if (verified.encoding != decision->encoding) {
            *decision = verified;
            return RF_OK;
        }
    }
    profile->distinct_count = rf_min64(profile->code_count, values->count);
    return RF_OK;
}

/* Stores one element for each entry: a code if that still pays, else the value. */
static rf_status put_entries(rf_context *cx, rf_arena *scratch, rf_segment_writer *writer,
                             rf_draft *draft, rf_array *out) {
    rf_shelf *shelf = &writer->shelf;
    if (rf_encoding_has_codes(draft->decision.encoding)) {
        const int64_t start = rf_now();
        rf_vector codes;
        RF_TRY(make_codes(cx, scratch, writer, draft, &codes));
        if (rf_encoding_has_codes(draft->decision.encoding))
            return rf_dictionary_commit(cx, &writer->dictionary, shelf, &codes, out);
        writer->choice_nanoseconds += rf_now() - start;
        RF_TRY(rf_dictionary_close(cx, &writer->dictionary, shelf));
    }
    return rf_shelf_put(cx, shelf, &draft->column.values, rf_shelf_narrowing(shelf, draft->bounds),
                        out);
}

static rf_status put_ends(rf_context *cx, rf_shelf *shelf, const rf_column *column,
                          const rf_array *entries, rf_array *out) {
    const rf_vector ends = {.type = &rf_type_int64,
                            .lane = RF_LANE_I64,
                            .count = column->values.count,
                            .data = column->ends};
    RF_TRY(rf_shelf_put_integers(cx, shelf, &ends, (rf_bounds){true, INT16_MIN, column->row_count},
                                 out));
    out->layout = RF_LAYOUT_RUNS;
    out->bounds = (rf_bounds){0};
    out->run_count = ends.count;
    out->row_count = column->row_count;
    out->children = entries;
    return RF_OK;
}

/* Only the starts of the least and the greatest are kept. */
static rf_status measure_strings(rf_context *cx, rf_arena *arena, const rf_vector *values,
                                 rf_string_range *out) {
    enum { KEPT_BYTES = 48 };
    rf_string ends[2];
    for (rf_string *end = ends; end < ends + 2; end++) {
        *end = rf_extreme_string(values->data, values->validity, 0, values->count, end > ends);
        end->size = rf_min64(end->size, KEPT_BYTES);
        RF_NEED(end->bytes = rf_arena_text(cx, arena, end->bytes, end->size));
    }
    *out = (rf_string_range){ends[0], ends[1]};
    return RF_OK;
}

rf_status rf_segment_write(rf_context *cx, rf_arena *scratch, rf_segment_writer *writer,
                           rf_draft *draft) {
    const rf_column *column = &draft->column;
    const rf_segment *segments = writer->segments.data;
    const int64_t count = writer->segments.size / (int64_t)sizeof *segments;
    rf_array *arrays; /* the segment's, and under runs that of their entries */
    rf_decision *decision;
    RF_NEW(cx, writer->shelf.arena, arrays, column->ends ? 2 : 1);
    RF_NEW(cx, writer->shelf.arena, decision, 1);
    RF_TRY(put_entries(cx, scratch, writer, draft, &arrays[column->ends ? 1 : 0]));
    if (column->ends)
        RF_TRY(put_ends(cx, &writer->shelf, column, &arrays[1], &arrays[0]));
    *decision = draft->decision;
    rf_string_range strings = {0}; /* a predicate on codes is quick enough without it */
    if (column->values.lane == RF_LANE_STRING && decision->encoding != RF_ENCODING_DICT)
        RF_TRY(measure_strings(cx, writer->shelf.arena, &column->values, &strings));
    const bool is_unique = (count == 0 || segments[count - 1].is_unique) &&
                           column->values.count == column->row_count &&
                           rf_vector_is_sorted(cx, &column->values, true);
    const bool is_sorted = is_unique || ((count == 0 || segments[count - 1].is_sorted) &&
                                         rf_vector_is_sorted(cx, &column->values, false));
    return rf_segment_keep(cx, writer,
                           (rf_segment){.array = arrays,
                                        .bounds = draft->bounds,
                                        .strings = strings,
                                        .null_count = decision->profile.null_count,
                                        .is_sorted = is_sorted,
                                        .is_unique = is_unique,
                                        .decision = decision,
                                        .owner = writer->owner});
}

rf_status rf_segment_keep(rf_context *cx, rf_segment_writer *writer, rf_segment segment) {
    segment.first_row = writer->row_count;
    writer->row_count += segment.array->row_count;
    return rf_buffer_append(cx, writer->work, &writer->segments, &segment, sizeof segment);
}
