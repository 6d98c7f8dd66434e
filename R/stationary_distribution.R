#' The long-run behaviour of a chain
#'
#' `stationary_distribution()` gives the distribution that a step leaves unchanged,
#' \eqn{\pi P = \pi}, and is an error if there is more than one. `stationary_distributions()` gives
#' one for each closed class. `limiting_distribution()` gives the long-run share of time in each
#' state from a given start, which exists for every chain, periodic or reducible.
#'
#' See [fastmarkov-package] for the methods and their accuracy.
#'
#' @inheritParams transition_matrix
#' @inheritParams state_probabilities
#' @param exact Whether to give fractions, for up to 200 states. A typed probability is read as the
#'   simplest fraction that rounds to it, and a fit's come from its counts. Needs the gmp package.
#' @return A named vector, or a matrix with a row for each closed class. With `exact = TRUE`, a
#'   `gmp::bigq` vector in the order of the states.
#' @references Grassmann, W. K., Taksar, M. I. and Heyman, D. P. (1985). Regenerative analysis and
#'   steady state distributions for Markov chains. *Operations Research* 33(5).
#'   \doi{10.1287/opre.33.5.1107}
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' stationary_distribution(weather)
#' if (requireNamespace("gmp")) stationary_distribution(weather, exact = TRUE)
#'
#' game <- markov_chain(rbind(c(0.5, 0.1, 0.4), c(0, 1, 0), c(0, 0, 1)), c("play", "win", "lose"))
#' stationary_distributions(game)
#' limiting_distribution(game, from = "play")
#' @export
stationary_distribution <- function(chain, exact = FALSE) {
  check_chain(chain)
  laws <- unique_law(chain, chain_graph(chain))
  if (check_flag(exact, "exact")) {
    return(exact_law(chain, which(laws$closed[laws$class])))
  }
  with_error_bound(sum_by_state(chain, laws$mass), laws$error_bound)
}

# Every closed class's law in one vector over the nodes: `mass`, `class`, `closed`, `error_bound`.
class_laws <- function(chain, graph, wide = FALSE) {
  if (is.null(chain$balance) || wide) {
    return(cpp_stationary(graph, wide))
  }
  # A walk on an undirected graph: each law is proportional to degree.
  laws <- cpp_classes(graph, FALSE)
  totals <- if (length(laws$closed) == 1L) {
    sum(chain$balance)
  } else {
    sum_by(chain$balance, laws$class, length(laws$closed))[laws$class]
  }
  c(laws, list(mass = chain$balance / totals, error_bound = 0))
}

unique_law <- function(chain, graph, wide = FALSE) {
  check_long_run(chain, graph)
  laws <- class_laws(chain, graph, wide)
  if (sum(laws$closed) != 1L) {
    abort(
      "The stationary distribution is not unique: the chain has ",
      big(sum(laws$closed)),
      " closed classes. Use `stationary_distributions()` or `limiting_distribution()`."
    )
  }
  laws
}

#' @rdname stationary_distribution
#' @export
stationary_distributions <- function(chain) {
  graph <- long_run_graph(chain)
  laws <- class_laws(chain, graph)
  nodes <- which(laws$closed[laws$class[seq_len(graph$nodes)]])
  k <- length(chain$states)
  rows <- rows_from_entries(
    cumsum(laws$closed)[laws$class[nodes]],
    node_states(chain)[nodes],
    laws$mass[nodes],
    sum(laws$closed),
    k
  )
  result <- cpp_rows_to_dense(rows, k)
  dimnames(result) <- list(closed_class_labels(chain, laws), chain$states)
  with_error_bound(result, laws$error_bound)
}

#' @rdname stationary_distribution
#' @export
limiting_distribution <- function(chain, from = NULL) {
  graph <- chain_graph(check_chain(chain))
  mass <- start_distribution(chain, from)
  check_known(chain, graph, which(mass > 0))
  laws <- limiting_law(chain, graph, mass)
  with_error_bound(sum_by_state(chain, laws$mass), laws$error_bound)
}

# The classes' laws, each weighted by the chance of ending there from `mass`.
limiting_law <- function(chain, graph, mass) {
  laws <- class_laws(chain, graph)
  if (sum(laws$closed) > 1L) {
    passing <- transient_visits(graph, mass, laws$closed[laws$class])
    arrivals <- passing$start + times_vector(graph$rows, passing$visits, forward = TRUE)
    share <- replace(sum_by(arrivals, laws$class, length(laws$closed)), !laws$closed, 0)
    laws$mass <- laws$mass * (share / sum(share))[laws$class]
    laws$error_bound <- laws$error_bound + passing$error_bound
  }
  laws
}
