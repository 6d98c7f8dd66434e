#' The estimate as the data grow
#'
#' Follows each transition's maximum-likelihood estimate through the data, in one pass. Sequences
#' are taken one after another.
#'
#' @inheritParams count_transitions
#' @param x Data in any shape that [as_state_sequences()] reads.
#' @param points At most this many evenly spaced points are reported; with fewer observations, each.
#'   If it is not given, they are also kept to about a million rows.
#' @return A data frame of class `estimate_path`, with a row for each point and each transition ever
#'   seen: `observations` and `n` (transitions) so far, any `time`, `from`, `to`, its `count` so
#'   far, and `estimate`, which is `NA` until `from` has been left.
#' @examples
#' path <- estimate_path(fort_collins, state = wet_days(mm), time = date, points = 5)
#' path[path$from == "dry" & path$to == "wet", ]
#' @export
estimate_path <- function(x, ..., order = 1, weights = NULL, points = 1000) {
  check_given(missing(x), "x")
  order <- as.integer(check_whole(order, "order", max = 53))
  view <- sequence_view(x, ...)
  total <- max(0, view$ends)
  most_rows <- if (missing(points)) 1e6 else Inf
  points <- min(total, check_whole(points, "points", min = 1, max = 1e7))
  ends <- round(seq_len(points) * (total / points))
  weights <- view_weights(rlang::enquo(weights), x, view)
  tallied <- tally_view(
    view,
    order,
    1,
    weights,
    rep.int(seq_len(points), increments(ends)),
    max(1, points)
  )
  moves <- bind_entries(lapply(tallied[c("cells", if (order == 0L) "margins")], cell_entries))
  moves <- subset_entries(moves, moves$to > 0L)
  if (length(moves$to) == 0L) {
    abort("`x` has no transitions.")
  }
  context <- index_values(moves$context * (order > 0L))
  cell <- pair_codes(context$codes, moves$to)
  stride <- max(1, ceiling(points * max(cell) / most_rows))
  ends <- ends[unique(pmin(stride * seq_len(points), points))]
  points <- length(ends)
  point <- ceiling((moves$part %||% 1L) / stride)
  check_memory(80 * points * max(cell), "An estimate for each point and transition (see `points`)")
  so_far <- function(codes) {
    n <- max(codes)
    sums <- sum_by(moves$value, (point - 1) * n + codes, points * n)
    matrix(stats::diffinv(sums, n)[-seq_len(n)], n)
  }
  leaders <- match(seq_len(max(cell)), cell)
  sizes <- so_far(context$codes)
  count <- so_far(cell)
  estimate <- as.vector(count / sizes[context$codes[leaders], , drop = FALSE])
  each <- function(x) rep(x, each = length(leaders))
  path <- new_data_frame(list(
    observations = each(ends),
    n = each(colSums(sizes)),
    time = if (!is.null(view$time)) each(view$time[ends]),
    from = rep.int(
      context_labels(context$values, tallied$states, order)[context$codes[leaders]],
      points
    ),
    to = rep.int(tallied$states[moves$to[leaders]], points),
    count = as.vector(count),
    estimate = replace(estimate, is.nan(estimate), NA)
  ))
  class(path) <- c("estimate_path", class(path))
  path
}
