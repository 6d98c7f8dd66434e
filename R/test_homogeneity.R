#' @rdname test_order
#' @export
test_homogeneity <- function(
  x,
  ...,
  periods = NULL,
  statistic = "G",
  simulate = NULL,
  draws = 1999
) {
  check_given(missing(x), "x")
  counts <- if (!is.null(periods)) {
    count_by_period(x, check_whole(periods, "periods", min = 2, max = 1e5), ...)
  } else if (inherits(x, "grouped_counts") && ...length() == 0L) {
    x
  } else if (is_list_of(x, c("matrix", "table", "Matrix", "transition_counts", "markov_fit"))) {
    check_no_dots(...)
    new_grouped_counts(align_counts(lapply(x, as_transition_counts)), as.character(seq_along(x)))
  } else {
    count_transitions(
      if (inherits(x, c("markov_set", "markov_schedule"))) as_transition_counts(x) else x,
      ...
    )
  }
  if (is_member(counts) || (length(counts) < 2L && length(count_parts(counts)) < 2L)) {
    abort(
      "There is one group, so nothing to compare. Give `by =`, `season =` or `periods =`, or a ",
      "list of counts. To compare the sequences of a list, give `by = seq_along(x)`."
    )
  }
  parts <- testable_parts(counts)
  rows <- informative_cells(parts)
  rows$context <- if (is_nested(counts)) {
    # Groups are compared within each season.
    pair_codes(in_order_met(member_keys(counts)$season)$codes[row_parts(rows)], rows$context)
  } else {
    index_values(rows$context)$codes
  }
  cells <- cell_entries(rows)
  result <- test_independence(
    cells$context,
    cells$part,
    cells,
    test_options(statistic, simulate, draws)
  )
  as_htest(result, "test of homogeneity", substitute(x), parts[[1L]]$lag)
}

count_by_period <- function(
  x,
  periods,
  ...,
  order = 1,
  lag = 1,
  weights = NULL,
  start = NULL,
  end = NULL,
  absorbing = NULL
) {
  if (any(c("by", "season") %in% ...names())) {
    abort("`periods` are the groups to compare, so give no `by` or `season` with them.")
  }
  # The move to `end` would take an earlier period than the moves that it competes with.
  if (!is.null(end) && !anyNA(end)) {
    abort("With `periods`, put `end` in the sequences themselves, or give `end = NA`.")
  }
  view <- sequence_view(x, ...)
  place <- as.double(view$time %||% sequence_positions(view))
  if (length(place) == 0L) {
    abort("`x` is empty.")
  }
  edges <- seq(min(place), max(place), length.out = periods + 1)
  codes <- findInterval(place, edges, all.inside = TRUE)
  tallied <- tally_view(
    view,
    check_whole(order, "order", max = 53),
    check_whole(lag, "lag", 1, 1e9),
    view_weights(rlang::enquo(weights), x, view),
    codes,
    periods
  )
  wanted <- list(order = as.integer(order), lag = lag)
  parts <- split_tally(tallied, wanted, periods)
  counts <- assemble_counts(parts, wanted, as.character(seq_len(periods)), NULL)
  count_transitions(counts, start = start, end = end, absorbing = absorbing)
}
