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
