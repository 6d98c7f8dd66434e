#' Random and textbook chains
#'
#' * `random_chain()` draws each row uniformly from the distributions on its possible moves. It is
#'   always irreducible: a sparse one has a cycle through all its states.
#' * `birth_death_chain()` moves up or down a line, and stays put otherwise or where a move is
#'   blocked.
#' * `gamblers_ruin_chain()` wins or loses one unit until it has 0 or `goal`.
#' * `ehrenfest_chain()` counts the balls in one of two urns, when a random ball changes urn at each
#'   step.
#'
#' @inheritParams simulate.markov_chain
#' @param states The labels, or how many states there are. They are then numbered from 1.
#' @param degree For a sparse chain, the most moves from each state.
#' @param up,down The chance of each move: one number, or one for each state, by name or place.
#' @param goal The fortune at which the gambler stops.
#' @param p The chance of winning each bet.
#' @param balls The number of balls.
#' @return A [markov_chain]. The last two have states from `"0"`.
#' @examples
#' random_chain(c("a", "b", "c"), seed = 1)
#' stationary_distribution(birth_death_chain(5, up = 0.2, down = 0.4))
#' hitting_probability(gamblers_ruin_chain(10, p = 18 / 37), target = 10)
#' stationary_distribution(ehrenfest_chain(4))
#' @export
random_chain <- function(states, degree = NULL, seed = NULL) {
  states <- family_states(states)
  k <- length(states)
  degree <- check_whole(degree %||% k, "degree", min = 1, max = k)
  check_memory(48 * degree * k, "This chain")
  rows <- with_seed(seed, {
    rows <- if (degree == k) {
      list(start = k * 0:k, to = rep.int(seq_len(k) - 1L, k), value = rep.int(1, k^2))
    } else {
      cycle <- sample.int(k)
      to <- c(cycle[c(seq_len(k)[-1L], 1L)], sample.int(k, k * (degree - 1), replace = TRUE))
      rows_from_entries(rep.int(cycle, degree), to, rep.int(1, k * degree), k)
    }
    rows$value <- cpp_draw_tables(rows, rep.int(1, k), 1L, TRUE)
    rows
  })
  new_chain(states, row_shares(rows), sparse = degree < k)
}

family_states <- function(states) {
  check_given(missing(states), "states")
  if (!is.numeric(states) || length(states) != 1L) {
    return(check_states(states))
  }
  check_memory(200 * check_whole(states, "states", min = 1, max = 5e8), "This chain")
  as.character(seq_len(states))
}

#' @rdname random_chain
#' @export
birth_death_chain <- function(states, up, down) {
  states <- family_states(states)
  check_given(missing(up) || missing(down), if (missing(up)) "up" else "down")
  in_order <- function(p, arg) if (length(p) > 1L) by_name_if_named(p, states, arg) else p
  chain_on_line(states, in_order(up, "up"), in_order(down, "down"))
}

chain_on_line <- function(states, up, down) {
  k <- length(states)
  if (!all(c(length(up), length(down)) %in% c(1L, k))) {
    abort("`up` and `down` need one value, or one for each state.")
  }
  rows <- cpp_line_rows(check_weights(up, "up"), check_weights(down, "down"), k)
  if (!is.list(rows)) {
    abort("`up` and `down` sum to more than one at ", quoted(states[rows]), ".")
  }
  new_chain(states, rows, sparse = k > 1000L)
}

#' @rdname random_chain
#' @export
gamblers_ruin_chain <- function(goal, p = 0.5) {
  check_given(missing(goal), "goal")
  check_memory(200 * check_whole(goal, "goal", min = 1, max = 5e8), "This chain")
  playing <- c(0, rep(1, goal - 1), 0)
  p <- check_number(p, "p", max = 1)
  chain_on_line(as.character(0:goal), p * playing, (1 - p) * playing)
}

#' @rdname random_chain
#' @export
ehrenfest_chain <- function(balls) {
  check_given(missing(balls), "balls")
  check_memory(200 * check_whole(balls, "balls", min = 1, max = 5e8), "This chain")
  chain_on_line(as.character(0:balls), balls:0 / balls, 0:balls / balls)
}
