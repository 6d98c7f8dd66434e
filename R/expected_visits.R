#' Expected visits and rewards
#'
#' `expected_visits()` gives the mean number of times that the chain is ever in each state, the
#' start included: a row of the fundamental matrix \eqn{(I - Q)^{-1}}. It is `Inf` for a recurrent
#' state that can be reached.
#'
#' `expected_reward()` gives, from each state, the mean of
#' \eqn{\sum_{t=0}^{steps} discount^t r(X_t)}. With no end and no discount it is infinite wherever a
#' rewarding closed class can be reached.
#'
#' @inheritParams state_probabilities
#' @inheritParams transition_matrix
#' @param reward The reward for each time in a state. If it has names, other states earn 0.
#' @param steps The last time counted, or `Inf`.
#' @param discount The worth of a reward one step later, from 0 to 1.
#' @return A named vector over all states.
#' @examples
#' health <- markov_chain(
#'   rbind(c(0.9, 0.08, 0.02), c(0.3, 0.6, 0.1), c(0, 0, 1)), c("well", "ill", "dead")
#' )
#' expected_visits(health, from = "well")
#' expected_reward(health, c(well = 1, ill = 0.6), discount = 0.97)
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
expected_reward <- function(chain, reward, steps = Inf, discount = 1) {
  graph <- chain_graph(check_chain(chain))
  check_given(missing(reward), "reward")
  if (!is.numeric(reward) || length(reward) == 0L || !all(is.finite(reward))) {
    abort("`reward` must be finite numbers.")
  }
  reward <- as.double(state_vector(reward, chain$states, "reward"))[node_states(chain)]
  steps <- check_steps(steps, infinite = TRUE)
  discount <- check_number(discount, "discount", max = 1)
  if (discount == 0) {
    steps <- 0
  }
  check_known(chain, graph, steps = steps)
  if (is.finite(steps)) {
    total <- cpp_finite_reward(graph, reward, steps, discount)
    return(if (steps == 0) at_states(chain, total) else state_results(chain, total, 0))
  }
  reward <- pad_for_hub(graph, reward)
  # The solver takes nothing negative, so gains and losses are solved apart.
  gain <- endless_reward(graph, pmax(reward, 0), discount)
  loss <- endless_reward(graph, pmax(-reward, 0), discount)
  total <- gain$right - loss$right
  if (anyNA(total)) {
    abort(
      "Gains and losses are both infinite, or too large to hold. Give `steps =` or `discount =`."
    )
  }
  state_results(chain, total, max(gain$error_bound, loss$error_bound))
}

endless_reward <- function(graph, reward, discount) {
  earning <- leading_to(graph, reward > 0) & has_row(graph)
  if (discount < 1) {
    # Discounting is a chance of stopping at each step.
    return(solve_inside(
      graph,
      earning,
      reward / discount,
      leak = step_times(graph) * (1 - discount) / discount
    ))
  }
  endless <- leading_to(graph, reward > 0 & recurrent_nodes(graph))
  solved <- solve_inside(graph, earning & !endless, reward)
  solved$right[endless] <- Inf
  solved
}
