#include "cli/demo_data.h"

#include "cli/command.h"

/* A number below `bound`, from the high bits of a linear congruential generator. */
static int64_t draw(uint64_t *seed, uint64_t bound) {
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (int64_t)((*seed >> 32) * bound >> 32);
}

cli_sheet *cli_make_status(int64_t row_count, int mean_run_length) {
    static const cli_column columns[] = {
        {"state", CLI_INT32}, {"level", CLI_INT64}, {"reading", CLI_INT64}};
    cli_sheet *sheet = cli_sheet_create(columns, CLI_COUNT_OF(columns));
    uint64_t seed = 1;
    int64_t state = 0, level = 0;
    for (int64_t row = 0; row < row_count; row++) {
        if (draw(&seed, (uint64_t)mean_run_length) == 0)
            state = draw(&seed, 16);
        if (draw(&seed, (uint64_t)mean_run_length) == 0)
            level = draw(&seed, 1000000);
        cli_put_number(sheet, state);
        cli_put_number(sheet, level);
        cli_put_number(sheet, draw(&seed, 1000000));
    }
    return sheet;
}

cli_sheet *cli_make_lineitem(int64_t row_count) {
    enum { START = 8036 /* 1992-01-02 */, TODAY = 9298 /* 1995-06-17 */, END = 10561 };
    static const cli_column columns[] = {
        {"l_returnflag", CLI_STRING}, {"l_linestatus", CLI_STRING},   {"l_shipdate", CLI_DATE},
        {"l_quantity", CLI_CENTS},    {"l_extendedprice", CLI_CENTS}, {"l_discount", CLI_CENTS}};
    static const struct {
        const char *flag, *status;
        int first_day, last_day, percent;
    } groups[] = {{"A", "F", START, TODAY, 25},
                  {"N", "F", TODAY - 30, TODAY, 1},
                  {"N", "O", TODAY, END, 49},
                  {"R", "F", START, TODAY, 25}};
    cli_sheet *sheet = cli_sheet_create(columns, CLI_COUNT_OF(columns));
    uint64_t seed = 2;
    for (int g = 0; g < CLI_COUNT_OF(groups); g++) {
        const int64_t count = row_count * groups[g].percent / 100;
        for (int64_t row = 0; row < count; row++) {
            const int64_t quantity = 1 + draw(&seed, 50);
            const int64_t days = groups[g].last_day - groups[g].first_day;
            cli_put_text(sheet, groups[g].flag);
            cli_put_text(sheet, groups[g].status);
            cli_put_number(sheet, groups[g].first_day + days * row / count);
            cli_put_number(sheet, 100 * quantity);
            cli_put_number(sheet, quantity * (90000 + draw(&seed, 120000)));
            cli_put_number(sheet, draw(&seed, 11));
        }
    }
    return sheet;
}
