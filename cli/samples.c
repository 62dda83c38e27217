/* The encodings are forced, since at this size none would pay. */
#include "cli/samples.h"

#include <string.h>

#include "cli/command.h"

typedef struct sample {
    const char *name;
    const char *csv;
    rf_forced_encoding encodings[4];
} sample;

static const sample samples[] = {
    /* The letters' run ends are 3, 5 and 9. */
    {"sample_letters",
     "letter,position\n"
     "A,0\nA,1\nA,2\nB,3\nB,4\nC,5\nC,6\nC,7\nC,8\n",
     {{"letter", RF_ENCODING_REE}, {"position", RF_ENCODING_FLAT}}},
    /* Two columns whose runs do not line up, one with a run of nulls, beside one without runs. */
    {"sample_status",
     "state,level,reading\n"
     "idle,7,12\nidle,7,15\nidle,7,11\nidle,2,18\n"
     "busy,2,40\nbusy,2,43\nbusy,2,39\nbusy,,45\nbusy,,41\n"
     "idle,5,13\nidle,5,10\nidle,5,14\n"
     "down,5,0\ndown,9,1\ndown,9,0\ndown,9,2\n",
     {{"state", RF_ENCODING_REE}, {"level", RF_ENCODING_REE}, {"reading", RF_ENCODING_FLAT}}},
    /* A column in each of the four encodings. */
    {"sample_sales",
     "day,region,product,quantity\n"
     "2024-03-01,north,tea,3\n2024-03-01,north,rice,1\n2024-03-01,north,tea,4\n"
     "2024-03-01,south,salt,2\n2024-03-01,south,tea,6\n"
     "2024-03-02,south,rice,5\n2024-03-02,north,salt,2\n2024-03-02,north,tea,7\n"
     "2024-03-02,north,rice,1\n"
     "2024-03-03,west,tea,8\n2024-03-03,west,salt,3\n2024-03-03,west,rice,2\n",
     {{"day", RF_ENCODING_REE},
      {"region", RF_ENCODING_REE_DICT},
      {"product", RF_ENCODING_DICT},
      {"quantity", RF_ENCODING_FLAT}}},
    /* To join with the sales. */
    {"sample_regions",
     "region,climate\n"
     "north,cold\neast,mild\nwest,mild\nsouth,hot\n",
     {{"region", RF_ENCODING_FLAT}, {"climate", RF_ENCODING_REE}}},
};

static const sample *find_sample(const char *name) {
    for (int i = 0; i < CLI_COUNT_OF(samples); i++)
        if (strcmp(samples[i].name, name) == 0)
            return &samples[i];
    return NULL;
}

bool cli_is_sample(const char *name) {
    return find_sample(name) != NULL;
}

rf_status cli_load_sample(rf_session *session, const char *sample_name, const char *name,
                          const rf_load_options *load, rf_error *error) {
    const sample *found = find_sample(sample_name);
    rf_file *file;
    CLI_TRY(rf_file_open_bytes(rf_session_memory(session), found->name, found->csv,
                               (int64_t)strlen(found->csv), NULL, &file, error));
    const rf_load_options example = {.forced = found->encodings,
                                     .forced_count = rf_file_column_count(file)};
    struct ArrowArrayStream batches;
    const rf_status status = rf_file_read(file, NULL, 0, &batches, error);
    rf_file_close(file);
    return status == RF_OK ? rf_load(session, name, &batches, load ? load : &example, error)
                           : status;
}

rf_status cli_load_samples(rf_session *session, rf_error *error) {
    for (int i = 0; i < CLI_COUNT_OF(samples); i++)
        CLI_TRY(cli_load_sample(session, samples[i].name, samples[i].name, NULL, error));
    return RF_OK;
}
