# Extracted from test-solver.R:63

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

# test -------------------------------------------------------------------------
withr::local_seed(3)
n <- 2000
edges <- cycle_edges(1:n, 4)
halves <- Map(
  c,
  cycle_edges(1:1000, 4),
  cycle_edges(1001:n, 4),
  list(c(500, 1500), c(1500, 500), 1e-12)
)
halves$weight <- c(halves$weight, 1e-12)
for (graph in list(edges, halves)) {
  known <- weighted_chain(graph$from, graph$to, graph$weight, n)
  law <- stationary_distribution(known$chain)
  expect_identical(is.null(attr(law, "error_bound")), identical(graph, halves))
  expect_relative(law, known$law)
}
