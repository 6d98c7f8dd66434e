#pragma once

#include "core/product.h"

namespace glue {

// The product of the BLAS that R runs on, if it is faster than Eigen's.
fastmarkov::ProductKernel fast_blas();

}  // namespace glue
