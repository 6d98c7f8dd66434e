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
