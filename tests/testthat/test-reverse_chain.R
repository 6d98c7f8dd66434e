test_that("the reverse chain balances the flows", {
  withr::local_seed(21)
  chain <- markov_chain(random_matrix(6))
  law <- stationary_distribution(chain)
  expect_equal(law * as.matrix(reverse_chain(chain)), t(law * as.matrix(chain)))
  steep <- line_chain(400, 0.01, 0.99)
  expect_equal(as.matrix(reverse_chain(steep)), as.matrix(steep))
})

test_that("a reversed move too small for a double stays possible", {
  p <- by_rows(1, 1e-200, 0, 1, 0, 1e-200, 1e-200, 1, 0)
  reversed <- as.matrix(reverse_chain(markov_chain(p)))
  expect_identical(reversed > 0, t(p) > 0)
})
