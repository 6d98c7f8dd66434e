# The order in which a schedule's chains come round.

# The `chains` and their `graphs`, and the `phase` and `labels` of each point of the cycle.
schedule_cycle <- function(schedule, season = NULL) {
  chains <- model_chains(schedule, "schedule")
  rule <- attr(schedule, "rule")
  check_takes_season(rule$season, !is.null(season))
  if (isFALSE(rule$repeats)) {
    abort("This schedule ends, so it has no cycle. To repeat it, give `season = \"step\"`.")
  }
  if (step_stride(schedule) > 1L) {
    check_unlagged(chains[[1L]], "cycle through every step")
  }
  points <- if (follows_calendar(schedule)) {
    year_cycle(schedule)
  } else if (rule$season == "column") {
    season <- season %||% seasons_in_turn(names(chains), rule$after)
    if (is.null(season)) {
      abort(
        "This schedule's seasons are not known to come in turn, for one step each. Give the ",
        "season of each step of the cycle, as in `season = rep(c(\"day\", \"night\"), c(16, 8))`."
      )
    }
    phase <- season_phases(schedule, season)
    if (length(phase) == 0L) {
      abort("`season` is empty.")
    }
    list(phase = phase, labels = names(chains)[phase])
  } else {
    list(phase = seq_along(chains), labels = names(chains))
  }
  c(points, list(chains = chains, graphs = chain_graphs(chains)))
}

# The cycle seen in the data, of which the order of the labels says nothing. NULL if there is none.
seasons_in_turn <- function(labels, after) {
  following <- match(after[labels], labels)
  # Data that go round just once never show the move back to their first season.
  unseen <- which(is.na(following))
  if (length(unseen) == 1L) {
    following[unseen] <- setdiff(seq_along(labels), following)[1L]
  }
  turn <- rep(1L, length(labels))
  for (i in seq_along(labels)[-1L]) {
    turn[i] <- following[turn[i - 1L]]
  }
  closes <- identical(following[turn[length(turn)]], 1L)
  if (closes && anyDuplicated(turn) == 0L) labels[turn]
}

year_cycle <- function(schedule) {
  rule <- attr(schedule, "rule")
  origin <- common_year
  if (inherits(rule$origin, "POSIXct") && is.numeric(rule$step)) {
    origin <- as.POSIXct(format(common_year), "UTC")
  }
  if (is_in_months(rule$step) && isFALSE(is.na(rule$origin))) {
    origin <- same_place_in_year(rule$origin, rule$step, is.null(rule$mid_month))
  }
  span <- 365 / unit_days[[clock_name(origin)]]
  steps <- if (is.numeric(rule$step)) ceiling(span / rule$step) else 365
  attr(schedule, "rule")$origin <- origin
  year <- future_phases(schedule, steps, origin, NULL)
  # The cycle has the number of steps that comes nearest to a year.
  within <- seq_len(which.min(abs(as.double(year$time[-1L]) - as.double(origin) - span)))
  list(phase = year$phase[within], labels = substring(format(year$time[within]), 6L))
}

# Data at the end of each quarter, say, stay there: no other day has a chain that was fitted.
same_place_in_year <- function(origin, step, to_ends) {
  months <- min(12, round(step_in_days(step) / unit_days[["month"]]))
  month <- civil_dates(origin)$month
  first <- civil_dates(common_year)$month + month %% 12 %% months
  advance_time(.Date(local_days(origin)), first - month, "month", to_ends)
}
