#include "exec/io/ipc/schema.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "exec/io/ipc/format.h"
#include "kernels/arrow/export.h"

/* Links may share a table or a string, so a few bytes could unfold into a huge schema. */
enum { LARGEST_UNFOLDING = 64, FIELD_COST = 128 };

typedef struct coded_field {
    int64_t id;
    rf_ipc_field *field;
} coded_field;

typedef struct parser {
    rf_context *cx;
    rf_arena *arena;
    int64_t field_count, bytes_left;
    rf_buffer coded; /* of coded_field */
} parser;

static rf_status spend(parser *p, int64_t size) {
    p->bytes_left -= size;
    if (p->bytes_left < 0)
        return RF_FAIL(p->cx, RF_ERROR_LIMIT, "the schema unfolds to over %d times its size",
                       LARGEST_UNFOLDING);
    return RF_OK;
}

/* A count of pairs, and then each key and value behind its size. */
static rf_status read_metadata(parser *p, rf_fb_table table, int field, const char **out) {
    const rf_fb_vector pairs = rf_fb_items(table, field, 4);
    const int32_t count = (int32_t)pairs.count;
    if (count == 0)
        return RF_OK;
    rf_buffer metadata = {0};
    RF_TRY(rf_buffer_append(p->cx, p->arena, &metadata, &count, sizeof count));
    for (int64_t i = 0; i < 2 * pairs.count; i++) {
        const rf_string text = rf_fb_string(rf_fb_item_table(pairs, i / 2), (int)(i % 2));
        const int32_t size = (int32_t)text.size;
        RF_TRY(spend(p, 4 + text.size));
        RF_TRY(rf_buffer_append(p->cx, p->arena, &metadata, &size, sizeof size));
        RF_TRY(rf_buffer_append(p->cx, p->arena, &metadata, text.bytes, text.size));
    }
    *out = metadata.data;
    return RF_OK;
}

/* Turns `field` into codes, and moves what it was beneath them. */
static rf_status read_coding(parser *p, rf_fb_table coding, rf_ipc_field *field) {
    rf_ipc_field *values;
    RF_NEW(p->cx, p->arena, values, 1);
    *values = *field;
    values->name = "";
    values->metadata = NULL;
    values->type.flags |= ARROW_FLAG_NULLABLE;
    *field = (rf_ipc_field){.name = field->name,
                            .metadata = field->metadata,
                            .type = {.format = "i", .layout = RF_IPC_FIXED, .width = 4},
                            .values = values};
    const rf_fb_table codes = rf_fb_child(coding, RF_CODING_CODE_TYPE);
    if (codes.position)
        RF_TRY(rf_ipc_type_read(p->cx, p->arena, RF_IPC_INTEGER_TAG, codes, 0, &field->type));
    if (rf_fb_number(coding, RF_CODING_IS_ORDERED, 1, 0))
        field->type.flags |= ARROW_FLAG_DICTIONARY_ORDERED;
    const coded_field coded = {rf_fb_number(coding, RF_CODING_ID, 8, 0), field};
    return rf_buffer_append(p->cx, p->arena, &p->coded, &coded, sizeof coded);
}

static rf_status read_children(parser *p, rf_fb_vector tables, int depth, rf_ipc_field *parent);

static rf_status read_field(parser *p, rf_fb_table table, int depth, rf_ipc_field *out) {
    const rf_string name = rf_fb_string(table, RF_FIELD_NAME);
    RF_TRY(spend(p, name.size));
    if (memchr(name.bytes, 0, (size_t)name.size))
        return RF_FAIL(p->cx, RF_ERROR_UNSUPPORTED, "a field's name holds a NUL character");
    RF_NEED(out->name = rf_arena_text(p->cx, p->arena, name.bytes, name.size));
    RF_TRY(read_metadata(p, table, RF_FIELD_METADATA, &out->metadata));

    const rf_fb_vector children = rf_fb_items(table, RF_FIELD_CHILDREN, 4);
    RF_TRY(rf_ipc_type_read(p->cx, p->arena, rf_fb_number(table, RF_FIELD_TYPE_TAG, 1, 0),
                            rf_fb_child(table, RF_FIELD_TYPE), children.count, &out->type));
    RF_TRY(spend(p, (int64_t)strlen(out->type.format)));
    const rf_fb_table coding = rf_fb_child(table, RF_FIELD_DICTIONARY);
    RF_TRY(read_children(p, children, depth + (coding.position ? 2 : 1), out));
    if (coding.position)
        RF_TRY(read_coding(p, coding, out));
    if (rf_fb_number(table, RF_FIELD_NULLABLE, 1, 0))
        out->type.flags |= ARROW_FLAG_NULLABLE;
    return RF_OK;
}

static rf_status read_children(parser *p, rf_fb_vector tables, int depth, rf_ipc_field *parent) {
    if (tables.count && depth > RF_MAX_TYPE_DEPTH)
        return RF_FAIL(p->cx, RF_ERROR_LIMIT, "types are nested deeper than the limit of %d",
                       RF_MAX_TYPE_DEPTH);
    p->field_count += tables.count;
    if (p->field_count > RF_MAX_SCHEMA_FIELDS)
        return RF_FAIL(p->cx, RF_ERROR_LIMIT, "the schema has more than the limit of %d fields",
                       RF_MAX_SCHEMA_FIELDS);
    RF_TRY(spend(p, tables.count * FIELD_COST));
    rf_ipc_field *children;
    RF_NEW(p->cx, p->arena, children, tables.count);
    for (int64_t i = 0; i < tables.count; i++) {
        const rf_status status = read_field(p, rf_fb_item_table(tables, i), depth, &children[i]);
        if (status != RF_OK && depth == 1 && children[i].name)
            return rf_explain_error(p->cx, status, "column \"%s\": ", children[i].name);
        RF_TRY(status);
    }
    parent->children = children;
    parent->child_count = (int)tables.count;
    return RF_OK;
}

static int compare_ids(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static bool same_type(const rf_ipc_field *a, const rf_ipc_field *b) {
    if (strcmp(a->type.format, b->type.format) != 0 || a->child_count != b->child_count ||
        !a->values != !b->values)
        return false;
    for (int i = 0; i < a->child_count; i++)
        if (!same_type(&a->children[i], &b->children[i]))
            return false;
    return !a->values || same_type(a->values, b->values);
}

/* No type equals one that it contains, so this also rules out a dictionary that needs itself. */
static rf_status number_dictionaries(parser *p, rf_ipc_schema *out) {
    coded_field *coded = p->coded.data;
    const int64_t count = p->coded.size / (int64_t)sizeof *coded;
    int64_t *ids;
    RF_NEW(p->cx, p->arena, ids, count);
    if (count)
        qsort(coded, (size_t)count, sizeof *coded, compare_ids);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || coded[i].id != coded[i - 1].id)
            ids[out->dictionary_count++] = coded[i].id;
        else if (!same_type(coded[i].field->values, coded[i - 1].field->values))
            return RF_FAIL(p->cx, RF_ERROR_INVALID,
                           "fields of different types share dictionary %" PRId64, coded[i].id);
        coded[i].field->dictionary = out->dictionary_count - 1;
    }
    out->dictionary_ids = ids;
    return RF_OK;
}

rf_status rf_ipc_schema_read(rf_context *cx, rf_arena *arena, rf_fb_table table,
                             rf_ipc_schema *out) {
    parser p = {.cx = cx, .arena = arena, .bytes_left = LARGEST_UNFOLDING * table.fb->size};
    *out = (rf_ipc_schema){.root = {.name = "", .type = {"+s", RF_IPC_STRUCT, 0, 0}}};
    if (rf_fb_number(table, RF_SCHEMA_ENDIANNESS, 2, 0) != 0)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "big-endian Arrow data is not supported");
    RF_TRY(read_metadata(&p, table, RF_SCHEMA_METADATA, &out->root.metadata));
    RF_TRY(read_children(&p, rf_fb_items(table, RF_SCHEMA_FIELDS, 4), 1, &out->root));
    if (!table.position || table.fb->is_damaged)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the Arrow schema is damaged");
    return number_dictionaries(&p, out);
}

int rf_ipc_find_dictionary(const rf_ipc_schema *schema, int64_t id) {
    const int64_t *found = bsearch(&id, schema->dictionary_ids, (size_t)schema->dictionary_count,
                                   sizeof id, compare_ids);
    return found ? (int)(found - schema->dictionary_ids) : -1;
}

static void release_schema(struct ArrowSchema *schema) {
    rf_release_schema_children(schema);
    schema->release = NULL;
    rf_owner_release(schema->private_data);
}

/* Each node holds `nodes`, which is new. A tree that a failure left half built can be released. */
static rf_status export_node(rf_context *cx, rf_owner *nodes, const rf_ipc_field *field,
                             struct ArrowSchema *out) {
    *out = (struct ArrowSchema){.format = field->type.format,
                                .name = field->name,
                                .metadata = field->metadata,
                                .flags = field->type.flags,
                                .release = release_schema,
                                .private_data = rf_owner_retain(nodes)};
    RF_NEED(out->children = rf_arena_objects(cx, &nodes->arena, field->child_count, sizeof out));
    for (int i = 0; i < field->child_count; i++) {
        RF_NEW(cx, &nodes->arena, out->children[i], 1);
        out->n_children++;
        RF_TRY(export_node(cx, nodes, &field->children[i], out->children[i]));
    }
    if (!field->values)
        return RF_OK;
    RF_NEW(cx, &nodes->arena, out->dictionary, 1);
    return export_node(cx, nodes, field->values, out->dictionary);
}

rf_status rf_ipc_field_export(rf_context *cx, rf_owner *owner, const rf_ipc_field *field,
                              struct ArrowSchema *out) {
    rf_owner *nodes;
    out->release = NULL;
    RF_TRY(rf_owner_create(cx, &nodes));
    rf_status status = rf_arena_hold(cx, &nodes->arena, owner);
    if (status == RF_OK)
        status = export_node(cx, nodes, field, out);
    if (status != RF_OK && out->release)
        out->release(out);
    rf_owner_release(nodes);
    return status;
}
