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
#'   in missing values is forecast from its last known state. By default one case, from the initial
#'   distribution.
#' @param ...,step Passed to [as_state_sequences()].
#' @return `predict()`: a data frame with a row for each case and step: `id`, `step`, and a column
#'   for each state. `most_likely_path()`: one [sequence][as_state_sequences] of `steps + 1` states,
#'   with the attribute `log_probability`.
#' @examples
#' weather <- markov_chain(rbind(c(0.6, 0.4), c(0.1, 0.9)), states = c("dry", "wet"))
#' predict(weather, list(here = c("wet", "dry"), there = "wet"), steps = 1:2)
#' most_likely_path(weather, steps = 3, from = "dry")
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
    if ("newdata" %in% ...names()) {
      abort("The argument is `new_data`.")
    }
    check_no_dots(...)
    return(prediction_frame(
      1L,
      steps,
      state_probabilities(object, steps, NULL, start, season),
      first$states
    ))
  }
  view <- view_for_model(first, new_data, ..., step = step)
  cases <- last_known(first, view)
  kind <- attr(object, "rule")$season %||% "none"
  origin <- if (kind == "step") {
    ifelse(
      cases$position > view$ends - increments(view$ends) + 1,
      step_codes(view)[cases$position],
      0L
    )
  } else if (kind %in% names(calendar_seasons) && is.null(start)) {
    check_dated(view$time, kind)
    view$time[cases$position]
  }
  # Cases that end alike share one forecast.
  alike <- pair_codes(pair_codes(cases$node, cases$missing), as.double(origin %||% cases$missing))
  check_memory(24 * length(alike) * length(steps) * length(first$states), "These predictions")
  one_step <- is.null(attr(object, "rule")) && identical(steps, 1) && all(cases$missing == 0)
  leaders <- match(seq_len(max(alike)), alike)
  forecasts <- if (one_step) {
    next_state_matrix(first, cases$node[leaders])
  } else {
    graphs <- lapply(chains, chain_graph)
    do.call(
      rbind,
      lapply_with_progress(leaders, function(i) {
        ahead <- steps + cases$missing[i]
        phase <- future_phases(object, max(ahead), start %||% origin[i], season)$phase
        forecast(
          chains,
          graphs,
          phase,
          replace(numeric(node_count(first)), cases$node[i], 1),
          ahead
        )
      })
    )
  }
  rows <- rep((alike - 1L) * length(steps), each = length(steps)) + seq_along(steps)
  prediction_frame(
    sequence_ids(view) %||% seq_along(alike),
    steps,
    forecasts[rows, , drop = FALSE],
    first$states
  )
}

#' @export
predict.markov_schedule <- predict.markov_chain

next_state_matrix <- function(chain, nodes) {
  if (any(nodes %in% chain$unknown)) {
    abort_unknown_row(chain, intersect(nodes, chain$unknown))
  }
  cpp_rows_to_dense(explicit_rows(chain, nodes), length(chain$states))
}

# Each sequence's last known state: its `position`, its `node`, and how many steps are `missing`
# after.
last_known <- function(chain, view) {
  known <- which(!is.na(view$codes))
  position <- c(0L, known)[findInterval(view$ends, known) + 1L]
  empty <- which(position <= view$ends - increments(view$ends))
  if (length(empty) > 0L || length(position) == 0L) {
    abort("Case ", c(empty, 1L)[1L], " of `new_data` has no known state.")
  }
  missing <- view$ends - position
  if (length(view$breaks) > 0L) {
    step <- step_codes(view)
    missing <- ifelse(
      missing > 0,
      step[view$ends] - step[position] * (position > view$ends - increments(view$ends) + 1),
      0
    )
  }
  # Cutting each sequence after its last known state leaves every other piece to ignore.
  view$ends <- as.double(rbind(position, view$ends))
  list(position = position, missing = missing, node = cpp_last_nodes(chain, view)[c(TRUE, FALSE)])
}

prediction_frame <- function(id, steps, probabilities, states) {
  keyed_frame(
    list(id = rep(id, each = length(steps)), step = rep.int(steps, length(id))),
    probabilities,
    states
  )
}

# A column for each state after the `keys`, whose names give way if a state has them.
keyed_frame <- function(keys, probabilities, states) {
  columns <- lapply(seq_along(states), function(j) as.vector(probabilities[, j]))
  labels <- make.unique(c(states, names(keys)))
  new_data_frame(c(named(keys, labels[-seq_along(states)]), named(columns, states)))
}

#' @rdname predict.markov_chain
#' @export
most_likely_path <- function(chain, steps, from = NULL, start = NULL, season = NULL) {
  chains <- model_chains(chain)
  first <- chains[[1L]]
  steps <- check_steps(steps)
  mass <- start_distribution(first, from)
  future <- future_phases(chain, steps, start, season)
  check_walkable(chains, future$phase, which(mass > 0), NULL, steps)
  best <- cpp_most_likely_path(lapply(chains, chain_graph), future$phase, mass, steps)
  path <- new_state_sequences(list(
    codes = node_states(first)[best$nodes],
    ends = steps + 1,
    states = first$states,
    time = future$time,
    step = future$step
  ))
  attr(path, "log_probability") <- best$log_probability
  path
}
