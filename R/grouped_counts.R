# A named list of counts on the same states. With a `rule` the groups are seasons.
new_grouped_counts <- function(parts, labels, rule = NULL) {
  new_collection(parts, labels, "grouped_counts", rule)
}

new_collection <- function(members, labels, class, rule = NULL) {
  attributes(members) <- list(names = labels, format = format_version, rule = rule, class = class)
  members
}

check_collection <- function(x) {
  check_format(attr(x, "format"))
  check_intact(is.list(x) && length(x) > 0L && !is.null(names(x)))
  x
}

map_counts <- function(counts, f) {
  if (!inherits(counts, "grouped_counts")) {
    return(f(counts))
  }
  new_grouped_counts(lapply(counts, map_counts, f), names(counts), attr(counts, "rule"))
}

# The counts of every group and season, as one flat list.
count_parts <- function(counts) {
  if (!inherits(counts, "grouped_counts")) {
    return(list(counts))
  }
  unlist(lapply(unname(unclass(counts)), count_parts), recursive = FALSE)
}

pool_counts <- function(counts) {
  if (inherits(counts, "grouped_counts")) add_counts(count_parts(counts)) else counts
}

group_key <- function(x) {
  if (is.null(attr(x, "rule"))) "group" else "season"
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
  labels <- union(names(check_collection(e1)), names(check_collection(e2)))
  parts <- lapply(labels, function(label) {
    Reduce(`+`, unclass(c(e1[names(e1) == label], e2[names(e2) == label])))
  })
  align_counts(parts, labels, attr(e1, "rule"))
}

# Adding no counts on all the states gives every group the same ones.
align_counts <- function(parts, labels = as.character(seq_along(parts)), rule = NULL) {
  counts <- new_grouped_counts(parts, labels, rule)
  none <- with_entries(
    pool_counts(counts),
    list(context = numeric(), to = integer(), value = numeric())
  )
  map_counts(counts, function(part) none + part)
}

#' @export
as.data.frame.grouped_counts <- function(x, ...) {
  stack_frames(lapply(check_collection(x), as.data.frame), group_key(x))
}

#' @export
tidy.grouped_counts <- function(x, ...) {
  as.data.frame(x)
}

#' @export
as.matrix.grouped_counts <- function(x, ...) {
  as.matrix(pool_counts(as_transition_counts(x)))
}

#' @export
print.grouped_counts <- function(x, ...) {
  cat(
    "<grouped_counts> ",
    describe_counts(pool_counts(as_transition_counts(x))),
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
  totals <- vapply(
    as_transition_counts(object),
    function(part) sum(pool_counts(part)$cells$value),
    0
  )
  new_summary(
    paste0(describe_counts(pool_counts(object)), "."),
    new_data_frame(named(list(names(object), unname(totals)), c(group_key(object), "n")))
  )
}

# The kinds of season at the top level and within groups.
seasons_of <- function(x) {
  c(attr(x, "rule")$season, attr(.subset2(x, 1L), "rule")$season)
}
