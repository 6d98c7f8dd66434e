# A named list of counts on the same states. With a `rule` the groups are seasons.
new_grouped_counts <- function(parts, labels, rule = NULL) {
  new_collection(parts, labels, "grouped_counts", rule)
}

# The counts with a new flat list of `parts`.
with_parts <- function(counts, parts) {
  if (is_member(counts)) parts[[1L]] else with_members(counts, parts, new_grouped_counts)
}

# The same with what `f` makes of their own.
change_parts <- function(counts, f, ...) {
  with_parts(counts, f(count_parts(counts), ...))
}

# The counts of every group and season, as one flat list.
count_parts <- function(counts) {
  cpp_members(counts, FALSE)
}

pool_counts <- function(counts) {
  if (inherits(counts, "grouped_counts")) pool_parts(count_parts(counts)) else counts
}

pool_parts <- function(parts) {
  total <- parts[[1L]]
  for (field in if (length(parts) > 1L) c("cells", "margins")) {
    entries <- cell_entries(stack_cells(parts, field))
    total[[field]] <- collect_entries(entries, total$states, total$order)
  }
  total
}

#' @export
as.data.frame.grouped_counts <- function(x, ...) {
  parts <- count_parts(x)
  cells <- stack_cells(parts)
  sizes <- sum_by(row_degrees(cells), row_parts(cells), length(parts))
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
  sum_by(cpp_row_sums(cells), row_parts(cells), length(parts))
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
