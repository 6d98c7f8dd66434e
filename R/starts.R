# Reading `from` and `target`, and refusing questions that need an unknown row.

is_distribution <- function(from, chain) {
  from <- vertex_labels(from)
  if (!is.numeric(from) || !is.null(names(from)) || is.matrix(from)) {
    return(is.numeric(from))
  }
  k <- length(chain$states)
  sums_to_one <- k > 1L && length(from) == k && isTRUE(abs(sum(from) - 1) <= 0.01)
  if (sums_to_one && chain$order > 1L && all(as_labels(from, "from") %in% chain$states)) {
    abort("`from` could be a distribution or a history. Give it names, or give text.")
  }
  sums_to_one
}

# The node that each label stands for. Above order 1 a vector is one history and a list several.
start_nodes <- function(chain, from, arg = "from") {
  if (length(from) == 0L) {
    abort("`", arg, "` is empty.")
  }
  if (!is.list(from) && (chain$order <= 1L || length(from) == 1L)) {
    return(match_states(from, chain$states, arg))
  }
  codes <- lapply(if (is.list(from)) from else list(from), match_states, chain$states, arg)
  if (any(lengths(codes) == 0L)) {
    abort("`", arg, "` has an empty history.")
  }
  cpp_last_known(
    chain,
    list(
      codes = unlist(codes, use.names = FALSE),
      ends = as.double(cumsum(lengths(codes))),
      states = chain$states
    )
  )$node
}

# A distribution over the chain's nodes.
start_distribution <- function(chain, from, arg = "from") {
  if (is.null(from)) {
    mass <- chain$initial
  } else if (is_distribution(from, chain)) {
    mass <- check_weights(state_vector(from, chain$states, arg), arg)
    if (abs(sum(mass) - 1) > 0.01 + 1e-12) {
      abort(
        "`",
        arg,
        "` sums to ",
        signif(sum(mass), 6L),
        ", not 1.",
        if (sum(mass) >= 2) " For a cohort, give `proportions()` of it, and multiply the result."
      )
    }
    mass <- mass / sum(mass)
  } else {
    node <- start_nodes(chain, from, arg)
    if (length(node) != 1L) {
      abort("`", arg, "` must be one state, or probabilities for the states that sum to one.")
    }
    return(replace(numeric(node_count(chain)), node, 1))
  }
  if (is.null(chain$contexts)) mass else c(mass, numeric(node_count(chain) - length(mass)))
}

# Flags the rows of `graph` that are in one of the states `labels`.
flag_states <- function(chain, graph, labels, arg) {
  check_given(missing(labels), arg)
  if (length(labels) == 0L) {
    abort("`", arg, "` must name at least one state.")
  }
  flag <- logical(length(chain$states))
  is_mask <- is.numeric(labels) && length(labels) == length(flag) && all(labels %in% 0:1)
  if (is_mask && length(flag) > 2L) {
    abort("`", arg, "` takes labels, not a 0 or 1 for each state.")
  }
  flag[match_states(labels, chain$states, arg)] <- TRUE
  if (!is.null(chain$contexts)) {
    flag <- flag[node_states(chain)]
  }
  c(flag, logical(row_count(graph$rows) - graph$nodes))
}

reached_from <- function(graph, sources, stop = NULL) {
  cpp_distances(graph, sources, stop) >= 0L
}

leading_to <- function(graph, targets, stop = NULL) {
  if (!any(targets)) targets else cpp_leading_to(graph, targets, stop)
}

abort_unknown_row <- function(chain, nodes, season = NULL) {
  is_smooth_day <- !is.null(chain$errors)
  abort(
    "This needs the row of ",
    quoted(node_labels(chain, nodes)),
    ", which is unknown: it is never ",
    "left in the data",
    if (!is.null(season)) paste0(" for season ", quoted(season)),
    if (is_smooth_day && is.null(season)) " for some time of the year",
    ". Refit with `absorbing =`, `end =`, ",
    if (!is_smooth_day) "`prior =`, ",
    "or `unseen = \"absorb\"` or `\"restart\"`",
    if (is_smooth_day || !is.null(season)) " or `\"pool\"`",
    "."
  )
}

# Stops if an unknown row is needed within `steps` steps of `sources`, by default every known row.
check_known <- function(chain, graph, sources = NULL, stop = NULL, steps = Inf) {
  unknown <- chain$unknown
  if (!is.null(stop)) {
    unknown <- unknown[!stop[unknown]]
  }
  if (length(unknown) == 0L) {
    return(invisible())
  }
  sources <- sources %||% setdiff(seq_len(graph$nodes), chain$unknown)
  depth <- cpp_distances(graph, sources, stop)[unknown]
  needed <- unknown[depth >= 0L & depth < steps]
  if (length(needed) > 0L) abort_unknown_row(chain, needed)
}

# For questions about the long run, where a declared state that never occurs has no part.
check_long_run <- function(chain, graph) {
  if (length(chain$unknown) == 0L) {
    return(invisible())
  }
  check_known(chain, graph)
  check_known(chain, graph, which(chain$initial > 0))
}

long_run_graph <- function(chain) {
  graph <- chain_graph(check_chain(chain))
  check_long_run(chain, graph)
  graph
}

check_all_known <- function(chain) {
  if (length(chain$unknown) > 0L) abort_unknown_row(chain, chain$unknown)
}

# The chain without its declared states that never occur. If it has any, it is then of order 1, on
# its other nodes.
occurring_part <- function(chain) {
  unknown <- chain$unknown
  if (length(unknown) == 0L) {
    return(chain)
  }
  graph <- if (chain$order > 1L) explicit_graph(chain) else chain_graph(chain)
  check_long_run(chain, graph)
  new_chain(
    node_labels(chain, -unknown),
    sub_rows(graph$rows, seq_len(row_count(graph$rows))[-unknown]),
    start_distribution(chain, NULL)[-unknown]
  )
}
