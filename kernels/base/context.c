#include "kernels/base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

rf_context rf_context_make(rf_memory *memory, rf_error *error) {
    return (rf_context){.memory = memory, .simd = rf_simd_default(), .error = error};
}

/* A message that fills its buffer may end inside a UTF-8 character, which is then dropped. */
static void end_on_character(char *message) {
    size_t size = strlen(message);
    if (size < RF_MESSAGE_SIZE - 1)
        return;
    while (size > 0 && ((unsigned char)message[size - 1] & 0xC0) == 0x80)
        size--;
    if (size > 0 && (unsigned char)message[size - 1] >= 0xC0)
        size--;
    message[size] = '\0';
}

void rf_record_error(rf_context *cx, rf_status status, const char *format, ...) {
    if (!cx->error)
        return;
    rf_error error = {.status = status}; /* an argument may be the previous message */
    va_list args;
    va_start(args, format);
    (void)vsnprintf(error.message, sizeof error.message, format, args);
    va_end(args);
    end_on_character(error.message);
    *cx->error = error;
}

rf_status rf_explain_error(rf_context *cx, rf_status status, const char *format, ...) {
    if (!cx->error || status == RF_OK)
        return status;
    char prefix[RF_MESSAGE_SIZE / 2];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(prefix, sizeof prefix, format, args);
    va_end(args);
    return RF_FAIL(cx, status, "%s%s", prefix, cx->error->message);
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t rf_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t rf_roughly_now(void) {
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

const char *rf_version(void) {
    return RF_VERSION;
}

const char *rf_instruction_set(void) {
    return rf_simd_default()->name;
}
