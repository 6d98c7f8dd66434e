#' Forecast the state probabilities
#'
#' Gives the distribution of the state after n steps from the distribution \eqn{\mu}, \eqn{\mu P^n}.
#'
#' @param chain A chain, a fit or a schedule.
#' @param steps Whole numbers of steps; 0 is the start.
#' @param from A state's label, or a distribution, matched by name if it has names. By default the
#'   initial distribution. Above order 1, a vector of labels is the history so far, oldest first.
#' @param start For a schedule that follows the calendar, the date of step 0. For a schedule of
#'   steps, the number already taken: by default those in the history `from`.
#' @param season For a schedule fitted on a column, the season of each step, or one for all.
#' @return A matrix with a row for each element of `steps` and a column for each state.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' state_probabilities(weather, 0:3, from = "dry")
#' @export
state_probabilities <- function(chain, steps, from = NULL, start = NULL, season = NULL) {
  chains <- model_chains(chain)
  steps <- check_steps(steps, several = TRUE)
  phase <- future_phases(chain, max(steps), start_after(chain, from, start), season)$phase
  near <- chains_from(chains, from, max(steps))
  result <- forecast(near$chains, chain_graphs(near$chains), phase, vector_as_row(near$mass), steps)
  dimnames(result) <- list(as_labels(steps, "steps"), chains[[1L]]$states)
  result
}
