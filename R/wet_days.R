#' Wet and dry days
#'
#' Turns daily amounts of rain into two states. A day is wet if it has more than `threshold`.
#'
#' An amount within 2e-7 of `threshold`, relatively, is dry: single precision rounds by that much.
#'
#' @param mm Daily amounts. A negative one is a missing-value code, never rain, and is an error.
#' @param threshold The most that a dry day can have.
#' @return A factor with levels `dry` and `wet`, missing where `mm` is.
#' @examples
#' wet_days(c(0, 0.2, 5, NA), threshold = 0.2)
#' @export
wet_days <- function(mm, threshold = 0) {
  check_given(missing(mm), "mm")
  codes <- cpp_wet_codes(check_amounts(mm, "mm"), dry_limit(check_number(threshold, "threshold")))
  new_factor(codes, c("dry", "wet"))
}

# 3 * 0.1 is over 0.3, and 0.1 in single precision is over 0.1.
dry_limit <- function(threshold) {
  threshold * (1 + 2e-7)
}

check_amounts <- function(mm, arg) {
  if (is.logical(mm) && all(is.na(mm))) {
    mm <- as.double(mm)
  }
  if (!is.numeric(mm) || NCOL(mm) > 1L) {
    abort("`", arg, "` must be a vector of amounts, not ", describe(mm), ".")
  }
  mm <- as.double(mm)
  limits <- cpp_limits(mm)
  if (limits[["low"]] < 0 || limits[["high"]] == Inf) {
    bad <- which(mm < 0 | mm == Inf)[1L]
    abort(
      "`",
      arg,
      "` is ",
      mm[bad],
      " in row ",
      big(bad),
      ", which is not rain. Make missing-value codes NA."
    )
  }
  mm
}
