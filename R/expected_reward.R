#' @rdname expected_visits
#' @export
expected_reward <- function(chain, reward, steps = Inf, discount = 1, start = NULL, season = NULL) {
  model <- chain
  chains <- model_chains(model)
  chain <- chains[[1L]]
  check_given(missing(reward), "reward")
  if (is.logical(reward)) {
    reward <- reward + 0
  }
  if (!is.numeric(reward) || length(reward) == 0L || !all(is.finite(reward))) {
    abort("`reward` must be finite numbers.")
  }
  reward <- as.double(state_vector(reward, chain$states, "reward"))[node_states(chain)]
  steps <- check_steps(steps, infinite = TRUE)
  discount <- check_number(discount, "discount", max = 1)
  phase <- future_phases(
    model,
    if (discount > 0 || is.finite(steps)) steps else 0,
    start,
    season
  )$phase
  if (discount == 0) {
    steps <- 0
    phase <- phase[1L]
  }
  if (!is.null(phase)) {
    check_walkable(chains, phase, seq_along(chain$states), NULL, steps)
    moved <- cpp_finite_reward(chain_graphs(chains), phase, reward, steps, discount)
    return(at_states(chain, moved$total))
  }
  graph <- chain_graph(chain)
  check_known(chain, graph, steps = steps)
  # Many discounted steps are as good as endless, which takes one solve.
  fade <- discount^steps
  may_solve <- fade < 1e-18 &&
    length(chain$unknown) == 0L &&
    length(graph$rows$to) > 1e4 &&
    max(abs(reward)) / discount < 1e290
  solved <- if (!is.finite(steps) || may_solve) {
    endless_reward(graph, pad_for_hub(graph, reward), discount)
  }
  sizes <- solved$right[solved$right > 0]
  if (is.finite(steps) && !(may_solve && isTRUE(fade * max(0, sizes) < 1e-16 * min(Inf, sizes)))) {
    total <- finite_reward(graph, reward, steps, discount)
    return(if (steps == 0) at_states(chain, total) else state_results(chain, total, 0))
  }
  parts <- matrix(solved$right, ncol = 2L)
  total <- parts[, 1L] - parts[, 2L]
  if (anyNA(total)) {
    abort(
      "Gains and losses are both infinite, or too large to hold. Give `steps =` or `discount =`."
    )
  }
  state_results(chain, total, solved$error_bound)
}

# Single steps, which stop if the totals settle, until doubling would have been cheaper.
finite_reward <- function(graph, reward, steps, discount) {
  n <- graph$nodes
  doubling <- if (n <= 5000L && fits_memory(32 * n^2)) log2(steps + 2) * (n^3 / 32 + 1e5) else Inf
  tried <- min(steps, ceiling(doubling / (length(graph$rows$to) + 20)))
  stepped <- cpp_finite_reward(list(graph), NULL, reward, tried, discount)
  if (tried == steps || stepped$settled) {
    return(stepped$total)
  }
  rows <- rows_without_hubs(graph)
  unknown <- empty_rows(rows)
  power <- cpp_rows_to_dense(replace_rows(rows, unknown, unit_rows(unknown)), n)
  # Sums stay finite until the end, or a zero in the matrix would make NaN of them.
  unit <- if (max(abs(reward)) > 1e280) 2^64 else 1
  # `block` is the total over `span` times, which goes before `total` if its binary digit is set.
  block <- total <- matrix(reward / unit)
  for (span in 2^(0:log2(steps))) {
    power <- if (span > 1) stochastic_product(power, power) else power
    ahead <- discount^span * cpp_product(power, cbind(block, total))
    if (modulo(steps, 2 * span) >= span) {
      total <- block + ahead[, 2L]
    }
    block <- block + ahead[, 1L]
  }
  unit * as.vector(total)
}

# Discounting is a chance of stopping at each step. Far from a reward its worth fades past what
# solvers are quick on, so both parts are propped up by amounts that cancel.
discounted_reward <- function(graph, parts, earning, discount) {
  earns <- vapply(parts, max, 0) > 0
  size <- parts[[1L]] + parts[[2L]]
  least <- 1e-270 * max(size)
  prop <- least + if (all(earns) && max(size) < 1e300) size else 0
  parts[earns] <- lapply(parts[earns], `+`, prop)
  leak <- step_times(graph) * (1 - discount) / discount
  solved <- solve_inside(graph, earning, parts, leak = leak)
  solved$right[solved$right < 1e20 * least * discount] <- 0
  solved
}

# The gains and then the losses, since the solver takes nothing negative.
endless_reward <- function(graph, reward, discount) {
  parts <- list(pmax(reward, 0) / discount, pmax(-reward, 0) / discount)
  if (max(abs(reward)) / discount == Inf) {
    abort(
      "`reward` over `discount` is too large to hold. Give it in larger units, or give `steps`."
    )
  }
  earning <- leading_to(graph, reward != 0) & has_row(graph)
  if (discount < 1) {
    return(discounted_reward(graph, parts, earning, discount))
  }
  recurrent <- recurrent_nodes(graph)
  endless <- lapply(parts, function(part) leading_to(graph, part > 0 & recurrent))
  open <- Map(function(part, endless) leading_to(graph, part > 0) & !endless, parts, endless)
  solved <- solve_inside(graph, earning & (open[[1L]] | open[[2L]]), parts)
  solved$right[unlist(endless)] <- Inf
  solved
}
