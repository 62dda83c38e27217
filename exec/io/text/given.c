#include "exec/io/text/given.h"

#include "exec/io/text/field.h"
#include "kernels/base/parse.h"
#include "kernels/functions/types.h"

/* Each column is a letter for its type, and its name after the table's prefix:
 * K a key of 64 bits, I an integer of 32, M money or another decimal, D a date and T text. */
static const struct {
    const char *table, *prefix, *columns;
} tpch[] = {
    {"region", "r_", "Iregionkey Tname Tcomment"},
    {"nation", "n_", "Inationkey Tname Iregionkey Tcomment"},
    {"supplier", "s_", "Ksuppkey Tname Taddress Inationkey Tphone Macctbal Tcomment"},
    {"customer", "c_", "Kcustkey Tname Taddress Inationkey Tphone Macctbal Tmktsegment Tcomment"},
    {"part", "p_", "Kpartkey Tname Tmfgr Tbrand Ttype Isize Tcontainer Mretailprice Tcomment"},
    {"partsupp", "ps_", "Kpartkey Ksuppkey Iavailqty Msupplycost Tcomment"},
    {"orders", "o_",
     "Korderkey Kcustkey Torderstatus Mtotalprice Dorderdate Torderpriority Tclerk Ishippriority "
     "Tcomment"},
    {"lineitem", "l_",
     "Korderkey Kpartkey Ksuppkey Ilinenumber Mquantity Mextendedprice Mdiscount Mtax Treturnflag "
     "Tlinestatus Dshipdate Dcommitdate Dreceiptdate Tshipinstruct Tshipmode Tcomment"},
};

static const rf_type *tpch_type(char letter) {
    static const rf_type money = {
        .id = RF_TYPE_DECIMAL, .lane = RF_LANE_I128, .precision = 15, .scale = 2};
    switch (letter) {
    case 'K': return &rf_type_int64;
    case 'I': return &rf_type_int32;
    case 'M': return &money;
    case 'D': return &rf_type_date;
    default: return &rf_type_string;
    }
}

/* The entry for a path such as data/lineitem.tbl, lineitem.tbl.3 or lineitem.tbl.gz; or -1. */
static int find_tpch_table(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strchr(name, '.');
    if (!dot || !rf_is_word(dot + 1, (int64_t)strcspn(dot + 1, "."), "tbl"))
        return -1;
    for (int i = 0; i < RF_COUNT_OF(tpch); i++)
        if (rf_is_word(name, dot - name, tpch[i].table))
            return i;
    return -1;
}

rf_status rf_give_tpch_layout(rf_context *cx, rf_delimited *file) {
    enum { MOST_COLUMNS = 16 };
    const int table = find_tpch_table(file->path);
    if (table < 0)
        return RF_OK;
    rf_arena *arena = &file->owner->arena;
    RF_NEW(cx, arena, file->names, MOST_COLUMNS);
    RF_NEW(cx, arena, file->types, MOST_COLUMNS);
    RF_NEW(cx, arena, file->prints_doubles, MOST_COLUMNS);
    const size_t prefix_size = strlen(tpch[table].prefix);
    for (const char *column = tpch[table].columns; *column; file->column_count++) {
        const size_t size = strcspn(column + 1, " ");
        char *name;
        RF_NEW(cx, arena, name, (int64_t)(prefix_size + size + 1));
        memcpy(name, tpch[table].prefix, prefix_size);
        memcpy(name + prefix_size, column + 1, size);
        file->names[file->column_count] = name;
        file->types[file->column_count] = tpch_type(column[0]);
        column += 1 + size + (column[1 + size] == ' ');
    }
    file->separator = '|';
    file->spare_fields = 1;
    file->has_quotes = false;
    file->readings = RF_AS_POINT | RF_AS_YMD;
    rf_set_null_markers(file, NULL, 0);
    return RF_OK;
}

/* A name such as "bigint" or "decimal(9,2)". */
static rf_status parse_type(rf_context *cx, rf_arena *arena, const char *text,
                            const rf_type **out) {
    const rf_string word = rf_trim((rf_string){text, (int64_t)strcspn(text, "(")});
    const char *name, *rest = text + strcspn(text, "(");
    RF_NEED(name = rf_arena_text(cx, arena, word.bytes, word.size));
    int64_t parameters[2];
    int count = 0;
    for (; count < 2 && *rest == "(,"[count]; count++) {
        const size_t size = strcspn(++rest, ",)");
        const rf_string digits = rf_trim((rf_string){rest, (int64_t)size});
        if (!rf_parse_int64(digits.bytes, digits.size, &parameters[count]))
            break;
        rest += size;
    }
    if (strcmp(rest, count ? ")" : "") != 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "write a type like bigint or decimal(9,2)");
    RF_TRY(rf_type_from_name(cx, arena, name, parameters, count, out));
    const rf_type_id id = (*out)->id;
    if (id == RF_TYPE_NULL || id == RF_TYPE_DURATION || id > RF_TYPE_STRING)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "text cannot be read as %s", name);
    return RF_OK;
}

static bool has_name(const char *name, rf_string wanted) {
    int64_t same = 0;
    while (same < wanted.size && rf_ascii_lower(name[same]) == rf_ascii_lower(wanted.bytes[same]))
        same++;
    return same == wanted.size && !name[same];
}

static rf_status give_type(rf_context *cx, rf_delimited *file, const char *item, bool named) {
    const char *equals = strrchr(item, '=');
    if (!equals)
        return RF_FAIL(cx, RF_ERROR_INVALID, "write it as COLUMN=TYPE, such as zip=text");
    const rf_string name = rf_trim((rf_string){item, equals - item});
    if (named == has_name("*", name))
        return RF_OK;
    const rf_type *type;
    RF_TRY(parse_type(cx, &file->owner->arena, equals + 1, &type));
    bool found = false;
    for (int column = 0; column < file->column_count; column++)
        if (!named || has_name(file->names[column], name))
            file->types[column] = type, found = true;
    return found ? RF_OK : RF_FAIL(cx, RF_ERROR_INVALID, "the file has no column of that name");
}

rf_status rf_give_types(rf_context *cx, rf_delimited *file, const char *const *items) {
    for (int named = 0; named < 2; named++) /* a name overrides *, wherever it stands */
        for (const char *const *item = items; item && *item; item++) {
            const rf_status status = give_type(cx, file, *item, named);
            if (status != RF_OK)
                return rf_explain_error(cx, status, "--type %s: ", *item);
        }
    return RF_OK;
}
