# Wet-day amounts: a law for each month, as src/core/amounts.h draws it.

# A `family` and its `amounts` for each family allowed, the best by BIC first.
fit_amounts <- function(record, settings) {
  wet <- which(record$mm > dry_limit(settings$threshold))
  excess <- record$mm[wet] - settings$threshold
  season_of <- switch(settings$season, quarter = rep(1:4, each = 3L), none = rep(1L, 12L), 1:12)
  season <- season_of[record$month[wet] %% 12L + 1L]
  seasons <- max(season_of)
  sizes <- tabulate(season, seasons)
  by_season <- split(excess, new_factor(season, as.character(seq_len(seasons))))
  samples <- lapply(seq_len(seasons), function(own) {
    apart <- pmin((seq_len(seasons) - own) %% seasons, (own - seq_len(seasons)) %% seasons)
    within <- cumsum(sum_by(sizes, apart + 1L, seasons))
    nearest <- function(enough) {
      near <- apart < which(within >= min(enough, length(excess)))[1L]
      unlist(by_season[near], use.names = FALSE)
    }
    found <- index_values(nearest(30L))
    list(
      values = found$values,
      counts = as.double(tabulate(found$codes)),
      mean = mean(nearest(5L)),
      n = sizes[own]
    )
  })
  fitters <- list(gamma = fit_gamma, mixed_exponential = fit_mixed_exponential)
  fits <- lapply(fitters[settings$amounts %||% names(fitters)], function(fitter) {
    vapply(samples, fit_season, numeric(5L), fitter)
  })
  sizes <- c(gamma = 2, mixed_exponential = 3)[names(fits)]
  bic <- seasons * sizes * log(length(excess)) - 2 * vapply(fits, function(fit) sum(fit[5L, ]), 0)
  lapply(names(sort(bic)), function(family) {
    laws <- fits[[family]][, season_of]
    list(
      family = family,
      amounts = new_data_frame(list(
        month = month.abb,
        wet_days = vapply(samples, .subset2, 0L, "n")[season_of],
        mean = settings$threshold + vapply(samples, .subset2, 0, "mean")[season_of],
        shape = laws[1L, ],
        weight = laws[2L, ],
        scale = laws[3L, ],
        scale2 = laws[4L, ]
      ))
    )
  })
}

# Shape, weight, two scales, and the log-likelihood for the season's own share of the sample.
fit_season <- function(sample, fitter) {
  law <- fitter(sample$values, sample$counts)
  density <- function(scale) stats::dgamma(sample$values, law[1L], scale = scale)
  likelihood <- log(law[2L] * density(law[3L]) + (1 - law[2L]) * density(law[4L]) + 1e-300)
  average <- function(x) sum(x * sample$counts) / sum(sample$counts)
  c(law[1:2], law[3:4] * sample$mean / average(sample$values), sample$n * average(likelihood))
}

# Newton's method on log(shape) - digamma(shape) = log(mean) - mean(log). Equal amounts would send
# the shape to infinity, so it stops at about 50.
fit_gamma <- function(values, counts) {
  shares <- counts / sum(counts)
  mean <- sum(shares * values)
  gap <- max(log(mean) - sum(shares * log(values)), 0.01)
  shape <- (3 - gap + sqrt((gap - 3)^2 + 24 * gap)) / (12 * gap)
  for (round in 1:6) {
    shape <- shape - (log(shape) - digamma(shape) - gap) / (1 / shape - trigamma(shape))
  }
  c(shape, 1, mean / shape, mean / shape)
}

fit_mixed_exponential <- function(values, counts) {
  c(1, cpp_fit_mixed_exponential(values, counts))
}

# The mean and mean square of each month's excess.
excess_moments <- function(amounts) {
  mixed <- function(power) {
    amounts$weight * amounts$scale^power + (1 - amounts$weight) * amounts$scale2^power
  }
  list(mean = amounts$shape * mixed(1), square = amounts$shape * (amounts$shape + 1) * mixed(2))
}
