#pragma once

#include "core/fit.h"
#include "glue.h"

namespace glue {

// A stored fit, with every part checked.
fastmarkov::Fit as_fit(SEXP fit, Runtime& runtime);

}  // namespace glue
