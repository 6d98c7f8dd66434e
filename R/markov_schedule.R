#' Chains that change with time
#'
#' A schedule is a list of chains and a rule that says which drives each step. [fit_chain()] makes
#' one with `season =`, and `markov_schedule()` from matrices. [simulate()][simulate.markov_chain],
#' [state_probabilities()], [predict()][predict.markov_chain], [log_probability()],
#' [most_likely_path()], [fill_gaps()] and [expected_reward()] follow it.
#' Formulas for a chain that does not change refuse it; `x[["Jan"]]` gives one season's chain, and
#' `x[6:8]` a set of several (or of smooth seasons, a list).
#'
#' `periodic_distribution()` gives its long run: the distribution of the state at each point of the
#' cycle, once the start is forgotten, or on average over cycles if it never settles. A calendar's
#' cycle is a year of 365 days.
#'
#' @param chains A list of matrices, or chains of order 1, on the same states; or an array of
#'   from by to by chain.
#' @param season `"step"`, where the first chain drives the first step and the list repeats;
#'   `"month"`, for 12 chains; or `"quarter"`, for 4. By default the calendar's if the list is named
#'   by English months or `Q1` to `Q4`, else `"step"`. In a calendar, such names or numbers set the
#'   order. With no `season`, a list named by rising numbers, as ages and years are, does not
#'   repeat: a step past its end is an error.
#'
#'   In `periodic_distribution()`, for a schedule fitted on a column: the season of each step of the
#'   cycle. It is needed unless the data, in memory, went through the seasons in turn, a step each.
#' @param step For a calendar, how long a step is: `"day"`, `"weekday"`, `"week"`, `"month"` or
#'   `"quarter"`. By default that of the schedule or the dated fits given, or else a day.
#' @inheritParams markov_chain
#' @param schedule A schedule. One by step cycles through its chains in order.
#' @return
#' * `markov_schedule()`: a `markov_schedule`, which is a named list of chains.
#' * `periodic_distribution()`: a matrix with a column for each state, and a row for each point of
#'   the cycle, after its step.
#' @examples
#' night <- rbind(c(0.9, 0.1), c(0.6, 0.4))
#' day <- rbind(c(0.3, 0.7), c(0.1, 0.9))
#' shifts <- markov_schedule(list(night = night, day = day), states = c("idle", "busy"))
#' simulate(shifts, seed = 1, steps = 8, from = "idle")
#' periodic_distribution(shifts)
#' @order 1
#' @export
markov_schedule <- function(chains, season = NULL, step = NULL, states = NULL, initial = NULL) {
  check_given(missing(chains), "chains")
  if (isS4(chains) && is_markovchain(chains)) {
    abort("`chains` is from the markovchain package. Use `as_markov_chain()`.")
  }
  if (is.numeric(chains) && length(dim(chains)) == 3L) {
    chains <- asplit(unclass(chains), 3L)
    attributes(chains) <- list(names = names(chains))
  }
  if (
    !is.list(chains) ||
      length(chains) == 0L ||
      (is.object(chains) && !inherits(chains, c("markov_set", "markov_schedule")))
  ) {
    abort("`chains` must be a list of chains or matrices.")
  }
  labels <- names(chains)
  rule <- attr(chains, "rule")
  if (identical(rule$season, "column")) {
    labels <- seasons_in_turn(labels, rule$after) %||% labels
    chains <- .subset(chains, labels)
  }
  is_new_rule <- !follows_calendar(chains) || !identical(season %||% rule$season, rule$season)
  if (is_new_rule) {
    repeats <- !is.null(season) || (rule$repeats %||% !are_numbered(labels))
    spelled <- Filter(function(kind) !is.null(spelled_places(labels, kind)), c("month", "quarter"))
    season <- check_choice(
      season %||% c(spelled, "step")[1L],
      "season",
      c("step", "month", "quarter")
    )
    rule <- list(season = season, step = "day", repeats = repeats)
    if (season != "step") {
      chains <- unclass(chains)[calendar_places(labels, length(chains), season)]
      labels <- calendar_seasons[[season]]
    }
  }
  members <- read_members(chains, states)
  settings <- shared_settings(members)
  if (!is.null(step)) {
    rule$step <- check_choice(step, "step", calendar_steps)
    if (rule$season != "step") {
      kept <- attr(settings$step, "max_gap")
      settings$step <- if (!isTRUE(settings$lag > 1)) structure(rule$step, max_gap = kept)
    }
  } else if (is_new_rule && rule$season != "step") {
    rule <- utils::modifyList(rule, as.list(fitted_calendar_step(members)))
  }
  first <- with_states(members[[1L]], states %||% members[[1L]]$states)
  initial <- start_distribution(first, initial, "initial")
  rows <- lapply(members, function(chain) {
    if (identical(chain$states, first$states)) chain$rows else with_states(chain, first$states)$rows
  })
  members <- with_fields(
    list(structure(new_chain(first$states, rows[[1L]], initial), settings = settings)),
    rows = rows,
    sparse = lapply(members, .subset2, "sparse"),
    unknown = lapply(rows, empty_rows)
  )
  new_markov_schedule(members, check_states(labels %||% seq_along(members), "names(chains)"), rule)
}

# Numbered chains may be ages or years, which do not come round again.
are_numbered <- function(labels) {
  numbers <- strtoi(sub("[-+].*", "", labels), 10L)
  length(numbers) > 1L && isTRUE(all(diff(numbers) > 0L))
}

# The settings that the fits among `chains` agree on, and their longest lag. NULL with no fits.
shared_settings <- function(chains) {
  settings <- lapply(chains, data_settings)
  if (all(lengths(settings) == 0L)) {
    return(NULL)
  }
  agreed <- function(field) {
    values <- unique(lapply(settings[lengths(settings) > 0L], .subset2, field))
    if (length(values) == 1L) values[[1L]]
  }
  fields <- c("step", "opening", "closing", "absorbing")
  shared <- lapply(named(fields, fields), agreed)
  # Fits that differ only in `max_gap` still share their step.
  steps <- unique(gather_field(settings, "step"))
  shared$step <- shared$step %||% if (length(steps) == 1L) steps
  shared$lag <- utils::head(sort(gather_field(settings, "lag"), decreasing = TRUE), 1L)
  Filter(length, shared)
}

# The fields of a rule that say how far one step of the fits among `chains` goes. None if they had
# no dates. With steps in seconds, the missing origin says that times are date-times.
fitted_calendar_step <- function(chains) {
  steps <- unique(lapply(chains, function(chain) {
    settings <- data_settings(chain)
    several_steps(step_from_text(settings$step, .POSIXct(0)), settings$lag %||% 1)
  }))
  steps <- Filter(Negate(is.null), steps)
  if (length(steps) > 1L) {
    days <- vapply(steps, step_in_days, 0)
    if (!isTRUE(max(days) < 1.001 * min(days))) {
      shown <- vapply(steps, describe_step, "", .POSIXct(0))
      abort("The fits have different steps: ", quoted(shown), ". Give `step =`.")
    }
  }
  if (length(steps) > 0L) {
    c(
      list(step = steps[[1L]]),
      if (is.numeric(steps[[1L]])) list(origin = .POSIXct(NA_real_, "UTC"))
    )
  }
}

# The place among `labels` of each month or quarter, or NULL if they do not name them all.
spelled_places <- function(labels, kind) {
  wanted <- tolower(calendar_seasons[[kind]])
  if (length(labels) != length(wanted)) {
    return(NULL)
  }
  words <- if (kind == "month") paste0(wanted, "t?|", tolower(month.name)) else wanted
  places <- lapply(paste0("(^|[^a-z])(", words, ")($|[^a-z])"), grep, tolower(labels))
  if (all(lengths(places) == 1L) && anyDuplicated(places) == 0L) unlist(places)
}

calendar_places <- function(labels, count, kind) {
  wanted <- calendar_seasons[[kind]]
  if (count != length(wanted)) {
    abort("`season = \"", kind, "\"` needs ", length(wanted), " chains.")
  }
  numbered <- match(seq_len(count), strtoi(gsub("\\d{4}|\\D", "", labels), 10L))
  places <- spelled_places(labels, kind) %||% if (!anyNA(numbered)) numbered
  # Names that were sorted as text say nothing of the calendar's order.
  if (is.null(places) && !is.null(labels) && !is.unsorted(labels)) {
    abort("Name `chains` ", quoted(wanted), ", or put them in that order and `unname()` them.")
  }
  places %||% seq_len(count)
}

# Reading labels costs most, so it is done once for matrices that have the first one's.
read_members <- function(chains, states) {
  read <- function(x) {
    if (is.object(x) && !is.data.frame(x) && !inherits(x, "Matrix")) {
      check_first_order(check_chain(as_markov_chain(x), "chains"), "markov_schedule")
    } else {
      markov_chain(x, states)
    }
  }
  chains <- unclass(chains)
  model <- chains[[1L]]
  first <- read(model)
  in_order <- is.matrix(model) &&
    !has_origins_in_columns(model) &&
    all(vapply(dimnames(model), function(side) is.null(side) || identical(side, first$states), NA))
  others <- lapply(chains[-1L], function(x) {
    rows <- if (in_order && is.double(x) && identical(attributes(x), attributes(model))) {
      rows_from_dense(x)
    }
    clean <- !is.null(rows) &&
      cpp_all_positive(rows$value) &&
      all(abs(cpp_row_sums(rows) - 1) <= 1e-14)
    if (clean) `[[<-`(first, "rows", rows) else read(x)
  })
  c(list(first), others)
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
