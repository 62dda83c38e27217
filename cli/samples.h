/* Built-in tables, small enough to follow by eye: sample_letters, sample_status, sample_sales and
 * sample_regions. The prefix keeps a forgotten -t from quietly answering with one of them. */
#ifndef CLI_SAMPLES_H
#define CLI_SAMPLES_H

#include "runfold/tables.h"

bool cli_is_sample(const char *name);
rf_status cli_load_samples(rf_session *session, rf_error *error);
/* One sample as the table `name`. `load` NULL: in the encodings that make it a good example. */
rf_status cli_load_sample(rf_session *session, const char *sample, const char *name,
                          const rf_load_options *load, rf_error *error);

#endif
