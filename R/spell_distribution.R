#' @rdname spell_lengths
#' @export
spell_distribution <- function(model, state = NULL, max_length = 30) {
  check_given(missing(model), "model")
  if (inherits(model, "rain_generator")) {
    if (length(check_generator(model)$stations) > 1L) {
      abort("`model` has several stations. Take one: `model$stations[[1]]$occurrence`.")
    }
    model <- model$stations[[1L]]$occurrence
  }
  chain <- model_chains(model, "model")[[1L]]
  if (is.null(state) && length(chain$states) > 100L) {
    abort("`model` has over 100 states. Name some in `state =`.")
  }
  states <- match_states(state %||% chain$states, chain$states, "state")
  if (length(states) == 0L) {
    abort("`state` is empty.")
  }
  lengths <- as.double(seq_len(check_whole(max_length, "max_length", min = 1, max = 1e7)))
  if (identical(attr(model, "rule")$season, "column")) {
    abort("These seasons came from a column, so their lengths are unknown. Take one with `[[`.")
  }
  chances <- if (inherits(model, "markov_schedule")) {
    cycle <- schedule_cycle(model)
    graph <- unroll_cycle(cycle)
    mass <- t(cycle_laws(cycle, seq_len(node_count(chain)), node_count(chain), graph))
    spell_chances(list(graph = graph, mass = as.vector(mass)), chain, states, lengths)
  } else if (chain$order > 1L) {
    graph <- chain_graph(chain)
    spell_chances(list(graph = graph, mass = unique_law(chain, graph)$mass), chain, states, lengths)
  } else {
    geometric_chances(chain, states, lengths)
  }
  new_data_frame(list(
    state = rep(chain$states[states], each = length(lengths)),
    length = rep(as.integer(lengths), length(states)),
    probability = chances
  ))
}

# The chance of leaving is summed, since one minus that of staying can lose all its digits.
geometric_chances <- function(chain, states, lengths) {
  rows <- explicit_rows(chain, states)
  stays <- rows$to == rep.int(states - 1L, row_degrees(rows))
  stay <- cpp_row_sums(keep_entries(rows, stays))
  leave <- replace(cpp_row_sums(keep_entries(rows, !stays)), empty_rows(rows), NA)
  rep(stay, each = length(lengths))^(lengths - 1) * rep(leave, each = length(lengths))
}

# Spells start as they do in the long run, which is the `mass` of `whole` on its `graph`.
spell_chances <- function(whole, chain, states, lengths) {
  nodes <- seq_len(whole$graph$nodes)
  state_of <- rep_len(node_states(chain), length(nodes))
  move <- function(mass, steps, ...) {
    cpp_propagate(list(whole$graph), NULL, vector_as_row(mass), steps, ...)$mass
  }
  unlist(lapply(states, function(own) {
    inside <- state_of == own
    entering <- inside * move(whole$mass[nodes] * !inside, 1, nodes, length(nodes), NULL)[1L, ]
    if (sum(entering) == 0) {
      lengths * NA
    } else {
      move(entering / sum(entering), lengths, as.integer(!inside), 1L, which(!inside))
    }
  }))
}
