# Sums of counts, matched by label.

add_counts <- function(e1, e2) {
  kinds <- c("transition_counts", "grouped_counts")
  if (!inherits(e1, kinds) || !inherits(e2, kinds)) {
    abort(
      "Counts can only be added to counts, and chains not at all. See `as_transition_counts()`."
    )
  }
  both <- align_counts(list(e1, e2))
  add_aligned(both[[1L]], both[[2L]])
}

add_aligned <- function(a, b) {
  if (is_member(a) && is_member(b)) {
    return(add_pairs(list(a), list(b))[[1L]])
  }
  if (
    is_member(a) ||
      is_member(b) ||
      is_nested(a) != is_nested(b) ||
      !identical(seasons_of(a), seasons_of(b))
  ) {
    abort("Grouped counts can only be added to counts grouped in the same way.")
  }
  at <- match(names(a), names(b))
  both <- which(!is.na(at))
  sums <- c(unclass(a), .subset(b, !names(b) %in% names(a)))
  if (length(both) > 0L) {
    add <- if (is_nested(a)) function(...) Map(add_aligned, ...) else add_pairs
    sums[both] <- add(sums[both], .subset(b, at[both]))
  }
  rule <- shared_rule(attr(a, "rule"), attr(b, "rule"))
  if (is.null(rule)) {
    return(new_grouped_counts(sums, names(sums)))
  }
  labels <- if (is.null(rule$levels)) {
    in_shared_order(names(sums), list(names(a), names(b)))
  } else {
    union(intersect(rule$levels, names(sums)), names(sums))
  }
  new_grouped_counts(if (identical(labels, names(sums))) sums else sums[labels], labels, rule)
}

shared_rule <- function(a, b) {
  begins <- function(rule) if (is.null(rule$origin)) Inf else local_days(rule$origin)
  rule <- if (begins(b) < begins(a)) b else a
  levels <- list(a$levels, b$levels)
  if (any(lengths(levels) > 0L)) {
    rule$levels <- in_shared_order(unique(unlist(levels)), levels, as_text = FALSE)
  }
  rule$mid_month <- a$mid_month %||% b$mid_month
  rule$after <- shared_seasons_after(a$after, b$after)
  rule
}

add_pairs <- function(a, b) {
  merged <- function(field) cpp_merge_cells(lapply(a, .subset2, field), lapply(b, .subset2, field))
  with_fields(a, cells = merged("cells"), margins = merged("margins"))
}

# A list of counts, grouped or not, each with the states and settings of their sum.
align_counts <- function(each) {
  parts <- lapply(each, count_parts)
  firsts <- lapply(parts, .subset2, 1L)
  if (are_alike(firsts, c(addable_fields, merged_fields, "guessed_gaps"))) {
    return(each)
  }
  sizes <- vapply(parts, step_evidence, 0)
  fields <- lapply(named(merge_fields(firsts, sizes), merged_fields), list)
  rule <- first_rule(each[[which.max(sizes)]])
  Map(
    function(counts, parts) {
      parts <- on_states(parts, fields$states[[1L]])
      parts <- with_guessed_gaps(do.call(with_fields, c(list(parts), fields)), firsts)
      first <- parts[[1L]]
      if (length(first$absorbing) > 0L && length(first$closing) == 0L && !first$censored) {
        check_all_absorbed(pool_parts(parts))
      }
      in_step_of(with_parts(counts, parts), rule)
    },
    each,
    parts
  )
}

first_rule <- function(counts) {
  attr(counts, "rule") %||% attr(.subset2(counts, 1L), "rule")
}

# A small chunk cannot show its step, so its seasons take that of the `rule`, and its clock.
in_step_of <- function(counts, rule) {
  if (is.null(rule) || is_member(counts) || identical(first_rule(counts)$step, rule$step)) {
    return(counts)
  }
  with_members(counts, count_parts(counts), function(members, labels, own) {
    if (!is.null(own)) {
      own[c("step", "origin")] <- list(rule$step, rule$origin)
    }
    new_grouped_counts(members, labels, own)
  })
}

on_states <- function(parts, states) {
  old <- parts[[1L]]
  if (identical(old$states, states)) {
    return(parts)
  }
  keep_order <- !is.unsorted(match(old$states, states))
  moved <- function(field) {
    cells <- relabel_cells(stack_cells(parts, field), old$states, states, old$order)
    if (isTRUE(keep_order)) {
      split_cells(cells, length(parts))
    } else {
      collect_parts(cell_entries(cells), states, old$order, length(parts))
    }
  }
  with_fields(parts, cells = moved("cells"), margins = moved("margins"))
}

# Counts can be added only if they agree in these fields, named by their arguments.
addable_fields <- c(order = "order", lag = "lag", start = "opening", end = "closing")

are_alike <- function(parts, fields) {
  all(vapply(lapply(parts, .subset, fields), identical, NA, .subset(parts[[1L]], fields)))
}

# The fields in which a sum may differ from its parts, besides the counts themselves.
merged_fields <- c("states", "step", "absorbing", "censored", "typed")

merge_fields <- function(parts, sizes) {
  differs <- !vapply(addable_fields, are_alike, NA, parts = parts)
  if (any(differs)) {
    abort("Counts made with a different `", names(which(differs))[1L], "` cannot be added.")
  }
  gather <- function(field) unique(gather_field(parts, field))
  list(
    in_shared_order(gather("states"), lapply(parts, .subset2, "states")),
    shared_step(parts, sizes),
    gather("absorbing"),
    any(gather("censored")),
    any(gather("typed"))
  )
}
