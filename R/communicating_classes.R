#' The structure of a chain
#'
#' `communicating_classes()` groups the states that can reach one another. A class is closed if it
#' cannot be left, and transient otherwise. A chain is irreducible if it has one class, and regular
#' if that class also has period 1. It is reversible if every class is closed and satisfies detailed
#' balance, \eqn{\pi_i p_{ij} = \pi_j p_{ji}}.
#'
#' Structure comes from which entries are positive, never from a tolerance, in time linear in their
#' number. A declared state that never occurs is a class of its own, not closed. Above order 1 the
#' rows are the contexts seen and the shorter ones that they back off to, and `is_reversible()` is
#' an error.
#'
#' @inheritParams transition_matrix
#' @param tolerance The relative error allowed in detailed balance.
#' @return A data frame with a row for each state: `state`, `class` (numbered in order of first
#'   state), `closed`, and `period`, which is `NA` for a state on no cycle. The others give a flag.
#' @examples
#' game <- markov_chain(rbind(c(0, 1, 0), c(0.9, 0, 0.1), c(0, 0, 1)), c("you", "me", "over"))
#' communicating_classes(game)
#' is_irreducible(game)
#' is_reversible(markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5))))
#' @order 1
#' @export
communicating_classes <- function(chain) {
  class_table(chain, long_run_graph(chain))
}

class_table <- function(chain, graph) {
  classes <- listed_classes(chain, graph)
  state <- if (chain$order > 1L) node_labels(chain, classes$node) else chain$states
  new_data_frame(c(list(state = state), classes[-1L]))
}

# The same with a `node` in place of each label, which is slow to make for a million contexts.
listed_classes <- function(chain, graph) {
  classes <- cpp_classes(graph, TRUE)
  nodes <- if (chain$order > 1L) {
    # A group's fit also lists the contexts of the other groups.
    listed <- listed_nodes(chain)
    own <- listed[chain$contexts[listed] %in% chain$counts$cells$context]
    sources <- union(if (length(own) > 0L) own else listed, which(classes$closed[classes$class]))
    which(reached_from(graph, sources)[seq_len(graph$nodes)])
  } else {
    listed_nodes(chain)
  }
  class <- if (length(nodes) == length(classes$class)) classes$class else classes$class[nodes]
  classes$period[classes$period == 0L] <- NA
  list(
    node = nodes,
    class = if (chain$order > 1L) match(class, unique(class)) else class,
    closed = classes$closed[class],
    period = classes$period[class]
  )
}

#' @rdname communicating_classes
#' @export
is_irreducible <- function(chain) {
  all(listed_classes(chain, long_run_graph(chain))$class == 1L)
}

#' @rdname communicating_classes
#' @export
is_regular <- function(chain) {
  classes <- listed_classes(chain, long_run_graph(chain))
  all(classes$class == 1L) && identical(classes$period[1L], 1L)
}

# A closed class is named by its state, or by its first few states.
closed_class_labels <- function(chain, classes) {
  nodes <- which(classes$closed[classes$class[seq_len(node_count(chain))]])
  class <- classes$class[nodes]
  states <- node_states(chain)[nodes]
  labels <- chain$states[states[!duplicated(class)]]
  several <- class %in% class[duplicated(class)]
  labels[match(unique(class[several]), unique(class))] <- vapply(
    split(states[several], class[several]),
    function(members) {
      members <- chain$states[sort(unique(members))]
      paste(c(utils::head(members, 5L), if (length(members) > 5L) "..."), collapse = ",")
    },
    ""
  )
  make.unique(labels)
}

check_irreducible <- function(chain, verb) {
  if (length(cpp_classes(chain_graph(chain), FALSE)$closed) > 1L) {
    abort("`", verb, "()` needs an irreducible chain. See `communicating_classes()`.")
  }
}
