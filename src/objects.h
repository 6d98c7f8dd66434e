#pragma once

#include "core/fit.h"
#include "glue.h"

namespace glue {

// Checks and visits the fit `x`, or each fit of a set or a schedule.
void for_each_fit(SEXP x, Runtime& runtime, const std::function<void(fastmarkov::Fit)>& visit);

}  // namespace glue
