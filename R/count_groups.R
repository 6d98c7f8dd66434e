# The groups and seasons of a count: their codes going in, and their counts coming out.

eval_groups <- function(quo, x, view, arg) {
  columns <- eval_covariate(quo, x, view, arg, most = 8L)
  if (is.null(columns)) {
    return(NULL)
  }
  found <- label_groups(columns, arg)
  found$codes <- align_column(found$codes, view, arg)
  found
}

# `codes` and `labels` for the groups that occur, and all the `levels` of a factor.
label_groups <- function(columns, arg) {
  found <- index_columns(columns, arg)
  if (is.factor(found$values)) {
    used <- index_values(found$codes)
    found <- list(codes = used$codes, values = found$values[used$values])
  }
  list(codes = found$codes, labels = value_labels(found$values), levels = levels(found$values))
}

# One code for each pair of group and season.
cross_groups <- function(by, season, view) {
  if (any(lengths(list(by$labels, season$labels)) == 0L & lengths(list(by, season)) > 0L)) {
    abort("`x` is empty, so it has no groups or seasons.")
  }
  count <- as.double(max(1L, length(by$labels))) * max(1L, length(season$labels))
  check_memory(4000 * count, paste(big(count), "groups"))
  codes <- if (is.null(by) || is.null(season)) {
    by$codes %||% season$codes
  } else {
    (per_observation(by$codes, view) - 1L) *
      length(season$labels) +
      per_observation(season$codes, view)
  }
  list(codes = codes, count = as.integer(count))
}

per_observation <- function(x, view) {
  if (length(x) == max(0, view$ends)) x else rep.int(x, increments(view$ends))
}

# The tally's `states`, `cells` and `margins` as counts for each of `count` groups.
split_tally <- function(tallied, wanted, count) {
  empty <- new_transition_counts(tallied$states, key_depth(wanted$order), NULL, NULL, wanted$lag)
  with_fields(
    list(empty),
    cells = split_cells(tallied$cells, count),
    margins = split_cells(tallied$margins, count)
  )
}

# Nests the counts of each group and season under their labels. `timing` has the fields of a view
# that say how its `time` was read.
assemble_counts <- function(parts, wanted, groups, season, timing = NULL) {
  step <- timing$step
  time <- timing$time
  text <- step_as_text(step, time, timing$max_gap)
  if (!is.null(text)) {
    parts <- with_guessed_gaps(with_fields(parts, step = list(text)), list(timing))
  }
  parts <- lower_order(parts, wanted$order)
  if (!is.null(season)) {
    rule <- list(
      season = season$kind,
      step = several_steps(step, wanted$lag),
      origin = if (is_calendar(time) && length(time) > 0L) min(time)
    )
    # A factor's order must survive chunks that lack some of its seasons.
    rule$levels <- season$levels
    rule$after <- season$after
    # 28 February alone does not show whether data fall on the 28th or on month ends.
    rule$mid_month <- if (
      is_in_months(step) && !is.null(rule$origin) && !all(is_month_end(range(time)))
    ) {
      TRUE
    }
    owner <- rep(seq_len(max(1L, length(groups))), each = length(season$labels))
    parts <- lapply(split(parts, owner), new_grouped_counts, season$labels, rule)
  }
  if (is.null(groups)) parts[[1L]] else new_grouped_counts(parts, groups)
}
