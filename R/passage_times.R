#' First-passage times
#'
#' `passage_times()` gives the mean number of steps from every state to every other, with mean
#' return times on the diagonal and `Inf` where arrival is not sure. It takes cubic time in all and
#' never subtracts. For one target of a large chain, or above order 1, use [hitting_time()].
#'
#' `passage_distribution()` gives \eqn{P(T = n)}, where T is the first step, from 1 on, at which the
#' chain is in `target`. From the target itself, that is the return time.
#'
#' @inheritParams transition_matrix
#' @inheritParams state_probabilities
#' @param target Labels of the states to reach.
#' @param steps The values of n. One number stands for 1 to that number.
#' @return
#' * `passage_times()`: a matrix of mean steps, from by to.
#' * `passage_distribution()`: a vector of probabilities, named by n.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' passage_times(weather)
#' passage_distribution(weather, from = "dry", target = "wet", steps = 5)
#' @order 1
#' @export
passage_times <- function(chain) {
  check_first_order(check_chain(chain), "passage_times")
  k <- length(chain$states)
  check_memory(48 * k^2, paste("All passage times among", big(k), "states"))
  graph <- explicit_graph(chain)
  check_long_run(chain, graph)
  classes <- cpp_classes(graph, FALSE)
  times <- if (length(classes$closed) == 1L) {
    cpp_passage_times(graph, FALSE)
  } else {
    reducible_passage_times(graph, classes)
  }
  times[chain$unknown, ] <- NA
  attributes(times) <- list(dim = c(k, k), dimnames = list(chain$states, chain$states))
  times
}

reducible_passage_times <- function(graph, classes) {
  n <- graph$nodes
  times <- matrix(Inf, n, n)
  recurrent <- classes$closed[classes$class]
  for (members in split(which(recurrent), classes$class[recurrent])) {
    within <- list(rows = sub_rows(graph$rows, members), nodes = length(members))
    times[members, members] <- cpp_passage_times(within, FALSE)
  }
  transient <- which(!recurrent & has_row(graph))
  m <- length(transient)
  if (m == 0L) {
    return(times)
  }
  rows <- take_rows(graph$rows, transient)
  from <- row_of_entries(rows)
  # With the closed classes merged into a sink that restarts, the chain is irreducible; and a time
  # that was finite never saw the sink.
  merged <- rows_from_entries(
    c(from, rep(m + 1L, m)),
    c(match(rows$to + 1L, transient, m + 1L), seq_len(m)),
    c(rows$value, rep(1 / m, m)),
    m + 1L
  )
  times[transient, transient] <- cpp_passage_times(list(rows = merged, nodes = m + 1L), TRUE)[
    -(m + 1L),
    -(m + 1L)
  ]
  times[cbind(transient, transient)] <- Inf
  for (class in unique(classes$class[rows$to[recurrent[rows$to + 1L]] + 1L])) {
    members <- which(classes$class == class)
    sure <- which(
      !recurrent & has_row(graph) & !leading_to(graph, recurrent & classes$class != class)
    )
    if (length(sure) > 0L) {
      times[sure, members] <- times_into_class(
        graph,
        sure,
        members,
        times[members, members, drop = FALSE]
      )
    }
  }
  times
}

times_into_class <- function(graph, sure, members, within) {
  diag(within) <- 0
  entry <- cpp_rows_to_dense(take_rows(graph$rows, sure), graph$nodes)[, members, drop = FALSE]
  cost <- 1 + cpp_product(entry, pmin(within, .Machine$double.xmax))
  cpp_solve(graph, sure, NULL, rows_from_dense(t(cost)), NULL, NULL, FALSE)$right
}
