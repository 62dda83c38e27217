/* Stands in for libFuzzer: gives each file on the command line to the target, once. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int replay(const char *path) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rb") : NULL;
    if (!file) {
        perror(path);
        return 1;
    }
    const size_t size = (size_t)facts.st_size;
    uint8_t *data = malloc(size ? size : 1);
    const int failed = !data || fread(data, 1, size, file) != size;
    (void)fclose(file);
    if (!failed)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    return failed;
}

int main(int argc, char **argv) {
    int replayed = 0;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-')
            continue;
        if (replay(argv[i]))
            return 1;
        replayed++;
    }
    printf("replayed %d inputs\n", replayed);
    return replayed ? 0 : 1;
}
