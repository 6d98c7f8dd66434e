#' @rdname markov_schedule
#' @export
periodic_distribution <- function(schedule) {
  check_given(missing(schedule), "schedule")
  if (!inherits(schedule, "markov_schedule")) {
    abort("`schedule` must be a schedule, not ", describe(schedule), ".")
  }
  first <- model_chains(schedule, "schedule")[[1L]]
  whole <- unroll_schedule(schedule)
  size <- length(whole$labels)
  result <- t(rowsum(
    matrix(whole$mass[seq_len(whole$graph$nodes)] * size, ncol = size),
    node_states(first)
  ))
  dimnames(result) <- list(whole$labels, first$states)
  with_error_bound(result, whole$error_bound)
}

# The chain on pairs of time and node does not change, so the one solver takes it. Returns that
# `graph`, its stationary `mass`, and the `labels` of the times.
unroll_schedule <- function(schedule) {
  chains <- model_chains(schedule, "schedule")
  if (identical(attr(schedule, "rule")$season, "step")) {
    check_unlagged(chains[[1L]], "cycle through every step")
  }
  cycle <- schedule_cycle(schedule)
  n <- node_count(chains[[1L]])
  size <- length(cycle$phase)
  after <- c(seq_len(size)[-1L], 1L)
  unrolled <- join_in_turn(chain_graphs(chains), cycle$phase[after], after, n)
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
  # Wide laws have a relative bound, which holds for each time's share too.
  laws <- cpp_stationary(unrolled, TRUE)
  if (sum(laws$closed) != 1L) {
    abort("The long run of this schedule depends on its start. Use `state_probabilities()`.")
  }
  list(
    graph = unrolled,
    mass = from_wide(laws$mass),
    labels = cycle$labels,
    error_bound = laws$error_bound
  )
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

schedule_cycle <- function(schedule) {
  rule <- attr(schedule, "rule")
  if (rule$season %in% c("step", "column")) {
    return(list(phase = seq_along(schedule), labels = names(schedule)))
  }
  origin <- common_year
  if (inherits(rule$origin, "POSIXct") && is.numeric(rule$step)) {
    origin <- as.POSIXct(format(common_year), "UTC")
  }
  steps <- if (is.numeric(rule$step)) {
    ceiling(365 * (if (inherits(origin, "Date")) 1 else 86400) / rule$step)
  } else {
    365
  }
  attr(schedule, "rule")$origin <- origin
  year <- future_phases(schedule, steps, origin, NULL)
  within <- local_days(year$time) <
    local_days(origin) + if (identical(rule$step, "week")) 364 else 365
  list(phase = year$phase[within], labels = substring(format(year$time[within]), 6L))
}
