/* Criterion runs each test in a child, where a leak fails the test only if it aborts. */
__attribute__((visibility("default"))) const char *__asan_default_options(void); /* NOLINT */

const char *__asan_default_options(void) { /* NOLINT */
    return "abort_on_error=1";
}
