#' How fast a chain forgets, and how unpredictable it is
#'
#' * `mixing_time()` is the first step at which the state's distribution is within `epsilon` of the
#'   stationary one in total variation, from the worst start. It is `Inf` if the chain does not
#'   settle, being periodic or having several closed classes (from one start, reaching a periodic
#'   one).
#' * `kemeny_constant()` is the mean time to a state drawn from the stationary distribution,
#'   \eqn{\sum_j \pi_j m_{ij}} with \eqn{m_{ii} = 0}. It is the same from every start of an
#'   irreducible chain.
#' * `entropy_rate()` is \eqn{-\sum_i \pi_i \sum_j p_{ij} \log p_{ij}}.
#'
#' @inheritParams transition_matrix
#' @param epsilon The total variation distance to reach.
#' @param from One start, as in [state_probabilities()], in place of the worst. Needed above 5,000
#'   states.
#' @param base The base of the logarithm: nats by default, 2 for bits.
#' @return A number.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' mixing_time(weather, epsilon = 0.01)
#' kemeny_constant(weather)
#' entropy_rate(weather, base = 2)
#' @export
mixing_time <- function(chain, epsilon = 0.25, from = NULL) {
  chain <- occurring_part(check_chain(chain))
  epsilon <- check_number(epsilon, "epsilon", 1e-12, 1, open = c(FALSE, TRUE))
  check_all_known(chain)
  graph <- chain_graph(chain)
  start <- if (!is.null(from)) matrix(start_distribution(chain, from), 1L)
  if (!settles(graph, start)) {
    return(Inf)
  }
  if (is.null(from) && graph$nodes > 5000L) {
    abort(
      "The worst of ",
      big(graph$nodes),
      " starts needs dense powers. The limit is 5,000: give `from =`."
    )
  }
  laws <- limiting_law(chain, graph, start[1L, ])
  if (epsilon < 10 * laws$error_bound) {
    abort("`epsilon` must be at least ", signif(10 * laws$error_bound, 2L), " for this chain.")
  }
  law <- laws$mass[seq_len(graph$nodes)]
  is_far <- function(x) {
    max(.rowSums(abs(x - rep(law, each = nrow(x))), nrow(x), ncol(x))) / 2 > epsilon
  }
  if (!is.null(from) && graph$nodes > 500L) {
    return(first_near(start, is_far, function(x, doublings) {
      forecast(list(chain), list(graph), NULL, x[1L, ], 2^doublings, seq_along(x), length(x))
    }))
  }
  powers <- list(cpp_rows_to_dense(explicit_graph(chain)$rows, graph$nodes))
  first_near(start %||% diag(graph$nodes), is_far, function(x, doublings) {
    while (length(powers) <= doublings) {
      check_memory(8 * graph$nodes^2 * (length(powers) + 4), "The powers of this chain")
      powers[[length(powers) + 1L]] <<- stochastic_product(
        powers[[length(powers)]],
        powers[[length(powers)]]
      )
    }
    stochastic_product(x, powers[[doublings + 1L]])
  })
}

# The distance never grows, so strides double until one is near, then halve to find the first.
first_near <- function(x, is_far, stride) {
  if (!is_far(x)) {
    return(0)
  }
  time <- 0
  doublings <- 0
  growing <- TRUE
  while (doublings >= 0 && time < Inf) {
    ahead <- stride(x, doublings)
    far <- is_far(ahead)
    if (far) {
      x <- ahead
      time <- time + 2^doublings
    }
    growing <- growing && far
    doublings <- doublings + if (growing) 1 else -1
  }
  time + 1
}

#' @rdname mixing_time
#' @export
kemeny_constant <- function(chain) {
  chain <- occurring_part(check_first_order(check_chain(chain), "kemeny_constant"))
  check_irreducible(chain, "kemeny_constant")
  attr(cpp_passage_times(explicit_graph(chain), FALSE), "kemeny")
}

check_irreducible <- function(chain, verb) {
  if (length(cpp_classes(chain_graph(chain), FALSE)$closed) > 1L) {
    abort("`", verb, "()` needs an irreducible chain. See `communicating_classes()`.")
  }
}

#' @rdname mixing_time
#' @export
entropy_rate <- function(chain, base = exp(1)) {
  base <- check_number(base, "base", 1, Inf, open = c(TRUE, TRUE))
  law <- unique_law(check_chain(chain), chain_graph(chain))$mass
  nodes <- seq_len(node_count(chain))
  sum(law[nodes] * row_entropies(chain)[nodes]) / log(base)
}

row_entropies <- function(chain) {
  rows <- chain$rows
  from <- row_of_entries(rows)
  p <- rows$value
  surprise <- function(p) -p * log(p + (p == 0))
  with_values <- function(value) cpp_row_sums(list(start = rows$start, to = rows$to, value = value))
  terms <- surprise(p)
  if (!has_hub(chain)) {
    # A probability near one is known best from the others in its row.
    likely <- which(p > 0.5)
    terms[likely] <- -p[likely] * log1p(-with_values(replace(p, likely, 0))[from[likely]])
    return(with_values(terms))
  }
  # A jump's entropy is the hub's, corrected where a direct move adds to it.
  k <- length(chain$states)
  hub <- vector_times(1, take_rows(rows, row_count(rows)), k + 1L)
  jump <- with_values(p * (rows$to == k))
  through_hub <- jump[from] * hub[rows$to + 1L]
  with_values(surprise(p + through_hub) - surprise(through_hub)) + jump * sum(surprise(hub))
}
