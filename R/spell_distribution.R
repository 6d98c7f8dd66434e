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
  whole <- if (inherits(model, "markov_schedule")) {
    unroll_schedule(model)
  } else {
    graph <- chain_graph(chain)
    # With no memory, every spell of a state starts alike, so the long run is not needed.
    list(graph = graph, mass = if (chain$order > 1L) unique_law(chain, graph)$mass)
  }
  nodes <- seq_len(whole$graph$nodes)
  state_of <- rep_len(node_states(chain), length(nodes))
  move <- function(mass, steps, ...) cpp_propagate(list(whole$graph), NULL, mass, steps, ...)$mass
  chances <- lapply(states, function(own) {
    inside <- state_of == own
    entering <- if (is.null(whole$mass)) {
      inside & !own %in% chain$unknown
    } else {
      inside * move(whole$mass[nodes] * !inside, 1, nodes, length(nodes), NULL)[1L, ]
    }
    if (sum(entering) == 0) {
      lengths * NA
    } else {
      move(entering / sum(entering), lengths, as.integer(!inside), 1L, which(!inside))
    }
  })
  new_data_frame(list(
    state = rep(chain$states[states], each = length(lengths)),
    length = rep(as.integer(lengths), length(states)),
    probability = unlist(chances)
  ))
}
