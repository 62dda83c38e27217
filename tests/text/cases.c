#include "tests/text/cases.h"

static bool matches(const char *found, const char *wanted) {
    if (strncmp(wanted, "error: ", 7) != 0 || strncmp(found, "error: ", 7) != 0)
        return strcmp(found, wanted) == 0;
    for (const char *part = wanted + 7; *part && found;) {
        const size_t size = strcspn(part, "*");
        found = memmem(found, strlen(found), part, size);
        part += size + (part[size] == '*');
    }
    return found != NULL;
}

void check_examples(const example *examples, int count) {
    text_bench bench;
    bench_start(&bench, NULL);
    for (int i = 0; i < 2 * count; i++) {
        const example *e = &examples[i / 2];
        text_case c = {.bytes = e->text, .path = e->path, .options = e->options};
        if (i % 2)
            c.threads = 3, c.block_size = 3, c.piece_size = 9;
        const char *found = read_case(&bench, c);
        cr_expect(matches(found, e->wanted), "%s\n%s\nwanted: %s\nfound:  %s",
                  i % 2 ? "in pieces" : "whole", e->text, e->wanted, found);
    }
    cr_expect_eq(bench_end(&bench), 0);
}
