#' Chains that change with time
#'
#' A schedule is a list of chains and a rule that says which drives each step. [fit_chain()] makes
#' one with `season =`, and `markov_schedule()` from matrices. [simulate()][simulate.markov_chain],
#' [state_probabilities()], [predict()][predict.markov_chain], [log_probability()],
#' [most_likely_path()] and [fill_gaps()] follow it. Formulas for a chain that does not change
#' refuse it; `x[["Jan"]]` gives one season's chain.
#'
#' `periodic_distribution()` gives its long run: the distribution of the state at each point of the
#' cycle, once the start is forgotten. A calendar's cycle is a year of 365 days.
#'
#' @param chains A list of chains or matrices on the same states.
#' @param season `"step"`, where the first chain drives the first step and the list repeats;
#'   `"month"`, for 12 chains; or `"quarter"`, for 4. By default the calendar's if the list is named
#'   `Jan` to `Dec` or `Q1` to `Q4`, else `"step"`.
#' @param step For a calendar, how long a step is: `"day"`, `"weekday"`, `"week"`, `"month"` or
#'   `"quarter"`.
#' @inheritParams markov_chain
#' @param schedule A schedule. One by step or by a column cycles through its chains in order.
#' @return A `markov_schedule`; a matrix with a row for each point of the cycle, after its step.
#' @examples
#' night <- rbind(c(0.9, 0.1), c(0.6, 0.4))
#' day <- rbind(c(0.3, 0.7), c(0.1, 0.9))
#' shifts <- markov_schedule(list(night = night, day = day), states = c("idle", "busy"))
#' simulate(shifts, seed = 1, steps = 8, from = "idle")
#' periodic_distribution(shifts)
#' @export
markov_schedule <- function(chains, season = NULL, step = "day", states = NULL, initial = NULL) {
  check_given(missing(chains), "chains")
  if (
    !is.list(chains) ||
      length(chains) == 0L ||
      (is.object(chains) && !inherits(chains, c("markov_set", "markov_schedule")))
  ) {
    abort("`chains` must be a list of chains or matrices.")
  }
  labels <- names(chains)
  spelled <- vapply(calendar_seasons[1:2], setequal, NA, labels)
  season <- check_choice(
    season %||% c(names(which(spelled)), "step")[1L],
    "season",
    c("step", "month", "quarter")
  )
  if (season != "step") {
    wanted <- calendar_seasons[[season]]
    if (length(chains) != length(wanted)) {
      abort("`season = \"", season, "\"` needs ", length(wanted), " chains.")
    }
    if (spelled[[season]]) {
      chains <- unclass(chains)[wanted]
    }
    labels <- wanted
  }
  members <- lapply(chains, function(x) {
    if (is.object(x) && !is.data.frame(x) && !inherits(x, "Matrix")) {
      check_first_order(as_markov_chain(x), "markov_schedule")
    } else {
      markov_chain(x, states)
    }
  })
  first <- with_states(members[[1L]], states %||% members[[1L]]$states)
  initial <- start_distribution(first, initial, "initial")
  members <- lapply(members, function(chain) {
    rows <- if (identical(chain$states, first$states)) {
      chain$rows
    } else {
      with_states(chain, first$states)$rows
    }
    new_chain(first$states, rows, initial, sparse = chain$sparse)
  })
  rule <- list(season = season, step = check_choice(step, "step", calendar_steps), repeats = TRUE)
  new_markov_schedule(members, check_states(labels %||% seq_along(members), "names(chains)"), rule)
}

# The chain with its states in another order.
with_states <- function(chain, states) {
  states <- check_states(states)
  if (identical(states, chain$states)) {
    return(chain)
  }
  if (!setequal(states, chain$states)) {
    abort(
      "The chains must have the same states, but only some have ",
      quoted(c(setdiff(states, chain$states), setdiff(chain$states, states))),
      "."
    )
  }
  table <- list(
    rows = explicit_rows(chain),
    row_labels = chain$states,
    column_labels = chain$states,
    states = states
  )
  new_chain(states, square_rows(table), chain$initial[match(states, chain$states)])
}

new_markov_schedule <- function(members, labels, rule) {
  new_collection(members, labels, "markov_schedule", rule)
}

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
  result <- t(rowsum(matrix(whole$mass * size, ncol = size), node_states(first)))
  dimnames(result) <- list(whole$labels, first$states)
  with_error_bound(result, size * whole$error_bound)
}

# The chain on pairs of time and node does not change, so the one solver takes it. Returns that
# `graph`, its stationary `mass`, and the `labels` of the times.
unroll_schedule <- function(schedule) {
  chains <- model_chains(schedule, "schedule")
  cycle <- schedule_cycle(schedule)
  n <- node_count(chains[[1L]])
  size <- length(cycle$phase)
  rows <- lapply(chains, .subset2, "rows")
  if (any(lengths(lapply(rows, .subset2, "start")) > length(chains[[1L]]$states) + 1L)) {
    rows <- lapply(chains, cpp_explicit_rows, TRUE)
  }
  entries <- lengths(lapply(rows, .subset2, "to"))
  check_memory(40 * size * (n + max(entries)), "A whole cycle")
  after <- c(seq_len(size)[-1L], 1L)
  unrolled <- list(nodes = size * n, rows = bind_rows(rows[cycle$phase[after]]))
  unrolled$rows$to <- unrolled$rows$to + rep.int((after - 1L) * n, entries[cycle$phase[after]])
  entered <- reached_from(
    unrolled,
    (size - 1L) *
      n +
      which(
        chains[[1L]]$initial > 0 &
          has_row(chains[[cycle$phase[1L]]])[seq_along(chains[[1L]]$states)]
      )
  )
  unknown <- which(!has_row(unrolled) & entered)[1L] - 1L
  if (!is.na(unknown)) {
    abort_unknown_phase(chains, unknown %% n + 1L, cycle$phase[after[unknown %/% n + 1L]])
  }
  laws <- cpp_stationary(unrolled, FALSE)
  if (sum(laws$closed) != 1L) {
    abort("The long run of this schedule depends on its start. Use `state_probabilities()`.")
  }
  list(graph = unrolled, mass = laws$mass, labels = cycle$labels, error_bound = laws$error_bound)
}

schedule_cycle <- function(schedule) {
  rule <- attr(schedule, "rule")
  if (rule$season %in% c("step", "column")) {
    return(list(phase = seq_along(schedule), labels = names(schedule)))
  }
  origin <- as.Date("2001-01-01")
  if (inherits(rule$origin, "POSIXct") && is.numeric(rule$step)) {
    origin <- as.POSIXct("2001-01-01", "UTC")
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
