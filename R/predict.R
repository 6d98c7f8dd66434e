#' Forecast from observed histories
#'
#' `predict()` gives the probabilities of the states some steps after each history ends.
#' `most_likely_path()` gives the likeliest whole path, by Viterbi's algorithm; the likeliest state
#' at each step in turn can be a different, even an impossible, path.
#'
#' @inheritParams state_probabilities
#' @param object A chain, a fit or a schedule.
#' @param new_data The histories, a case for each sequence, in any shape that [as_state_sequences()]
#'   reads. A vector is one history; for a case for each label, use `as.list()`. A history that ends
#'   in missing values is forecast from its last known state. If the fit had a `max_gap`, each
#'   history with a `time =` is its last session; give `max_gap` for a case for each session. By
#'   default one case, from the initial distribution.
#' @param ...,step Passed to [as_state_sequences()].
#' @return `predict()`: a data frame with a row for each case and step: `id`, `step`, and a column
#'   for each state. `most_likely_path()`: one [sequence][as_state_sequences] of `steps + 1` states,
#'   with the attribute `log_probability`.
#' @examples
#' weather <- markov_chain(rbind(c(0.6, 0.4), c(0.1, 0.9)), states = c("dry", "wet"))
#' predict(weather, list(here = c("wet", "dry"), there = "wet"), steps = 1:2)
#' most_likely_path(weather, steps = 3, from = "dry")
#' @order 1
#' @export
predict.markov_chain <- function(
  object,
  new_data = NULL,
  steps = 1,
  ...,
  step = NULL,
  start = NULL,
  season = NULL
) {
  chains <- model_chains(object, "object")
  first <- chains[[1L]]
  steps <- check_steps(steps, several = TRUE)
  if (is.null(new_data)) {
    check_no_dots(
      ...,
      .hint = " Give the states so far as `new_data`, and how far ahead as `steps`."
    )
    if (inherits(first, "markov_fit")) {
      inform(
        "With no `new_data`, this starts from the initial distribution, not from where the data ",
        "end."
      )
    }
    return(prediction_frame(
      1L,
      steps,
      state_probabilities(object, steps, NULL, start, season),
      first$states
    ))
  }
  view <- view_for_model(first, new_data, ..., step = step, arg = "new_data")
  if (isTRUE(view$is_gap_from_fit)) {
    view <- last_sessions(view)
  }
  cases <- last_known(first, view)
  ends_missing <- max(cases$missing) > 0
  if (ends_missing) {
    check_unlagged(first, "step over the missing values that end a history")
  }
  kind <- attr(object, "rule")$season %||% "none"
  if (kind == "none" && !is.null(start)) {
    abort("`start` is a schedule's date or step. A start state goes first in each history.")
  }
  if (follows_calendar(object) && is.null(step) && is.character(view$step)) {
    check_same_step(attr(object, "rule")$step, view$step)
  }
  origin <- if (kind != "none" && is.null(start)) case_origins(object, view, cases$position)
  # Cases that end alike share one forecast.
  alike <- index_values(cases$node)$codes
  for (detail in list(if (ends_missing) cases$missing, origin)) {
    if (!is.null(detail)) alike <- pair_codes(alike, as.double(detail))
  }
  check_memory(24 * length(alike) * length(steps) * length(first$states), "These predictions")
  leaders <- replace(integer(max(alike)), alike, seq_along(alike))
  cases <- lapply(cases, `[`, leaders)
  forecasts <- if (kind == "none" && identical(steps, 1) && !ends_missing) {
    next_state_matrix(first, cases$node)
  } else {
    forecast_cases(chains, cases, steps, function(ahead, at) {
      future_phases(object, ahead, start, season, origin[leaders[at]])$phase
    })
  }
  prediction_frame(ids_at(view, seq_along(alike)), steps, forecasts, first$states, alike)
}

#' @export
predict.markov_schedule <- predict.markov_chain

last_sessions <- function(view) {
  last <- which(c(view$session, 1L)[-1L] == 1L)
  view$session <- NULL
  unclass(new_state_sequences(view)[last])
}

# Where in the `schedule` each history stands at its `position`: the steps taken, or the date.
case_origins <- function(schedule, view, position) {
  kind <- attr(schedule, "rule")$season
  if (kind == "step") {
    taken <- steps_into(view, position)
    if (step_stride(schedule) == 1L && any(taken > 0L)) {
      task <- "count the steps of a history. Give those taken so far as `start =`"
      check_unlagged(first_chain(schedule), task)
    }
    taken
  } else if (follows_calendar(schedule)) {
    check_dated(view$time, kind, ", or the date of the last known state as `start =`")
    view$time[position]
  }
}

# A typed schedule is daily unless told otherwise, which longer steps in the data put in doubt.
check_same_step <- function(own, found) {
  if (identical(own, "day") && !found %in% c("day", "weekday", "any")) {
    abort(
      "The schedule steps by day, but `new_data` by ",
      found,
      ". Give `step =` to `markov_schedule()`, or here if days are missing."
    )
  }
}

# For each step, a row for each case. `phases(steps, at)` gives the phases of the cases `at`.
forecast_cases <- function(chains, cases, steps, phases) {
  farthest <- max(steps) + max(cases$missing)
  near <- within_reach(chains, cases$node, farthest)
  chains <- near$chains
  if (length(near$nodes) < near$nodes[length(near$nodes)]) {
    cases$node <- match(cases$node, near$nodes)
  }
  graphs <- chain_graphs(chains)
  # Each case of a schedule has its own phases, so they go in batches.
  batch <- seq_along(cases$node) %/% if (length(chains) > 1L) ceiling(1e6 / farthest) else Inf
  groups <- split(seq_along(batch), pair_codes(batch + 1, cases$missing))
  parts <- lapply_with_progress(groups, function(at) {
    ahead <- steps + cases$missing[at[1L]]
    forecast(chains, graphs, phases(max(ahead), at), unit_rows(cases$node[at]), ahead)
  })
  if (length(parts) == 1L) {
    return(parts[[1L]])
  }
  places <- unlist(lapply(groups, outer, (seq_along(steps) - 1L) * length(cases$node), "+"))
  do.call(rbind, parts)[order(places), , drop = FALSE]
}

next_state_matrix <- function(chain, nodes) {
  if (any(nodes %in% chain$unknown)) {
    abort_unknown_row(chain, intersect(nodes, chain$unknown))
  }
  cpp_rows_to_dense(explicit_rows(chain, nodes), length(chain$states))
}

# Each sequence's last known state: its `position`, its `node`, and how many steps are `missing`
# after.
last_known <- function(chain, view) {
  cases <- cpp_last_known(chain, view)
  if (anyNA(cases$node) || length(cases$node) == 0L) {
    case <- c(which(is.na(cases$node)), 1L)[1L]
    abort(
      "Case ",
      if (length(view$id) > 0L) quoted(value_labels(ids_at(view, case))) else case,
      " of `new_data` has no known state",
      if (!is.null(view$max_gap)) " in its session",
      "."
    )
  }
  cases$missing <- view$ends - cases$position
  if (length(view$breaks) > 0L) {
    cases$missing <- (cases$missing > 0) *
      (step_codes(view)[view$ends] - steps_into(view, cases$position))
  }
  cases
}

# The steps from the start of each sequence to its observation at `position`.
steps_into <- function(view, position) {
  step_codes(view)[position] * (sequence_positions(view)[position] > 1L)
}

# For each step, `forecasts` has a row for each distinct case. `alike` says which each id is.
prediction_frame <- function(id, steps, forecasts, states, alike = 1L) {
  each <- function(x) if (length(steps) == 1L) x else rep(x, each = length(steps))
  rows <- each(alike) + (seq_along(steps) - 1L) * max(alike)
  keys <- list(id = each(id), step = rep.int(steps, length(id)))
  keyed_frame(keys, cpp_columns(forecasts, length(states), FALSE, rows), states)
}

# A column for each state after the `keys`, whose names give way if a state has them.
keyed_frame <- function(keys, columns, states) {
  labels <- make.unique(c(states, names(keys)))
  new_data_frame(c(named(keys, labels[-seq_along(states)]), named(columns, states)))
}
