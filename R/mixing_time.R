#' How fast a chain forgets, and how unpredictable it is
#'
#' * `mixing_time()` is the first step at which the state's distribution is within `epsilon` of the
#'   stationary one in total variation, from the worst start. It is `Inf` if the chain does not
#'   settle, being periodic or having several closed classes (from one start, reaching a periodic
#'   one). Above order 1 it is the distribution of the context, which settles no sooner.
#' * `kemeny_constant()` is the mean time to a state drawn from the stationary distribution,
#'   \eqn{\sum_j \pi_j m_{ij}} with \eqn{m_{ii} = 0}. It is the same from every start of an
#'   irreducible chain, which must be of order 1.
#' * `entropy_rate()` is \eqn{-\sum_i \pi_i \sum_j p_{ij} \log p_{ij}}.
#'
#' @inheritParams transition_matrix
#' @param epsilon The total variation distance to reach.
#' @param from One start, as in [state_probabilities()], in place of the worst. Above 5,000
#'   states, starts times steps times transitions can be at most 1e12.
#' @param base The base of the logarithm: nats by default, 2 for bits.
#' @return A number.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' mixing_time(weather, epsilon = 0.01)
#' kemeny_constant(weather)
#' entropy_rate(weather, base = 2)
#' @order 1
#' @export
mixing_time <- function(chain, epsilon = 0.25, from = NULL) {
  whole <- on_own_contexts(check_chain(chain))
  chain <- occurring_part(whole)
  epsilon <- check_number(epsilon, "epsilon", 1e-12, 1, open = c(FALSE, TRUE))
  graph <- chain_graph(chain)
  start <- if (!is.null(from)) {
    mass <- start_distribution(whole, from)
    if (any(mass[whole$unknown] > 0)) {
      abort_unknown_row(whole, intersect(whole$unknown, which(mass > 0)))
    }
    matrix(mass[!seq_along(mass) %in% whole$unknown], 1L)
  }
  if (!settles(graph, start)) {
    return(Inf)
  }
  n <- graph$nodes
  # The work of one step from every start.
  work <- (if (is.null(from)) n else 1) * (length(graph$rows$to) + 2 * n + 20)
  if (n > 5000L && is.null(from) && work > 1e10) {
    abort("Following all ", big(n), " starts is too much work. Give `from =`.")
  }
  laws <- limiting_law(chain, graph, start[1L, ])
  if (epsilon < 10 * laws$error_bound && n <= 5000L) {
    laws <- limiting_law(chain, c(graph, eliminate = TRUE), start[1L, ])
  }
  if (epsilon < 10 * laws$error_bound) {
    abort("`epsilon` must be at least ", signif(10 * laws$error_bound, 2L), " for this chain.")
  }
  law <- laws$mass[seq_len(graph$nodes)]
  # Single steps, until dense powers would have been cheaper.
  limit <- (if (n > 5000L) {
    1e12
  } else if (is.null(from)) {
    n^3 / 8
  } else {
    n^3 + 1e5
  }) %/%
    work
  if (limit > 0) {
    starts <- if (is.null(from)) unit_rows(seq_len(n)) else vector_as_row(start)
    time <- max(cpp_steps_to_law(list(graph), starts, law, epsilon, limit))
    if (!is.na(time)) {
      return(time)
    }
  }
  if (n > 5000L) {
    abort(
      "This chain has not mixed after ",
      big(limit),
      " steps, the limit for its size.",
      if (is.null(from)) " One start, in `from =`, can go further."
    )
  }
  mix_by_powers(cpp_rows_to_dense(explicit_graph(chain)$rows, graph$nodes), start, law, epsilon)
}

# The distance from a start never grows, so a start is dropped once it is near.
mix_by_powers <- function(p, start, law, epsilon) {
  powers <- list(p)
  power <- function(doublings) {
    while (length(powers) <= doublings) {
      check_memory(8 * length(p) * (length(powers) + 4), "The powers of this chain")
      last <- powers[[length(powers)]]
      powers[[length(powers) + 1L]] <<- stochastic_product(last, last)
    }
    powers[[doublings + 1L]]
  }
  far_rows <- function(x) x[cpp_distances_to_law(x, law) > epsilon, , drop = FALSE]
  if (!is.null(start)) {
    return(first_near(start, far_rows, power))
  }
  if (1 - min(law) <= epsilon) {
    return(0)
  }
  # One bad start is cheap to follow, and shows how far all can go before they are looked at.
  worst <- p[which.max(cpp_distances_to_law(p, law)), , drop = FALSE]
  time <- 1 + first_near(worst, far_rows, power)
  if (time == Inf) {
    return(Inf)
  }
  bits <- Filter(function(bit) floor(time / 2^bit) > 2 * floor(time / 2^(bit + 1)), 0:log2(time))
  time + first_near(Reduce(stochastic_product, lapply(bits, power)), far_rows, power)
}

# Strides double until every row is near, then halve to find the first step at which they are.
first_near <- function(x, far_rows, power) {
  x <- far_rows(x)
  if (nrow(x) == 0L) {
    return(0)
  }
  time <- 0
  doublings <- 0
  growing <- TRUE
  while (doublings >= 0 && time < Inf) {
    ahead <- far_rows(stochastic_product(x, power(doublings)))
    if (nrow(ahead) > 0L) {
      x <- ahead
      time <- time + 2^doublings
    }
    growing <- growing && nrow(ahead) > 0L
    doublings <- doublings + if (growing) 1 else -1
  }
  time + 1
}
