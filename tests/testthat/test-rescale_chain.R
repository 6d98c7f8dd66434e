test_that("rescaling finds a root, or says how far it is from one", {
  monthly <- by_rows(0.9, 0.1, 0, 0, 0.9, 0.1, 0, 0, 1)
  root <- quietly(rescale_chain(rescale_chain(markov_chain(monthly), 12), 1 / 12))
  expect_equal(as.matrix(root), monthly)
  for (p in list(monthly, by_rows(0, 1, 1, 0), by_rows(0.5, 0.5, 0.5, 0.5))) {
    expect_message(half <- rescale_chain(markov_chain(p), 0.5), "within")
    expect_true(all(as.matrix(half) >= 0))
    expect_equal(attr(half, "error"), max(abs(transition_matrix(half, 2) - p)))
  }
})

test_that("a root that is a chain is recovered, at any size", {
  withr::local_seed(3)
  for (k in c(5, 280)) {
    root <- 0.95 * diag(k) + 0.05 * random_matrix(k, 0.5)
    cube <- markov_chain(root %*% root %*% root)
    expect_lt(max(abs(as.matrix(quietly(rescale_chain(cube, 1 / 3))) - root)), 1e-12)
  }
})
