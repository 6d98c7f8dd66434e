# Extracted from test-solver.R:22

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "fastmarkov", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
dense_kinds <- function(k) {
  block <- seq_len(k) %% 3
  even <- function() matrix(stats::runif(k^2), k)
  list(
    skewed = matrix(stats::rexp(k^2)^3, k) + diag(6 * k, k),
    holes = matrix(stats::rpois(k^2, 0.5), k),
    stiff = even() * 10^-stats::runif(k, 5, 25) + diag(k),
    weak = even() * ifelse(outer(block, block, "=="), 1, 1e-11),
    band = exp(-abs(outer(1:k, 1:k, "-")) / 10)
  )
}

# test -------------------------------------------------------------------------
withr::local_seed(1)
k <- 900
kinds <- dense_kinds(k)
for (kind in names(kinds)) {
  # Symmetric weights give a law in proportion to their sums.
  w <- kinds[[kind]] + t(kinds[[kind]])
  chain <- markov_chain(w / rowSums(w))
  law <- stationary_distribution(chain)
  expect_identical(is.null(attr(law, "error_bound")), kind %in% c("weak", "band"))
  expect_relative(law, rowSums(w) / sum(w))
  expect_identical(with_threads(1, stationary_distribution(chain)), law)
  top <- which.max(law)
  expect_relative(hitting_time(chain, top)[-top], passage_times(chain)[-top, top])
}
