test_that("lumping says whether it is exact", {
  sky <- markov_chain(by_rows(0.5, 0.25, 0.25, 0.4, 0.5, 0.1, 0.4, 0.3, 0.3))
  expect_message(lumped <- lump_states(sky, list(wet = c("b", "c"))), "is exact")
  expect_cells(lumped, 0.5, 0.5, 0.4, 0.6)
  expect_message(lumped <- lump_states(sky, c("u", "u", "v")), "not exact")
  expect_false(attr(lumped, "exact"))
  expect_message(
    lump_states(
      markov_chain(by_rows(1 - 1e-11, 0, 1e-11, 0, 1, 0, 0, 0, 1)),
      list(g = c("a", "b"))
    ),
    "not exact"
  )
  expect_equal(stationary_distribution(lumped)[["v"]], stationary_distribution(sky)[["c"]])
})

test_that("a chain made from a fit reads data in the fit's step, and keeps its start and end", {
  weeks <- as.Date("2024-01-01") + 7 * 0:7
  fit <- fit_chain(c("a", "a", "b", "b", "a", "a", "a", "b"), time = weeks)
  gaps <- function(chain, days) {
    time <- weeks[1] + c(0, days)
    nrow(quietly(fill_gaps(chain, c("a", "b"), time = time, type = "probability")))
  }
  expect_equal(gaps(quietly(lump_states(fit, list(a = "a"))), 21), 2)
  expect_equal(gaps(reverse_chain(fit), 21), 2)
  expect_equal(gaps(rescale_chain(fit, 1), 21), 2)
  expect_equal(gaps(rescale_chain(fit, 4), 31), 0)

  trips <- list(c("a", "b", "buy"), c("b", "a"), c("c", "a", "buy"))
  fit <- quietly(fit_chain(trips, start = "S", end = "E", absorbing = "buy"))
  lumped <- quietly(lump_states(fit, list(bc = c("b", "c"))))
  expect_equal(fill_gaps(lumped, list(c(NA, "a")), type = "probability")$bc, 1)
  after <- fill_gaps(fit, list(c("a", NA)), type = "probability")
  expect_equal(c(after$b, after$buy, after$E), c(0.5, 0.5, 0))
})

test_that("a declared state that never occurs is dropped, as it is from a rescaled chain", {
  x <- c("a", "a", "b", "c", "c", "a", "c", "b", "b", "a")
  fit <- quietly(fit_chain(x, states = c("y", "a", "b", "z", "c")))
  expect_equal(
    as.matrix(quietly(lump_states(fit, list(rest = c("b", "c", "z"))))),
    as.matrix(quietly(lump_states(fit_chain(x), list(rest = c("b", "c")))))
  )
  expect_equal(as.matrix(rescale_chain(fit, 2)), transition_matrix(fit_chain(x), 2))
  expect_refusal(lump_states(quietly(fit_chain(c(x, "d"))), list(rest = c("b", "c"))), "unknown")
})
