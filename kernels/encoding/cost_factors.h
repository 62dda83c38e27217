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
    /*    flat    dict     ree    both     run   coded    byte   value   short    null nullrun */
    [RF_CLASS_BIT] = {
      { 0.0721,      0, 0.0104,  0.011,   0.69,      0,  0.144,      0,      0,      0,      0},
      { 0.0721,      0, 0.0104,  0.011,   0.69,      0,  0.144,      0,      0,      0,      0}},
    [RF_CLASS_INTEGER] = {
      { 0.0493,  0.436, 0.0031, 0.0042,  0.626,   1.03, 0.0414,      0,      0, 0.0484,      0},
      {  0.109,  0.232,  0.004, 0.0047,   1.33,   1.44, 0.0528,      0,      0, 0.0313,      0}},
    [RF_CLASS_FLOAT] = {
      {  0.141,  0.485, 0.0041, 0.0044,    1.4,   1.66, 0.0471,      0,      0,      0,      0},
      {      0,  0.281, 0.0083, 0.0057,      0,   1.93,  0.126,      0,      0, 0.0217,      0}},
    [RF_CLASS_STRING] = {
      {   2.22,  0.756, 0.0102, 0.0089,   4.25,   2.19, 0.0385,   2.28,      0,      0,      0},
      {      0,      0, 0.0109, 0.0126,   3.04,   1.26,  0.323,      0,      0,      0,      0}},
    [RF_CLASS_NESTED] = {
      {      0,   8.17,  0.197,  0.189,    153,      0,   1.23,    139,      0,      0,      0},
      {      0,   4.21,  0.187,  0.275,   20.3,    2.4,   1.17, 0.0011,      0,      0,      0}},
};

static const rf_factors RF_RANDOM_FACTORS = {
    /*    flat    dict     ree    both     run   coded    byte   value   short    null nullrun */
    [RF_CLASS_BIT] = {
      {   4.16,   4.94,   2.57,   1.72,      0,   2.89,    1.2,      0,   2.53,      0,      0},
      {   4.16,   4.94,   2.57,   1.72,      0,   2.89,    1.2,      0,   2.53,      0,      0}},
    [RF_CLASS_INTEGER] = {
      {   3.55,   5.72,    1.8,   2.05,   1.39,   3.63,   1.75,   2.02,   2.99,   1.61,   1.13},
      {   4.81,   5.08,   1.83,   1.99,   2.82,   2.24,   1.38,      0,   2.88,   2.19,  0.726}},
    [RF_CLASS_FLOAT] = {
      {      0,   4.92,   2.01,   2.25,      0,   3.05,    2.7,      0,   2.59,      0,      0},
      {   1.02,   4.67,   1.95,      2,      0,      0,   2.26,      0,   3.09,   2.52,   1.26}},
    [RF_CLASS_STRING] = {
      {   12.7,      0,   6.18,   5.25,   10.8,      0,   3.86,   9.75,      0,   6.31,   4.44},
      {   15.8,   2.32,   5.38,   4.92,   19.3,      0,   2.22, 0.0001,   1.62,   5.38,   4.67}},
    [RF_CLASS_NESTED] = {
      {   29.1,   24.5,     25,   25.8,   5.59,  0.171,  0.115,   7.33,      0,      0,      0},
      {   28.7,   24.3,   25.1,   25.5,   4.48,      0,  0.207, 0.0122,      0,      0,      0}},
};

static const rf_factors RF_DECODE_FACTORS = {
    /*    flat    dict     ree    both     run   coded    byte   value   short    null nullrun */
    [RF_CLASS_BIT] = {
      { 0.0712,      0,  0.074,  0.105,  0.961,      0,  0.115,      0,      0,      0,      0},
      { 0.0712,      0,  0.074,  0.105,  0.961,      0,  0.115,      0,      0,      0,      0}},
    [RF_CLASS_INTEGER] = {
      {   0.07,   0.39,  0.121,  0.123,  0.512,  0.874, 0.0344,      0,      0, 0.0954,      0},
      { 0.0589,  0.303, 0.0724,  0.072,  0.884,   1.22, 0.0376,      0,      0, 0.0291,      0}},
    [RF_CLASS_FLOAT] = {
      { 0.0331,  0.418,   0.16,  0.166,  0.344,  0.705,  0.038,      0,      0,      0,      0},
      {      0,  0.372,  0.197,  0.175,      0,   1.38, 0.0485,      0,      0, 0.0607,      0}},
    [RF_CLASS_STRING] = {
      {   2.21,    3.2,  0.721,  0.713,   6.73,   7.23,  0.121,      0,      0,  0.993,      0},
      {   2.37,   3.22,  0.578,  0.539,   8.69,   9.98,  0.107, 0.0001,      0,  0.943,      0}},
    [RF_CLASS_NESTED] = {
      {   33.7,   26.8,   7.01,   6.21,   48.9,   44.3,      0,   7.85,      0,      0,      0},
      {      0,   25.6,    5.6,   5.29,   17.8,   42.9,  0.492, 0.0075,      0,      0,      0}},
};
// clang-format on

#endif
