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
      { 0.0728,      0, 0.0105, 0.0109,  0.594,      0,  0.145,      0,      0,      0,      0},
      { 0.0728,      0, 0.0105, 0.0109,  0.594,      0,  0.145,      0,      0,      0,      0}},
    [RF_CLASS_INTEGER] = {
      { 0.0494,  0.431, 0.0033, 0.0043,  0.582,  0.992,  0.041,      0,      0, 0.0515,      0},
      {  0.109,  0.231,  0.004, 0.0047,   1.34,   1.45, 0.0514,      0,      0, 0.0334,      0}},
    [RF_CLASS_FLOAT] = {
      {  0.511,  0.568, 0.0042, 0.0044,    1.9,   1.88,      0,  0.427,      0,      0,      0},
      {      0,  0.287, 0.0082, 0.0058,      0,   1.83,  0.126,      0,      0, 0.0255,      0}},
    [RF_CLASS_STRING] = {
      {   2.05,  0.733, 0.0106, 0.0097,   4.04,   2.21,   0.04,   1.77,      0,      0,      0},
      {      0,      0, 0.0111, 0.0129,   2.95,   1.18,  0.321,      0,      0,      0,      0}},
    [RF_CLASS_NESTED] = {
      {      0,   8.23,  0.202,  0.196,    152,   2.89,   1.18,    134,      0,      0,      0},
      {      0,   4.41,  0.189,  0.277,   20.6,   1.91,   1.15, 0.0011,      0,      0,      0}},
};

static const rf_factors RF_RANDOM_FACTORS = {
    /*    flat    dict     ree    both     run   coded    byte   value   short    null nullrun */
    [RF_CLASS_BIT] = {
      {   4.17,      5,   2.59,   1.73,      0,   2.93,    1.1,      0,   2.48,      0,      0},
      {   4.17,      5,   2.59,   1.73,      0,   2.93,    1.1,      0,   2.48,      0,      0}},
    [RF_CLASS_INTEGER] = {
      {   3.83,    5.9,   1.82,   2.07,   1.46,   3.47,   1.63,   1.69,   2.92,   1.63,   1.13},
      {   4.89,   5.04,   1.83,      2,   2.75,   2.44,   1.31,      0,   2.83,   2.26,  0.756}},
    [RF_CLASS_FLOAT] = {
      {      0,   4.84,   2.05,   2.28,      0,   2.28,   2.64,      0,   2.44,      0,      0},
      {  0.968,   4.62,   1.95,   2.07,      0,      0,   2.27,      0,   3.03,   2.71,   1.16}},
    [RF_CLASS_STRING] = {
      {   12.3,      0,   6.17,   5.39,   9.75,      0,   3.89,   7.56, 0.0208,   6.13,   4.33},
      {   15.4,   2.37,   5.29,   4.93,   17.9,      0,   2.16, 0.0001,   1.81,    5.5,   4.64}},
    [RF_CLASS_NESTED] = {
      {   28.2,   24.2,   24.9,   25.7,   4.99,  0.125,  0.254,   6.73,      0,      0,      0},
      {   28.7,   24.2,   25.1,   25.6,   4.55,      0,  0.184, 0.0122,      0,      0,      0}},
};

static const rf_factors RF_DECODE_FACTORS = {
    /*    flat    dict     ree    both     run   coded    byte   value   short    null nullrun */
    [RF_CLASS_BIT] = {
      { 0.0711,      0, 0.0751,  0.102,  0.847,      0,  0.114,      0,      0,      0,      0},
      { 0.0711,      0, 0.0751,  0.102,  0.847,      0,  0.114,      0,      0,      0,      0}},
    [RF_CLASS_INTEGER] = {
      { 0.0765,  0.387,  0.121,  0.124,   0.43,   0.76, 0.0327,      0,      0, 0.0889,      0},
      { 0.0569,  0.299, 0.0721, 0.0717,  0.922,   1.27, 0.0383,      0,      0, 0.0306,      0}},
    [RF_CLASS_FLOAT] = {
      {  0.334,  0.485,  0.158,  0.165,  0.716,  0.836,      0,   0.35,      0,      0,      0},
      {      0,  0.363,  0.186,   0.17,      0,   1.36,  0.049,      0,      0, 0.0786,      0}},
    [RF_CLASS_STRING] = {
      {   2.37,    3.3,  0.729,  0.723,   5.52,   6.01,  0.111,      0,      0,  0.668,      0},
      {   2.35,   3.19,  0.584,  0.543,   7.85,   9.18,   0.11, 0.0001,      0,  0.955,      0}},
    [RF_CLASS_NESTED] = {
      {     34,   26.8,   7.02,   6.22,   47.5,   43.2,      0,   7.85,      0,      0,      0},
      {      0,   25.6,   5.61,    5.3,     17,   41.7,  0.491, 0.0076,      0,      0,      0}},
};
// clang-format on

#endif
