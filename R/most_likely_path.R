#' @rdname predict.markov_chain
#' @export
most_likely_path <- function(chain, steps, from = NULL, start = NULL, season = NULL) {
  chains <- model_chains(chain)
  steps <- check_steps(steps)
  near <- chains_from(chains, from, steps)
  chains <- near$chains
  first <- chains[[1L]]
  mass <- near$mass
  future <- future_phases(chain, steps, start_after(chain, from, start), season)
  check_walkable(chains, future$phase, which(mass > 0), NULL, steps)
  best <- cpp_most_likely_path(chains, chain_graphs(chains), future$phase, mass, steps)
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
