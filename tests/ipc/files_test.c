/* Opening by content, and writing without ever spoiling what was there. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/ipc/helpers.h"

TestSuite(files, .init = enter_folder, .fini = leave_folder);

static void assert_refused(const char *path, const rf_file_options *options, rf_status status,
                           const char *words) {
    rf_file *file;
    rf_error error;
    cr_assert_eq(rf_file_open(NULL, path, options, &file, &error), status, "%s", words);
    cr_assert(!file && strstr(error.message, words) == error.message, "%s", error.message);
}

static void save(const char *path, const char *words) {
    struct ArrowArrayStream stream = numbers(words);
    rf_error error;
    cr_assert(rf_write_file(NULL, path, &stream, NULL, &error) == RF_OK, "%s", error.message);
}

static size_t temporary_count(void) {
    glob_t found = {0};
    const size_t count = glob(".runfold-*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

Test(files, the_content_tells_the_format) {
    static const char *const names[] = {"a.arrow", "b.ARROWS", "c.csv"};
    for (int i = 0; i < 3; i++) {
        rf_file *file;
        save(names[i], "1 2");
        cr_assert(rename(names[i], "misnamed.csv") == 0);
        cr_assert(rf_file_open(NULL, "misnamed.csv", NULL, &file, NULL) == RF_OK);
        cr_assert((int)rf_file_get_format(file) == RF_FORMAT_ARROW_FILE + i);
        cr_assert_str_eq(rf_file_column_name(file, 0), "c0");
        rf_file_close(file);
        assert_file_holds("misnamed.csv", "{1} {2};");
    }
    write_text("t", "PAR1,ARROW1\n1,2\n");
    assert_file_holds("t", "{1,2};");
    write_text("t", "PAR1\x15\x04");
    assert_refused("t", NULL, RF_ERROR_UNSUPPORTED, "t: this is a Parquet file");
    write_text("t", "PK\x03\x04");
    assert_refused("t", NULL, RF_ERROR_UNSUPPORTED, "t: this is a zip archive");
    assert_refused("absent", NULL, RF_ERROR_IO, "absent: cannot open it: No such file");
    assert_refused(".", NULL, RF_ERROR_IO, ".: cannot read it: Is a directory");
}

Test(files, standard_input_may_be_a_pipe) {
    const bytes contents = written(numbers("4 N"), RF_FORMAT_ARROW_FILE);
    int ends[2];
    cr_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    cr_assert(write(ends[1], contents.data, contents.size) == (ssize_t)contents.size);
    close(ends[1]);
    assert_file_holds(NULL, "{4} {N};");
    free(contents.data);
}

Test(files, gzip_is_expanded_member_by_member_within_a_limit) {
    static const char *const members[] = {"x\n1111111111\n", "2\n"};
    for (int i = 0; i < 2; i++) {
        gzFile file = gzopen("t.gz", "ab");
        cr_assert(gzputs(file, members[i]) > 0 && gzclose(file) == Z_OK);
    }
    assert_file_holds("t.gz", "{1111111111} {2};");
    assert_refused("t.gz", &(rf_file_options){.decompressed_limit = 14}, RF_ERROR_LIMIT,
                   "t.gz: the gzip data expands past the limit of 14");
    assert_refused("t.gz", &(rf_file_options){.canceller = &(rf_canceller){true}},
                   RF_ERROR_CANCELLED, "t.gz: ");
    struct stat file;
    cr_assert(stat("t.gz", &file) == 0 && truncate("t.gz", file.st_size - 3) == 0);
    assert_refused("t.gz", NULL, RF_ERROR_INVALID, "t.gz: the gzip data is damaged");
}

Test(files, a_replaced_file_keeps_its_links_permissions_and_readers) {
    rf_file *file;
    struct ArrowArrayStream old;
    save("t.arrow", "1");
    cr_assert(chmod("t.arrow", 0640) == 0 && symlink("t.arrow", "link.arrow") == 0);
    cr_assert(rf_file_open(NULL, "t.arrow", NULL, &file, NULL) == RF_OK);
    save("link.arrow", "2");

    struct stat target;
    cr_assert(lstat("t.arrow", &target) == 0 && (target.st_mode & 0777) == 0640);
    assert_file_holds("t.arrow", "{2};");
    cr_assert(rf_file_read(file, NULL, 0, &old, NULL) == RF_OK);
    cr_assert(rf_write_file(NULL, "t.arrow", &old, NULL, NULL) == RF_OK);
    assert_file_holds("link.arrow", "{1};");
    cr_assert(temporary_count() == 0);
    rf_file_close(file);
}

static struct ArrowArrayStream large_stream(void) {
    test_array column = array_make((array_recipe){"l", .row_count = 100000});
    test_array batch = array_batch(&column, NULL, 1);
    return array_stream(&batch, 1);
}

static int fail_to_give(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    (void)stream, (void)out;
    return EIO;
}

Test(files, a_failure_a_full_disk_or_a_kill_leaves_the_old_file) {
    static const char *const names[] = {"t.arrow", "t.csv"};
    for (size_t i = 0; i < 2; i++) {
        rf_error error;
        save(names[i], "7");
        struct ArrowArrayStream stream = numbers("8");
        stream.get_next = fail_to_give;
        cr_assert(rf_write_file(NULL, names[i], &stream, NULL, &error) == RF_ERROR_IO);

        /* Past the limit on file size, a write fails as on a full disk, or the signal kills. */
        for (int kills = 0; kills < 2; kills++) {
            cr_assert(temporary_count() == i);
            const pid_t child = fork();
            if (child == 0) {
                (void)signal(SIGXFSZ, kills ? SIG_DFL : SIG_IGN);
                setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
                setrlimit(RLIMIT_FSIZE, &(struct rlimit){70000, 70000});
                stream = large_stream();
                _exit(rf_write_file(NULL, names[i], &stream, NULL, &error));
            }
            int ending;
            cr_assert(waitpid(child, &ending, 0) == child);
            cr_assert(kills ? WTERMSIG(ending) == SIGXFSZ : WEXITSTATUS(ending) == RF_ERROR_IO);
            assert_file_holds(names[i], "{7};");
        }
    }
}

static int be_full(void *state, const char *data, size_t size) {
    (void)state, (void)data, (void)size;
    return ENOSPC;
}

Test(files, a_refused_write_names_the_cause_and_releases_the_stream) {
    static const char *const cases[][2] = {{"t.parquet", "end it in .arrow"},
                                           {"absent/t.csv", "No such file"}};
    for (int i = 0; i < 2; i++) {
        struct ArrowArrayStream stream = numbers("1");
        rf_error error;
        cr_assert(rf_write_file(NULL, cases[i][0], &stream, NULL, &error) != RF_OK);
        cr_assert(strstr(error.message, cases[i][0]) && strstr(error.message, cases[i][1]), "%s",
                  error.message);
        cr_assert(!stream.release && temporary_count() == 0);

        const rf_write_options options = {.format = i ? RF_FORMAT_TEXT : RF_FORMAT_ARROW_FILE};
        stream = large_stream();
        cr_assert(rf_write_to(NULL, (rf_sink){be_full, NULL}, &stream, &options, &error) ==
                  RF_ERROR_IO);
        cr_assert(!stream.release && strstr(error.message, "No space left"), "%s", error.message);
    }
}

Test(files, a_pipe_is_written_to_and_not_replaced) {
    char text[16] = "";
    cr_assert(mkfifo("pipe.csv", 0600) == 0);
    const int reader = open("pipe.csv", O_RDONLY | O_NONBLOCK);
    save("pipe.csv", "5");
    cr_assert(read(reader, text, sizeof text - 1) > 0);
    cr_assert_str_eq(text, "c0\n5\n");
    close(reader);
}
