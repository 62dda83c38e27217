#include "exec/io/ipc/write_schema.h"

#include <string.h>

#include "exec/io/ipc/format.h"
#include "exec/io/ipc/types.h"

static int32_t take_size(const char **metadata) {
    int32_t size;
    memcpy(&size, *metadata, sizeof size);
    *metadata += sizeof size;
    return size < 0 ? 0 : size;
}

static void write_metadata(rf_fb_builder *b, int64_t table, int field, const char *metadata) {
    if (!metadata)
        return;
    const int64_t count = take_size(&metadata);
    const int64_t links = rf_fb_add_items(b, rf_fb_link(b, table, field), NULL, count, 4);
    for (int64_t i = 0; i < count; i++) {
        const int64_t pair = rf_fb_add_table(b, links + 4 * i, RF_PAIR_END);
        for (int half = RF_PAIR_KEY; half <= RF_PAIR_VALUE; half++) {
            const int32_t size = take_size(&metadata);
            rf_fb_add_string(b, rf_fb_link(b, pair, half), metadata, size);
            metadata += size;
        }
    }
}

static void write_coding(rf_fb_builder *b, int64_t link, const struct ArrowSchema *codes,
                         int64_t id) {
    const int64_t table = rf_fb_add_table(b, link, RF_CODING_END);
    rf_fb_set(b, table, RF_CODING_ID, id);
    rf_fb_set(b, table, RF_CODING_IS_ORDERED, (codes->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0);
    rf_ipc_type_write(b, rf_fb_link(b, table, RF_CODING_CODE_TYPE), codes->format);
}

static const struct ArrowSchema *without_encoding(const struct ArrowSchema *schema) {
    while (schema->dictionary || strcmp(schema->format, "+r") == 0)
        schema = schema->dictionary ? schema->dictionary : schema->children[1];
    return schema;
}

/* `next_id` is NULL inside the values of a dictionary. */
static void write_children(rf_fb_builder *b, int64_t link, const struct ArrowSchema *parent,
                           int64_t *next_id) {
    const int64_t links = rf_fb_add_items(b, link, NULL, parent->n_children, 4);
    for (int64_t i = 0; i < parent->n_children; i++) {
        const struct ArrowSchema *field = parent->children[i];
        const char *name = field->name ? field->name : "";
        const int64_t table = rf_fb_add_table(b, links + 4 * i, RF_FIELD_END);
        rf_fb_add_string(b, rf_fb_link(b, table, RF_FIELD_NAME), name, (int64_t)strlen(name));
        rf_fb_set(b, table, RF_FIELD_NULLABLE, (field->flags & ARROW_FLAG_NULLABLE) != 0);
        write_metadata(b, table, RF_FIELD_METADATA, field->metadata);
        if (field->dictionary && next_id)
            write_coding(b, rf_fb_link(b, table, RF_FIELD_DICTIONARY), field, (*next_id)++);

        const bool is_flat = field->dictionary || !next_id;
        const struct ArrowSchema *type = is_flat ? without_encoding(field) : field;
        const int tag = rf_ipc_type_write(b, rf_fb_link(b, table, RF_FIELD_TYPE), type->format);
        rf_fb_set(b, table, RF_FIELD_TYPE_TAG, tag);
        write_children(b, rf_fb_link(b, table, RF_FIELD_CHILDREN), type, is_flat ? NULL : next_id);
    }
}

void rf_ipc_schema_write(rf_fb_builder *builder, int64_t link, const struct ArrowSchema *schema) {
    const int64_t table = rf_fb_add_table(builder, link, RF_SCHEMA_END);
    int64_t next_id = 0;
    write_children(builder, rf_fb_link(builder, table, RF_SCHEMA_FIELDS), schema, &next_id);
    write_metadata(builder, table, RF_SCHEMA_METADATA, schema->metadata);
}
