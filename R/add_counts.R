# Sums of counts, matched by label.

# Labels that were sorted in every part, as numbers or as text, stay sorted in their sum.
in_shared_order <- function(states, each) {
  if (identical(states, each[[1L]])) {
    return(states)
  }
  numbers <- function(labels) suppressWarnings(as.double(labels))
  for (key in list(numbers, identity)) {
    rank <- function(labels) order(key(labels), method = "radix", na.last = NA)
    if (all(vapply(each, function(labels) identical(rank(labels), seq_along(labels)), NA))) {
      return(states[rank(states)])
    }
  }
  states
}

# Counts can be added only if they agree in these fields, named by their arguments.
addable_fields <- c(order = "order", lag = "lag", start = "opening", end = "closing")

are_alike <- function(parts, fields) {
  length(unique(lapply(parts, .subset, fields))) == 1L
}

# The fields in which a sum may differ from its parts, besides the counts themselves.
merged_fields <- c("states", "step", "absorbing", "censored", "typed")

add_counts <- function(parts) {
  total <- parts[[1L]]
  if (!are_alike(parts, c(addable_fields, merged_fields))) {
    total[merged_fields] <- merge_fields(parts)
    if (!are_alike(parts, "states")) {
      parts <- lapply(parts, function(part) {
        lapply(part[c("cells", "margins")], relabel_cells, part$states, total$states, part$order)
      })
    }
  } else if (length(parts) == 2L) {
    return(add_pairs(parts[1L], parts[2L])[[1L]])
  }
  with_sum_of(total, parts)
}

# `total` with the sum of `parts`, which are on its states.
with_sum_of <- function(total, parts) {
  for (field in c("cells", "margins")) {
    entries <- cell_entries(stack_cells(parts, field))
    total[[field]] <- collect_entries(entries, total$states, total$order)
  }
  total
}

# The sums of two lists of counts that are all alike.
add_pairs <- function(a, b) {
  merged <- function(field) cpp_merge_cells(lapply(a, .subset2, field), lapply(b, .subset2, field))
  with_fields(a, cells = merged("cells"), margins = merged("margins"))
}

merge_fields <- function(parts) {
  differs <- !vapply(addable_fields, are_alike, NA, parts = parts)
  if (any(differs)) {
    abort("Counts made with a different `", names(which(differs))[1L], "` cannot be added.")
  }
  gather <- function(field) unique(gather_field(parts, field))
  list(
    in_shared_order(gather("states"), lapply(parts, .subset2, "states")),
    if (length(gather("step")) == 1L) gather("step") else character(),
    gather("absorbing"),
    any(gather("censored")),
    any(gather("typed"))
  )
}

sum_counts <- function(e1, e2) {
  if (inherits(e1, "transition_counts") && inherits(e2, "transition_counts")) {
    return(add_counts(list(check_counts(e1), check_counts(e2))))
  }
  kinds <- c("transition_counts", "grouped_counts")
  if (!inherits(e1, kinds) || !inherits(e2, kinds)) {
    abort(
      "Counts can only be added to counts, and chains not at all. See `as_transition_counts()`."
    )
  }
  if (
    is_member(e1) || is_member(e2) || !identical(attr(e1, "rule")$season, attr(e2, "rule")$season)
  ) {
    abort("Grouped counts can only be added to counts grouped in the same way.")
  }
  add_groups(e1, e2)
}

add_groups <- function(e1, e2) {
  a <- count_parts(e1)
  b <- count_parts(e2)
  alike <- !is_nested(e1) &&
    !is_nested(e2) &&
    are_alike(list(a[[1L]], b[[1L]]), c(addable_fields, merged_fields))
  at <- match(names(e1), names(e2))
  both <- which(!is.na(at))
  added <- which(!names(e2) %in% names(e1))
  parts <- c(unclass(e1), .subset(e2, added))
  if (length(both) > 0L) {
    parts[both] <- if (alike) {
      add_pairs(a[both], b[at[both]])
    } else {
      Map(`+`, parts[both], .subset(e2, at[both]))
    }
  }
  (if (alike) new_grouped_counts else align_counts)(parts, names(parts), attr(e1, "rule"))
}

# Adding no counts on all the states gives every group the same ones.
align_counts <- function(parts, labels = as.character(seq_along(parts)), rule = NULL) {
  members <- unlist(lapply(parts, count_parts), recursive = FALSE)
  nothing <- list(context = numeric(), to = integer(), value = numeric())
  none <- with_entries(list(add_counts(members)), nothing)[[1L]]
  with_members(new_grouped_counts(parts, labels, rule), lapply(members, function(part) none + part))
}
