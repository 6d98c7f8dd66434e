# A chain is an automaton. Its nodes are the states and then, above order 1, the longer `contexts`.
# `rows` has a row of next-state probabilities for each node, empty if it is unknown. One more row,
# if there is one, is the hub: a shared distribution that column k + 1 jumps to in no time, which
# keeps priors and restarts sparse. See src/core/model.h.
new_chain <- function(states, rows, initial = NULL, order = 1L, contexts = NULL, sparse = FALSE) {
  k <- length(states)
  chain <- list(
    format = format_version,
    states = states,
    order = order,
    contexts = contexts,
    rows = rows,
    initial = initial %||% rep(1 / k, k),
    sparse = sparse
  )
  if (has_hub(chain) && is_too_small_for_hub(node_count(chain), k)) {
    chain$rows <- cpp_explicit_rows(chain, FALSE)
  }
  chain$unknown <- empty_rows(chain$rows)
  class(chain) <- "markov_chain"
  chain
}

node_count <- function(chain) {
  length(chain$contexts %||% chain$states)
}

has_hub <- function(chain) {
  row_count(chain$rows) > node_count(chain)
}

node_states <- function(chain) {
  if (is.null(chain$contexts)) seq_along(chain$states) else last_state(chain$contexts, chain$states)
}

node_labels <- function(chain, nodes) {
  if (is.null(chain$contexts)) {
    chain$states[nodes]
  } else {
    context_labels(chain$contexts[nodes], chain$states, chain$order)
  }
}

# The nodes that a table of the chain lists: its contexts of full length or, if it has none, all.
listed_nodes <- function(chain) {
  if (chain$order <= 1L) {
    return(seq_along(chain$states))
  }
  full <- which(chain$contexts >= symbol_base(chain$states)^(chain$order - 1L))
  if (length(full) > 0L) full else seq_along(chain$contexts)
}

# Next-state probabilities with no hub, for all nodes or some.
explicit_rows <- function(chain, nodes = NULL) {
  if (has_hub(chain)) {
    if (!is.null(nodes)) {
      kept <- sort(unique(c(nodes, node_count(chain) + 1L)))
      chain$rows <- spread_rows(take_rows(chain$rows, kept), kept, row_count(chain$rows))
    }
    chain$rows <- cpp_explicit_rows(chain, FALSE)
  }
  if (is.null(nodes)) chain$rows else take_rows(chain$rows, nodes)
}

# The first-order chain on the nodes: its `rows`, and the number of `nodes` without any hubs.
# Above order 1 there may be many, which come last. See src/core/hub_tree.h.
chain_graph <- function(chain) {
  check_steppable(chain)
  rows <- if (is.null(chain$contexts)) chain$rows else cpp_node_graph(chain)
  list(rows = rows, nodes = node_count(chain))
}

# How the data behind a chain were read: NULL, or a list with fields of the counts. A chain made
# from a fit keeps them, so that it reads new data as the fit does.
data_settings <- function(chain) {
  chain$counts %||% attr(chain, "settings")
}

with_settings_of <- function(chain, source, ...) {
  settings <- data_settings(source)
  if (!is.null(settings)) {
    kept <- unclass(settings)[c("step", "lag", "opening", "closing", "absorbing")]
    attr(chain, "settings") <- utils::modifyList(kept, list(...))
  }
  chain
}

# A state that comes a lag later does not extend a context of adjacent ones.
is_steppable <- function(chain) {
  chain$order <= 1L || !isTRUE(chain$counts$lag > 1)
}

check_steppable <- function(chain) {
  if (!is_steppable(chain)) check_unlagged(chain, "go on from one step to the next above order 1")
}

# The graphs of the chains of a schedule. Up to order 1, C++ reads a chain as its own graph.
chain_graphs <- function(chains) {
  if (is.null(chains[[1L]]$contexts)) chains else lapply(chains, chain_graph)
}

# The `chains` cut down to the `nodes` that `steps` steps from `sources` need, where that spares
# most of a large model's contexts.
within_reach <- function(chains, sources, steps) {
  chain <- chains[[1L]]
  check_steppable(chain)
  n <- node_count(chain)
  nodes <- if (length(chains) == 1L && length(chain$contexts) > 1e4) {
    cpp_nodes_within(chain, sources, steps)
  }
  if (length(nodes) == 0L) {
    return(list(chains = chains, nodes = seq_len(n)))
  }
  chains[[1L]] <- on_nodes(chain, nodes)
  list(chains = chains, nodes = nodes)
}

# A chain above order 1 with only some of its contexts.
on_nodes <- function(chain, nodes) {
  rows <- take_rows(chain$rows, c(nodes, if (has_hub(chain)) node_count(chain) + 1L))
  new_chain(chain$states, rows, chain$initial, chain$order, chain$contexts[nodes])
}

# The same for a start `from`, with its `mass` on those nodes.
chains_from <- function(chains, from, steps) {
  mass <- start_distribution(chains[[1L]], from)
  if (is.null(chains[[1L]]$contexts)) {
    return(list(chains = chains, mass = mass))
  }
  near <- within_reach(chains, which(mass > 0), steps)
  list(chains = near$chains, mass = mass[near$nodes])
}

explicit_graph <- function(chain) {
  check_steppable(chain)
  if (has_hub(chain)) {
    list(rows = cpp_explicit_rows(chain, TRUE), nodes = node_count(chain))
  } else {
    chain_graph(chain)
  }
}

# The rows of a graph's `nodes`, with every jump followed to where it lands.
rows_without_hubs <- function(graph, nodes = seq_len(graph$nodes)) {
  count <- row_count(graph$rows)
  if (count == graph$nodes && missing(nodes)) {
    return(graph$rows)
  }
  rows <- take_rows(graph$rows, nodes)
  while (any(rows$to >= graph$nodes)) {
    timed <- seq_len(graph$nodes)
    rows <- cpp_sparse_product(rows, replace_rows(graph$rows, timed, unit_rows(timed)), count)
  }
  rows
}

# Totals over the nodes of each state, named. Hubs are left out.
sum_by_state <- function(chain, x) {
  k <- length(chain$states)
  if (length(x) > node_count(chain)) {
    x <- x[seq_len(node_count(chain))]
  }
  named(if (is.null(chain$contexts)) x else sum_by(x, node_states(chain), k), chain$states)
}

# The values at the states' own nodes, named.
at_states <- function(chain, x) {
  named(x[seq_along(chain$states)], chain$states)
}

check_chain <- function(chain, arg = "chain") {
  check_given(missing(chain), arg)
  if (!inherits(chain, "markov_chain")) {
    abort_not_chain(chain, arg)
  }
  cpp_check_chain(chain)
  chain
}

abort_not_chain <- function(x, arg) {
  if (inherits(x, "markov_schedule")) {
    abort(
      "`",
      arg,
      "` is a schedule, which changes with time, and this holds only for a chain that ",
      "does not. Take one season with `[[`, or see `state_probabilities()`, ",
      "`expected_reward()` and `periodic_distribution()`."
    )
  }
  if (inherits(x, "markov_set")) {
    abort("`", arg, "` is a set of chains. Take one with `[[`, or all with `lapply()`.")
  }
  abort(
    "`",
    arg,
    "` must be a chain, not ",
    describe(x),
    ". See ",
    if (is_markovchain(x)) "`as_markov_chain()`." else "`markov_chain()` and `fit_chain()`."
  )
}

check_first_order <- function(chain, verb) {
  if (chain$order > 1L) {
    abort("`", verb, "()` needs a chain of order 1, not ", chain$order, ".")
  }
  chain
}

#' The states and the initial distribution of a chain
#'
#' A fit's initial distribution is the share of its sequences that start in each state. Where no
#' start is known, as for a table of counts or a group in which no sequence begins, it is uniform
#' over the states seen. A typed chain's is uniform unless it was given.
#'
#' @param chain A chain, a fit or a schedule; for `state_labels()`, a set, counts or sequences too.
#' @return
#' * `state_labels()`: a character vector, in the chain's order.
#' * `initial_distribution()`: a named vector that sums to one.
#' @examples
#' fit <- fit_chain(list(c("a", "b", "a"), c("a", "a"), c("b", "a")))
#' state_labels(fit)
#' initial_distribution(fit)
#' @export
state_labels <- function(chain) {
  check_given(missing(chain), "chain")
  if (inherits(chain, c("markov_set", "markov_schedule", "grouped_counts"))) {
    state_labels(check_collection(chain)[[1L]])
  } else if (inherits(chain, "state_sequences")) {
    check_sequences(chain)$states
  } else if (inherits(chain, "transition_counts")) {
    check_counts(chain)$states
  } else {
    check_chain(chain)$states
  }
}

#' @rdname state_labels
#' @export
initial_distribution <- function(chain) {
  chain <- model_chains(chain)[[1L]]
  named(chain$initial, chain$states)
}

#' @export
print.markov_chain <- function(x, ...) {
  check_chain(x, "x")
  nodes <- listed_nodes(x)
  heading <- if (inherits(x, "markov_fit")) {
    paste("<markov_fit>", describe_counts(check_counts(x$counts)))
  } else {
    paste("<markov_chain>", counted(length(x$states), "state"))
  }
  cat(heading, "\n", sep = "")
  shown <- utils::head(nodes, corner_size[1L])
  print_corner(
    explicit_rows(x, shown),
    node_labels(x, shown),
    x$states,
    length(nodes),
    which(shown %in% x$unknown)
  )
  invisible(x)
}
