# What grouped counts, sets and schedules share: each is a named list of members, or of such lists.

new_collection <- function(members, labels, class, rule = NULL) {
  attributes(members) <- list(names = labels, format = format_version, rule = rule, class = class)
  members
}

new_set_or_schedule <- function(chains, labels, rule) {
  if (is.null(rule)) new_markov_set(chains, labels) else new_markov_schedule(chains, labels, rule)
}

check_collection <- function(x) {
  cpp_check_collection(x)
  x
}

group_key <- function(x) {
  if (is.null(attr(x, "rule"))) "group" else "season"
}

# Some seasons make no schedule, so they become plain groups. Smooth ones share their parameters,
# and so make only a list.
some_members <- function(x, i, ..., drop) {
  if (...length() > 0L || !(missing(i) || is.null(i) || is.atomic(i))) {
    abort("Choose ", group_key(x), "s with one index. For cells, take one with `[[`.")
  }
  if (missing(i)) {
    return(x)
  }
  members <- .subset(x, if (is.factor(i)) as.character(i) else i)
  labels <- names(members)
  if (anyNA(labels)) {
    abort("There is no such ", group_key(x), ". There are ", quoted(names(x), 12L), ".")
  }
  if (length(labels) == 0L || anyDuplicated(labels) > 0L || is_smooth(x)) {
    return(members)
  }
  check_collection(x)
  new_collection(members, labels, sub("markov_schedule", "markov_set", class(x)))
}

#' @export
`[.markov_set` <- some_members

#' @export
`[.markov_schedule` <- some_members

#' @export
`[.grouped_counts` <- some_members

is_member <- function(x) {
  inherits(x, c("markov_chain", "transition_counts"))
}

is_nested <- function(x) {
  !is_member(.subset2(x, 1L))
}

# A collection of the shape of `x` from a flat list of `members`. `make` takes the members of a
# level, their labels and its rule.
with_members <- function(x, members, make) {
  if (is_nested(x)) {
    groups <- unclass(x)
    owner <- rep.int(seq_along(groups), lengths(groups))
    members <- Map(with_members, groups, split(members, owner), list(make))
  }
  make(members, names(x), attr(x, "rule"))
}

# The `group` and `season` of each member of a collection, where it has them.
member_keys <- function(x) {
  if (is_member(x)) {
    return(list())
  }
  own <- named(list(names(x)), group_key(x))
  if (!is_nested(x)) {
    return(own)
  }
  seasons <- lapply(unclass(x), names)
  c(lapply(own, rep.int, lengths(seasons)), list(season = unlist(seasons, use.names = FALSE)))
}

# Sums of a value for each member, over the top level of the collection.
sum_by_group <- function(x, values) {
  if (!is_nested(x)) {
    return(values)
  }
  sum_by(values, rep.int(seq_along(x), lengths(unclass(x))), length(x))
}

# The kinds of season at the top level and within groups.
seasons_of <- function(x) {
  c(attr(x, "rule")$season, attr(.subset2(x, 1L), "rule")$season)
}

is_smooth <- function(x) {
  identical(attr(x, "rule")$season, "smooth")
}

member_chains <- function(x) {
  cpp_members(x, TRUE)
}

# The chain `x`, or a collection's first.
first_chain <- function(x, arg = "object") {
  while (inherits(x, c("markov_set", "markov_schedule"))) {
    x <- .subset2(check_collection(x), 1L)
  }
  check_chain(x, arg)
}
