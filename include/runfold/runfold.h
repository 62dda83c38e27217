/* Runfold: query operators that compute on run-end encoded Arrow columns.
 *
 * This header includes the whole API. Start with base.h, which has the rules for errors and
 * ownership. The levels, from the lowest: kernels.h, operators.h, plan.h, query.h. */
#ifndef RUNFOLD_RUNFOLD_H
#define RUNFOLD_RUNFOLD_H

#include "runfold/base.h"
#include "runfold/extend.h"
#include "runfold/files.h"
#include "runfold/kernels.h"
#include "runfold/operators.h"
#include "runfold/plan.h"
#include "runfold/query.h"
#include "runfold/session.h"
#include "runfold/tables.h"
#include "runfold/text.h"
#include "runfold/trace.h"

#endif
