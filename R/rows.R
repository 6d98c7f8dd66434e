# Every matrix is stored by compressed rows: `value` holds the positive entries row by row, `to`
# their columns from 0, and `start` each row's offset. Counts add a `context` for each row.

row_count <- function(rows) {
  length(rows$start) - 1L
}

row_degrees <- function(rows) {
  cpp_row_degrees(rows)
}

empty_rows <- function(rows) {
  cpp_empty_rows(list(rows))[[1L]]
}

row_of_entries <- function(rows) {
  rep.int(seq_len(row_count(rows)), row_degrees(rows))
}

row_shares <- function(rows) {
  list(start = rows$start, to = rows$to, value = cpp_row_shares(rows))
}

# Rows from entries in any order, with indices from 1. Repeats add up and zeros are dropped.
rows_from_entries <- function(from, to, value, n, columns = n) {
  cpp_rows_from_entries(c(from, to), as.double(value), n, columns)
}

# Puts the rows at the ascending places `at` among `n` otherwise empty ones.
spread_rows <- function(rows, at, n) {
  if (length(at) < n) {
    degrees <- integer(n)
    degrees[at] <- row_degrees(rows)
    rows$start <- c(0L, cumsum(degrees))
  }
  rows[c("start", "to", "value")]
}

rows_from_dense <- function(x) {
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  cpp_dense_to_rows(x, nrow(x), ncol(x))
}

# The rows at `at`, in that order. NA gives an empty row.
take_rows <- function(rows, at) {
  cpp_take_rows(rows, as.integer(at))
}

bind_rows <- function(parts) {
  if (length(parts) == 1L) parts[[1L]][1:3] else cpp_bind_rows(parts)
}

# The rows in consecutive parts of `sizes` rows.
split_rows <- function(rows, sizes) {
  if (length(sizes) == 1L) list(c(rows)) else cpp_split_rows(rows, sizes)
}

replace_rows <- function(rows, at, replacement) {
  if (length(at) == 0L) {
    return(rows)
  }
  n <- row_count(rows)
  if (any(rows$start[at + 1L] > rows$start[at])) {
    rows <- take_rows(rows, replace(seq_len(n), at, NA))
  }
  add_rows(rows, take_rows(replacement, match(seq_len(n), at)))
}

add_rows <- function(a, b) {
  keys <- list(context = as.double(seq_len(row_count(a))))
  cpp_merge_cells(list(c(a[1:3], keys)), list(c(b[1:3], keys)))[[1L]][1:3]
}

# Rows that each have a single one, in `columns` (from 1).
unit_rows <- function(columns) {
  n <- length(columns)
  list(start = 0:n, to = as.integer(columns) - 1L, value = rep(1, n))
}

vector_as_row <- function(x) {
  to <- which(x > 0)
  list(start = c(0L, length(to)), to = unname(to) - 1L, value = as.double(x[to]))
}

keep_entries <- function(rows, keep) {
  cpp_keep_entries(rows, keep)
}

drop_zeros <- function(rows) {
  cpp_keep_entries(rows, NULL)
}

# The rows and columns at the ascending places `at`.
sub_rows <- function(rows, at, columns = row_count(rows)) {
  place <- integer(columns)
  place[at] <- seq_along(at)
  rows <- take_rows(rows, at)
  rows$to <- place[rows$to + 1L] - 1L
  keep_entries(rows, rows$to >= 0L)
}

# A square matrix, already checked, times the column `x`; or with `forward`, the row `x` times it.
times_vector <- function(rows, x, forward = FALSE) {
  cpp_step(list(rows = rows, nodes = row_count(rows)), as.double(x), forward)
}

# The row `x` times the matrix.
vector_times <- function(x, rows, columns) {
  sum_by(rep.int(x, row_degrees(rows)) * rows$value, rows$to + 1L, columns)
}

entries_at <- function(rows, from, to, columns) {
  place <- match((from - 1) * columns + to, (row_of_entries(rows) - 1) * columns + rows$to + 1)
  value <- rows$value[place]
  value[is.na(place)] <- 0
  value
}

rows_as_sparse <- function(rows, columns, dimnames = list(NULL, NULL)) {
  by_column <- cpp_transpose(rows, columns)
  new_s4(
    "dgCMatrix",
    "Matrix",
    list(
      i = by_column$to,
      p = by_column$start,
      x = by_column$value,
      Dim = c(row_count(rows), as.integer(columns)),
      Dimnames = dimnames
    )
  )
}
