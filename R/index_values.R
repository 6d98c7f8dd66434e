# Ids and groups as codes from 1, with their distinct values.

# For any atomic vector, in sorted or factor order.
index_values <- function(x) {
  if (is.factor(x)) {
    return(list(codes = as.integer(x), values = new_factor(seq_along(levels(x)), levels(x))))
  }
  words <- inherits(x, "integer64")
  found <- (if (!words) index_close_numbers(x)) %||%
    cpp_encode(list(x), x, -1L, TRUE, function(values) {
      if (is.character(values)) {
        cpp_rank_text(as_labels(values, "id"))
      } else {
        cpp_rank_numbers(values, words)
      }
    })
  values <- found$states
  if (words) {
    # As text, they are right whether or not bit64 is loaded.
    class(values) <- "integer64"
    values <- cpp_join_labels(list(values), list(seq_along(values)), lazily = TRUE)
  } else if (is.logical(x)) {
    values <- as.logical(values)
  } else if (is.object(x)) {
    mostattributes(values) <- attributes(x[0L])
  }
  list(codes = found$codes, values = values)
}

# NULL unless `x` has many whole numbers that lie close together, as serial numbers do.
index_close_numbers <- function(x) {
  if (length(x) < 3e4 || length(x) > .Machine$integer.max || is.character(x)) {
    return(NULL)
  }
  limits <- cpp_limits(x)
  span <- limits[["high"]] - limits[["low"]]
  if (limits[["missing"]] == 0 && max(abs(limits)) < 2^52 && span > 1e4 && span < 64 * length(x)) {
    cpp_rank_close_numbers(x, limits[["low"]], limits[["high"]])
  }
}

# Codes for the distinct pairs, in sorted order.
pair_codes <- function(codes, values) {
  refine_codes(codes, index_values(values))
}

# The same, with the second of each pair already indexed.
refine_codes <- function(codes, inner) {
  size <- length(inner$values)
  # Integers are half the memory, if they are wide enough.
  if (!isTRUE(max(0, codes) * size <= .Machine$integer.max)) {
    size <- as.double(size)
  }
  index_values((codes - 1L) * size + inner$codes)$codes
}

# Codes for text, numbered as it is first met. unique() would make a table as long as the text.
in_order_met <- function(text) {
  found <- index_values(text)
  first <- match(seq_along(found$values), found$codes)
  list(codes = order(order(first))[found$codes], values = text[sort(first)])
}

value_labels <- function(values, arg = "id") {
  if (is.object(values)) as.character(values) else as_labels(values, arg)
}

# The labels of `values` for `join_with_slashes()`, which writes whole numbers itself.
joinable_labels <- function(values) {
  whole <- is_plain_number(values) && is_within(values, -2^53, 2^53) && cpp_all_whole(values)
  if (whole) as.double(values) else enc2utf8(value_labels(values))
}

# paste(labels[[1]][codes[[1]]], labels[[2]][codes[[2]]], ..., sep = "/"), made when first read.
join_with_slashes <- function(labels, codes) {
  cpp_join_labels(labels, codes, "/", lazily = TRUE)
}
