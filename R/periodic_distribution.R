#' @rdname markov_schedule
#' @export
periodic_distribution <- function(schedule, season = NULL) {
  check_given(missing(schedule), "schedule")
  if (!inherits(schedule, "markov_schedule")) {
    abort("`schedule` must be a schedule, not ", describe(schedule), ".")
  }
  cycle <- schedule_cycle(schedule, season)
  first <- cycle$chains[[1L]]
  result <- cycle_laws(cycle, node_states(first), length(first$states))
  dimnames(result) <- list(cycle$labels, first$states)
  result
}

# For each point of the cycle, the long-run mass in each of `columns` groups of nodes.
cycle_laws <- function(cycle, column_of, columns, unrolled = unroll_cycle(cycle)) {
  n <- length(column_of)
  size <- length(cycle$phase)
  laws <- if (n >= max(16, 600 / size)) {
    cpp_cycle_laws(cycle$graphs, cycle$phase, column_of, columns)
  }
  if (!is.null(laws)) {
    return(laws)
  }
  product <- if (is_worth_multiplying(cycle, n)) cpp_cycle_product(cycle$graphs, cycle$phase)
  if (is.null(product)) {
    whole <- only_law(unrolled)
    mass <- matrix(whole$mass[seq_len(unrolled$nodes)] * size, ncol = size)
    return(with_error_bound(t(rowsum(mass, column_of)), whole$error_bound))
  }
  last <- only_law(list(rows = rows_from_dense(t(product)), nodes = n))
  laws <- forecast(
    cycle$chains,
    cycle$graphs,
    c(1L, cycle$phase),
    vector_as_row(last$mass),
    as.double(seq_len(size)),
    column_of,
    columns
  )
  with_error_bound(laws, last$error_bound)
}

# A short cycle is cheaper to unroll. So is a long walk on a line, which then makes a plane grid.
is_worth_multiplying <- function(cycle, n) {
  if (n <= 100L) {
    return(TRUE)
  }
  products <- sum(1 + 1.5 * log2(rle(cycle$phase)$lengths))
  if (n > 10 * length(cycle$phase) || products * n^3 > 1e12) {
    return(FALSE)
  }
  graph <- cycle$graphs[[1L]]
  max(tabulate(cpp_distances(graph, which.max(row_degrees(graph$rows)), NULL))) > 8L
}

only_law <- function(graph) {
  # Wide laws have a relative bound, which holds for each time's share too.
  laws <- cpp_stationary(graph, TRUE)
  if (sum(laws$closed) != 1L) {
    abort("The long run of this schedule depends on its start. Use `state_probabilities()`.")
  }
  list(mass = from_wide(laws$mass), error_bound = laws$error_bound)
}

# The chain on pairs of time and node does not change, so the one solver takes it.
unroll_cycle <- function(cycle) {
  chains <- cycle$chains
  n <- node_count(chains[[1L]])
  size <- length(cycle$phase)
  after <- c(seq_len(size)[-1L], 1L)
  unrolled <- join_in_turn(cycle$graphs, cycle$phase[after], after, n)
  entered <- reached_from(
    unrolled,
    (size - 1L) *
      n +
      which(
        chains[[1L]]$initial > 0 &
          has_row(chains[[cycle$phase[1L]]])[seq_along(chains[[1L]]$states)]
      )
  )
  unknown <- which(!has_row(unrolled) & (entered | !any(entered)))[1L] - 1L
  if (!is.na(unknown)) {
    abort_unknown_phase(chains, unknown %% n + 1L, cycle$phase[after[unknown %/% n + 1L]])
  }
  unrolled
}

# One graph, whose block t of `n` nodes moves by graph `phase[t]` to block `after[t]`. The blocks'
# hubs follow them all.
join_in_turn <- function(graphs, phase, after, n) {
  rows <- lapply(graphs, .subset2, "rows")
  entries <- lengths(lapply(rows, .subset2, "to"))[phase]
  hubs <- lengths(lapply(rows, .subset2, "start"))[phase] - 1L - n
  check_memory(40 * length(phase) * (n + max(entries)), "A whole cycle")
  nodes <- length(phase) * n
  joined <- bind_rows(rows[phase])
  shift <- rep.int((after - 1L) * n, entries)
  if (any(hubs > 0L)) {
    jumps <- which(joined$to >= n)
    shift[jumps] <- rep.int(nodes - n + cumsum(hubs) - hubs, entries)[jumps]
    joined <- take_rows(
      replace(joined, "to", list(joined$to + shift)),
      order(sequence(n + hubs) > n)
    )
  } else {
    joined$to <- joined$to + shift
  }
  list(nodes = nodes, rows = joined)
}
