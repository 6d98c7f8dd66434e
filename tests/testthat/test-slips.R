# Calls that look right, and would mean something else.

weather <- rbind(sun = c(sun = 0.9, rain = 0.1), rain = c(0.5, 0.5))

test_that("new labels follow their names or spelling, and a distribution is not labels", {
  stays <- function(states) diag(as.matrix(markov_chain(weather, states)))
  expect_equal(stays(c("Rain", "Sun")), c(Rain = 0.5, Sun = 0.9))
  expect_equal(stays(c(rain = "R", sun = "S")), c(R = 0.5, S = 0.9))
  expect_equal(stays(c("R", "S")), c(R = 0.9, S = 0.5))
  expect_equal(stays(0:1), c(`0` = 0.9, `1` = 0.5))
  counts <- as_transition_counts(10 * weather, states = c("Rain", "Sun"))
  expect_equal(diag(as.matrix(counts)), c(Rain = 5, Sun = 9))
  expect_refusal(stays(c(0.2, 0.8)), "initial")
  expect_refusal(stays(c(sun = 1, rain = 0)), "initial")
})

test_that("flags and dates do not become states", {
  x <- c("a", "b", "a", "a")
  expect_refusal(fit_chain(x, end = FALSE), "flag")
  expect_refusal(fit_chain(x, start = "2020-03-01"), "date")
  expect_refusal(fit_chain(x, end = as.Date("2020-03-01")), "date")
  expect_equal(nobs(fit_chain(c(FALSE, FALSE), states = c(FALSE, TRUE), end = TRUE)), 2)
})

test_that("names that would be ignored are followed or refused", {
  ruin <- gamblers_ruin_chain(3)
  expect_refusal(hitting_time(ruin, which.max(c(`0` = 0, `1` = 1))), "both are states")
  expect_equal(hitting_time(ruin, c(broke = 0, rich = 3)), hitting_time(ruin, c(0, 3)))
  expect_refusal(fit_chain(c("a", "b", "a"), prior = c(a = 5)), "every move")
  expect_equal(lattice_walk(3, prob = c("-x" = 1, "+x" = 0))$x, 0:-3)
  expect_equal(lattice_walk(3, prob = c("-x" = 1))$x, 0:-3)
  expect_refusal(markov_chain(weather, c(rain = "R", "S")), "only some")
  expect_refusal(lattice_walk(3, prob = c(down = 1, up = 0)), "+x")
})

test_that("arguments that would be ignored are refused", {
  x <- c("a", "b", "a", "a")
  fit <- fit_chain(x)
  paths <- simulate(fit, 2, seed = 1, steps = 3)
  expect_refusal(logLik(fit, newdata = x), "log_probability")
  expect_refusal(glance(fit, x), "log_probability")
  expect_equal(logLik(fit, REML = FALSE), logLik(fit))
  expect_refusal(as.matrix(fit, steps = 2), "transition_matrix")
  expect_refusal(rbind(paths, paths), "c()")
  expect_refusal(plot(paths, main = "a"), "labs()")
  expect_refusal(test_homogeneity(x, by = x, periods = 2), "no `by`")
})

test_that("a column of counts is not taken for labels, nor a state for a column of counts", {
  x <- data.frame(none = c(50, 2), `1` = c(7, 20), `2` = c(1, 3), check.names = FALSE)
  expect_refusal(as_transition_counts(x), "could label the rows")
  rownames(x) <- c("new", "1")
  expect_equal(as_transition_counts(x)["new", "none"], 50)
  use <- data.frame(now = c("Rare", "Freq"), Rare = c(0.5, 0.2), Freq = c(0.5, 0.8))
  expect_equal(as_markov_chain(use), markov_chain(use))
})

test_that("factors in two encodings share their states", {
  summer <- "\u00e9t\u00e9"
  seasons <- list(factor(c(summer, "hiver")), factor(c(iconv(summer, "UTF-8", "latin1"), "mai")))
  expect_setequal(state_labels(count_transitions(seasons)), c(summer, "hiver", "mai"))
})

test_that("a column `from` labels the rows even beside row names", {
  for (to in list(c(2, 3, 2, 2, 3, 2), c(2, 3, 2, 2, 3, 1))) {
    moves <- table(c(1, 2, 3, 2, 1, 3), to, dnn = NULL)
    frame <- cbind(from = 1:3, as.data.frame.matrix(moves))
    expect_equal(as.matrix(as_transition_counts(frame)), as.matrix(as_transition_counts(moves)))
  }
})

test_that("a wrapper's argument that names no column leaves the column to be used", {
  days <- data.frame(state = c("a", "b", "a"), time = 1:3, day = 3:1)
  count <- function(time) sum(as.matrix(count_transitions(days, state = state, time = time)))
  day <- 4
  expect_equal(c(count(), count(day)), c(2, 2))
})
