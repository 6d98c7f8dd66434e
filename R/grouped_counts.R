# A named list of counts on the same states. With a `rule` the groups are seasons.
new_grouped_counts <- function(parts, labels, rule = NULL) {
  new_collection(parts, labels, "grouped_counts", rule)
}

map_counts <- function(counts, f) {
  if (!inherits(counts, "grouped_counts")) {
    return(f(counts))
  }
  new_grouped_counts(lapply(counts, map_counts, f), names(counts), attr(counts, "rule"))
}

# The counts of every group and season, as one flat list.
count_parts <- function(counts) {
  cpp_members(counts, FALSE)
}

pool_counts <- function(counts) {
  if (inherits(counts, "grouped_counts")) add_counts(count_parts(counts)) else counts
}

#' @export
`+.grouped_counts` <- function(e1, e2) {
  matched <- !missing(e2) &&
    inherits(e1, "grouped_counts") &&
    inherits(e2, "grouped_counts") &&
    identical(attr(e1, "rule")$season, attr(e2, "rule")$season)
  if (!matched) {
    abort("Grouped counts can only be added to counts grouped in the same way.")
  }
  members <- c(count_parts(e1), count_parts(e2))
  alike <- length(members) == length(e1) + length(e2) &&
    are_alike(members, c(addable_fields, merged_fields))
  add <- if (alike) add_alike else `+`
  labels <- union(names(e1), names(e2))
  parts <- Map(
    function(a, b) if (is.null(a) || is.null(b)) a %||% b else add(a, b),
    .subset(e1, match(labels, names(e1))),
    .subset(e2, match(labels, names(e2)))
  )
  (if (alike) new_grouped_counts else align_counts)(parts, labels, attr(e1, "rule"))
}

# Adding no counts on all the states gives every group the same ones.
align_counts <- function(parts, labels = as.character(seq_along(parts)), rule = NULL) {
  members <- unlist(lapply(parts, count_parts), recursive = FALSE)
  none <- with_entries(
    add_counts(members),
    list(context = numeric(), to = integer(), value = numeric())
  )
  map_counts(new_grouped_counts(parts, labels, rule), function(part) none + part)
}

#' @export
as.data.frame.grouped_counts <- function(x, ...) {
  parts <- count_parts(x)
  cells <- lapply(parts, .subset2, "cells")
  sizes <- lengths(lapply(cells, .subset2, "to"))
  new_data_frame(c(
    lapply(member_keys(x), rep.int, sizes),
    cell_frame(bind_cells(cells), parts[[1L]])
  ))
}

#' @export
tidy.grouped_counts <- function(x, ...) {
  as.data.frame(x)
}

#' @export
as.matrix.grouped_counts <- function(x, ...) {
  as.matrix(pool_counts(x))
}

#' @export
print.grouped_counts <- function(x, ...) {
  cat(
    "<grouped_counts> ",
    describe_counts(pool_counts(x)),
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
  cells <- lapply(count_parts(object), .subset2, "cells")
  totals <- sum_by_group(object, vapply(lapply(cells, .subset2, "value"), sum, 0))
  new_summary(
    paste0(describe_counts(pool_counts(object)), "."),
    new_data_frame(named(list(names(object), totals), c(group_key(object), "n")))
  )
}
