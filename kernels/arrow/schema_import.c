/* From an Arrow schema to a model. The schema is not trusted: its depth and its number of fields
 * are bounded, so one with cycles or shared children is refused quickly. */
#include <inttypes.h>
#include <string.h>

#include "kernels/arrow/formats.h"
#include "kernels/arrow/schema.h"
#include "kernels/column/views.h"

const rf_arrow_format rf_arrow_formats[] = {
    {"l", {RF_TYPE_INTEGER, .lane = RF_LANE_I64}},
    {"i", {RF_TYPE_INTEGER, .lane = RF_LANE_I32}},
    {"s", {RF_TYPE_INTEGER, .lane = RF_LANE_I16}},
    {"c", {RF_TYPE_INTEGER, .lane = RF_LANE_I8}},
    {"L", {RF_TYPE_INTEGER, .lane = RF_LANE_U64}},
    {"I", {RF_TYPE_INTEGER, .lane = RF_LANE_U32}},
    {"S", {RF_TYPE_INTEGER, .lane = RF_LANE_U16}},
    {"C", {RF_TYPE_INTEGER, .lane = RF_LANE_U8}},
    {"g", {RF_TYPE_FLOAT, .lane = RF_LANE_F64}},
    {"f", {RF_TYPE_FLOAT, .lane = RF_LANE_F32}},
    {"b", {RF_TYPE_BOOL, .lane = RF_LANE_BIT}},
    {"n", {RF_TYPE_NULL, .lane = RF_LANE_I8}},
    {"u", {RF_TYPE_STRING, .lane = RF_LANE_STRING}},
    {"U", {RF_TYPE_STRING, .lane = RF_LANE_STRING, .form = RF_FORM_LARGE}},
    {"vu", {RF_TYPE_STRING, .lane = RF_LANE_STRING, .form = RF_FORM_VIEW}},
    {"z", {RF_TYPE_BINARY, .lane = RF_LANE_STRING}},
    {"Z", {RF_TYPE_BINARY, .lane = RF_LANE_STRING, .form = RF_FORM_LARGE}},
    {"vz", {RF_TYPE_BINARY, .lane = RF_LANE_STRING, .form = RF_FORM_VIEW}},
    {"+s", {RF_TYPE_STRUCT, .lane = RF_LANE_BOX}},
    {"+l", {RF_TYPE_LIST, .lane = RF_LANE_BOX}},
    {"+L", {RF_TYPE_LIST, .lane = RF_LANE_BOX, .form = RF_FORM_LARGE}},
    {"tdD", {RF_TYPE_DATE, .lane = RF_LANE_I32, .unit = RF_DAYS}},
    {"tdm", {RF_TYPE_DATE, .lane = RF_LANE_I64, .unit = RF_MILLIS}},
    {"tts", {RF_TYPE_TIME, .lane = RF_LANE_I32, .unit = RF_SECONDS}},
    {"ttm", {RF_TYPE_TIME, .lane = RF_LANE_I32, .unit = RF_MILLIS}},
    {"ttu", {RF_TYPE_TIME, .lane = RF_LANE_I64, .unit = RF_MICROS}},
    {"ttn", {RF_TYPE_TIME, .lane = RF_LANE_I64, .unit = RF_NANOS}},
    {"tss:", {RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_SECONDS}},
    {"tsm:", {RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_MILLIS}},
    {"tsu:", {RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_MICROS}},
    {"tsn:", {RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_NANOS}},
    {"tDs", {RF_TYPE_DURATION, .lane = RF_LANE_I64, .unit = RF_SECONDS}},
    {"tDm", {RF_TYPE_DURATION, .lane = RF_LANE_I64, .unit = RF_MILLIS}},
    {"tDu", {RF_TYPE_DURATION, .lane = RF_LANE_I64, .unit = RF_MICROS}},
    {"tDn", {RF_TYPE_DURATION, .lane = RF_LANE_I64, .unit = RF_NANOS}},
};
const int rf_arrow_format_count = RF_COUNT_OF(rf_arrow_formats);

/* Format strings */

/* Moves *text past `prefix` if it starts with that. */
static bool skip(const char **text, const char *prefix) {
    const size_t size = strlen(prefix);
    if (strncmp(*text, prefix, size) != 0)
        return false;
    *text += size;
    return true;
}

static bool read_number(const char **text, int32_t *out) {
    const char *start = *text;
    int64_t number = 0;
    for (; **text >= '0' && **text <= '9' && number <= INT32_MAX; ++*text)
        number = number * 10 + (**text - '0');
    *out = (int32_t)number;
    return *text > start && number <= INT32_MAX;
}

static rf_type unsupported(const char *name) {
    return (rf_type){.id = RF_TYPE_UNSUPPORTED, .lane = RF_LANE_BOX, .label = name};
}

static bool read_decimal(const char *text, rf_type *out) {
    int32_t precision, scale, bits = 128;
    if (!read_number(&text, &precision) || !skip(&text, ","))
        return false;
    const bool negative = skip(&text, "-");
    if (!read_number(&text, &scale) || (skip(&text, ",") && !read_number(&text, &bits)) || *text)
        return false;
    const int most = bits == 32 ? 9 : bits == 64 ? 18 : bits == 128 ? RF_MAX_PRECISION : 0;
    if (bits == 256)
        *out = unsupported("decimal256");
    else if (precision < 1 || precision > most)
        return false;
    else if (negative && scale)
        *out = unsupported("decimal with a negative scale");
    else if (scale > precision)
        *out = unsupported("decimal with a scale above its precision");
    else
        *out = (rf_type){.id = RF_TYPE_DECIMAL,
                         .lane = bits == 32   ? RF_LANE_I32
                                 : bits == 64 ? RF_LANE_I64
                                              : RF_LANE_I128,
                         .precision = precision,
                         .scale = scale};
    return true;
}

static bool read_fixed(const char *text, rf_type_id id, rf_lane lane, rf_type *out) {
    *out = (rf_type){.id = id, .lane = lane, .form = RF_FORM_FIXED};
    return read_number(&text, &out->fixed_size) && !*text;
}

static const char *missing_type_name(const char *format) {
    static const char *const names[][2] = {{"e", "float16"},
                                           {"+m", "map"},
                                           {"+vl", "list_view"},
                                           {"+vL", "large_list_view"},
                                           {"+ud:", "dense_union"},
                                           {"+us:", "sparse_union"},
                                           {"tiM", "month_interval"},
                                           {"tiD", "day_time_interval"},
                                           {"tin", "month_day_nano_interval"}};
    for (int i = 0; i < RF_COUNT_OF(names); i++) {
        const char *rest = format;
        if (skip(&rest, names[i][0]) && (!*rest || rest[-1] == ':'))
            return names[i][1];
    }
    return NULL;
}

static rf_status read_format(rf_context *cx, rf_arena *arena, const char *format, rf_type *out) {
    const char *rest = format;
    for (int i = 0; i < rf_arrow_format_count; i++, rest = format) {
        const rf_arrow_format *known = &rf_arrow_formats[i];
        if (*known->text != *format || !skip(&rest, known->text) ||
            (*rest && known->type.id != RF_TYPE_TIMESTAMP))
            continue;
        *out = known->type;
        if (*rest)
            RF_NEED(out->label = rf_arena_text(cx, arena, rest, (int64_t)strlen(rest)));
        return RF_OK;
    }
    *out = unsupported(missing_type_name(format));
    const bool is_known = skip(&rest, "d:") ? read_decimal(rest, out)
                          : skip(&rest, "w:")
                              ? read_fixed(rest, RF_TYPE_BINARY, RF_LANE_STRING, out)
                          : skip(&rest, "+w:") ? read_fixed(rest, RF_TYPE_LIST, RF_LANE_BOX, out)
                                               : out->label != NULL;
    return is_known ? RF_OK
                    : RF_FAIL(cx, RF_ERROR_INVALID, "\"%.60s\" is not an Arrow format", format);
}

rf_status rf_import_format(rf_context *cx, rf_arena *arena, const char *format,
                           const rf_type **out) {
    rf_type *type;
    RF_NEW(cx, arena, type, 1);
    RF_TRY(read_format(cx, arena, format, type));
    if (type->id == RF_TYPE_STRUCT || type->id == RF_TYPE_LIST)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the format \"%.60s\" needs children", format);
    *out = type;
    return RF_OK;
}

/* Trees */

typedef struct importer {
    rf_context *cx;
    rf_arena *arena;
    int64_t fields_left;
    bool of_batches;
} importer;

static rf_status import_node(importer *in, const struct ArrowSchema *schema, int depth,
                             rf_array *model);

static rf_status check_child_count(importer *in, const struct ArrowSchema *schema, int64_t count) {
    if (schema->n_children == count)
        return RF_OK;
    return RF_FAIL(in->cx, RF_ERROR_INVALID,
                   "the format \"%.60s\" takes %" PRId64 " children, not %" PRId64, schema->format,
                   count, schema->n_children);
}

/* Makes `model` the encoding of `values` by `layout`, with ends or codes in `lane`. */
static rf_status import_encoded(importer *in, const struct ArrowSchema *values, int depth,
                                rf_layout layout, rf_lane lane, rf_array *model) {
    rf_array *child;
    RF_NEW(in->cx, in->arena, child, 1);
    RF_TRY(import_node(in, values, depth + 1, child));
    *model = (rf_array){
        .type = child->type, .layout = layout, .lane = lane, .data = rf_no_data, .children = child};
    if (child->layout == RF_LAYOUT_UNSUPPORTED) {
        *model = *child;
    } else if (layout == RF_LAYOUT_DICTIONARY) {
        rf_vector *none;
        RF_NEW(in->cx, in->arena, none, 1);
        *none = (rf_vector){.type = child->type, .lane = child->type->lane, .data = rf_no_data};
        model->dictionary = none;
    }
    return RF_OK;
}

static rf_status import_runs(importer *in, const struct ArrowSchema *schema, int depth,
                             rf_array *model) {
    RF_TRY(check_child_count(in, schema, 2));
    RF_TRY(import_node(in, schema->children[0], depth + 1, model));
    if (model->layout != RF_LAYOUT_FIXED || model->type->id != RF_TYPE_INTEGER ||
        model->lane < RF_LANE_I16 || model->lane > RF_LANE_I64)
        return RF_FAIL(in->cx, RF_ERROR_INVALID,
                       "run ends must be flat int16, int32 or int64, not %s %s",
                       rf_encodings_name(rf_array_encoding(model)), rf_type_name(model->type).text);
    return import_encoded(in, schema->children[1], depth, RF_LAYOUT_RUNS, model->lane, model);
}

static rf_status import_children(importer *in, const struct ArrowSchema *schema, int depth,
                                 rf_type *type, rf_array *model) {
    const bool are_columns = in->of_batches && depth == 0;
    rf_field *fields;
    rf_array *children;
    RF_NEW(in->cx, in->arena, fields, schema->n_children);
    RF_NEW(in->cx, in->arena, children, schema->n_children);
    const char *missing = NULL;
    for (int i = 0; i < schema->n_children; i++) {
        const struct ArrowSchema *child = schema->children[i];
        const char *name = child && child->release && child->name ? child->name : "";
        const rf_status status = import_node(in, child, depth + 1, &children[i]);
        if (status != RF_OK)
            return depth > 0 && status == RF_ERROR_LIMIT
                       ? status
                       : rf_explain_error(in->cx, status,
                                          "%s \"%.60s\": ", are_columns ? "column" : "field", name);
        fields[i] = (rf_field){rf_arena_text(in->cx, in->arena, name, (int64_t)strlen(name)),
                               children[i].type, rf_array_encoding(&children[i])};
        RF_NEED(fields[i].name);
        if (children[i].layout == RF_LAYOUT_UNSUPPORTED && !missing)
            missing = children[i].type->label;
    }
    type->child_count = (int)schema->n_children;
    type->children = fields;
    model->children = children;
    if (missing && !are_columns)
        *type = unsupported(missing);
    return RF_OK;
}

static rf_status check_node(importer *in, const struct ArrowSchema *schema, int depth) {
    if (!schema || !schema->release || !schema->format)
        return RF_FAIL(in->cx, RF_ERROR_INVALID,
                       "the schema is missing, released or has no format");
    if (depth > RF_MAX_TYPE_DEPTH)
        return RF_FAIL(in->cx, RF_ERROR_LIMIT, "the type is nested more than %d levels deep",
                       RF_MAX_TYPE_DEPTH);
    if (schema->n_children < 0 || (schema->n_children > 0 && !schema->children))
        return RF_FAIL(in->cx, RF_ERROR_INVALID, "the schema lacks its %" PRId64 " children",
                       schema->n_children);
    if (schema->n_children > in->fields_left)
        return RF_FAIL(in->cx, RF_ERROR_LIMIT, "the schema has more than %d fields",
                       RF_MAX_SCHEMA_FIELDS);
    in->fields_left -= schema->n_children;
    return RF_OK;
}

static rf_status import_node(importer *in, const struct ArrowSchema *schema, int depth,
                             rf_array *model) {
    RF_TRY(check_node(in, schema, depth));
    if (strcmp(schema->format, "+r") == 0 && !schema->dictionary)
        return import_runs(in, schema, depth, model);
    rf_type *type;
    RF_NEW(in->cx, in->arena, type, 1);
    RF_TRY(read_format(in->cx, in->arena, schema->format, type));
    if (type->id != RF_TYPE_STRUCT && type->id != RF_TYPE_UNSUPPORTED)
        RF_TRY(check_child_count(in, schema, type->id == RF_TYPE_LIST));
    if (schema->dictionary && type->id != RF_TYPE_INTEGER)
        return RF_FAIL(in->cx, RF_ERROR_INVALID, "dictionary codes must be integers, not %s",
                       rf_type_name(type).text);
    if (schema->dictionary)
        return import_encoded(in, schema->dictionary, depth, RF_LAYOUT_DICTIONARY, type->lane,
                              model);
    *model = (rf_array){.type = type, .bytes = (const char *)rf_no_data};
    if (type->id == RF_TYPE_STRUCT || type->id == RF_TYPE_LIST)
        RF_TRY(import_children(in, schema, depth, type, model));
    model->layout = rf_flat_layout(type, &model->lane);
    model->data = rf_layout_has_data(model->layout, type) ? rf_no_data : NULL;
    return RF_OK;
}

rf_status rf_import_schema(rf_context *cx, rf_arena *arena, const struct ArrowSchema *schema,
                           rf_array *model) {
    importer in = {cx, arena, RF_MAX_SCHEMA_FIELDS, false};
    return import_node(&in, schema, 0, model);
}

rf_status rf_import_batch_schema(rf_context *cx, rf_arena *arena, const struct ArrowSchema *schema,
                                 rf_array *model) {
    importer in = {cx, arena, RF_MAX_SCHEMA_FIELDS, true};
    RF_TRY(import_node(&in, schema, 0, model));
    if (model->layout != RF_LAYOUT_STRUCT)
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "a table must be record batches (the format \"+s\"), not arrays of %s",
                       rf_type_name(model->type).text);
    return RF_OK;
}
