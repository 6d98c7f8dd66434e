# Extracted from test-solver.R:37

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
k <- 1500
chain <- markov_chain(matrix(1 / k, k, k))
expect_relative(stationary_distribution(chain), rep(1 / k, k), 1e-13)
expect_relative(hitting_time(chain, 1)[-1], rep(k, k - 1), 1e-13)
expect_relative(hitting_probability(chain, 1, 2:3)[-(1:3)], rep(1 / 3, k - 3), 1e-13)
ended <- markov_chain(as.matrix(chain), absorbing = 1:2)
expect_relative(expected_visits(ended, 3)[-(1:2)], 0.5 + (3:k == 3), 1e-13)
