# The generator's chain of wet and dry days.

fit_occurrence <- function(wet, date, settings) {
  count <- function(order, season) {
    if (season == "none") {
      count_transitions(wet, order = order)
    } else {
      count_transitions(wet, time = date, step = "day", order = order, season = !!season)
    }
  }
  coarse <- if (settings$season == "smooth") "month" else settings$season
  pairs <- count(1, coarse)
  check_seasons_known(pairs)
  order <- settings$order %||% best_rain_order(count(3, coarse))
  fit <- function(order) {
    suppressMessages(fit_chain(
      if (order == 1 && coarse == settings$season) pairs else count(order, settings$season),
      prior = if (order > 0 && settings$season != "smooth") occurrence_prior(pairs) else 0,
      unseen = if (settings$season == "smooth") "pool" else "unknown",
      harmonics = 3
    ))
  }
  chain <- fit(order)
  if (length(gather_field(member_chains(chain), "unknown")) > 0L) {
    abort("No known day follows a wet day, or none a dry one. Give `order = 0`.")
  }
  # A handful of spells can make wet days seem to go on for weeks.
  if (is.null(settings$order) && order > 0 && tabulate(wet, 2L)[2L] < 200L) {
    independent <- fit(0)
    if (wet_days_a_year(chain) > 1.25 * wet_days_a_year(independent)) {
      inform(
        "With so few spells, order ",
        order,
        " would simulate too many wet days. Order 0 is used, so spells may be too short."
      )
      chain <- independent
    }
  }
  chain
}

# A few days would stand for the whole of their season.
check_seasons_known <- function(pairs) {
  sizes <- part_totals(count_parts(pairs))
  if (all(sizes == 0)) {
    abort("No two days in a row are known. The record must be daily.")
  }
  if (length(sizes) > 1L && any(sizes < 7)) {
    abort(
      "The record has under a week of days in a row in ",
      quoted(names(pairs)[sizes < 7], 12L),
      ". `season = ",
      if (length(sizes) == 12L && all(colSums(matrix(sizes, 3L)) >= 7)) {
        "\"quarter\""
      } else {
        "\"none\""
      },
      "` would give those days the rain of the others."
    )
  }
}

# One day after a wet one for each season, shared out as in the whole record. A season that is never
# dry turns wet at once, which needs only a trace of a count.
occurrence_prior <- function(pairs) {
  after_wet <- as.matrix(pairs)["wet", ] + 0.5
  parts <- count_parts(pairs)
  never_dry <- any(colSums(matrix(counts_after(parts, "cells", 2), 2L)) == 0)
  rbind(dry = c(dry = 0, wet = 1e-9 * never_dry), wet = after_wet / sum(after_wet))
}

rain_phases <- function(occurrence, date) {
  if (inherits(occurrence, "markov_schedule")) {
    date_seasons(date, attr(occurrence, "rule")$season)
  }
}

# The chance of each node on `day`, after a year in which the chain forgets that it began dry.
settled_nodes <- function(occurrence, chains, day, graphs = chain_graphs(chains)) {
  n <- node_count(chains[[1L]])
  phase <- rain_phases(occurrence, cpp_civil_dates(day - 365:0))
  as.vector(forecast(chains, graphs, phase, unit_rows(1L), 365, seq_len(n), n))
}

wet_days_a_year <- function(chain) {
  start <- if (follows_calendar(chain)) common_year - 61
  sum(state_probabilities(chain, 61:425, "dry", start)[, "wet"])
}

# On a short record, a parameter for each month costs more than BIC will pay even for strong
# persistence. So days are independent only if they also look so with the seasons pooled.
best_rain_order <- function(counts) {
  best <- function(counts) which.min(suppressMessages(select_order(counts))$BIC) - 1
  max(best(counts), min(1, best(pool_counts(counts))))
}
