# Moving distributions on in time: step by step, or by dense powers where that is cheaper.

# The mass in each of `columns` groups of nodes, by default the states: for each of `steps`, a row
# for each of the rows `starts`. See cpp_propagate().
forecast <- function(
  chains,
  graphs,
  phase,
  starts,
  steps,
  column_of = node_states(chains[[1L]]),
  columns = length(chains[[1L]]$states),
  removed = NULL
) {
  times <- if (is.unsorted(steps, strictly = TRUE)) sort(unique(steps)) else steps
  m <- row_count(starts)
  n <- length(column_of)
  # Single steps cannot see a move rarer than their rounding, and over so many that can matter.
  if (n > 5000L && times[length(times)] > 1e8) {
    abort(
      "On over 5,000 states or contexts, `steps` can be at most 1e8. For the long run, see ",
      "`limiting_distribution()`."
    )
  }
  # Above order 1 the states may be far fewer than the starts, and are stepped back instead. That
  # cannot skip ahead once the chain has settled.
  last <- times[length(times)]
  back <- is.null(phase) && is.null(removed) && m > 2 * columns && last <= 1000
  stepping <- (if (back) columns else m) * (length(graphs[[1L]]$rows$to) + 20) * last
  leaping <- if (is.null(phase) && n <= 5000L && stepping > 2e5) leap_costs(n, m, times)
  result <- if (any(leaping < stepping)) {
    leap(chains[[1L]], starts, times, which.min(leaping) - 1L, column_of, columns, removed)
  } else if (back) {
    check_known(chains[[1L]], graphs[[1L]], starts$to + 1L, steps = last)
    cpp_propagate_back(graphs[[1L]], starts, times, column_of, columns)
  } else {
    moved <- cpp_propagate(graphs, phase, starts, times, column_of, columns, removed)
    if (moved$unknown > 0L) {
      abort_unknown_phase(chains, moved$unknown, if (!is.null(phase)) moved$phase)
    }
    moved$mass
  }
  if (identical(times, steps)) result else result[in_blocks(match(steps, times), m), , drop = FALSE]
}

abort_unknown_phase <- function(chains, node, phase) {
  abort_unknown_row(chains[[1L]], node, if (length(phase) > 0L) names(chains)[phase])
}

# The places in the blocks `at`, each of `size`.
in_blocks <- function(at, size) {
  rep((at - 1L) * size, each = size) + seq_len(size)
}

# What leap() costs with 0, 1, 2, ... squarings, in entries of single steps.
leap_costs <- function(n, starts, times) {
  product <- function(rows) n^2 * pmax(1, rows / 8) + 2e4
  last <- times[length(times)]
  squarings <- 0:log2(last)
  carrying <- product(starts * pmin(length(times), 2^squarings))
  squarings *
    (product(n) + 40 * length(times)) +
    cumsum(carrying) +
    carrying * floor(last / 2^squarings) +
    20 * n * starts * length(times) +
    4 * product(1)
}

# All times share the squarings, and take each power that their binary digits call for. The last
# power is then applied over and over. What is removed moves to an extra, absorbing node.
leap <- function(chain, starts, times, squarings, column_of, columns, removed) {
  graph <- explicit_graph(chain)
  n <- graph$nodes
  m <- row_count(starts)
  check_known(chain, graph, starts$to + 1L, seq_len(n) %in% removed, max(times))
  check_memory(32 * n * (n + m * min(length(times), 2^squarings)), "These powers")
  gone <- union(chain$unknown, removed)
  rows <- replace_rows(graph$rows, gone, unit_rows(rep(n + 1L, length(gone))))
  power <- cpp_rows_to_dense(bind_rows(list(rows, unit_rows(n + 1L))), n + 1L)
  mass <- cpp_rows_to_dense(starts, n + 1L)
  # `mass` has a block of rows for each number of steps in `done`.
  done <- 0
  settled <- FALSE
  after <- function(steps) mass[in_blocks(match(steps, done), m), , drop = FALSE]
  for (stride in 2^(seq_len(squarings) - 1)) {
    wanted <- unique(modulo(times, 2 * stride))
    mass <- after(modulo(wanted, stride))
    ahead <- in_blocks(which(wanted >= stride), m)
    mass[ahead, ] <- cpp_product(mass[ahead, , drop = FALSE], power)
    done <- wanted
    if (!settled) {
      square <- stochastic_product(power, power)
      settled <- has_settled(power, square)
      power <- square
    }
  }
  leaps <- rle(floor(times / 2^squarings))
  totals <- Map(
    function(ahead, rest) {
      for (i in seq_len(if (settled) min(ahead, 1) else ahead)) {
        mass <<- cpp_product(mass, power)
      }
      sum_columns(after(rest), column_of, columns)
    },
    increments(leaps$values),
    split(modulo(times, 2^squarings), rep.int(seq_along(leaps$lengths), leaps$lengths))
  )
  do.call(rbind, totals)
}

sum_columns <- function(x, column_of, columns) {
  kept <- which(column_of > 0L)
  matrix(sum_by(x[, kept], in_blocks(column_of[kept], nrow(x)), nrow(x) * columns), nrow(x))
}
