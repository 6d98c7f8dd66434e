#' Random walks on the unbounded lattice
#'
#' Each walk starts at the origin, and each step moves one unit along one axis.
#'
#' @inheritParams simulate.markov_chain
#' @param steps The number of steps.
#' @param dim The number of dimensions.
#' @param prob The chances of `"+x"`, `"-x"`, `"+y"`, `"-y"` and so on, in that order or by those
#'   names; in one dimension, that of +x will do. Equal by default.
#' @return A data frame of class `lattice_walk` with a row for each point: `sim`, `step`, and `x`,
#'   `y`, `z`, or past three dimensions `x1`, `x2` and so on.
#' @examples
#' lattice_walk(5, dim = 2, seed = 1)
#' lattice_walk(5, dim = 1, prob = 0.8, seed = 1)
#' @export
lattice_walk <- function(steps, dim = 1, nsim = 1, prob = NULL, seed = NULL) {
  steps <- check_steps(steps, max = .Machine$integer.max - 1)
  dim <- check_whole(dim, "dim", min = 1, max = 1000)
  nsim <- check_whole(nsim, "nsim", min = 1)
  points <- nsim * (steps + 1)
  check_memory(4 * points * (dim + 3), "These walks")
  check_row_count(points)
  axes <- if (dim <= 3) c("x", "y", "z")[seq_len(dim)] else paste0("x", seq_len(dim))
  directions <- paste0(c("+", "-"), rep(axes, each = 2L))
  if (identical(names(prob), "-x") && dim == 1) {
    prob <- c(prob, "+x" = max(0, 1 - check_weights(prob, "prob")))
  }
  if (length(prob) > 1L && !is.null(names(prob))) {
    if (!all(names(prob) %in% directions)) {
      abort("Name `prob` by the moves ", quoted(directions, 6L), ", or `unname()` it.")
    }
    prob <- state_vector(prob, directions, "prob")
  }
  prob <- check_weights(prob %||% rep(0.5 / dim, 2 * dim), "prob")
  if (dim == 1 && length(prob) == 1L) {
    prob <- c(prob, max(0, 1 - prob))
  }
  if (length(prob) != 2 * dim || abs(sum(prob) - 1) > 1e-6) {
    abort("`prob` must be ", 2 * dim, " chances that sum to one.")
  }
  # The moves are independent draws: a chain whose every row is `prob`.
  rows <- bind_rows(list(unit_rows(rep(2 * dim + 1, 2 * dim)), vector_as_row(prob / sum(prob))))
  chain <- new_chain(as.character(seq_along(prob)), rows)
  moves <- with_seed(seed, cpp_simulate(list(chain), NULL, 1L, nsim, steps, NULL))$codes
  coordinates <- lapply(named(seq_len(dim), axes), function(axis) {
    cpp_lattice_coordinate(moves, steps + 1, 2L * axis - 1L)
  })
  walks <- new_data_frame(c(
    list(
      sim = rep.int(seq_len(nsim), rep.int(steps + 1, nsim)),
      step = if (nsim == 1) 0:steps else rep.int(0:steps + 0L, nsim)
    ),
    coordinates
  ))
  class(walks) <- c("lattice_walk", class(walks))
  walks
}
