#' Expected visits and rewards
#'
#' `expected_visits()` gives the mean number of times that the chain is ever in each state, the
#' start included. It is `Inf` for a recurrent state that can be reached. `fundamental_matrix()`
#' gives it from each transient state to each other, \eqn{(I - Q)^{-1}}, for a chain of order 1.
#'
#' `expected_reward()` gives, from each state, the mean of
#' \eqn{\sum_{t=0}^{steps} discount^t r(X_t)}. With no end and no discount it is infinite wherever a
#' rewarding closed class can be reached. With no end and a discount, a total under 1e-250 of the
#' largest reward is given as 0.
#'
#' @inheritParams state_probabilities
#' @param chain A chain or a fit. `expected_reward()` over a finite number of steps also takes a
#'   schedule, such as one with a matrix for each age.
#' @param reward The reward for each time in a state. If it has names, other states earn 0.
#' @param steps The last time counted, or `Inf`.
#' @param discount The worth of a reward one step later, from 0 to 1.
#' @return
#' * `expected_visits()`: a named vector of the mean visits to each state.
#' * `fundamental_matrix()`: a dense matrix of mean visits, from by to, on the transient states.
#' * `expected_reward()`: a named vector of the mean total from each start.
#' @examples
#' health <- markov_chain(
#'   rbind(c(0.9, 0.08, 0.02), c(0.3, 0.6, 0.1), c(0, 0, 1)), c("well", "ill", "dead")
#' )
#' expected_visits(health, from = "well")
#' fundamental_matrix(health)
#' expected_reward(health, c(well = 1, ill = 0.6), discount = 0.97)
#' @order 1
#' @export
expected_visits <- function(chain, from = NULL) {
  graph <- chain_graph(check_chain(chain))
  mass <- start_distribution(chain, from)
  check_known(chain, graph, which(mass > 0))
  recurrent <- recurrent_nodes(graph)
  passing <- transient_visits(graph, mass, recurrent)
  visits <- replace(passing$visits, recurrent & passing$reached, Inf)
  with_error_bound(sum_by_state(chain, visits), passing$error_bound)
}

#' @rdname expected_visits
#' @export
fundamental_matrix <- function(chain) {
  graph <- long_run_graph(chain)
  check_first_order(chain, "fundamental_matrix")
  inside <- which(!recurrent_nodes(graph) & has_row(graph))
  # Hubs come after the states.
  states <- seq_len(sum(inside <= graph$nodes))
  solved <- if (length(states) > 0L) {
    check_memory(24 * length(inside) * length(states), "The fundamental matrix")
    cpp_solve(graph, inside, NULL, unit_rows(states), NULL, NULL, FALSE)
  }
  visits <- as.double(solved$right)
  dim(visits) <- c(length(inside), length(states))
  if (length(inside) > length(states)) {
    visits <- visits[states, , drop = FALSE]
  }
  dimnames(visits) <- rep(list(chain$states[inside[states]]), 2L)
  with_error_bound(visits, solved$error_bound %||% 0)
}
