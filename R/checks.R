check_given <- function(is_missing, arg, hint = NULL) {
  if (is_missing) abort("`", arg, "` is needed.", hint)
}

check_no_dots <- function(..., .hint = NULL) {
  if (...length() > 0L) {
    name <- c(...names(), "")[1L]
    if (is.na(name) || name == "") {
      abort("An unnamed argument is not used.", .hint)
    }
    abort("There is no argument `", name, "`.", .hint)
  }
}

is_plain_number <- function(x) {
  is.numeric(x) && !is.object(x) && is.null(dim(x))
}

check_whole <- function(x, arg, min = 0, max = 2^53, several = FALSE, infinite = FALSE) {
  valid <- is_plain_number(x) &&
    (length(x) == 1L || (several && length(x) > 0L)) &&
    !anyNA(x) &&
    all(x >= min & x == floor(x) & (x <= max | (infinite & x == Inf)))
  if (!valid) {
    abort(
      "`",
      arg,
      "` must be ",
      if (several) "whole numbers" else "a whole number",
      " from ",
      min,
      " to ",
      if (max == 2^53) "2^53" else big(max),
      "."
    )
  }
  as.double(x)
}

# `open` says which of the two limits are excluded.
check_number <- function(x, arg, min = 0, max = Inf, open = c(FALSE, max == Inf)) {
  valid <- is_plain_number(x) &&
    length(x) == 1L &&
    !is.na(x) &&
    all(c(x > min, x < max) | (x == c(min, max) & !open))
  if (!valid) {
    abort(
      "`",
      arg,
      "` must be one number in ",
      if (open[1L]) "(" else "[",
      min,
      ", ",
      max,
      if (open[2L]) ")" else "]",
      "."
    )
  }
  as.double(x)
}

check_level <- function(level, arg = "level") {
  check_number(level, arg, 0, 1, open = c(TRUE, TRUE))
}

check_flag <- function(x, arg) {
  if (!isTRUE(x) && !isFALSE(x)) {
    abort("`", arg, "` must be TRUE or FALSE.")
  }
  x
}

is_string <- function(x) {
  is_one(x, "character")
}

check_choice <- function(x, arg, choices) {
  if (!is_string(x) || !x %in% choices) {
    abort("`", arg, "` must be one of ", quoted(choices, 10L), ".")
  }
  x
}

memory_limit <- function() {
  check_number(
    getOption("fastmarkov.max_gb", 8),
    "options(fastmarkov.max_gb)",
    0,
    Inf,
    open = c(TRUE, FALSE)
  )
}

fits_memory <- function(bytes) {
  bytes <= 1e9 * memory_limit()
}

check_memory <- function(bytes, what) {
  if (!fits_memory(bytes)) {
    abort(
      what,
      " would need ",
      signif(bytes / 1e9, 3L),
      " GB. The limit, ",
      "`options(fastmarkov.max_gb)`, is ",
      memory_limit(),
      " GB."
    )
  }
}

check_installed <- function(package, reason) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(reason, " needs the ", package, " package: `install.packages(\"", package, "\")`.")
  }
}

# Each condition is evaluated only if those before it hold.
check_intact <- function(...) {
  for (i in seq_len(...length())) {
    if (!isTRUE(...elt(i))) abort("This object is damaged: its parts do not agree. Make it again.")
  }
}

is_one <- function(x, type) {
  typeof(x) == type && length(x) == 1L && !is.na(x)
}

is_within <- function(x, low, high) {
  is.numeric(x) && (length(x) == 0L || isTRUE(min(x) >= low && max(x) <= high))
}

check_row_count <- function(rows) {
  if (rows > .Machine$integer.max) {
    abort("This needs ", big(rows), " rows. A data frame holds at most 2^31 - 1.")
  }
}

check_weights <- function(weights, arg = "weights") {
  if (!is.numeric(weights)) {
    abort("`", arg, "` must be numbers, not ", describe(weights), ".")
  }
  weights <- as.double(weights)
  limits <- cpp_limits(weights)
  overflows <- limits[["high"]] > 1e290 && !is.finite(sum(weights))
  if (limits[["low"]] < 0 || limits[["missing"]] > 0 || overflows) {
    bad <- c(which(!is.finite(weights) | weights < 0), which.max(weights))[1L]
    abort(
      "`",
      arg,
      "` must be finite and not negative, but number ",
      big(bad),
      " is ",
      weights[bad],
      "."
    )
  }
  weights
}
