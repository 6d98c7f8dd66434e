# What grouped counts, sets and schedules share: each is a named list of members, or of such lists.

new_collection <- function(members, labels, class, rule = NULL) {
  attributes(members) <- list(names = labels, format = format_version, rule = rule, class = class)
  members
}

check_collection <- function(x) {
  cpp_check_collection(x)
  x
}

group_key <- function(x) {
  if (is.null(attr(x, "rule"))) "group" else "season"
}

# The `group` and `season` of each member of a collection, where it has them.
member_keys <- function(x) {
  if (inherits(x, c("markov_chain", "transition_counts"))) {
    return(list())
  }
  own <- named(list(names(x)), group_key(x))
  if (inherits(.subset2(x, 1L), c("markov_chain", "transition_counts"))) {
    return(own)
  }
  seasons <- lapply(unclass(x), names)
  c(lapply(own, rep.int, lengths(seasons)), list(season = unlist(seasons, use.names = FALSE)))
}

# Sums of a value for each member, over the top level of the collection.
sum_by_group <- function(x, values) {
  sum_by(values, match(member_keys(x)[[1L]], names(x)), length(x))
}

# The kinds of season at the top level and within groups.
seasons_of <- function(x) {
  c(attr(x, "rule")$season, attr(.subset2(x, 1L), "rule")$season)
}

member_chains <- function(x) {
  cpp_members(x, TRUE)
}
