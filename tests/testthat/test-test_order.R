test_that("G statistics match their closed forms", {
  same <- test_homogeneity(list(by_rows(30, 10, 10, 30), by_rows(20, 20, 20, 20)))
  expect_equal(
    unname(c(same$statistic, same$parameter, same$p.value)),
    c(10.823064, 2, 0.004465),
    tolerance = 1e-6
  )
  second <- test_order(c(rep(c("a", "a", "b", "b"), 10), "a", "a"))
  expect_equal(unname(c(second$statistic, second$parameter)), c(80 * log(2), 2))
  counts <- as_transition_counts(rbind(c(80, 20), c(50, 50)), states = c("dry", "wet"))
  fit <- test_fit(counts, toy())
  expect_equal(unname(c(fit$statistic, fit$parameter)), c(160 * log(8 / 9) + 40 * log(2), 2))
  expect_equal(test_fit(c("a", "a"), markov_chain(by_rows(0, 1, 1, 0)))$p.value, 0)
  expect_equal(
    test_order(counts, order = 0, statistic = "pearson")$p.value,
    stats::chisq.test(as.matrix(counts), correct = FALSE)$p.value
  )
})

test_that("thin counts get simulated p-values, close to the exact ones", {
  withr::local_seed(22)
  for (table in list(by_rows(4, 1, 1, 4), by_rows(500, 1, 500, 6))) {
    result <- test_order(as_transition_counts(table), order = 0, draws = 20000)
    expect_match(result$method, "simulated")
    expect_equal(result$p.value, stats::fisher.test(table)$p.value, tolerance = 0.1)
  }
  table <- matrix(c(5, 1, 2, 1, 3, 0, 2, 1, 6), 3)
  expect_equal(
    test_order(as_transition_counts(table), order = 0, statistic = "pearson", draws = 1e5)$p.value,
    stats::chisq.test(table, simulate.p.value = TRUE, B = 1e5)$p.value,
    tolerance = 0.1
  )
  result <- test_fit(c("wet", "wet", "wet", "wet"), toy(), draws = 20000)
  expect_equal(result$p.value, 0.25, tolerance = 0.05)
})

test_that("draws that tie with a large table's statistic count as ties", {
  # Wherever the lone pair of group b goes, G is the same.
  pairs <- cbind(1L, rep(2:5001, each = 15))
  group <- c("b", rep("a", nrow(pairs) - 1))
  expect_equal(test_homogeneity(pairs, by = group, draws = 99)$p.value, 1)
})

test_that("groups, periods and lists are the same test", {
  withr::local_seed(23)
  x <- sample(3, 1000, TRUE)
  half <- rep(1:2, each = 500)
  expected <- test_homogeneity(list(
    count_transitions(x[1:500]),
    count_transitions(x[500:1000])
  ))$statistic
  expect_equal(test_homogeneity(x, by = half)$statistic, expected)
  expect_equal(test_homogeneity(x, periods = 2)$statistic, expected)
  expect_equal(test_homogeneity(fit_chain(x, by = half))$statistic, expected)
})

test_that("orders are scored on the same observations", {
  withr::local_seed(24)
  x <- sample(20, 2000, TRUE)
  scores <- select_order(x, max_order = 2)
  expect_equal(which.min(scores$BIC), 1)
  expect_equal(scores$df, 19 * 20^(0:2))
  expect_equal(
    scores$logLik,
    vapply(0:2, function(order) as.double(logLik(fit_chain(x[(3 - order):2000], order = order))), 0)
  )
})

test_that("groups are compared in seasons of the same name, wherever those stand", {
  withr::local_seed(4)
  x <- replicate(4, sample(c("a", "b"), 200, TRUE), simplify = FALSE)
  count <- function(kept, group, seasons) {
    count_transitions(x[kept], by = rep(group, 2), season = !!seasons)
  }
  both <- count(1:2, "g", c("u", "v")) + count(3:4, "h", c("v", "w"))
  shared <- test_homogeneity(x[2:3], by = c("g", "h"), simulate = FALSE)
  result <- test_homogeneity(both, simulate = FALSE)
  expect_equal(result[c("statistic", "parameter")], shared[c("statistic", "parameter")])
})

test_that("a simulated test of fit agrees with exact enumeration, at small and large sizes", {
  withr::local_seed(41)
  for (size in c(6, 40)) {
    p <- c(0.85, 0.1, 0.05)
    seen <- c(size - 3, 1, 2)
    tables <- as.matrix(expand.grid(0:size, 0:size))
    tables <- cbind(size - rowSums(tables), tables)[rowSums(tables) <= size, ]
    chance <- apply(tables, 1, stats::dmultinom, prob = p)
    chain <- markov_chain(rbind(p, c(0, 1, 0), c(0, 0, 1), deparse.level = 0))
    counts <- as_transition_counts(unname(rbind(seen, 0, 0)))
    measures <- list(
      G = function(n) 2 * sum(n * log(n / (size * p)), na.rm = TRUE),
      pearson = function(n) sum((n - size * p)^2 / (size * p))
    )
    for (name in names(measures)) {
      exact <- sum(chance[apply(tables, 1, measures[[name]]) >= measures[[name]](seen) - 1e-9])
      found <- test_fit(counts, chain, statistic = name, draws = 40000)$p.value
      expect_lt(abs(found - exact), 0.01)
    }
  }
})

test_that("a test of fit keeps ties in a huge row, and takes a prior on many states as it is", {
  withr::local_seed(42)
  rare <- markov_chain(by_rows(1 - 1e-8, 1e-8, 0, 1))
  expect_equal(test_fit(as_transition_counts(by_rows(1e8 - 1, 1, 0, 0)), rare)$p.value, 1)
  fit <- fit_chain(sample(80, 3000, TRUE), prior = 0.5)
  x <- simulate(fit, steps = 500)
  run <- function(chain) withr::with_seed(1, test_fit(x, chain))
  expect_equal(run(fit), run(markov_chain(as.matrix(fit))))
  expect_identical(with_threads(1, run(fit)), run(fit))
})

test_that("comparing orders on a small part of the data is reported", {
  paths <- c(rep("a > b > a", 50), "a > b > a > a > b")
  expect_message(select_order(paths, split = " > "), "2 of 104")
  expect_silent(select_order(paths, split = " > ", max_order = 1))
})

test_that("a normal law stands for the draws on large thin data, and agrees with them", {
  withr::local_seed(1)
  x <- sample(110, 1e5 + 1, TRUE)
  chain <- markov_chain(matrix(1 / 110, 110, 110))
  group <- rep(1:4, length.out = length(x))
  for (test in list(test_homogeneity, function(x, ...) test_fit(x, chain, ...))) {
    quick <- test(x, by = group)
    expect_match(quick$method, "normal")
    whole <- test(x, by = group, simulate = TRUE, draws = 499)
    expect_match(whole$method, "499")
    # Three standard errors of the two estimates together.
    expect_lt(abs(quick$p.value - whole$p.value), 0.14)
  }
})

test_that("overlapping lagged pairs do not overstate the evidence", {
  sticky <- markov_chain(by_rows(0.9, 0.1, 0.1, 0.9))
  truth <- rescale_chain(sticky, 5)
  results <- vapply(
    as.list(simulate(sticky, 150, seed = 1, steps = 2000)),
    function(x) {
      ends <- confint(fit_chain(x, lag = 5), "a->b")
      c(ends[1] < truth["a", "b"] && truth["a", "b"] < ends[2], test_fit(x, truth, lag = 5)$p.value)
    },
    c(0, 0)
  )
  expect_gt(mean(results[1, ]), 0.92)
  expect_lt(mean(results[2, ] < 0.05), 0.08)
  expect_refusal(test_fit(c("a", "b"), sticky, order = 2), "order")
})

test_that("a lag leaves a prior whole, and does not pass for a higher order", {
  x <- simulate(markov_chain(by_rows(0.97, 0.03, 0.03, 0.97)), 20, seed = 1, steps = 2000)
  best <- vapply(as.list(x), function(x) which.min(select_order(x, lag = 200)$BIC) - 1, 0)
  expect_equal(best, rep(0, 20), ignore_attr = TRUE)
  fit <- quietly(fit_chain(x[[1]], states = c("a", "b", "c"), lag = 7, prior = 1))
  expect_equal(c(confint(fit, "c->a")), stats::qbeta(c(0.025, 0.975), 1, 2))
})

test_that("periods are compared with their journeys' starts", {
  rows <- data.frame(id = rep(1:20, each = 2), t = 1:40, s = c(rep("a", 20), rep(c("a", "b"), 10)))
  test <- function(...) {
    test_homogeneity(rows, state = s, id = id, time = t, start = "in", ...)$statistic
  }
  expect_refusal(test(periods = 2, end = "out"), "in the sequences themselves")
  expect_equal(test(periods = 2), test(by = t > 20))
})
