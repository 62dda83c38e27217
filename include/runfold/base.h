/* Errors and memory: what every level of the API shares.
 *
 * Errors. A function that can fail returns an rf_status and takes an rf_error last, which may be
 * NULL. It writes the rf_error only when it fails. The library never aborts, exits or prints.
 *
 * Ownership. An Arrow structure passed by non-const pointer as an input is moved: the library
 * releases it, also when the call fails. An Arrow structure that the library fills owns its
 * memory, may outlive everything that made it, and may be released on any thread. Strings and
 * option structures are only read during the call.
 *
 * Options. A zeroed option structure, or NULL in its place, asks for the defaults. */
#ifndef RUNFOLD_BASE_H
#define RUNFOLD_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runfold/arrow.h"

#define RF_VERSION "0.1.0"

#define RF_API __attribute__((visibility("default")))
#define RF_MUST_CHECK __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rf_status {
    RF_OK = 0,
    RF_ERROR_INVALID,     /* a bad argument, array or file */
    RF_ERROR_SQL,         /* a query that does not parse, or names what does not exist */
    RF_ERROR_TYPE,        /* operands that do not fit an operation */
    RF_ERROR_UNSUPPORTED, /* a valid type, file feature or SQL feature that Runfold lacks */
    RF_ERROR_OVERFLOW,    /* a result outside its type */
    RF_ERROR_VALUE,       /* a value that a cast or function cannot take */
    RF_ERROR_RANGE,       /* a position outside an array */
    RF_ERROR_LIMIT,       /* input past one of the stated limits */
    RF_ERROR_MEMORY,      /* the allocator failed or the memory limit was reached */
    RF_ERROR_IO,          /* the operating system or a source failed */
    RF_ERROR_CANCELLED
} rf_status;

enum { RF_MESSAGE_SIZE = 1024 };

typedef struct rf_error {
    rf_status status;
    char message[RF_MESSAGE_SIZE]; /* names the cause and the values involved */
} rf_error;

/* The host's allocator. Both functions may be called from any thread, until the last array that
 * the library exported is released. */
typedef struct rf_allocator {
    void *(*allocate)(void *state, size_t size); /* aligned to 64 bytes, or NULL on failure */
    void (*release)(void *state, void *block, size_t size);
    void *state;
} rf_allocator;

/* An allocator with a byte count and a limit; safe to share between threads. Where a function
 * takes one, NULL stands for the system's allocator under the default limit. */
typedef struct rf_memory rf_memory;

/* `allocator` NULL: the system's. `limit` 0: 80% of the machine's or the container's memory. */
RF_API RF_MUST_CHECK rf_status rf_memory_create(const rf_allocator *allocator, int64_t limit,
                                                rf_memory **out, rf_error *error);
/* Gives up the caller's reference. Whatever still holds memory from it keeps it alive. */
RF_API void rf_memory_release(rf_memory *memory);
RF_API int64_t rf_memory_used(const rf_memory *memory);
RF_API int64_t rf_memory_limit(const rf_memory *memory);

/* What the reader of a result can take. Zeroed, it asks for flat arrays. */
typedef struct rf_consumer {
    bool reads_runs;         /* run-end encoded arrays */
    bool reads_dictionaries; /* dictionary arrays */
    int run_end_widths;      /* the accepted widths in bits, ORed (32 | 64); 0 accepts all three */
    bool forbid_decoding;    /* fail instead of expanding runs into rows */
} rf_consumer;

typedef enum rf_scalar_kind {
    RF_SCALAR_NULL,
    RF_SCALAR_BOOL,      /* `integer` is 0 or 1 */
    RF_SCALAR_INTEGER,   /* `integer` */
    RF_SCALAR_FLOAT,     /* `real` */
    RF_SCALAR_DECIMAL,   /* `bytes` holds its digits, as in "-12.50"; also integers past 64 bits */
    RF_SCALAR_STRING,    /* `bytes`, in UTF-8 */
    RF_SCALAR_BINARY,    /* `bytes` */
    RF_SCALAR_DATE,      /* `integer` counts days from 1970 */
    RF_SCALAR_TIME,      /* `integer` counts microseconds from midnight */
    RF_SCALAR_TIMESTAMP, /* `integer` counts microseconds from 1970 */
    RF_SCALAR_DURATION   /* `integer` counts microseconds */
} rf_scalar_kind;

/* One value that the caller supplies: a parameter of a query, or a constant in a plan. */
typedef struct rf_scalar {
    rf_scalar_kind kind;
    int64_t integer;
    double real;
    const char *bytes;
    int64_t size; /* of `bytes` */
} rf_scalar;

RF_API rf_scalar rf_scalar_integer(int64_t value);
RF_API rf_scalar rf_scalar_float(double value);
/* It points at `text`, which ends in a NUL. */
RF_API rf_scalar rf_scalar_string(const char *text);

/* A flag that stops the work that was given it. Start it zeroed; once set, it stays set. */
typedef struct rf_canceller {
    bool is_set; /* written and read atomically: use rf_cancel */
} rf_canceller;

/* Safe on any thread and in a signal handler. The work fails with RF_ERROR_CANCELLED. */
RF_API void rf_cancel(rf_canceller *canceller);

/* The version of the library that is linked, as in RF_VERSION. */
RF_API const char *rf_version(void);
/* "baseline", "avx2" or "avx512": the best that the CPU has, capped by $RUNFOLD_ISA. */
RF_API const char *rf_instruction_set(void);

#ifdef __cplusplus
}
#endif
#endif
