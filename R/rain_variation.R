# The slow factor, fitted by moments.

# Fewer complete years than this say too little about their variance.
fewest_years <- 8L

# The slow factor can only add variance. So the first candidate gives way to one with less, if its
# years already vary more than the record's.
choose_family <- function(candidates, totals, threshold) {
  if (length(candidates) == 1L || sum(!is.na(totals)) < fewest_years) {
    return(candidates[[1L]])
  }
  excess <- function(station) {
    sqrt(annual_moments(station, threshold)$variance) / stats::sd(totals, na.rm = TRUE)
  }
  first <- excess(candidates[[1L]])
  candidates[[1L + isTRUE(first > 1.05 && excess(candidates[[2L]]) < first)]]
}

fit_variation <- function(station, totals, threshold) {
  none <- list(spread = 0, persistence = 0)
  n <- sum(!is.na(totals))
  if (n < fewest_years) {
    return(none)
  }
  moments <- annual_moments(station, threshold)
  observed <- stats::var(totals, na.rm = TRUE)
  if ((n - 1) * observed / moments$variance <= stats::qchisq(0.8, n - 1)) {
    return(none)
  }
  centred <- totals - mean(totals, na.rm = TRUE)
  lagged <- sum(centred[-1L] * centred[-length(totals)], na.rm = TRUE) / n
  candidates <- lapply(c(0.7, 0.8, 0.85, 0.9, 0.93, 0.96), function(persistence) {
    # Persistent years vary less around their own mean than around the true one.
    shortfall <- function(spread) {
      between <- slow_covariance(moments, spread, persistence, 1L) / (1 - persistence^12)
      moments$variance + slow_covariance(moments, spread, persistence) - 2 * between / n - observed
    }
    spread <- if (shortfall(1.5) < 0) 1.5 else stats::uniroot(shortfall, c(0, 1.5), tol = 1e-4)$root
    list(spread = spread, persistence = persistence)
  })
  misses <- vapply(
    candidates,
    function(fit) abs(slow_covariance(moments, fit$spread, fit$persistence, 1L) - lagged),
    0
  )
  candidates[[which.min(misses)]]
}

# Which calendar years can be totalled: the complete ones or, if they are few, the nearly complete.
usable_years <- function(known, month) {
  year <- month %/% 12L - month[1L] %/% 12L + 1L
  first <- cpp_first_of_month(12 * (month[1L] %/% 12L + 0:max(year)))
  absent <- diff(first) - tabulate(year[known], max(year))
  list(
    year = year,
    usable = absent <= if (sum(absent == 0) >= 20L) 0 else 10,
    days = diff(first),
    absent = absent
  )
}

# A total for each calendar year, NA if it is not usable. Missing days get the year's mean.
annual_totals <- function(mm, month, years = usable_years(!is.na(mm), month)) {
  totals <- sum_by(if (anyNA(mm)) replace(mm, is.na(mm), 0) else mm, years$year, length(years$days))
  ifelse(years$usable, totals * years$days / (years$days - years$absent), NA)
}

# The mean and variance of a year's total without the slow factor, its mean number of wet days, and
# the mean excess over the threshold in each month.
annual_moments <- function(station, threshold) {
  chains <- model_chains(station$occurrence)
  # The chain runs for a while first, to forget how it began.
  lead <- 62L
  date <- civil_dates(common_year + -lead:364)
  month <- date$month[-seq_len(lead)] %% 12L + 1L
  excess <- excess_moments(station$amounts)
  total <- cpp_total_moments(
    chain_graphs(chains),
    rain_phases(station$occurrence, date),
    start_distribution(chains[[1L]], "dry"),
    which(node_states(chains[[1L]]) == 2L),
    lead,
    (threshold + excess$mean)[month],
    (threshold^2 + 2 * threshold * excess$mean + excess$square)[month]
  )
  list(
    mean = total$mean,
    variance = total$variance,
    wet_days = sum(total$chances),
    monthly = sum_by(total$chances, month, 12L) * excess$mean
  )
}

# What the slow factor adds to the covariance of annual totals `lag` years apart. It also stretches
# each month's own scatter, taken here as all of the daily model's variance.
slow_covariance <- function(moments, spread, persistence, lag = 0L) {
  apart <- abs(outer(1:12, 1:12 + 12L * lag, "-"))
  sum(outer(moments$monthly, moments$monthly) * expm1(spread^2 * persistence^apart)) +
    (lag == 0L) * expm1(spread^2) * moments$variance
}

rain_phases <- function(occurrence, date) {
  if (inherits(occurrence, "markov_schedule")) {
    date_seasons(date, attr(occurrence, "rule")$season)
  }
}
