# The rule from time to season, for counting and for schedules.

leap_months <- c(31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

# The first day of a year of 365.
common_year <- as.Date("2001-01-01")

calendar_seasons <- list(
  month = month.abb,
  quarter = paste0("Q", 1:4),
  smooth = sprintf("%02d-%02d", rep(1:12, leap_months), sequence(leap_months))
)

# Days of the year are numbered as in a leap year, so that a date always has the same one.
day_of_year <- function(month, day) {
  as.integer(c(0, cumsum(leap_months))[month] + day)
}

# The season of each `date` from civil_dates().
date_seasons <- function(date, kind) {
  month <- date$month %% 12L + 1L
  switch(kind, month = month, quarter = (month + 2L) %/% 3L, smooth = day_of_year(month, date$day))
}

calendar_codes <- function(time, kind) {
  year <- list(month = rep(0:11, each = 31L), day = 1:31)
  cpp_look_up_dates(as_days(time), date_seasons(year, kind))
}

# The word that `season` gives, or NULL if it is a column.
season_word <- function(quo, columns, has_dates) {
  expr <- rlang::quo_get_expr(quo)
  if (is.symbol(expr) && !as.character(expr) %in% columns) {
    expr <- get0(as.character(expr), rlang::quo_get_env(quo))
  }
  is_word <- is_string(expr) && expr %in% c(names(calendar_seasons), "step")
  if (is_word && (has_dates || expr == "step" || !expr %in% columns)) expr
}

check_dated <- function(time, kind, hint = NULL) {
  if (!is_calendar(time)) {
    abort("`season = \"", kind, "\"` needs dates: give `time =` dates or date-times", hint, ".")
  }
}

# `codes` for each observation or sequence, their `labels`, and the `kind` of season.
eval_season <- function(quo, x, view) {
  if (rlang::quo_is_null(quo)) {
    return(NULL)
  }
  kind <- season_word(quo, if (is.data.frame(x)) names(x), is_calendar(view$time))
  if (is.null(kind)) {
    found <- eval_groups(quo, x, view, "season")
    return(if (!is.null(found)) c(found, kind = "column"))
  }
  if (kind == "step") {
    codes <- step_codes(view)
    return(list(codes = codes, labels = as.character(seq_len(max(1L, codes))), kind = kind))
  }
  check_dated(view$time, kind)
  list(codes = calendar_codes(view$time, kind), labels = calendar_seasons[[kind]], kind = kind)
}

# The season that comes a step after each in the data, by name. NA if some have several.
seasons_after <- function(season, view, lag) {
  codes <- per_observation(season$codes, view)
  seasons <- list(codes = codes, ends = view$ends, breaks = view$breaks, states = season$labels)
  cells <- tally_view(seasons, 1L, lag)$cells
  if (length(cells$to) > length(cells$context)) {
    return(NA_character_)
  }
  named(season$labels[cells$to + 1L], season$labels[cells$context - 1])
}

# The same for a sum of counts, from that of each part.
shared_seasons_after <- function(a, b) {
  both <- intersect(names(a), names(b))
  if (anyNA(c(a, b)) || any(a[both] != b[both])) NA_character_ else c(a, b[!names(b) %in% both])
}

# The step into each observation, missed steps included. A first state goes with step 1.
step_codes <- function(view) {
  position <- sequence_positions(view)
  if (length(view$breaks) > 0L) {
    period <- in_steps(view$time, view$step)
    position <- as.integer(round(period - period[seq_along(period) - position + 1L])) + 1L
  }
  position - (position > 1L)
}

# The chains of a schedule, or a list of the one chain.
model_chains <- function(model, arg = "chain") {
  check_given(missing(model), arg)
  if (!inherits(model, "markov_schedule")) {
    return(list(check_chain(model, arg)))
  }
  chains <- member_chains(model)
  season <- attr(model, "rule")$season
  check_intact(is_string(season), length(chains) == length(model))
  check_intact(!follows_calendar(model) || identical(names(model), calendar_seasons[[season]]))
  named(chains, names(model))
}

step_phases <- function(schedule, steps) {
  if (isTRUE(attr(schedule, "rule")$repeats)) {
    return((steps - 1L) %% length(schedule) + 1L)
  }
  if (max(0, steps) > length(schedule)) {
    abort(
      "The schedule has ",
      counted(length(schedule), "step"),
      ", but step ",
      big(max(steps)),
      " is needed. Steps count from 1, whatever their names. To repeat them, give ",
      "`season = \"step\"` to `markov_schedule()`."
    )
  }
  steps
}

# A schedule fitted by step has a chain for each observation, and a lag passes over some.
step_stride <- function(model) {
  rule <- attr(model, "rule")
  by_observation <- rule$season == "step" && !isTRUE(rule$repeats)
  if (by_observation) .subset2(model, 1L)$counts$lag %||% 1L else 1L
}

check_takes_season <- function(kind, is_given) {
  if (is_given && !identical(kind, "column")) {
    abort("`season` is only for a schedule whose seasons came from a column.")
  }
}

season_phases <- function(schedule, labels) {
  if (is.null(labels)) {
    abort("This schedule's seasons came from a column. Give them in `season =`.")
  }
  phase <- match(value_labels(labels, "season"), names(schedule))
  if (anyNA(phase)) {
    abort(
      "`season` has ",
      quoted(labels[is.na(phase)][1L]),
      ", not one of ",
      quoted(names(schedule)),
      "."
    )
  }
  phase
}

# The chain that drives the move into each observation of `view`; NULL for a plain chain.
observed_phases <- function(model, view, x, season) {
  kind <- attr(model, "rule")$season
  check_takes_season(kind, !rlang::quo_is_null(season))
  if (is.null(kind)) {
    NULL
  } else if (kind == "step") {
    step_phases(model, step_codes(view))
  } else if (kind == "column") {
    found <- eval_groups(season, x, view, "season")
    per_observation(season_phases(model, found$labels)[found$codes], view)
  } else {
    check_dated(view$time, kind)
    calendar_codes(view$time, kind)
  }
}

follows_calendar <- function(model) {
  isTRUE(attr(model, "rule")$season %in% names(calendar_seasons))
}

# In a schedule of steps, a history in `from` shows how many have been taken.
start_after <- function(model, from, start) {
  if (!is.null(start) || is.null(from) || !identical(attr(model, "rule")$season, "step")) {
    return(start)
  }
  first <- first_chain(model)
  is_history <- !is.list(from) && first$order > 1L && !is_distribution(from, first)
  taken <- if (is.list(from)) {
    unique(lengths(from)) - 1
  } else if (is_history) {
    length(from) - 1
  }
  if (length(taken) > 1L) {
    abort("The histories in `from` differ in length. Give the steps already taken as `start =`.")
  }
  if (isTRUE(taken > 0)) taken
}

# The `phase`, and any `time`, of positions 0 to `steps`. `start` is a date, or the steps so far.
# `origins` are several such starts, already checked, whose positions come one after another.
future_phases <- function(model, steps, start, season, origins = NULL) {
  rule <- attr(model, "rule")
  check_takes_season(rule$season, !is.null(season))
  if (is.null(rule)) {
    if (!is.null(start)) {
      abort("`start` is the date at which a schedule begins. For a first state, use `from`.")
    }
    return(NULL)
  }
  if (
    !is.null(start) && !follows_calendar(model) && !(rule$season == "step" && is.numeric(start))
  ) {
    abort(
      "This schedule has no dates. `start` can only be the number of steps already taken in a ",
      "schedule of steps. For a first state, use `from`."
    )
  }
  if (!is.finite(steps)) {
    abort("A schedule needs `steps`.")
  }
  check_memory(60 * steps * max(1L, length(origins)), "A season for each step")
  if (rule$season == "step") {
    done <- origins %||% if (is.numeric(start)) check_whole(start, "start", max = 1e9) else 0
    ahead <- seq_len(steps) * step_stride(model)
    phase <- step_phases(model, rep(as.integer(done), each = steps) + ahead)
    return(list(phase = c(rbind(1L, matrix(as.integer(phase), steps, length(done))))))
  }
  if (rule$season == "column") {
    phase <- season_phases(model, season)
    if (!length(phase) %in% c(1, steps)) {
      abort("`season` needs one value, or one for each of the ", big(steps), " steps.")
    }
    return(list(phase = c(1L, rep_len(phase, steps))))
  }
  if (identical(rule$step, "any")) {
    abort("This schedule was fitted to events, so its steps have no dates.")
  }
  if (is.null(origins %||% start)) {
    abort("This schedule follows the calendar. Give the date of step 0: `start = \"2030-01-01\"`.")
  }
  origin <- origins %||% read_date(start, "start")
  if (is.numeric(rule$step) && !identical(class(origin), class(rule$origin))) {
    origin <- if (inherits(origin, "Date")) {
      as.POSIXct(format(origin), attr(rule$origin, "tzone")[1L] %||% "")
    } else {
      .Date(local_days(origin))
    }
  }
  if (length(origin) > 1L) {
    origin <- rep(origin, each = steps + 1)
  }
  time <- advance_time(origin, 0:steps, rule$step, is.null(rule$mid_month))
  list(phase = calendar_codes(time, rule$season), time = time, step = rule$step)
}

read_date <- function(x, arg) {
  date <- if (is_string(x)) tryCatch(parse_time(x), fastmarkov_error = function(e) NULL) else x
  if (inherits(date, "POSIXlt")) {
    date <- as.POSIXct(date)
  }
  if (!is_calendar(date) || length(date) != 1L || !is.finite(date)) {
    abort("`", arg, "` must be one date, such as \"2030-01-01\".")
  }
  date
}
