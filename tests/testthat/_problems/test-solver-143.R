# Extracted from test-solver.R:143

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
    stiff = even() + diag(10^stats::runif(k, 5, 25)),
    weak = even() * ifelse(outer(block, block, "=="), 1, 1e-11),
    band = exp(-abs(outer(1:k, 1:k, "-")) / 10)
  )
}
funnel <- function(sizes) {
  last <- rep(cumsum(sizes), sizes)
  first <- last - rep(sizes, sizes) + 1
  n <- length(last)
  between <- function(low, high) low + floor(stats::runif(n) * (high - low + 1))
  to <- c(
    ifelse(1:n == last, first, 1:n + 1),
    replicate(3, between(first, last)),
    replicate(2, between(1, pmax(1, first - 1)))
  )
  name <- c(1:2, sample(3:n))
  w <- Matrix::sparseMatrix(name[rep(1:n, 6)], name[to], x = stats::rexp(6 * n), dims = c(n, n))
  list(chain = markov_chain(w / Matrix::rowSums(w), absorbing = 1:2), top = name[n])
}

# test -------------------------------------------------------------------------
withr::local_seed(6)
levels <- 1500
phases <- random_matrix(4)
rest <- as.vector(stationary_distribution(markov_chain(phases)))
for (up in list(rep(0.1, levels), rep(c(0.1, 0.4), each = levels / 2))) {
  line <- birth_death_chain(levels, up[-levels], 0.5 - up[-1])
  chain <- markov_chain(Matrix::kronecker(transition_matrix(line), phases))
  logs <- cumsum(c(0, log(up[-levels] / (0.5 - up[-1]))))
  expected <- as.vector(outer(rest, proportions(exp(logs - max(logs)))))
  law <- stationary_distribution(chain)
  expect_relative(law[expected > 1e-300], expected[expected > 1e-300], 1e-11)
}
