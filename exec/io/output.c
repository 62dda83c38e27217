#include "exec/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exec/io/input.h"
#include "kernels/base/text.h"

enum { BUFFER_SIZE = 64 << 10, NAME_ATTEMPTS = 100 };

struct rf_output {
    rf_sink sink;
    int descriptor; /* -1 unless opened here */
    const char *target;
    const char *temporary; /* NULL unless such a file exists */
    char *buffer;
    int64_t buffered, position;
};

static int write_descriptor(void *state, const char *bytes, size_t size) {
    const rf_output *output = state;
    const int descriptor = output->target ? output->descriptor : STDOUT_FILENO;
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += (size_t)rf_max64(written, 0);
    }
    return 0;
}

static void abandon(void *object) {
    const rf_output *output = object;
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
}

rf_status rf_output_open_sink(rf_context *cx, rf_arena *arena, rf_sink sink, rf_output **out) {
    RF_NEW(cx, arena, *out, 1);
    **out = (rf_output){.sink = sink, .descriptor = -1};
    RF_ALLOC(cx, arena, (*out)->buffer, BUFFER_SIZE);
    return rf_arena_defer(cx, arena, abandon, *out);
}

/* In the target's folder, since a rename cannot cross file systems. */
static rf_status create_temporary(rf_context *cx, rf_arena *arena, rf_output *output, mode_t mode) {
    const char *slash = strrchr(output->target, '/');
    const int folder_size = slash ? (int)(slash + 1 - output->target) : 0;
    for (int attempt = 1;; attempt++) {
        rf_text name = rf_text_make(cx, arena);
        rf_text_printf(&name, "%.*s.runfold-%d-%" PRIx64 ".tmp", folder_size, output->target,
                       (int)getpid(), (uint64_t)rf_now());
        RF_TRY(name.status);
        output->descriptor =
            open(rf_text_get(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (output->descriptor >= 0) {
            output->temporary = rf_text_get(&name);
            return RF_OK;
        }
        if (errno != EEXIST || attempt == NAME_ATTEMPTS)
            return rf_system_error(cx, "create it", errno);
    }
}

/* A link keeps pointing at the file, and the file keeps its permissions. */
static rf_status open_replacement(rf_context *cx, rf_arena *arena, rf_output *output,
                                  const struct stat *old) {
    char *resolved;
    RF_ALLOC(cx, arena, resolved, PATH_MAX);
    if (!realpath(output->target, resolved) || access(resolved, W_OK) != 0)
        return rf_system_error(cx, "replace it", errno);
    output->target = resolved;
    RF_TRY(create_temporary(cx, arena, output, S_IRUSR | S_IWUSR));
    /* If the group cannot be kept, its rights must not pass to another. */
    const bool keeps_group = fchown(output->descriptor, old->st_uid, old->st_gid) == 0 ||
                             fchown(output->descriptor, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(output->descriptor, old->st_mode & (keeps_group ? 0777 : 0707));
    return RF_OK;
}

rf_status rf_output_open(rf_context *cx, rf_arena *arena, const char *path, rf_output **out) {
    RF_TRY(rf_output_open_sink(cx, arena, (rf_sink){.write = write_descriptor}, out));
    rf_output *output = *out;
    output->sink.state = output;
    if (!path)
        return RF_OK;
    RF_NEED(output->target = rf_arena_text(cx, arena, path, (int64_t)strlen(path)));
    struct stat old;
    if (stat(path, &old) != 0)
        return create_temporary(cx, arena, output, 0666);
    if (S_ISREG(old.st_mode))
        return open_replacement(cx, arena, output, &old);
    output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return output->descriptor < 0 ? rf_system_error(cx, "open it", errno) : RF_OK;
}

static int pass_on(rf_output *output, const char *bytes, int64_t size) {
    return size ? output->sink.write(output->sink.state, bytes, (size_t)size) : 0;
}

static int flush(rf_output *output) {
    const int64_t size = output->buffered;
    output->buffered = 0;
    return pass_on(output, output->buffer, size);
}

static int write_buffered(void *state, const char *bytes, size_t byte_count) {
    rf_output *output = state;
    const int64_t size = (int64_t)byte_count;
    output->position += size;
    const int code = size > BUFFER_SIZE - output->buffered ? flush(output) : 0;
    if (code || size == 0)
        return code;
    if (size >= BUFFER_SIZE)
        return pass_on(output, bytes, size);
    memcpy(output->buffer + output->buffered, bytes, byte_count);
    output->buffered += size;
    return 0;
}

rf_sink rf_output_sink(rf_output *output) {
    return (rf_sink){write_buffered, output};
}

static rf_status check_written(rf_context *cx, int code) {
    return code ? rf_system_error(cx, "write", code) : RF_OK;
}

rf_status rf_output_write(rf_context *cx, rf_output *output, const void *bytes, int64_t size) {
    return check_written(cx, write_buffered(output, bytes, (size_t)size));
}

int64_t rf_output_position(const rf_output *output) {
    return output->position;
}

rf_status rf_output_commit(rf_context *cx, rf_output *output) {
    RF_TRY(check_written(cx, flush(output)));
    if (!output->temporary)
        return RF_OK;
    RF_TRY(check_written(cx, fsync(output->descriptor) ? errno : 0));
    if (rename(output->temporary, output->target) != 0)
        return rf_system_error(cx, "give the written file its name", errno);
    output->temporary = NULL;
    return RF_OK;
}
