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
    total <- finite_reward(graph, reward, steps, discount)
    return(if (steps == 0) at_states(chain, total) else state_results(chain, total, 0))
  }
  solved <- endless_reward(graph, pad_for_hub(graph, reward), discount)
  parts <- matrix(solved$right, ncol = 2L)
  total <- parts[, 1L] - parts[, 2L]
  if (anyNA(total)) {
    abort(
      "Gains and losses are both infinite, or too large to hold. Give `steps =` or `discount =`."
    )
  }
  state_results(chain, total, solved$error_bound)
}

finite_reward <- function(graph, reward, steps, discount) {
  n <- graph$nodes
  # Discounted totals stop changing, and so do single steps.
  stepping <- min(steps, 40 / (1 - discount)) * (length(graph$rows$to) + 20)
  if (n > 5000L || stepping <= log2(steps + 1) * (n^3 / 8 + 1e5)) {
    return(cpp_finite_reward(graph, reward, steps, discount))
  }
  check_memory(32 * n^2, "The powers of this chain")
  rows <- rows_without_hubs(graph)
  unknown <- empty_rows(rows)
  power <- cpp_rows_to_dense(replace_rows(rows, unknown, unit_rows(unknown)), n)
  # `block` is the total over `span` times, which goes before `total` if its binary digit is set.
  block <- total <- matrix(reward)
  for (span in 2^(0:log2(steps))) {
    ahead <- discount^span * cpp_product(power, cbind(block, total))
    if (modulo(steps, 2 * span) >= span) {
      total <- block + ahead[, 2L]
    }
    block <- block + ahead[, 1L]
    power <- stochastic_product(power, power)
  }
  if (anyNA(total)) {
    abort("These rewards add up to more than a number can hold.")
  }
  as.vector(total)
}

# The gains and then the losses, since the solver takes nothing negative.
endless_reward <- function(graph, reward, discount) {
  parts <- list(pmax(reward, 0) / discount, pmax(-reward, 0) / discount)
  earning <- leading_to(graph, reward != 0) & has_row(graph)
  if (discount < 1) {
    # Discounting is a chance of stopping at each step.
    return(solve_inside(
      graph,
      earning,
      parts,
      leak = step_times(graph) * (1 - discount) / discount
    ))
  }
  recurrent <- recurrent_nodes(graph)
  endless <- lapply(parts, function(part) leading_to(graph, part > 0 & recurrent))
  open <- Map(function(part, endless) leading_to(graph, part > 0) & !endless, parts, endless)
  solved <- solve_inside(graph, earning & (open[[1L]] | open[[2L]]), parts)
  solved$right[unlist(endless)] <- Inf
  solved
}
