/* The factors of the cost model, in nanoseconds. Arrays are indexed by rf_value_class. */
#ifndef RF_KERNELS_ENCODING_COST_FACTORS_H
#define RF_KERNELS_ENCODING_COST_FACTORS_H

#include "kernels/encoding/profile.h"

static const double RF_SCAN_VALUE[RF_CLASS_COUNT] = {0.02, 0.1, 0.2, 3, 20};
static const double RF_SCAN_CODE[RF_CLASS_COUNT] = {0.4, 0.4, 0.4, 0.3, 3};
static const double RF_SCAN_BYTE = 0.03;
static const double RF_SCAN_RUN = 2;
static const double RF_SCAN_DICTIONARY = 200;

static const double RF_DECODE_RUN = 1;
static const double RF_DECODE_CODE = 0.3;
static const double RF_DECODE_BYTE = 0.01;

static const double RF_LOOK_UP_VALUE[RF_CLASS_COUNT] = {3, 3, 3, 6, 20};
static const double RF_LOOK_UP_CODE = 1;
static const double RF_LOOK_UP_RUN = 4;
static const double RF_LOOK_UP_MISS = 3;

#endif
