# The slow factor, fitted by moments.

# Fewer years than this say too little about their variance.
fewest_years <- 8L

# The slow factor can only add variance. So the first candidate gives way to one with less, if its
# years already vary more than the record's.
choose_family <- function(candidates, years, threshold) {
  if (length(candidates) == 1L || sum(years$usable) < fewest_years) {
    return(candidates[[1L]])
  }
  excess <- function(station) {
    daily <- annual_moments(station, threshold)$variance
    sqrt(daily * years$inflation / stats::var(years$totals, na.rm = TRUE))
  }
  first <- excess(candidates[[1L]])
  candidates[[1L + isTRUE(first > 1.05 && excess(candidates[[2L]]) < first)]]
}

fit_variation <- function(station, years, threshold) {
  none <- list(spread = 0, persistence = 0)
  n <- sum(years$usable)
  if (n < fewest_years) {
    return(none)
  }
  moments <- annual_moments(station, threshold)
  totals <- years$totals
  observed <- stats::var(totals, na.rm = TRUE)
  daily <- moments$variance * years$inflation
  if ((n - 1) * observed / daily <= stats::qchisq(0.8, n - 1)) {
    return(none)
  }
  centred <- totals - mean(totals, na.rm = TRUE)
  products <- centred[-1L] * centred[-length(totals)]
  lagged <- sum(products, na.rm = TRUE) / (sum(!is.na(products)) + 1)
  candidates <- lapply(c(0.7, 0.8, 0.85, 0.9, 0.93, 0.96), function(persistence) {
    # Persistent years vary less around their own mean than around the true one.
    shortfall <- function(spread) {
      between <- slow_covariance(moments, spread, persistence, 1L) / (1 - persistence^12)
      daily + slow_covariance(moments, spread, persistence) - 2 * between / n - observed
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

# The record's calendar years. Those `usable` for a total are the complete ones or, if they are few,
# those whose known days usually bring a `share` of at least 80% of a year's rain. Scaling these up
# multiplies the variance of the days by `inflation`.
record_years <- function(mm, month) {
  place <- month - 12L * (month[1L] %/% 12L) + 1L
  size <- 12L * ((place[length(place)] + 11L) %/% 12L)
  days <- matrix(diff(cpp_first_of_month(month[1L] - place[1L] + 1 + 0:size)), 12L)
  years <- list(year = (place + 11L) %/% 12L)
  if (anyNA(mm)) {
    place <- place[!is.na(mm)]
    mm <- mm[!is.na(mm)]
  }
  known <- matrix(tabulate(place, size), 12L)
  amounts <- matrix(sum_by(mm, place, size), 12L)
  # A month that was never observed gets the rain of the others.
  usual <- ifelse(rowSums(known) > 0, rowSums(amounts) / rowSums(known), mean(mm)) + 1e-9
  years$share <- colSums(known * usual) / colSums(days * usual)
  complete <- colSums(known) == colSums(days)
  years$usable <- if (sum(complete) >= 20L) {
    complete
  } else {
    years$share >= 0.8 & colSums(known) >= 0.8 * colSums(days)
  }
  years$inflation <- mean(1 / years$share[years$usable])
  years$totals <- ifelse(years$usable, colSums(amounts) / years$share, NA)
  years
}

# The mean and variance of a year's total without the slow factor, and its mean number of wet days.
# Of the excess over the threshold, the mean in each month and the variance of the year's.
annual_moments <- function(station, threshold) {
  chains <- model_chains(station$occurrence)
  graphs <- chain_graphs(chains)
  date <- civil_dates(common_year + -1:364)
  month <- date$month[-1L] %% 12L + 1L
  start <- settled_nodes(station$occurrence, chains, as.double(common_year) - 1, graphs)
  excess <- excess_moments(station$amounts)
  moments <- function(base) {
    cpp_total_moments(
      graphs,
      rain_phases(station$occurrence, date),
      start,
      which(node_states(chains[[1L]]) == 2L),
      (base + excess$mean)[month],
      (base^2 + 2 * base * excess$mean + excess$square)[month]
    )
  }
  total <- moments(threshold)
  list(
    mean = total$mean,
    variance = total$variance,
    wet_days = sum(total$chances),
    monthly = sum_by(total$chances, month, 12L) * excess$mean,
    excess_variance = (if (threshold > 0) moments(0) else total)$variance
  )
}

# What the slow factor adds to the covariance of annual totals `lag` years apart. It also stretches
# the scatter of each month's excess, taken here as all of the year's.
slow_covariance <- function(moments, spread, persistence, lag = 0L) {
  apart <- abs(outer(1:12, 1:12 + 12L * lag, "-"))
  sum(outer(moments$monthly, moments$monthly) * expm1(spread^2 * persistence^apart)) +
    (lag == 0L) * expm1(spread^2) * moments$excess_variance
}
