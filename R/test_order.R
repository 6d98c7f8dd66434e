#' Likelihood-ratio tests for chains
#'
#' * `test_order()` tests order `order` against the next: is that much history enough?
#' * `test_homogeneity()` tests whether groups, seasons or periods share one chain.
#' * `test_fit()` tests whether the data follow a given chain.
#'
#' The statistic is \eqn{G = 2 \sum O \log(O / E)} or Pearson's. Degrees of freedom come from the
#' observed support: each context adds (rows seen - 1)(next states seen - 1). For `test_fit()`, each
#' row visited adds one less than the moves that `chain` allows from it, and a move that it does not
#' allow gives a p-value of 0.
#'
#' When over a fifth of the expected counts are under 5, the chi-squared law is a poor guide, and
#' the p-value is simulated with each context's totals held fixed. That needs whole counts.
#'
#' @inheritParams fit_chain
#' @param x Data or counts. For `test_homogeneity()`, data with `by` or `season`, a list of counts
#'   or tables, or a fitted set or schedule.
#' @param order The order of the null hypothesis.
#' @param periods For `test_homogeneity()` on data without groups, cut them into this many
#'   consecutive periods: by `time` if there is one, else by position in each sequence.
#' @param chain The chain of the null hypothesis, or a schedule. It must not have been fitted to
#'   `x`.
#' @param statistic `"G"` or `"pearson"`.
#' @param simulate Whether to simulate the p-value. By default, when counts are thin.
#' @param draws The number of simulated tables.
#' @return An `htest`, whose `parameter` is the degrees of freedom.
#' @examples
#' wet <- wet_days(fort_collins$mm)
#' test_order(wet, order = 1)
#' test_homogeneity(wet, time = fort_collins$date, season = "quarter")
#' test_fit(wet, markov_chain(rbind(c(0.8, 0.2), c(0.5, 0.5)), states = c("dry", "wet")))
#' @export
test_order <- function(x, ..., order = 1, statistic = "G", simulate = NULL, draws = 1999) {
  order <- as.integer(check_whole(order, "order", max = 52))
  parts <- testable_parts(count_transitions(x, ..., order = order + 1L))
  cells <- stack_cells(parts)
  stratum <- pair_codes(cells$part, context_suffix(cells$context, parts[[1L]]$states, order))
  result <- test_independence(
    stratum,
    cells$context,
    cells,
    test_options(statistic, simulate, draws)
  )
  as_htest(result, paste("test of order", order, "against order", order + 1L), substitute(x))
}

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
  } else if (is_list_of_counts(x)) {
    check_no_dots(...)
    align_counts(lapply(x, as_transition_counts))
  } else {
    count_transitions(
      if (inherits(x, c("markov_set", "markov_schedule"))) as_transition_counts(x) else x,
      ...
    )
  }
  if (length(count_parts(counts)) < 2L) {
    abort(
      "There is one group, so nothing to compare. Give `by =`, `season =` or `periods =`, or a ",
      "list of counts."
    )
  }
  cells <- stack_cells(testable_parts(counts))
  if (inherits(.subset2(counts, 1L), "grouped_counts")) {
    # Groups are compared within each season.
    seasons <- length(counts[[1L]])
    cells <- stack_cells(count_parts(counts))
    cells$context <- pair_codes((cells$part - 1L) %% seasons + 1L, cells$context)
  }
  result <- test_independence(
    index_values(cells$context)$codes,
    cells$part,
    cells,
    test_options(statistic, simulate, draws)
  )
  as_htest(result, "test of homogeneity", substitute(x))
}

is_list_of_counts <- function(x) {
  is_counts <- function(part) {
    is.matrix(part) || inherits(part, c("transition_counts", "markov_fit", "Matrix"))
  }
  is.list(x) &&
    !is.object(x) &&
    length(x) > 0L &&
    is_counts(x[[1L]]) &&
    all(vapply(x, is_counts, NA))
}

count_by_period <- function(x, periods, ..., order = 1, lag = 1, weights = NULL) {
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
  assemble_counts(
    split_tally(tallied, wanted, periods),
    wanted,
    as.character(seq_len(periods)),
    NULL
  )
}

#' @rdname test_order
#' @export
test_fit <- function(x, chain, ..., statistic = "G", simulate = NULL, draws = 1999) {
  chains <- model_chains(chain)
  options <- test_options(statistic, simulate, draws)
  kind <- attr(chain, "rule")$season
  order <- chains[[1L]]$order
  # Data are counted as the chain's own were, unless they are counted already or told otherwise.
  made <- chains[[1L]]$counts
  implied <- if (is.null(own_counts(x)) && !inherits(x, "table")) {
    list(season = if (!identical(kind, "column")) kind, lag = made$lag)
  }
  implied <- implied[lengths(implied) > 0L & !names(implied) %in% ...names()]
  counts <- rlang::inject(count_transitions(x, ..., order = order, !!!implied))
  added <- lapply(made[c("opening", "closing")], setdiff, state_labels(counts))
  if (length(unlist(added)) > 0L) {
    counts <- count_transitions(
      counts,
      start = if (length(added$opening) > 0L) added$opening,
      end = c(added$closing, NA)[1L],
      absorbing = intersect(made$absorbing, state_labels(counts))
    )
  }
  parts <- count_parts(counts)
  phase <- if (is.null(kind)) {
    1L
  } else if (kind == "step") {
    step_phases(chain, seq_along(parts))
  } else {
    season_phases(chain, if (inherits(counts, "grouped_counts")) names(counts))
  }
  null <- Map(null_cells, parts, chains[phase])
  gather <- function(name) gather_field(null, name)
  rows <- bind_rows(lapply(null, .subset2, "rows"))
  sizes <- gather("sizes")
  if (length(sizes) == 0L) {
    abort("`x` has no transitions to test.")
  }
  observed <- sum(cell_statistic(gather("observed"), gather("expected"), options$pearson))
  result <- list(
    statistic = observed,
    df = as.double(length(rows$to) - length(sizes)),
    pearson = options$pearson
  )
  expected <- rows$value * rep.int(sizes, row_degrees(rows))
  thin <- mean(expected[rep.int(row_degrees(rows) > 1L, row_degrees(rows))] < 5) > 0.2
  if (is.finite(observed) && wants_simulation(options, thin, sizes, result$df)) {
    result$draws <- unlist(lapply_with_progress(
      batch_sizes(options$draws, length(expected)),
      function(size) {
        colSums(cell_statistic(
          cpp_draw_tables(rows, sizes, size, FALSE),
          expected,
          options$pearson
        ))
      }
    ))
  }
  as_htest(result, "test of fit to a given chain", substitute(x))
}

# The null chain's rows for the contexts seen, with the observed and expected counts of the cells
# seen.
null_cells <- function(counts, chain) {
  match_states(counts$states[occurring(counts)], chain$states, "x")
  entries <- relabel_entries(informative_cells(counts), counts$states, chain$states, counts$order)
  cells <- collect_entries(entries, chain$states, counts$order)
  nodes <- context_nodes(chain, cells$context)
  if (any(nodes %in% chain$unknown)) {
    abort_unknown_row(chain, intersect(nodes, chain$unknown))
  }
  sizes <- cpp_row_sums(cells)
  row <- row_of_entries(cells)
  list(
    rows = explicit_rows(chain, nodes),
    sizes = sizes,
    observed = cells$value,
    expected = sizes[row] * cpp_probabilities(chain, nodes[row], cells$to + 1L)
  )
}
