#include "exec/io/input.h"

#define ZLIB_CONST
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    READ_SIZE = 1 << 20,
    INFLATE_STEP = 16 << 20, /* between two looks at cancellation */
    LARGEST_DEFLATE_RATIO = 1032,
};

typedef struct mapping {
    void *start;
    size_t size;
} mapping;

rf_status rf_system_error(rf_context *cx, const char *action, int code) {
    char text[128];
    return RF_FAIL(cx, RF_ERROR_IO, "cannot %s: %s", action, strerror_r(code, text, sizeof text));
}

static void unmap(void *object) {
    const mapping *map = object;
    munmap(map->start, map->size);
}

static rf_status map_file(rf_context *cx, rf_arena *arena, int descriptor, int64_t size,
                          rf_input *out) {
    mapping *map;
    RF_NEW(cx, arena, map, 1);
    map->size = (size_t)size;
    map->start = mmap(NULL, map->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (map->start == MAP_FAILED)
        return rf_system_error(cx, "map it into memory", errno);
    out->bytes = map->start;
    out->size = size;
    return rf_arena_defer(cx, arena, unmap, map);
}

static rf_status read_to_end(rf_context *cx, rf_arena *arena, int descriptor, rf_input *out) {
    rf_buffer contents = {0};
    for (ssize_t got = -1; got != 0;) {
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_buffer_reserve(cx, arena, &contents, 1));
        got = read(descriptor, (char *)contents.data + contents.size,
                   (size_t)rf_min64(contents.capacity - contents.size, READ_SIZE));
        if (got < 0 && errno != EINTR)
            return rf_system_error(cx, "read it", errno);
        contents.size += rf_max64(got, 0);
    }
    out->bytes = contents.data;
    out->size = contents.size;
    return RF_OK;
}

static rf_status load(rf_context *cx, rf_arena *arena, int descriptor, rf_input *out) {
    struct stat file;
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0 &&
        lseek(descriptor, 0, SEEK_CUR) == 0)
        return map_file(cx, arena, descriptor, file.st_size, out);
    return read_to_end(cx, arena, descriptor, out);
}

rf_status rf_input_open(rf_context *cx, rf_arena *arena, const char *path, rf_input *out) {
    if (!path) {
        out->name = RF_STANDARD_INPUT;
        return load(cx, arena, STDIN_FILENO, out);
    }
    RF_NEED(out->name = rf_arena_text(cx, arena, path, (int64_t)strlen(path)));
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return rf_system_error(cx, "open it", errno);
    const rf_status status = load(cx, arena, descriptor, out);
    close(descriptor);
    return status;
}

/* zlib takes its state from an arena, so it needs no clean-up. */
typedef struct zlib_memory {
    rf_context *cx;
    rf_arena *arena;
} zlib_memory;

static void *zlib_allocate(void *state, unsigned count, unsigned size) {
    const zlib_memory *memory = state;
    return rf_arena_objects(memory->cx, memory->arena, count, size);
}

static void zlib_keep(void *state, void *block) {
    (void)state, (void)block;
}

static bool is_gzip(const char *bytes, int64_t size) {
    return size >= 4 && memcmp(bytes, "\x1f\x8b\x08", 3) == 0;
}

/* The last four bytes give the size modulo 2^32, unless the file is cut short. */
static int64_t expected_size(const rf_context *cx, const rf_input *input, int64_t limit) {
    uint32_t size;
    memcpy(&size, input->bytes + input->size - sizeof size, sizeof size);
    const int64_t believable =
        rf_min64(input->size * LARGEST_DEFLATE_RATIO, rf_memory_limit(cx->memory));
    return size <= believable ? rf_min64(size, limit) : 0;
}

rf_status rf_input_gunzip(rf_context *cx, rf_arena *arena, int64_t limit, rf_input *input) {
    if (!is_gzip(input->bytes, input->size))
        return RF_OK;
    zlib_memory memory = {cx, arena};
    z_stream zlib = {.zalloc = zlib_allocate, .zfree = zlib_keep, .opaque = &memory};
    RF_NEED(inflateInit2(&zlib, 16 + MAX_WBITS) == Z_OK);
    rf_buffer plain = {0};
    RF_TRY(rf_buffer_reserve(cx, arena, &plain, expected_size(cx, input, limit) + 1));

    const Bytef *end = (const Bytef *)input->bytes + input->size;
    zlib.next_in = (const Bytef *)input->bytes;
    for (int result = Z_OK; result != Z_STREAM_END || zlib.next_in < end;) {
        if (result == Z_STREAM_END)
            inflateReset(&zlib); /* another member follows, as after `cat a.gz b.gz` */
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_buffer_reserve(cx, arena, &plain, 1));
        zlib.avail_in = (uInt)rf_min64(end - zlib.next_in, INFLATE_STEP);
        zlib.next_out = (Bytef *)plain.data + plain.size;
        zlib.avail_out = (uInt)rf_min64(plain.capacity - plain.size, INFLATE_STEP);
        result = inflate(&zlib, Z_NO_FLUSH);
        plain.size = zlib.next_out - (Bytef *)plain.data;
        RF_NEED(result != Z_MEM_ERROR);
        if (result != Z_OK && result != Z_STREAM_END)
            return RF_FAIL(cx, RF_ERROR_INVALID, "the gzip data is damaged: %s",
                           zlib.msg ? zlib.msg : "it is cut short");
        if (plain.size > limit)
            return RF_FAIL(cx, RF_ERROR_LIMIT,
                           "the gzip data expands past the limit of %" PRId64 " bytes", limit);
    }
    input->bytes = plain.data;
    input->size = plain.size;
    return RF_OK;
}
