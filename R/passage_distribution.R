#' @rdname passage_times
#' @export
passage_distribution <- function(chain, from = NULL, target, steps) {
  check_chain(chain)
  check_given(missing(target), "target")
  steps <- check_steps(steps, min = 1, several = TRUE)
  if (length(steps) == 1L) {
    check_memory(80 * steps, "This distribution")
    steps <- as.double(seq_len(steps))
  }
  near <- chains_from(list(chain), from, max(steps))
  chain <- near$chains[[1L]]
  graph <- chain_graph(chain)
  target <- flag_states(chain, graph, target, "target")[seq_len(graph$nodes)]
  mass <- vector_as_row(near$mass)
  # The first step is taken apart, because a start in the target has not yet arrived.
  mass <- forecast(list(chain), list(graph), NULL, mass, 1, seq_along(target), length(target))
  arrivals <- forecast(
    list(chain),
    list(graph),
    NULL,
    vector_as_row(mass),
    steps - 1,
    as.integer(target),
    1L,
    which(target)
  )
  named(arrivals[, 1L], as_labels(steps, "steps"))
}
