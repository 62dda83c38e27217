/* The factors of the cost model, in nanoseconds: a row for each class of value with many or with
 * few distinct values, and a column for each term of cost.c.
 *
 * Each is a least-squares fit to the workload of the same name in perf/encodings.py, on one thread
 * of an AMD Zen 5. This file is the output of `perf/encodings.py --cells fitting --fit FILE`. */
#ifndef RF_KERNELS_ENCODING_COST_FACTORS_H
#define RF_KERNELS_ENCODING_COST_FACTORS_H

#include "kernels/encoding/profile.h"

enum { RF_TERM_COUNT = 11 };

typedef float rf_factors[RF_CLASS_COUNT][2][RF_TERM_COUNT];

// clang-format off
static const rf_factors RF_SCAN_FACTORS = {
    /*      flat      dict       ree  ree-dict       run coded run      byte     value  segments */
    [RF_CLASS_BIT] = {
      {   0.1195,        0,   0.0102,   0.0101,   0.6078,        0,   0.2303,        0,        0},
      {   0.1195,        0,   0.0102,   0.0101,   0.6078,        0,   0.2303,        0,        0}},
    [RF_CLASS_INTEGER] = {
      {   0.0601,   0.4903,   0.0028,   0.0044,   0.6754,    1.191,   0.0488,        0,        0},
      {   0.1393,   0.2991,   0.0037,   0.0051,    1.529,    1.697,   0.0578,        0,        0}},
    [RF_CLASS_FLOAT] = {
      {   0.1365,   0.5265,   0.0045,   0.0046,      1.5,    1.836,   0.0542,        0,        0},
      {        0,   0.3411,   0.0052,   0.0059,    2.001,    2.068,   0.1114,        0,        0}},
    [RF_CLASS_STRING] = {
      {    6.024,    2.146,   0.0116,   0.0108,     6.34,    3.209,        0,    3.878,        0},
      {        0,   0.0285,   0.0148,    0.016,        0,   0.5945,   0.5014,        0,        0}},
    [RF_CLASS_NESTED] = {
      {        0,    9.034,   0.1741,   0.1716,    139.8,    123.6,    1.381,        0,        0},
      {        0,    4.594,   0.1721,   0.2591,    21.69,    2.973,    1.203,   0.0012,        0}},
};

static const rf_factors RF_RANDOM_FACTORS = {
    /*      flat      dict       ree  ree-dict       run coded run      byte     value  segments */
    [RF_CLASS_BIT] = {
      {    3.696,    5.339,    2.133,     1.77,        0,    3.977,    1.084,        0,    2.508},
      {    3.696,    5.339,    2.133,     1.77,        0,    3.977,    1.084,        0,    2.508}},
    [RF_CLASS_INTEGER] = {
      {    3.459,    5.731,    1.805,    2.048,    2.205,    4.314,    1.892,    2.972,    3.048},
      {    5.681,    5.772,    1.845,    2.006,    4.779,    3.564,    1.029,        0,    2.887}},
    [RF_CLASS_FLOAT] = {
      {        0,    4.565,    1.918,    2.202,        0,    3.286,    2.606,    1.115,    2.569},
      {        0,    4.318,    2.109,    2.166,        0,        0,    2.611,        0,    2.196}},
    [RF_CLASS_STRING] = {
      {    13.69,        0,    6.121,    5.246,    9.004,        0,        4,     8.46,        0},
      {    24.81,    4.387,    5.061,    4.259,    23.01,        0,   0.6458,   0.0001,    5.154}},
    [RF_CLASS_NESTED] = {
      {    28.16,    24.41,       25,    25.26,    4.194,   0.7286,   0.3066,    5.597,        0},
      {    30.22,    24.69,    25.18,    25.33,    7.113,     1.09,        0,   0.0122,        0}},
};

static const rf_factors RF_DECODE_FACTORS = {
    /*      flat      dict       ree  ree-dict       run coded run      byte     value  segments */
    [RF_CLASS_BIT] = {
      {   0.0768,        0,   0.0796,   0.0984,    1.039,        0,   0.1255,        0,        0},
      {   0.0768,        0,   0.0796,   0.0984,    1.039,        0,   0.1255,        0,        0}},
    [RF_CLASS_INTEGER] = {
      {   0.0616,    0.415,   0.1282,   0.1154,   0.5533,   0.9804,    0.039,        0,        0},
      {   0.0733,   0.3129,   0.0773,    0.087,   0.9873,    1.271,   0.0351,        0,        0}},
    [RF_CLASS_FLOAT] = {
      {   0.1559,    0.488,   0.1569,   0.1555,   0.5798,   0.9305,   0.0255,   0.1578,        0},
      {        0,   0.4035,   0.1912,   0.1779,   0.6803,    1.412,   0.0479,        0,        0}},
    [RF_CLASS_STRING] = {
      {    2.457,    3.394,     0.71,   0.7888,    7.083,    7.348,   0.1078,        0,        0},
      {    3.963,    3.606,   0.6746,   0.6117,    10.76,    11.09,        0,   0.0001,        0}},
    [RF_CLASS_NESTED] = {
      {    34.21,    26.73,    6.863,     6.14,    50.79,    46.87,        0,    9.088,        0},
      {        0,    24.88,    5.705,    5.202,    19.41,    47.42,   0.5112,   0.0073,        0}},
};
// clang-format on

#endif
