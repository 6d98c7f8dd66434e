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
#' @order 1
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
