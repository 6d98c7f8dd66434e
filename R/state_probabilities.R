#' Forecast the state probabilities
#'
#' Gives the distribution of the state after each number of steps, `from %*% P^steps`.
#'
#' @param chain A chain, a fit or a schedule.
#' @param steps Whole numbers of steps; 0 is the start.
#' @param from A state's label, or a distribution, matched by name if it has names. By default the
#'   initial distribution. Above order 1, a vector of labels is the history so far, oldest first.
#' @param start For a schedule that follows the calendar, the date of step 0.
#' @param season For a schedule fitted on a column, the season of each step, or one for all.
#' @return A matrix with a row for each element of `steps` and a column for each state.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' state_probabilities(weather, 0:3, from = "dry")
#' @export
state_probabilities <- function(chain, steps, from = NULL, start = NULL, season = NULL) {
  chains <- model_chains(chain)
  steps <- check_steps(steps, several = TRUE)
  phase <- future_phases(chain, max(steps), start, season)$phase
  first <- chains[[1L]]
  result <- forecast(chains, chain_graphs(chains), phase, start_distribution(first, from), steps)
  dimnames(result) <- list(as_labels(steps, "steps"), first$states)
  result
}

# The mass in each of `columns` groups of nodes, by default the states, after each of `steps`.
forecast <- function(
  chains,
  graphs,
  phase,
  mass,
  steps,
  column_of = node_states(chains[[1L]]),
  columns = length(chains[[1L]]$states),
  removed = NULL
) {
  times <- if (is.unsorted(steps, strictly = TRUE)) sort(unique(steps)) else steps
  n <- length(mass)
  stepping <- (length(graphs[[1L]]$rows$to) + 20) * times[length(times)]
  squaring <- (n^3 / 8 + 2e4) * sum(log2(increments(times) + 1))
  result <- if (is.null(phase) && stepping > squaring && n <= 5000) {
    leap(chains[[1L]], mass, times, column_of, columns, removed)
  } else {
    moved <- cpp_propagate(graphs, phase, mass, times, column_of, columns, removed)
    if (moved$unknown > 0L) {
      abort_unknown_phase(chains, moved$unknown, phase[moved$time + 1])
    }
    moved$mass
  }
  if (identical(times, steps)) result else result[match(steps, times), , drop = FALSE]
}

abort_unknown_phase <- function(chains, node, phase) {
  abort_unknown_row(chains[[1L]], node, if (length(phase) > 0L) names(chains)[phase])
}

# Far-apart times by powers. What is removed moves to an extra, absorbing node.
leap <- function(chain, mass, times, column_of, columns, removed) {
  graph <- explicit_graph(chain)
  n <- graph$nodes
  check_known(chain, graph, which(mass > 0), seq_len(n) %in% removed, max(times))
  gone <- union(chain$unknown, removed)
  rows <- replace_rows(graph$rows, gone, unit_rows(rep(n + 1L, length(gone))))
  dense <- cpp_rows_to_dense(bind_rows(list(rows, unit_rows(n + 1L))), n + 1L)
  mass <- matrix(c(mass, 0), 1L)
  counted <- which(column_of > 0L)
  totals <- vapply(
    increments(times),
    function(ahead) {
      mass <<- cpp_product(mass, dense_power(dense, ahead))
      sum_by(mass[counted], column_of[counted], columns)
    },
    numeric(columns)
  )
  matrix(totals, ncol = columns, byrow = TRUE)
}
