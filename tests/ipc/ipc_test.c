/* The IPC reader and writer against the oracle, and against damaged input. tests/python compares
 * both with pyarrow. */
#include <glob.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "exec/io/ipc/flatbuffer.h"
#include "exec/io/ipc/format.h"
#include "kernels/arrow/schema.h"
#include "tests/ipc/helpers.h"

#define SAMPLES RF_SOURCE_DIR "/tests/fuzz/inputs/ipc/"

static struct ArrowArrayStream chunked(array_recipe recipe) {
    test_array batches[3];
    for (int i = 0; i < 3; i++) {
        recipe.seed += (uint64_t)i / 2; /* the last has another dictionary */
        test_array column = array_make(recipe);
        batches[i] = array_batch(&column, NULL, 1);
        /* A batch's own offset applies to its columns. */
        batches[i].array.offset = i == 1 ? recipe.row_count / 3 : 0;
        batches[i].array.length -= 2 * batches[i].array.offset;
    }
    return array_stream(batches, 3);
}

static rf_file *open_bytes(bytes contents) {
    rf_file *file;
    rf_error error;
    cr_assert(rf_file_open_bytes(NULL, "t", contents.data, (int64_t)contents.size, NULL, &file,
                                 &error) == RF_OK,
              "%s", error.message);
    return file;
}

Test(ipc, every_type_and_form_reads_back) {
    test_random random = {.seed = 1};
    for (int round = 0; round < 12 * test_type_count; round++) {
        const char *type = test_types[round % test_type_count];
        array_recipe recipe = random_recipe(&random, type, round % 7 ? 1 + round % 150 : 0);
        recipe.distinct = recipe.distinct > 20 ? 20 : recipe.distinct;
        const rf_file_format format =
            round / test_type_count % 2 ? RF_FORMAT_ARROW_FILE : RF_FORMAT_ARROW_STREAM;
        const bytes contents = written(chunked(recipe), format);
        rf_error error;
        cr_assert(read_whole(NULL, contents, &error) == RF_OK, "%s: %s", type, error.message);

        rf_file *file = open_bytes(contents);
        struct ArrowArrayStream stream;
        cr_assert(rf_file_get_format(file) == format);
        cr_assert(rf_file_read(file, NULL, 0, &stream, NULL) == RF_OK);
        rf_file_close(file);
        char *found = stream_text(stream), *expected = stream_text(chunked(recipe));
        cr_assert_str_eq(found, expected, "round %d, %s", round, type);
        free(found), free(expected), free(contents.data);
    }
}

Test(ipc, a_mapped_file_is_not_copied_and_its_columns_outlive_it, .init = enter_folder,
     .fini = leave_folder) {
    test_array columns[] = {array_of("u", "a b"), array_of("l", "5 6")};
    test_array big = array_make((array_recipe){"l", .row_count = 1 << 18});
    test_array batch = array_batch(&big, NULL, 1), pair = array_batch(columns, NULL, 2);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    cr_assert(rf_write_file(NULL, "big.arrow", &stream, NULL, NULL) == RF_OK);
    stream = array_stream(&pair, 1);
    cr_assert(rf_write_file(NULL, "pair.arrows", &stream, NULL, NULL) == RF_OK);

    rf_memory *memory;
    rf_file *file;
    struct ArrowArray array;
    cr_assert(rf_memory_create(NULL, 256 << 10, &memory, NULL) == RF_OK);
    cr_assert(rf_file_open(memory, "big.arrow", NULL, &file, NULL) == RF_OK);
    cr_assert(rf_file_read(file, NULL, 0, &stream, NULL) == RF_OK);
    cr_assert(stream.get_next(&stream, &array) == 0 && array.length == 1 << 18);
    array.release(&array), stream.release(&stream), rf_file_close(file);

    struct ArrowSchema schema;
    cr_assert(rf_file_open(memory, "pair.arrows", NULL, &file, NULL) == RF_OK);
    cr_assert(rf_file_schema(file, &schema, NULL) == RF_OK);
    cr_assert(rf_file_read(file, (const int[]){2}, 1, &stream, NULL) == RF_ERROR_RANGE);
    cr_assert(rf_file_read(file, (const int[]){1, 1}, 2, &stream, NULL) == RF_OK);
    cr_assert(stream.get_next(&stream, &array) == 0);
    struct ArrowArray moved = *array.children[1];
    array.children[1]->release = NULL;
    array.release(&array), stream.release(&stream), rf_file_close(file);
    cr_assert(((const int64_t *)moved.buffers[1])[1] == 6);
    cr_assert_str_eq(schema.children[1]->name, "c1");
    moved.release(&moved), schema.release(&schema);
    cr_assert(rf_memory_used(memory) == 0);
    rf_memory_release(memory);
}

Test(ipc, a_cut_is_noticed_anywhere_but_between_messages) {
    for (int format = RF_FORMAT_ARROW_FILE; format <= RF_FORMAT_ARROW_STREAM; format++) {
        const bytes whole = written(numbers("1 N 3"), format);
        int accepted = 0;
        for (size_t size = 8; size < whole.size; size++)
            accepted += read_whole(NULL, (bytes){whole.data, size}, NULL) == RF_OK;
        cr_assert_eq(accepted, format == RF_FORMAT_ARROW_FILE ? 0 : 2);
        free(whole.data);
    }
}

/* Replaces the one place where `contents` has the two words `from`. */
static void patch(bytes contents, const int64_t from[2], const int64_t to[2]) {
    char *place = memmem(contents.data, contents.size, from, 16);
    cr_assert(place);
    memcpy(place, to, 16);
}

Test(ipc, buffers_must_be_long_enough) {
    /* Its node is (3, 1), and its buffers are (0, 1), (8, 16) and (24, 7). */
    static const struct {
        int64_t from[2], to[2];
        const char *message;
    } cases[] = {
        {{8, 16}, {8, 15}, "too short"},
        {{24, 7}, {24, 6}, "too short"},
        {{24, 7}, {26, 7}, "outside the body"},
        {{24, 7}, {INT64_MAX, 7}, "outside the body"},
        {{24, 7}, {-8, 7}, "outside the body"},
        {{3, 1}, {9, 1}, "too short"},
        {{3, 1}, {INT64_MAX, 0}, "too short"},
        {{3, 1}, {3, 4}, "null count 4"},
        {{3, 1}, {2, 1}, "2 rows in a batch of 3"},
        /* The offsets 0, 3, 4, 7. */
        {{3LL << 32, 7LL << 32 | 4}, {99LL << 32, 7LL << 32 | 4}, "too short"},
        {{3LL << 32, 7LL << 32 | 4}, {-(1LL << 32), 7LL << 32 | 4}, "negative offset"},
    };
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        test_array column = array_of("u", "abc N def"), batch = array_batch(&column, NULL, 1);
        const bytes contents = written(array_stream(&batch, 1), RF_FORMAT_ARROW_STREAM);
        rf_error error;
        patch(contents, cases[i].from, cases[i].to);
        cr_assert(read_whole(NULL, contents, &error) == RF_ERROR_INVALID, "case %d", i);
        cr_assert(strstr(error.message, cases[i].message) &&
                      strstr(error.message, "t: batch 0: column \"c0\""),
                  "case %d: %s", i, error.message);
        free(contents.data);
    }
}

/* A stream with only a schema: structs `depth` deep, each with `width` links to the next. */
static rf_status read_nested(int depth, int width, rf_error *error) {
    rf_memory *memory;
    cr_assert(rf_memory_create(NULL, 64 << 20, &memory, NULL) == RF_OK);
    rf_context cx = rf_context_make(memory, NULL);
    rf_arena arena = rf_arena_make(memory);
    rf_fb_builder b = rf_fb_start(&cx, &arena);
    int64_t table = rf_fb_add_table(&b, RF_FB_ROOT, RF_MESSAGE_END);
    rf_fb_set(&b, table, RF_MESSAGE_VERSION, RF_IPC_V5);
    rf_fb_set(&b, table, RF_MESSAGE_KIND, RF_IPC_SCHEMA);
    table = rf_fb_add_table(&b, rf_fb_link(&b, table, RF_MESSAGE_HEADER), RF_SCHEMA_END);
    for (int level = 0; level < depth; level++) {
        const int field = level ? RF_FIELD_CHILDREN : RF_SCHEMA_FIELDS;
        const int64_t links = rf_fb_add_items(&b, rf_fb_link(&b, table, field), NULL, width, 4);
        table = rf_fb_add_table(&b, links, RF_FIELD_END);
        rf_fb_set(&b, table, RF_FIELD_TYPE_TAG, 13);
        for (int64_t link = links; link < links + 4 * (int64_t)width; link += 4)
            memcpy((char *)b.bytes.data + link, &(int32_t){(int32_t)(table - link)}, 4);
    }
    bytes contents = {0};
    const rf_sink sink = bytes_sink(&contents);
    sink.write(sink.state, (const char *)(int32_t[]){RF_IPC_CONTINUATION, (int32_t)b.bytes.size},
               8);
    sink.write(sink.state, b.bytes.data, (size_t)b.bytes.size);
    const rf_status status = read_whole(memory, contents, error);
    free(contents.data);
    rf_arena_destroy(&arena);
    rf_memory_release(memory);
    return status;
}

static void *try_schemas(void *unused) {
    rf_error error;
    cr_expect(read_nested(RF_MAX_TYPE_DEPTH - 1, 1, &error) == RF_OK, "%s", error.message);
    cr_expect(read_nested(10000, 1, &error) == RF_ERROR_LIMIT && strstr(error.message, "deeper"));
    cr_expect(read_nested(40, 4, &error) == RF_ERROR_LIMIT && strstr(error.message, "unfolds"));
    return unused;
}

Test(ipc, deep_and_exploding_schemas_are_refused_on_a_small_stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    cr_assert(pthread_create(&thread, &attributes, try_schemas, NULL) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void *allocate_until_zero(void *state, size_t size) {
    void *block = NULL;
    return --*(int *)state == 0 || posix_memalign(&block, 64, size) != 0 ? NULL : block;
}

static void release(void *state, void *block, size_t size) {
    (void)state, (void)size;
    free(block);
}

static rf_status copy_file(rf_memory *memory, const char *path, bytes *out, rf_error *error) {
    rf_file *file;
    struct ArrowArrayStream stream;
    rf_status status = rf_file_open(memory, path, NULL, &file, error);
    if (status == RF_OK)
        status = rf_file_read(file, NULL, 0, &stream, error);
    if (status == RF_OK)
        status = rf_write_to(memory, bytes_sink(out), &stream,
                             &(rf_write_options){.format = RF_FORMAT_ARROW_FILE}, error);
    rf_file_close(file);
    return status;
}

Test(ipc, each_allocation_may_fail) {
    glob_t samples;
    cr_assert(glob(SAMPLES "*", 0, NULL, &samples) == 0 && samples.gl_pathc >= 12);
    for (size_t i = 0; i < samples.gl_pathc; i++) {
        const char *path = samples.gl_pathv[i];
        bytes expected = {0};
        const rf_status right = copy_file(NULL, path, &expected, NULL);
        cr_assert((right == RF_OK) == !(strstr(path, "unsupported") || strstr(path, "bad_")), "%s",
                  path);
        for (int failing = 2, left = 0; left <= 0; failing++) {
            rf_memory *memory;
            rf_error error;
            bytes copy = {0};
            left = failing;
            const rf_allocator allocator = {allocate_until_zero, release, &left};
            cr_assert(rf_memory_create(&allocator, 1 << 30, &memory, NULL) == RF_OK);
            const rf_status status = copy_file(memory, path, &copy, &error);
            cr_assert(status == (left > 0 ? right : RF_ERROR_MEMORY), "%s, allocation %d: %d", path,
                      failing, status);
            cr_assert(status != RF_OK || (copy.size == expected.size &&
                                          memcmp(copy.data, expected.data, copy.size) == 0));
            cr_assert(rf_memory_used(memory) == 0, "%s, allocation %d", path, failing);
            rf_memory_release(memory);
            free(copy.data);
        }
        free(expected.data);
    }
    globfree(&samples);
}

Test(ipc, any_damaged_byte_gives_an_error_or_valid_arrays) {
    static const char *const paths[] = {SAMPLES "deltas.arrow", SAMPLES "lz4.arrows",
                                        SAMPLES "zstd.arrow", SAMPLES "runs.arrows",
                                        SAMPLES "types.arrows"};
    rf_memory *memory;
    cr_assert(rf_memory_create(NULL, 16 << 20, &memory, NULL) == RF_OK);
    for (int i = 0; i < RF_COUNT_OF(paths); i++) {
        const bytes contents = bytes_of_file(paths[i]);
        size_t refused = 0;
        for (size_t at = 8; at < contents.size; at++) {
            contents.data[at] ^= (char)0x81;
            refused += read_whole(memory, contents, NULL) != RF_OK;
            contents.data[at] ^= (char)0x81;
        }
        cr_assert(refused > contents.size / 4 && rf_memory_used(memory) == 0, "%s", paths[i]);
        free(contents.data);
    }
    rf_memory_release(memory);
}
