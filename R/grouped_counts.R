# A named list of counts on the same states. With a `rule` the groups are seasons.
new_grouped_counts <- function(parts, labels, rule = NULL) {
  new_collection(parts, labels, "grouped_counts", rule)
}

# The counts with their flat list of parts replaced by what `f` makes of it.
change_parts <- function(counts, f, ...) {
  parts <- f(count_parts(counts), ...)
  if (inherits(counts, "grouped_counts")) with_members(counts, parts) else parts[[1L]]
}

# The counts of every group and season, as one flat list.
count_parts <- function(counts) {
  cpp_members(counts, FALSE)
}

pool_counts <- function(counts) {
  if (inherits(counts, "grouped_counts")) pool_parts(count_parts(counts)) else counts
}

pool_parts <- function(parts) {
  if (length(parts) == 1L) parts[[1L]] else with_sum_of(parts[[1L]], parts)
}

#' @export
as.data.frame.grouped_counts <- function(x, ...) {
  parts <- count_parts(x)
  cells <- stack_cells(parts)
  sizes <- sum_by(row_degrees(cells), attr(cells, "part"), length(parts))
  new_data_frame(c(lapply(member_keys(x), rep.int, sizes), cell_frame(cells, parts[[1L]])))
}

#' @export
tidy.grouped_counts <- function(x, ...) {
  as.data.frame(x)
}

#' @export
as.matrix.grouped_counts <- function(x, ...) {
  as.matrix(pool_counts(x))
}

part_totals <- function(parts) {
  cells <- stack_cells(parts)
  sum_by(cpp_row_sums(cells), attr(cells, "part"), length(parts))
}

#' @export
print.grouped_counts <- function(x, ...) {
  parts <- count_parts(x)
  cat(
    "<grouped_counts> ",
    describe_counts(parts[[1L]], sum(part_totals(parts))),
    "\n",
    counted(length(x), group_key(x)),
    ": ",
    quoted(names(x), 12L),
    "\n",
    sep = ""
  )
  invisible(x)
}

#' @export
summary.grouped_counts <- function(object, ...) {
  parts <- count_parts(object)
  totals <- sum_by_group(object, part_totals(parts))
  new_summary(
    paste0(describe_counts(parts[[1L]], sum(totals)), "."),
    new_data_frame(named(list(names(object), totals), c(group_key(object), "n")))
  )
}
