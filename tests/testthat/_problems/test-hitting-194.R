# Extracted from test-hitting.R:194

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "fastmarkov", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
n <- 2000
slide <- markov_chain(Matrix::sparseMatrix(1:n, c(1, 1:(n - 1)), x = 1))
