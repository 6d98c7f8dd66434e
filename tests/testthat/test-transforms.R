test_that("the reverse chain balances the flows", {
  withr::local_seed(21)
  chain <- markov_chain(random_matrix(6))
  law <- stationary_distribution(chain)
  expect_equal(law * as.matrix(reverse_chain(chain)), t(law * as.matrix(chain)))
  steep <- line_chain(400, 0.01, 0.99)
  expect_equal(as.matrix(reverse_chain(steep)), as.matrix(steep))
})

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
