/* Putting Arrow arrays together by hand. Every buffer is an allocation of exactly its size, so that
 * ASan sees a read past its end. */
#include "tests/support/arrays.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/oracle.h"

enum { MOST_BUFFERS = 8 };

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i <= schema->n_children; i++) {
        struct ArrowSchema *child =
            i < schema->n_children ? schema->children[i] : schema->dictionary;
        if (child && child->release)
            child->release(child);
        free(child);
    }
    free(schema->children);
    free((char *)schema->format);
    free((char *)schema->name);
    schema->release = NULL;
}

/* `private_data` lists the allocations behind the buffers. */
static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i <= array->n_children; i++) {
        struct ArrowArray *child = i < array->n_children ? array->children[i] : array->dictionary;
        if (child && child->release)
            child->release(child);
        free(child);
    }
    for (int i = 0; i < MOST_BUFFERS; i++)
        free(((void **)array->private_data)[i]);
    free(array->private_data);
    free(array->children);
    free(array->buffers);
    array->release = NULL;
}

void array_release(test_array *array) {
    if (array->schema.release)
        array->schema.release(&array->schema);
    if (array->array.release)
        array->array.release(&array->array);
}

test_array array_node(const char *format, int64_t row_count) {
    return (test_array){
        {.format = strdup(format), .flags = ARROW_FLAG_NULLABLE, .release = release_schema},
        {.length = row_count,
         .buffers = calloc(MOST_BUFFERS, sizeof(void *)),
         .release = release_array,
         .private_data = calloc(MOST_BUFFERS, sizeof(void *))}};
}

void array_add_buffer(test_array *array, const void *bytes, int64_t size, bool unaligned) {
    const int64_t i = array->array.n_buffers++;
    if (!bytes || size == 0)
        return;
    char *block = malloc((size_t)size + unaligned);
    ((void **)array->array.private_data)[i] = block;
    array->array.buffers[i] = memcpy(block + unaligned, bytes, (size_t)size);
}

static void *copy_of(const void *object, size_t size) {
    return memcpy(malloc(size), object, size);
}

static void *with_one_more(void *pointers, int64_t count, void *last) {
    void **grown = realloc(pointers, (size_t)(count + 1) * sizeof last);
    grown[count] = last;
    return grown;
}

void array_add_child(test_array *parent, const char *name, test_array child) {
    free((char *)child.schema.name);
    child.schema.name = name ? strdup(name) : NULL;
    parent->schema.children = with_one_more(parent->schema.children, parent->schema.n_children++,
                                            copy_of(&child.schema, sizeof child.schema));
    parent->array.children = with_one_more(parent->array.children, parent->array.n_children++,
                                           copy_of(&child.array, sizeof child.array));
}

static void store_word(const char *format, const char *word, int64_t row, char *data) {
    const int width = oracle_width(format);
    const double real = strtod(word, NULL);
    const float narrow = (float)real;
    oracle_integer integer = 0;
    for (const char *digit = word + (*word == '-'); *digit >= '0' && *digit <= '9'; digit++)
        integer = integer * 10 + (*word == '-' ? '0' - *digit : *digit - '0');
    if (*format == 'b')
        data[row / 8] = (char)(data[row / 8] | (*word == '1' || *word == 'T') << row % 8);
    else
        memcpy(data + row * width,
               *format == 'g'   ? (const void *)&real
               : *format == 'f' ? (const void *)&narrow
                                : (const void *)&integer,
               (size_t)width);
}

test_array array_of(const char *format, const char *words) {
    const bool is_text = strchr("uUzZ", *format);
    const int width = is_text ? (strchr("UZ", *format) ? 8 : 4) : oracle_width(format);
    const size_t room = strlen(words) + 2;
    char *validity = calloc(room, 1), *data = calloc(room, 16), *text = malloc(room);
    test_array out = array_node(format, 0);
    int64_t row = 0, text_size = 0;
    for (const char *word = words + strspn(words, " "); *word; word += strspn(word, " "), row++) {
        const size_t size = strcspn(word, " ");
        const bool is_null = size == 1 && *word == 'N';
        out.array.null_count += is_null;
        validity[row / 8] = (char)(validity[row / 8] | !is_null << row % 8);
        if (is_text) {
            memcpy(text + text_size, word, size);
            text_size += (int64_t)size;
            memcpy(data + (row + 1) * width, &text_size, (size_t)width);
        } else if (!is_null) {
            store_word(format, word, row, data);
        }
        word += size;
    }
    out.array.length = row;
    array_add_buffer(&out, out.array.null_count ? validity : NULL, (row + 7) / 8, false);
    array_add_buffer(&out, data, width ? (row + is_text) * width : (row + 7) / 8, false);
    if (is_text)
        array_add_buffer(&out, text, text_size, false);
    free(validity);
    free(data);
    free(text);
    return out;
}

test_array array_runs(test_array ends, test_array values, int64_t offset, int64_t row_count) {
    test_array out = array_node("+r", row_count);
    out.array.offset = offset;
    ends.schema.flags = 0;
    array_add_child(&out, "run_ends", ends);
    array_add_child(&out, "values", values);
    return out;
}

test_array array_dictionary(test_array codes, test_array values) {
    codes.schema.dictionary = copy_of(&values.schema, sizeof values.schema);
    codes.array.dictionary = copy_of(&values.array, sizeof values.array);
    return codes;
}

test_array array_batch(test_array *columns, const char *const *names, int column_count) {
    test_array out = array_node("+s", column_count ? columns[0].array.length : 0);
    array_add_buffer(&out, NULL, 0, false);
    for (int i = 0; i < column_count; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "c%d", i);
        array_add_child(&out, names ? names[i] : name, columns[i]);
        columns[i] = (test_array){0};
    }
    return out;
}

/* Streams */

typedef struct chunk_list {
    test_array *chunks;
    int count, next;
} chunk_list;

static struct ArrowSchema *copy_schema(const struct ArrowSchema *schema) {
    struct ArrowSchema *copy = copy_of(schema, sizeof *schema);
    copy->format = strdup(schema->format);
    copy->name = schema->name ? strdup(schema->name) : NULL;
    copy->metadata = NULL;
    copy->release = release_schema;
    copy->dictionary = schema->dictionary ? copy_schema(schema->dictionary) : NULL;
    copy->children = NULL;
    for (int64_t i = 0; i < schema->n_children; i++)
        copy->children = with_one_more(copy->children, i, copy_schema(schema->children[i]));
    return copy;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct ArrowSchema *copy = copy_schema(&((chunk_list *)stream->private_data)->chunks->schema);
    *out = *copy;
    free(copy);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    chunk_list *list = stream->private_data;
    out->release = NULL;
    if (list->next < list->count) {
        *out = list->chunks[list->next].array;
        list->chunks[list->next++].array.release = NULL;
    }
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    chunk_list *list = stream->private_data;
    for (int i = 0; i < list->count; i++)
        array_release(&list->chunks[i]);
    free(list->chunks);
    free(list);
    stream->release = NULL;
}

struct ArrowArrayStream array_stream(test_array *chunks, int chunk_count) {
    const size_t size = (size_t)chunk_count * sizeof *chunks;
    const chunk_list list = {copy_of(chunks, size), chunk_count, 0};
    memset(chunks, 0, size);
    return (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream,
                                     copy_of(&list, sizeof list)};
}
