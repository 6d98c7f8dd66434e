#' The structure of a chain
#'
#' `communicating_classes()` groups the states that can reach one another. A class is closed if it
#' cannot be left, and transient otherwise. A chain is irreducible if it has one class, and regular
#' if that class also has period 1. It is reversible if every class is closed and satisfies detailed
#' balance, \eqn{\pi_i p_{ij} = \pi_j p_{ji}}.
#'
#' Structure comes from which entries are positive, never from a tolerance, in time linear in their
#' number. Above order 1 it is that of the contexts. A declared state that never occurs is a class
#' of its own, not closed.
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
#' @export
communicating_classes <- function(chain) {
  graph <- chain_graph(check_chain(chain))
  check_long_run(chain, graph)
  class_table(chain, graph)
}

class_table <- function(chain, graph) {
  classes <- cpp_classes(graph, TRUE)
  nodes <- if (chain$order > 1L) {
    which(reached_from(graph, listed_nodes(chain)))
  } else {
    listed_nodes(chain)
  }
  class <- if (length(nodes) == length(classes$class)) classes$class else classes$class[nodes]
  classes$period[classes$period == 0L] <- NA
  new_data_frame(list(
    state = if (chain$order > 1L) node_labels(chain, nodes) else chain$states,
    class = if (chain$order > 1L) match(class, unique(class)) else class,
    closed = classes$closed[class],
    period = classes$period[class]
  ))
}

#' @rdname communicating_classes
#' @export
is_irreducible <- function(chain) {
  all(communicating_classes(chain)$class == 1L)
}

#' @rdname communicating_classes
#' @export
is_regular <- function(chain) {
  classes <- communicating_classes(chain)
  all(classes$class == 1L) && identical(classes$period[1L], 1L)
}

#' @rdname communicating_classes
#' @export
is_reversible <- function(chain, tolerance = 1e-9) {
  chain <- occurring_part(check_first_order(check_chain(chain), "is_reversible"))
  tolerance <- check_number(tolerance, "tolerance")
  graph <- if (length(chain$states) <= 2000L) explicit_graph(chain) else chain_graph(chain)
  cpp_has_detailed_balance(graph, tolerance) ||
    (row_count(graph$rows) > graph$nodes && jumps_are_offset(chain, graph, tolerance))
}

# Jumps through the hub balance between states with the same ratio of jumps out to jumps in. Any
# other pair needs a direct move to make up the difference.
jumps_are_offset <- function(chain, graph, tolerance) {
  laws <- class_laws(chain, graph, wide = TRUE)
  n <- graph$nodes
  tolerance <- max(tolerance, 4 * laws$error_bound)
  direct <- sub_rows(graph$rows, seq_len(n))
  from <- row_of_entries(direct)
  to <- direct$to + 1L
  balance <- wide_ratio(laws$mass, from, to) *
    cpp_probabilities(chain, from, to) /
    cpp_probabilities(chain, to, from)
  if (!all(laws$closed) || !isTRUE(all(abs(balance - 1) <= tolerance))) {
    return(FALSE)
  }
  out <- from_wide(laws$mass)[seq_len(n)] *
    times_vector(graph$rows, seq_len(n + 1L) > n)[seq_len(n)]
  ratio <- out / vector_times(1, take_rows(graph$rows, n + 1L), n)
  ascending <- order(ratio, na.last = NA)
  sorted <- ratio[ascending]
  kind <- replace(
    rep(NA, n),
    ascending,
    cumsum(c(TRUE, sorted[-1L] > sorted[-length(sorted)] * (1 + tolerance)))
  )
  unlike <- which(kind[from] != kind[to])
  covered <- length(unique((pmin(from, to)[unlike] - 1) * n + pmax(from, to)[unlike]))
  2 * covered == length(sorted)^2 - sum(as.double(tabulate(kind))^2)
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

#' @export
summary.markov_chain <- function(object, ...) {
  graph <- chain_graph(check_chain(object, "object"))
  classes <- class_table(object, graph)
  opening <- if (inherits(object, "markov_fit")) {
    paste0(
      "A fit to ",
      describe_counts(check_counts(object$counts)),
      ", with log-likelihood ",
      format(as.double(logLik(object))),
      "."
    )
  } else {
    paste0("A chain on ", counted(length(object$states), "state"), ".")
  }
  kind <- if (length(object$unknown) > 0L) {
    paste0(
      "Unknown rows, never left in the data: ",
      quoted(node_labels(object, object$unknown)),
      "."
    )
  } else {
    describe_structure(classes)
  }
  settles <- length(object$unknown) == 0L && length(unique(classes$class[classes$closed])) == 1L
  if (settles && object$order <= 1L && length(graph$rows$to) <= 1e5) {
    classes$long_run <- as.vector(stationary_distribution(object))
  }
  new_summary(c(opening, kind), classes)
}

describe_structure <- function(classes) {
  period <- classes$period[1L]
  if (all(classes$class == 1L)) {
    return(paste0(
      "It is irreducible: every state leads to every other. ",
      if (period == 1L) {
        "It is aperiodic, so regular: from any start it settles to one stationary distribution."
      } else {
        paste0(
          "It is periodic, with period ",
          period,
          ": it has one stationary distribution, but cycles and never settles."
        )
      }
    ))
  }
  sizes <- tabulate(classes$class[classes$closed])
  absorbing <- classes$state[classes$closed & sizes[classes$class] == 1L]
  closed <- sum(sizes > 0L)
  paste0(
    "It is reducible, with ",
    counted(closed, "closed class", "closed classes"),
    " and ",
    counted(sum(!classes$closed), "transient state"),
    ". ",
    if (length(absorbing) == closed) "It is an absorbing chain. ",
    if (length(absorbing) > 0L) paste0("Absorbing: ", quoted(absorbing), ". "),
    if (any(classes$period[classes$closed] > 1L)) "It can end in a periodic class. ",
    if (closed > 1L) {
      "Where it ends up depends on its start."
    } else {
      "Every start has the same long run."
    }
  )
}
