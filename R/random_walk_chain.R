#' A random walk on a graph
#'
#' Makes the chain that leaves each vertex by one of its edges, in proportion to their weights.
#' With `restart`, its stationary distribution is PageRank, and it is still stored sparsely.
#' `igraph::as.igraph(chain)` goes back, with the probabilities as weights. A fit's unknown rows
#' have no edges and the vertex attribute `unknown_row`, so that graph needs `dead_ends`.
#'
#' Parallel edges add their weights, and an edge of weight 0 is absent. An undirected edge leads
#' both ways, so an undirected loop counts twice, as in `igraph::strength()`; the stationary
#' distribution is then proportional to strength, and is not solved for.
#'
#' @param graph An igraph graph; a square adjacency matrix, dense or sparse, from row to column; or
#'   a table of edges with columns `from` and `to` or `source` and `target`, else its first two.
#' @param weights An edge attribute or column, or a weight for each edge. By default `weight` if
#'   there is one, or a matrix's entries. `NA` gives every edge weight 1. If there is another
#'   numeric column, or an attribute such as `n` or `prob`, you must give `weights`.
#' @param restart The chance at each step of jumping to `restart_to`: one less PageRank's damping.
#' @param dead_ends What a vertex with no way out does in place of following an edge: `"absorb"`
#'   (stay), `"restart"` or `"error"`. By default it restarts if `restart` is positive, as in
#'   igraph, and else stays.
#' @param restart_to Where restarts go, which is also the initial distribution: some labels or
#'   vertices, or a weight for each vertex. Uniform by default.
#' @param lazy The chance at each step of staying put and doing nothing else.
#' @param directed For a table of edges, whether they lead one way.
#' @return A [markov_chain], whose states are the vertices' names or else their numbers.
#' @references Brin, S. and Page, L. (1998). The anatomy of a large-scale hypertextual Web search
#'   engine. *Computer Networks and ISDN Systems* 30, 107-117. \doi{10.1016/S0169-7552(98)00110-X}
#' @examples
#' links <- data.frame(from = c("a", "a", "b", "c"), to = c("b", "c", "c", "d"))
#' stationary_distribution(random_walk_chain(links, restart = 0.15))
#' stationary_distribution(random_walk_chain(links, directed = FALSE))
#' @export
random_walk_chain <- function(
  graph,
  weights = NULL,
  restart = 0,
  dead_ends = NULL,
  restart_to = NULL,
  lazy = 0,
  directed = TRUE
) {
  check_given(missing(graph), "graph")
  restart <- check_number(restart, "restart", max = 1)
  lazy <- check_number(lazy, "lazy", max = 1, open = c(FALSE, TRUE))
  if (is.null(dead_ends) && restart == 0 && inherits(graph, "igraph")) {
    check_no_unknown_rows(graph)
  }
  dead_ends <- check_choice(
    dead_ends %||% if (restart > 0) "restart" else "absorb",
    "dead_ends",
    c("absorb", "restart", "error")
  )
  is_table <- is_edge_table(graph)
  if (!is_table && !missing(directed)) {
    abort("`directed` is for a table of edges. A graph or a matrix says so itself.")
  }
  found <- if (inherits(graph, "igraph")) {
    weights_of_igraph(graph, rlang::enquo(weights))
  } else if (is_table) {
    weights_of_table(as_edge_frame(graph), rlang::enquo(weights), check_flag(directed, "directed"))
  } else {
    weights_of_matrix(graph, weights)
  }
  states <- found$states
  dead <- row_degrees(found$rows) == 0L
  if (dead_ends == "error" && any(dead)) {
    abort("No edge leaves ", quoted(states[dead]), ". See `dead_ends`.")
  }
  initial <- restart_distribution(restart_to, states)
  jumps <- restart > 0 || (dead_ends == "restart" && any(dead))
  rows <- cpp_walk_rows(
    found$rows,
    if (jumps) vector_as_row(initial),
    restart,
    lazy,
    dead_ends == "restart"
  )
  chain <- new_chain(states, rows, initial, sparse = length(states) > 1000L || isTRUE(found$sparse))
  if (found$symmetric && !jumps) {
    chain$balance <- cpp_row_sums(found$rows) + dead
  }
  chain
}

# A state that a fit never saw left is not known to absorb.
check_no_unknown_rows <- function(graph) {
  unknown <- igraph::vertex_attr(graph)[["unknown_row"]]
  if (is.logical(unknown) && any(unknown, na.rm = TRUE)) {
    abort(
      "The row of ",
      quoted(igraph::as_ids(igraph::V(graph))[which(unknown)]),
      " was unknown in the fit that `graph` came from. Give `dead_ends =`."
    )
  }
}

restart_distribution <- function(restart_to, states) {
  restart_to <- vertex_labels(restart_to)
  weight <- if (is.null(restart_to)) {
    rep(1, length(states))
  } else if (
    is.numeric(restart_to) && (!is.null(names(restart_to)) || length(restart_to) == length(states))
  ) {
    could_be_labels <- is.null(names(restart_to)) &&
      length(states) > 1L &&
      cpp_all_whole(as.double(restart_to))
    if (could_be_labels && setequal(as_labels(restart_to, "restart_to"), states)) {
      abort("`restart_to` could be weights or labels. Give it names, or give text.")
    }
    check_weights(state_vector(restart_to, states, "restart_to"), "restart_to")
  } else {
    as.double(tabulate(match_states(restart_to, states, "restart_to"), length(states)))
  }
  if (sum(weight) == 0) {
    abort("`restart_to` must give some vertex a weight.")
  }
  weight / sum(weight)
}

is_unweighted <- function(weights) {
  identical(weights, NA) || isFALSE(weights)
}

# `ends` is a matrix of vertex numbers, with a row for each edge.
weights_of_edges <- function(ends, weights, states, directed) {
  if (length(states) == 0L) {
    abort("`graph` has no vertices.")
  }
  weights <- if (is.null(weights) || is_unweighted(weights)) {
    rep(1, nrow(ends))
  } else {
    check_weights(weights)
  }
  if (length(weights) != nrow(ends)) {
    abort("`weights` needs a value for each of the ", counted(nrow(ends), "edge"), ".")
  }
  if (!directed) {
    ends <- c(ends, ends[, 2:1])
    weights <- c(weights, weights)
  }
  rows <- cpp_rows_from_entries(ends, weights, length(states), length(states))
  list(rows = rows, states = states, symmetric = !directed)
}

weights_of_igraph <- function(graph, weights) {
  attributes <- igraph::edge_attr(graph)
  weights <- eval_argument(weights, if (length(attributes) > 0L) attributes, "weights")
  if (is_string(weights)) {
    weights <- pick_columns(attributes, weights, "weights")[[1L]]
  }
  names <- igraph::vertex_attr(graph)[["name"]]
  states <- if (is.null(names)) {
    as.character(seq_len(igraph::vcount(graph)))
  } else {
    check_states(names, "V(graph)$name")
  }
  weights <- weights %||% weight_column(attributes)
  if (is.null(weights)) {
    # A graph may have any attributes, but these would be weights by another name.
    ask_if_weight(intersect(c(count_columns, probability_columns, "weights"), names(attributes)))
  }
  edges <- igraph::as_edgelist(graph, names = FALSE)
  weights_of_edges(edges, weights, states, igraph::is_directed(graph))
}

weights_of_table <- function(table, weights, directed) {
  if (ncol(table) < 2L) {
    abort("A table of edges needs two columns, `from` and `to`.")
  }
  ends <- edge_columns(table)
  weights <- eval_columns(weights, table, nrow(table), "weights")[[1L]] %||% weight_column(table)
  if (is.null(weights)) {
    ask_if_weight(
      setdiff(names(Filter(is.numeric, table)), ends),
      if (ncol(table) == nrow(table)) " If the table is an adjacency matrix, use `as.matrix()`."
    )
  }
  view <- view_of_list(unname(as.list(table[ends])), NULL)
  codes <- matrix(view$codes, ncol = 2L)
  if (anyNA(codes)) {
    check_complete(codes[, 1L] + codes[, 2L], "graph")
  }
  weights_of_edges(codes, weights, view$states, directed)
}

weights_of_matrix <- function(x, weights) {
  found <- read_square(x, "graph")
  if (!found$sparse) {
    check_no_totals(found$states, found$rows$to + 1L, found$rows$value, arg = "graph")
  }
  if (is_unweighted(weights)) {
    found$rows$value[] <- 1
  } else if (!is.null(weights)) {
    abort("A matrix holds its own weights, so `weights` can only be NA.")
  }
  c(found, symmetric = identical(found$rows, cpp_transpose(found$rows, length(found$states))))
}

#' @exportS3Method igraph::as.igraph
as.igraph.markov_chain <- function(x, ...) {
  graph <- explicit_graph(check_chain(x, "x"))
  ends <- rbind(row_of_entries(graph$rows), graph$rows$to + 1)
  dim(ends) <- NULL
  result <- igraph::add_edges(igraph::make_empty_graph(graph$nodes), ends)
  # Weights are set first, since on a named graph igraph would build a name for every edge.
  result <- igraph::set_edge_attr(result, "weight", value = graph$rows$value)
  if (length(x$unknown) > 0L) {
    result <- igraph::set_vertex_attr(result, "unknown_row", value = !has_row(graph))
  }
  igraph::set_vertex_attr(result, "name", value = node_labels(x, seq_len(graph$nodes)))
}
