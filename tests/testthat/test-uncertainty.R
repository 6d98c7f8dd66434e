test_that("a standard error settles at the binomial one", {
  withr::local_seed(25)
  fit <- fit_chain(as_transition_counts(by_rows(40, 10, 20, 0)))
  for (method in c("resample", "posterior")) {
    result <- uncertainty(fit, as.matrix, draws = 3000, method = method)
    expect_equal(result$std.error[result$term == "a->a"], 0.0566, tolerance = 0.05)
  }
})

test_that("the batched stationary law agrees with the loop and the delta method", {
  withr::local_seed(26)
  fit <- fit_chain(as_transition_counts(by_rows(900, 100, 500, 500)))
  delta <- sqrt(0.5^2 * 0.09 / 1000 + 0.1^2 * 0.25 / 1000) / 0.6^2
  for (statistic in list(stationary_distribution, function(x) stationary_distribution(x))) {
    expect_equal(uncertainty(fit, statistic, 2000)$std.error, c(delta, delta), tolerance = 0.06)
  }
})

test_that("failed draws are counted", {
  withr::local_seed(27)
  fit <- fit_chain(as_transition_counts(by_rows(9, 1, 1, 9)))
  for (statistic in list(stationary_distribution, function(x) stationary_distribution(x))) {
    expect_message(result <- uncertainty(fit, statistic, 2000), "failed in")
    expect_equal(attr(result, "failed") / 2000, 0.9^20, tolerance = 0.2)
  }
})

test_that("resampling sequences sees that they differ", {
  withr::local_seed(28)
  x <- lapply(stats::runif(40), function(p) stats::rbinom(200, 1, p))
  fit <- fit_chain(x, order = 0)
  share <- function(chain) as.matrix(chain)[1, 2]
  expect_equal(
    uncertainty(fit, share, 400, data = x)$std.error,
    stats::sd(sapply(x, mean)) / sqrt(40),
    tolerance = 0.15
  )
  expect_lt(uncertainty(fit, share, 100)$std.error, 0.01)
  expect_refusal(uncertainty(fit, share, data = x[-1]), "does not give this fit")
  paths <- rep(c("x > y > buy", "x", "y > buy", "x > buy"), 25)
  fit <- fit_chain(paths, split = " > ", start = "start", end = "lost", absorbing = "buy")
  converts <- function(chain) hitting_probability(chain, "buy")[["start"]]
  expect_equal(
    uncertainty(fit, converts, 300, data = paths, split = " > ")$std.error,
    sqrt(3 / 1600),
    tolerance = 0.15
  )
})

test_that("a weighted sequence is resampled as that many copies", {
  withr::local_seed(36)
  fit <- fit_chain(list(c(1, 1), c(1, 2)), weights = c(300, 700), absorbing = 2, end = NA)
  result <- uncertainty(
    fit,
    function(x) as.matrix(x)[1, 2],
    400,
    data = list(c(1, 1), c(1, 2)),
    weights = c(300, 700)
  )
  expect_equal(result$std.error, sqrt(0.21 / 1000), tolerance = 0.15)
})

test_that("a fit's own methods serve as the statistic", {
  fit <- fit_chain(as_transition_counts(by_rows(900, 100, 300, 700)))
  result <- uncertainty(fit, coef, 4000, seed = 1)
  expect_equal(result$term, names(coef(fit)))
  expect_relative(result$std.error, tidy(fit)$std.error, 0.05)
})

test_that("resampled counts are binomial, whether few or many", {
  for (size in c(7, 40, 300, 1e6)) {
    for (p in c(1 / 7, 0.45)) {
      drawn <- NULL
      hits <- round(size * p)
      fit <- fit_chain(as_transition_counts(by_rows(size - hits, hits, 1, 1)))
      uncertainty(fit, function(x) drawn[length(drawn) + 1] <<- as.matrix(x)[1, 2], 3000, seed = 1)
      cuts <- unique(stats::qbinom(1:9 / 10, size, hits / size))
      seen <- tabulate(findInterval(round(size * drawn[-1]), cuts + 0.5) + 1, length(cuts) + 1)
      chances <- diff(c(0, stats::pbinom(cuts, size, hits / size), 1))
      expect_gt(stats::chisq.test(seen, p = chances)$p.value, 1e-3)
    }
  }
})

test_that("draws are summarised as sd() and quantile() do", {
  set.seed(36)
  seen <- NULL
  statistic <- function(chain) {
    value <- c(as.matrix(chain)[, 1], 0.1)
    seen <<- cbind(seen, value)
    value
  }
  found <- uncertainty(fit_chain(sample(3, 200, TRUE)), statistic, 77, level = 0.8)
  draws <- unname(seen[, -1])
  expect_equal(found$std.error[1:3], apply(draws[1:3, ], 1, stats::sd))
  expect_identical(found$std.error[4], 0)
  expect_equal(
    rbind(found$conf.low, found$conf.high),
    apply(draws, 1, stats::quantile, c(0.1, 0.9), names = FALSE)
  )
})

test_that("draws of order 0 on many states have a binomial spread, and the same row everywhere", {
  withr::local_seed(35)
  fit <- fit_chain(sample(80, 4000, TRUE), order = 0)
  share <- as.matrix(fit)[1, 1]
  found <- uncertainty(fit, function(draw) as.matrix(draw)[c(1, 80), 1], 2000)
  expect_identical(found$std.error[1], found$std.error[2])
  expect_equal(found$std.error[1] / sqrt(share * (1 - share) / 4000), 1, tolerance = 0.05)
})

test_that("the terms of a draw are matched by name", {
  withr::local_seed(1)
  fit <- fit_chain(sample(c("a", "b", "c"), 300, TRUE))
  plain <- uncertainty(fit, function(x) stationary_distribution(x), 50, seed = 1)
  sorted <- uncertainty(fit, function(x) sort(stationary_distribution(x)), 50, seed = 1)
  expect_equal(sorted$std.error[order(sorted$term)], plain$std.error)
  even <- fit_chain(rep(c("a", "a", "b", "b", "c", "c", "a", "c", "b"), 9))
  top <- function(x) sort(stationary_distribution(x))[1:2]
  expect_refusal(uncertainty(even, top, 50), "unname")
  expect_equal(attr(uncertainty(even, function(x) unname(top(x)), 50), "failed"), 0)
})

test_that("a statistic that is infinite in some draws has an infinite error", {
  fit <- fit_chain(c(rep("a", 10), "b", "b", "a"))
  time <- uncertainty(fit, function(chain) hitting_time(chain, "b")["a"], draws = 50, seed = 1)
  expect_equal(c(time$estimate, time$std.error, time$conf.high), c(10, Inf, Inf))
})

test_that("each member of a set of schedules is drawn by its own counts", {
  withr::local_seed(3)
  sizes <- c(400, 40)
  x <- lapply(sizes, function(n) sample(c("a", "b"), n, TRUE))
  for (order in 0:1) {
    set <- fit_chain(x, by = 1:2, season = rep_len(1:2, 440), order = order)
    spread <- uncertainty(set, coef, draws = 1000)
    expect_equal(spread$std.error, tidy(set)$std.error, tolerance = 0.05)
  }
})
