# Cells are rows with a `context` each. Entries are the same as a list of `context`, `to` (from 1; 0
# ends a sequence) and `value`, in any order. Many counts are worked on at once: their cells are
# stacked, with an attribute `part` for each row, and their entries have a `part` each. The cells
# and entries of a single part have none.

stack_cells <- function(parts, field = "cells") {
  if (length(parts) == 1L) parts[[1L]][[field]] else cpp_bind_rows(parts, field)
}

row_parts <- function(cells) {
  attr(cells, "part") %||% rep.int(1L, row_count(cells))
}

# The cells of each of `count` parts.
split_cells <- function(cells, count) {
  split_rows(cells, if (count == 1L) row_count(cells) else tabulate(attr(cells, "part"), count))
}

# The cells in the rows `at`.
take_cells <- function(cells, at) {
  taken <- c(take_rows(cells, at), list(context = cells$context[at]))
  attr(taken, "part") <- attr(cells, "part")[at]
  taken
}

cell_entries <- function(cells) {
  degrees <- row_degrees(cells)
  part <- attr(cells, "part")
  list(
    context = rep.int(cells$context, degrees),
    to = cells$to + 1L,
    value = cells$value,
    part = if (!is.null(part)) rep.int(part, degrees)
  )
}

# Sums the entries of each of `count` parts, or with one, of all together.
collect_entries <- function(entries, states, order, count = 1L) {
  cpp_collect(
    as.double(entries$context),
    as.integer(entries$to),
    as.double(entries$value),
    entries$part,
    count,
    length(states),
    key_depth(order)
  )
}

# The same as a list of the cells of each part.
collect_parts <- function(entries, states, order, count) {
  split_cells(collect_entries(entries, states, order, count), count)
}

bind_entries <- function(lists) {
  fields <- c("context", "to", "value", "part")
  lapply(named(fields, fields), gather_field, parts = lists)
}

subset_entries <- function(entries, keep) {
  lapply(entries, `[`, keep)
}
