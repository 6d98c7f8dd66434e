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
