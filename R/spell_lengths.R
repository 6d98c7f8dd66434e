#' Spells: runs of one state
#'
#' `spell_lengths()` lists the runs in data. A spell that touches a gap, a missing value or an end
#' of its sequence is censored: it may have been longer. `spell_distribution()` gives a model's own
#' distribution of the length of a spell in the long run, which is geometric only for an unchanging
#' chain of order 1.
#'
#' @param x Data in any shape that [as_state_sequences()] reads.
#' @param ... Passed to [as_state_sequences()].
#' @param model A chain, a fit, a schedule, or a [rain generator][fit_rain] for one station.
#' @param state The state whose spells are wanted. All of up to 100 states by default.
#' @param max_length The longest length to list.
#' @return A data frame with a row for each spell: `id`, `state`, `start` (its time or position),
#'   `length`, `censored`. For a model: `state`, `length`, `probability`.
#' @examples
#' spell_lengths(c("dry", "wet", "wet", "dry", NA, "dry"))
#' spell_distribution(fit_chain(wet_days(fort_collins$mm), order = 2), "wet", max_length = 4)
#' @export
spell_lengths <- function(x, ...) {
  check_given(missing(x), "x")
  view <- encode_view(sequence_view(x, ...))
  spells <- cpp_spells(view)
  new_data_frame(list(
    id = ids_at(view, spells$sequence),
    state = new_factor(spells$state, view$states),
    start = if (is.null(view$time)) {
      spells$position
    } else {
      view$time[spells$position + c(0, view$ends)[spells$sequence]]
    },
    length = spells$length,
    censored = spells$censored
  ))
}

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
    list(graph = graph, mass = unique_law(chain, graph)$mass)
  }
  nodes <- seq_len(whole$graph$nodes)
  state_of <- rep_len(node_states(chain), length(nodes))
  move <- function(mass, steps, ...) cpp_propagate(list(whole$graph), NULL, mass, steps, ...)$mass
  chances <- lapply(states, function(own) {
    inside <- state_of == own
    entering <- inside * move(whole$mass[nodes] * !inside, 1, nodes, length(nodes), NULL)[1L, ]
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
