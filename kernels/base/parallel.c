#include "kernels/base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "kernels/base/memory.h"

typedef struct job {
    _Alignas(64) rf_context cx;
    rf_error error;
    rf_task task;
    void *state;
    int index;
    rf_status status;
    pthread_t thread;
    bool started;
} job;

static void *run(void *argument) {
    job *self = argument;
    self->status = self->task(&self->cx, self->state, self->index);
    return NULL;
}

/* The tasks usually end together, and sooner than a sleeping thread would wake. */
static bool ends_soon(const job *other) {
    enum { SOON_NANOSECONDS = 100 * 1000 };
    for (const int64_t until = rf_now() + SOON_NANOSECONDS; rf_now() < until; sched_yield())
        if (pthread_tryjoin_np(other->thread, NULL) == 0)
            return true;
    return false;
}

/* Keeps polling while it waits. A poll that fails has cancelled the work, so the wait then ends. */
static void wait_for(rf_context *cx, const job *other) {
    enum { SECOND = 1000000000, BETWEEN_POLLS = SECOND / 100 };
    if (ends_soon(other))
        return;
    for (bool polls = cx->poll != NULL; polls; polls = cx->poll(cx) == RF_OK) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + BETWEEN_POLLS) / SECOND;
        until.tv_nsec = (until.tv_nsec + BETWEEN_POLLS) % SECOND;
        if (pthread_timedjoin_np(other->thread, NULL, &until) == 0)
            return;
    }
    pthread_join(other->thread, NULL);
}

rf_status rf_parallel(rf_context *cx, int count, rf_task task, void *state) {
    if (count <= 1)
        return count == 1 ? task(cx, state, 0) : RF_OK;
    job *jobs = rf_memory_allocate(cx, cx->memory, (size_t)count * sizeof *jobs);
    if (!jobs)
        return RF_ERROR_MEMORY;
    for (int i = 0; i < count; i++) {
        jobs[i] = (job){.task = task, .state = state, .index = i};
        jobs[i].cx = (rf_context){.memory = cx->memory,
                                  .simd = cx->simd,
                                  .error = &jobs[i].error,
                                  .cancelled = cx->cancelled,
                                  .poll = i == 0 ? cx->poll : NULL,
                                  .poll_state = cx->poll_state};
        jobs[i].started = i > 0 && pthread_create(&jobs[i].thread, NULL, run, &jobs[i]) == 0;
    }
    rf_status status = RF_OK;
    for (int i = 0; i < count; i++) {
        if (jobs[i].started)
            wait_for(cx, &jobs[i]);
        else
            run(&jobs[i]);
        rf_tally(cx, RF_COUNTER_THREADS_STARTED, jobs[i].started);
        for (int counter = 0; counter < RF_COUNTER_COUNT; counter++)
            rf_tally(cx, counter, jobs[i].cx.counters[counter]);
        if (status == RF_OK && jobs[i].status != RF_OK)
            status = RF_FAIL(cx, jobs[i].status, "%s", jobs[i].error.message);
    }
    rf_memory_free(cx->memory, jobs, (size_t)count * sizeof *jobs);
    return status;
}
