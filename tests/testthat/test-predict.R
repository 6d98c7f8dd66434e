test_that("the likeliest path is not the greedy one", {
  path <- most_likely_path(markov_chain(by_rows(0.6, 0.4, 0.1, 0.9)), 3, "a")
  expect_equal(as.character(path[[1]]), c("a", "b", "b", "b"))
  expect_equal(exp(attr(path, "log_probability")), 0.324)
})

test_that("predictions have a row for each case and step", {
  expect_equal(
    predict(toy(), list(u = c("wet", "dry"), v = c("dry", NA)), 1:2),
    data.frame(
      id = rep(c("u", "v"), each = 2),
      step = c(1, 2),
      dry = c(0.9, 0.86, 0.86, 0.844),
      wet = c(0.1, 0.14, 0.14, 0.156)
    )
  )
})

test_that("gaps are filled as enumeration says, at every order", {
  withr::local_seed(29)
  x <- c(NA, "a", NA, NA, "b", NA, "a", "a", "b", NA)
  fillings <- as.matrix(expand.grid(rep(list(c("a", "b")), 5)))
  whole <- t(apply(fillings, 1, function(filling) replace(x, is.na(x), filling)))
  for (order in 1:3) {
    fit <- fit_chain(matrix(sample(c("a", "b"), 80, TRUE), 8), order = order, prior = 0.3)
    weight <- proportions(exp(log_probability(fit, whole, initial = TRUE)))
    expect_equal(
      fill_gaps(fit, x, type = "probability")$a,
      unname(colSums(weight * (fillings == "a")))
    )
    draws <- as.matrix(fill_gaps(fit, rep(list(x), 20000)))
    seen <- table(factor(
      apply(draws, 1, paste, collapse = ""),
      apply(whole, 1, paste, collapse = "")
    ))
    expect_lt(max(abs(seen / 20000 - weight)), 0.01)
  }
})

test_that("missing days are filled, and an impossible gap is refused", {
  filled <- quietly(fill_gaps(
    toy(),
    c("dry", "dry", "wet"),
    time = as.Date("2024-02-27") + c(0, 1, 3),
    type = "probability"
  ))
  expect_equal(
    filled[c("time", "dry")],
    data.frame(time = as.Date("2024-02-29"), dry = 0.09 / 0.14)
  )
  expect_refusal(fill_gaps(markov_chain(by_rows(0, 1, 1, 0)), c("a", NA, "b")), "no way across")
})

test_that("each point of the estimate's path is the fit so far", {
  withr::local_seed(30)
  x <- sample(c("a", "b"), 200, TRUE)
  for (order in 0:2) {
    path <- estimate_path(x, order = order)
    for (n in c(60, 200)) {
      expect_equal(
        path$estimate[path$observations == n],
        unname(coef(fit_chain(x[1:n], order = order)))
      )
    }
  }
})

test_that("new data are read in the fit's step, and open as the record does on the whole", {
  fit <- fit_chain(fort_collins, state = wet_days(mm), time = date)
  around_weekend <- as.Date("2020-01-01") + c(0:2, 5:8)
  expect_equal(
    nrow(quietly(fill_gaps(fit, rep("wet", 7), time = around_weekend, type = "probability"))),
    2
  )
  expect_equal(
    fill_gaps(fit, c(NA, "wet"), type = "probability")$wet,
    as.matrix(fit)["wet", "wet"],
    tolerance = 1e-3
  )
})

test_that("far forecasts from many starts agree with plain powers", {
  set.seed(31)
  p <- 1e-4 * random_matrix(30) + (1 - 1e-4) * diag(30)
  chain <- markov_chain(p)
  parts <- eigen(p)
  power <- function(n) Re(parts$vectors %*% (parts$values^n * solve(parts$vectors)))
  last <- sample(30, 40, TRUE)
  missed <- rep(0:1, 20)
  cases <- cbind(last, ifelse(missed == 0, last, NA))
  for (steps in list(2, c(5000, 0, 12345, 5000), 1000 * 1:9)) {
    expected <- do.call(
      rbind,
      Map(
        function(from, n) power(n)[from, ],
        rep(last, each = length(steps)),
        outer(steps, missed, "+")
      )
    )
    found <- predict(chain, cases, steps = steps)
    expect_equal(unname(as.matrix(found[-(1:2)])), expected, tolerance = 1e-9)
  }
})

test_that("each case of a schedule is forecast from its own date", {
  set.seed(32)
  months <- replicate(12, random_matrix(3), simplify = FALSE)
  schedule <- markov_schedule(months, "month")
  cases <- data.frame(id = 1:50, state = sample(3, 50, TRUE), day = .Date(sample(900, 50)))
  found <- predict(schedule, cases, state = state, id = id, time = day, steps = c(40, 3))
  expected <- vapply(
    seq_len(nrow(found)),
    function(i) {
      case <- cases[found$id[i], ]
      ahead <- months[as.POSIXlt(case$day + seq_len(found$step[i]))$mon + 1]
      Reduce(`%*%`, ahead)[case$state, ]
    },
    numeric(3)
  )
  expect_equal(unname(as.matrix(found[-(1:2)])), t(expected))
})

test_that("a gap among many states is filled as matrix products say", {
  set.seed(33)
  for (prior in c(0, 0.5)) {
    fit <- fit_chain(sample(60, 3000, TRUE), prior = prior)
    p <- unname(as.matrix(fit))
    x <- c(4, NA, NA, NA, 9)
    expected <- rbind(
      p[4, ] * (p %*% p %*% p)[, 9],
      (p %*% p)[4, ] * (p %*% p)[, 9],
      (p %*% p %*% p)[4, ] * p[, 9]
    )
    expected <- proportions(expected, 1)
    expect_equal(unname(as.matrix(fill_gaps(fit, x, type = "probability")[-(1:2)])), expected)
    drawn <- as.matrix(fill_gaps(fit, rep(list(x), 3000)))
    storage.mode(drawn) <- "integer"
    expect_true(all(p[cbind(c(drawn[, -5]), c(drawn[, -1]))] > 0))
    expect_gt(stats::chisq.test(tabulate(drawn[, 3], 60), p = expected[2, ])$p.value, 1e-3)
  }
})

test_that("many cases that each end in a long gap are forecast in batches that fit", {
  withr::local_seed(34)
  first <- as.Date("1990-01-01")
  schedule <- fit_chain(sample(c("a", "b"), 4000, TRUE), time = first + 0:3999, season = "month")
  cases <- data.frame(
    id = rep(1:3000, each = 2),
    day = first + c(rbind(1:3000, 1:3000 + 1000)),
    state = c("a", NA)
  )
  withr::local_options(fastmarkov.max_gb = 0.1)
  found <- suppressMessages(predict(
    schedule,
    cases,
    state = state,
    id = id,
    time = day,
    step = "day"
  ))
  for (i in c(1, 1500, 3000)) {
    expect_equal(
      unlist(found[i, c("a", "b")]),
      state_probabilities(schedule, 1001, "a", first + i)[1, ]
    )
  }
})

test_that("many cases of a high order are forecast as each would be alone", {
  withr::local_seed(43)
  x <- sample(12, 2e4, TRUE, 1 / 1:12)
  cases <- matrix(sample(12, 1200, TRUE), ncol = 4)
  for (prior in c(0, 0.1)) {
    fit <- fit_chain(x, order = 4, prior = prior)
    together <- predict(fit, cases, steps = c(3, 0, 2))
    for (i in c(1, 150, 300)) {
      alone <- predict(fit, cases[i, ], steps = c(3, 0, 2))
      expect_equal(together[together$id == i, -1], alone[-1], ignore_attr = TRUE)
    }
  }
  ended <- quietly(fit_chain(c(x, 13), order = 4))
  expect_refusal(predict(ended, cases, steps = 9), "13")
})

test_that("short questions of a model with many contexts agree with its one-step rows", {
  withr::local_seed(47)
  x <- sample(c("A", "C", "G", "T"), 6e4, TRUE, 1:4)
  history <- x[101:110]
  for (prior in c(0, 1)) {
    fit <- fit_chain(x, order = 8, prior = prior)
    step <- function(history) unlist(predict(fit, history)[-(1:2)])
    joint <- step(history) * t(sapply(state_labels(fit), function(state) step(c(history, state))))
    expect_equal(state_probabilities(fit, 2, history)[1, ], colSums(joint))
    expect_equal(unlist(predict(fit, list(x[1:9], history), 2)[2, -(1:2)]), colSums(joint))
    expect_equal(passage_distribution(fit, history, "G", 2)[[2]], sum(joint[-3, "G"]))
    expect_equal(attr(most_likely_path(fit, 2, history), "log_probability"), log(max(joint)))
  }
})

test_that("a history of zeros and ones is not taken for a distribution", {
  fit <- fit_chain(rep(c(0, 0, 1, 1), 50), order = 2)
  expect_refusal(state_probabilities(fit, 1, from = c(0, 1)), "history")
  expect_equal(c(state_probabilities(fit, 1, from = c("0", "1"))), c(0, 1))
  expect_equal(c(state_probabilities(fit, 1, from = c(1, 1))), c(1, 0))
  expect_refusal(predict(fit, 0, start = "start"), "history")
})

test_that("a lagged fit is not used as if its steps were adjacent", {
  x <- rep(c("a", "a", "b"), 50)
  fit <- fit_chain(x, lag = 2)
  expect_refusal(fill_gaps(fit, c("a", NA, "a")), "lag")
  expect_refusal(predict(fit, c("a", NA)), "lag")
  for (prior in 0:1) {
    fit <- fit_chain(x, order = 2, lag = 2, prior = prior)
    expect_gt(predict(fit, c("a", "b"))$a, 0.95)
    expect_refusal(predict(fit, c("a", "b"), steps = 2), "lag")
    expect_refusal(state_probabilities(fit, 2), "lag")
    expect_refusal(transition_matrix(fit, 2), "lag")
    expect_refusal(stationary_distribution(fit), "lag")
    expect_refusal(simulate(fit, steps = 3), "lag")
    expect_refusal(most_likely_path(fit, 3), "lag")
    expect_output(print(summary(fit)), "log-likelihood")
    expect_s3_class(ggplot2::autoplot(fit), "ggplot")
  }
})

test_that("a gap's context outlasts an impossible move before it", {
  paths <- list(c("a", "b", "x", "e"), c("c", "b", "y", "e"), c("d", "a", "a"))
  fit <- fit_chain(paths, order = 2, absorbing = "e", end = NA)
  expect_equal(fill_gaps(fit, c("d", "a", "b", NA, "e"), type = "probability")$x, 1)
})

test_that("split rows are not taken for observations", {
  chain <- markov_chain(by_rows(0.9, 0.1, 0.5, 0.5))
  scored <- augment(chain, data.frame(p = c("a>b", "")), state = p, split = ">")
  expect_equal(scored$id, c(1, 1))
})

test_that("many gaps are filled in pieces as they are one by one, on any number of threads", {
  withr::local_seed(5)
  chain <- random_chain(3)
  p <- as.matrix(chain)
  x <- as.integer(simulate(chain, steps = 30000)[[1]])
  at <- seq(2, 30000, by = 3)
  holes <- replace(x, at, NA)
  filled <- fill_gaps(chain, holes, type = "probability")
  expected <- proportions(p[x[at - 1], ] * t(p)[x[at + 1], ], 1)
  expect_equal(unname(as.matrix(filled[-(1:2)])), unname(expected))
  draw <- function(threads) {
    withr::local_options(fastmarkov.threads = threads)
    fill_gaps(chain, split(holes, seq_along(holes) %/% 700), seed = 1)
  }
  expect_identical(draw(1), draw(2))
  expect_false(anyNA(draw(2)))
  stuck <- markov_chain(diag(2))
  expect_refusal(fill_gaps(stuck, c(rep(c(1, NA), 9000), 2, NA, 1)), "time 18001")
})

test_that("a gap at the start of order 0 has the fit's shares, and no gap is filled out of order", {
  fit <- fit_chain(c("a", "b", "b", "b"), order = 0)
  expect_equal(fill_gaps(fit, c(NA, NA, "a"), type = "probability")$a, c(0.25, 0.25))
  months <- as.Date(c("2001-01-01", "2001-02-01", "2001-03-01"))
  expect_refusal(
    quietly(fill_gaps(fit, c("a", "b", "a"), time = months, step = "30 days")),
    "sooner"
  )
})

test_that("a path of many transitions has fewer points by default, and ends at the fit", {
  x <- withr::with_seed(2, sample(40, 30000, TRUE))
  path <- estimate_path(x)
  expect_lt(nrow(path), 1e6)
  last <- path[path$observations == 30000, ]
  expect_equal(last$estimate, as.matrix(fit_chain(x))[cbind(last$from, last$to)])
})

test_that("a first state that can only be one, and cannot go on, is no way across", {
  x <- c("a", "b", "a", "b", "b", "b")
  fit <- fit_chain(list(x, x))
  for (type in c("draw", "probability")) {
    expect_refusal(fill_gaps(fit, c(NA, "a", NA, "a"), type = type), "no way across")
  }
  opening <- function(weights) {
    fill_gaps(fit_chain(list(x, rev(x)), weights = weights), c(NA, "b"), type = "probability")$a
  }
  expect_equal(opening(c(0.9, 0.1)), opening(c(9, 1)))
})

test_that("a fit to one sequence opens a gap with the shares of all its observations", {
  x <- c("a", "b", "c", NA, "c", "c", "c", "a", "b")
  for (order in 0:2) {
    filled <- fill_gaps(quietly(fit_chain(x, order = order)), NA_character_, type = "probability")
    expect_equal(unlist(filled[-(1:2)]), c(proportions(table(x))))
  }
})
