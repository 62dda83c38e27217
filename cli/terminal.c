#include "cli/terminal.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"

static rf_canceller canceller;
static volatile sig_atomic_t arrived, survives_interrupts;

static void end_by(int signal_number) {
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void on_signal(int signal_number) {
    if (arrived && !(survives_interrupts && signal_number == SIGINT))
        end_by(signal_number);
    arrived = signal_number;
    rf_cancel(&canceller);
}

rf_canceller *cli_watch_signals(void) {
    static const int watched[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = on_signal};
    for (int i = 0; i < CLI_COUNT_OF(watched); i++) {
        struct sigaction before;
        if (sigaction(watched[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* nohup */
            sigaction(watched[i], &action, NULL);
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* past the limit on file sizes, let the write fail */
    return &canceller;
}

bool cli_is_signalled(void) {
    return arrived != 0;
}

void cli_end_if_signalled(void) {
    if (arrived)
        end_by(arrived);
}

bool cli_forget_interrupt(void) {
    survives_interrupts = true;
    if (arrived != SIGINT) {
        cli_end_if_signalled();
        return false;
    }
    canceller = (rf_canceller){0};
    arrived = 0;
    return true;
}

static struct {
    bool enabled, is_on_screen;
    const char *step; /* NULL between steps */
    double began, next;
} progress;

void cli_enable_progress(bool enabled) {
    progress.enabled = enabled;
}

static double progress_interval(void) {
    return isatty(STDERR_FILENO) ? 0.25 : 3;
}

void cli_begin_progress(const char *step) {
    cli_end_progress();
    progress.step = progress.enabled ? step : NULL;
    progress.began = cli_now();
    progress.next = progress.began + progress_interval();
}

void cli_show_progress(int64_t rows, int64_t total) {
    const double now = cli_now();
    if (!progress.step || now < progress.next)
        return;
    progress.next = now + progress_interval();
    progress.is_on_screen = isatty(STDERR_FILENO);
    (void)fprintf(stderr, "%s%s: ", progress.is_on_screen ? "\r\x1B[K" : "", progress.step);
    if (total > 0)
        (void)fprintf(stderr, "%.0f%% of %lld rows, ", 100.0 * (double)rows / (double)total,
                      (long long)total);
    else if (rows > 0)
        (void)fprintf(stderr, "%lld rows, ", (long long)rows);
    (void)fprintf(stderr, "%.0f s%s", now - progress.began, progress.is_on_screen ? "" : "\n");
}

void cli_end_progress(void) {
    if (progress.is_on_screen)
        (void)fputs("\r\x1B[K", stderr);
    progress.is_on_screen = false;
    progress.step = NULL;
}

void cli_print_lines(FILE *to, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool is_c1 = at[0] == 0xC2 && at[1] >= 0x80 && at[1] <= 0x9F;
        const bool is_control = is_c1 || *at == 0x7F || (*at < ' ' && *at != '\n' && *at != '\t');
        (void)fputc(is_control ? '?' : *at, to);
        at += is_c1;
    }
    if (!*text || text[strlen(text) - 1] != '\n')
        (void)fputc('\n', to);
}

void cli_print_error(const char *message) {
    cli_end_progress();
    (void)fflush(stdout);
    (void)fputs("runfold: ", stderr);
    cli_print_lines(stderr, message);
}
