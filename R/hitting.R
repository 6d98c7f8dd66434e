#' The chance of reaching a state, and the time it takes
#'
#' `hitting_probability()` gives the chance of ever reaching `target` from each state, before any of
#' `avoid` (the committor). `hitting_time()` gives the mean number of steps: 0 at the target, and
#' `Inf` wherever the target may be missed.
#'
#' They solve \eqn{h = Qh + b} and \eqn{t = Qt + 1}; see [fastmarkov-package] for how.
#'
#' @inheritParams transition_matrix
#' @param target,avoid Labels of states.
#' @param conditional Whether to give the mean time among the paths that do reach `target`. It is
#'   `NA` where none does.
#' @param sd Whether to give the standard deviation too.
#' @return A named vector over all states. With `sd = TRUE`, a data frame: `state`, `mean`, `sd`.
#' @examples
#' game <- markov_chain(rbind(c(0.5, 0.25, 0.25), c(0, 1, 0), c(0, 0, 1)), c("play", "win", "lose"))
#' hitting_probability(game, "win")
#' hitting_time(game, "win")
#' hitting_time(game, "win", conditional = TRUE, sd = TRUE)
#' @export
hitting_probability <- function(chain, target, avoid = NULL) {
  graph <- chain_graph(check_chain(chain))
  stop <- target <- flag_states(chain, graph, target, "target")
  if (length(avoid) > 0L) {
    avoid <- flag_states(chain, graph, avoid, "avoid")
    if (any(target & avoid)) {
      abort(
        "`target` and `avoid` both have ",
        quoted(node_labels(chain, which(target & avoid)[1L])),
        "."
      )
    }
    stop <- target | avoid
  }
  check_known(chain, graph, stop = stop)
  hit <- solve_hitting(graph, target, if (length(avoid) > 0L) avoid)
  state_results(chain, pmin(from_wide(hit$chance), 1), hit$error_bound, stop)
}

#' @rdname hitting_probability
#' @export
hitting_time <- function(chain, target, conditional = FALSE, sd = FALSE) {
  graph <- chain_graph(check_chain(chain))
  target <- flag_states(chain, graph, target, "target")
  check_flag(sd, "sd")
  check_known(chain, graph, stop = target)
  bound <- 0
  if (check_flag(conditional, "conditional")) {
    hit <- solve_hitting(graph, target)
    finite <- hit$possible
    graph <- condition_on_hitting(graph, hit, finite & !target)
    bound <- 2 * hit$error_bound
  } else {
    finite <- !leading_to(graph, !leading_to(graph, target), target)
  }
  inside <- finite & !target
  solved <- solve_inside(graph, inside, step_times(graph))
  finish <- function(x) {
    state_results(
      chain,
      replace(x, !finite, if (conditional) NA else Inf),
      bound + solved$error_bound,
      target
    )
  }
  mean <- finish(solved$right)
  if (!sd) {
    return(mean)
  }
  spread <- finish(time_deviation(graph, inside, solved$right))
  new_data_frame(list(state = chain$states, mean = as.vector(mean), sd = as.vector(spread)))
}

# Doob's transform: the chain among the paths that hit, p[i, j] h[j] / h[i].
condition_on_hitting <- function(graph, hit, inside) {
  graph$rows <- take_rows(
    tilt_rows(graph$rows, hit$chance),
    replace(seq_along(inside), !inside, NA)
  )
  graph
}

# The second moment less the squared mean is right unless the two nearly cancel. There the variance
# is taken as the expected sum of each step's squared surprise, which needs no such subtraction.
time_deviation <- function(graph, inside, mean) {
  overflows <- leading_to(graph, inside & !is.finite(mean), !inside)
  inside <- inside & !overflows
  time <- step_times(graph)
  square <- solve_inside(
    graph,
    inside,
    time * pmin(2 * mean - time, .Machine$double.xmax),
    wide = TRUE
  )$right
  excess <- from_wide(square / mean / mean, attr(square, "exponent")) - 1
  large <- which(inside & mean > 1e100)
  excess[large] <- exp(
    log(square[large]) + 512 * log(2) * attr(square, "exponent")[large] - 2 * log(mean[large])
  ) -
    1
  deviation <- ifelse(inside & mean > 0, mean * sqrt(pmax(excess, 0)), 0)
  close <- which(inside & excess < 1e-3)
  if (length(close) > 0L) {
    rows <- graph$rows
    from <- row_of_entries(rows)
    rows$value <- rows$value * pmin((mean[rows$to + 1L] - mean[from] + time[from])^2, 1e300)
    deviation[close] <- sqrt(solve_inside(graph, inside, cpp_row_sums(rows))$right[close])
  }
  replace(deviation, overflows, Inf)
}
