paths <- function(...) unname(apply(as.matrix(simulate(...)), 1, paste, collapse = ""))

test_that("each path may have its own start", {
  cycle <- markov_chain(by_rows(0, 1, 0, 0, 0, 1, 1, 0, 0))
  expect_equal(paths(cycle, 3, steps = 3, from = c("a", "b", "c")), c("abca", "bcab", "cabc"))
  expect_equal(paths(cycle, 2, steps = 9, from = c("a", "c"), until = "c"), c("abc", "cNANA"))
  long <- simulate(cycle, steps = 9e5, from = "a")[[1]]
  expect_true(all(as.integer(long) == rep_len(1:3, 9e5 + 1)))
})

test_that("a state with no chance is never drawn", {
  chain <- quietly(markov_chain(by_rows(rep(c(0.3, 0.699995, 0), 3))))
  expect_equal(tabulate(simulate(chain, seed = 1, steps = 2e6, from = "a")[[1]], 4)[3:4], c(0, 0))
})

test_that("a seed gives the same path whatever the threads, length or number of paths", {
  withr::local_seed(10)
  for (p in list(random_matrix(5), random_matrix(300, 0.02), by_rows(0.9999, 1e-4, 1e-4, 0.9999))) {
    chain <- markov_chain(p)
    first <- function(...) simulate(chain, seed = 3, from = state_labels(chain)[1], ...)[[1]]
    long <- with_threads(2, first(steps = 6e5))
    expect_true(identical(with_threads(1, first(steps = 6e5)), long))
    expect_true(identical(first(nsim = 9, steps = 6e5), long))
    expect_identical(first(steps = 20), long[1:21])
    expect_true(identical(first(nsim = 4, steps = 17000), long[1:17001]))
    stopped <- function(threads) {
      with_threads(threads, simulate(chain, 2e4, 1, steps = 9, until = state_labels(chain)[2]))
    }
    expect_identical(stopped(1), stopped(2))
  }
})

test_that("`seed` leaves R's stream alone, and set.seed() works without it", {
  withr::local_seed(1)
  before <- .Random.seed
  seeded <- simulate(toy(), seed = 5, steps = 50)
  expect_identical(.Random.seed, before)
  expect_identical(withr::with_seed(5, simulate(toy(), steps = 50)), seeded)
})

test_that("paths follow the chain", {
  withr::local_seed(11)
  chain <- markov_chain(random_matrix(11, 0.6), initial = c(0.3, 0.7, rep(0, 9)))
  expect_gt(test_fit(simulate(chain, steps = 1e6), chain)$p.value, 0.001)
  many <- simulate(chain, 1e5, steps = 5)
  expect_gt(test_fit(many, chain)$p.value, 0.001)
  expect_equal(initial_distribution(fit_chain(many)), initial_distribution(chain), tolerance = 0.02)
  expect_equal(
    mean(lengths(simulate(toy(), 1e5, from = "dry", until = "wet"))),
    11,
    tolerance = 0.02
  )
})

test_that("endless and oversized simulations are refused", {
  expect_refusal(simulate(markov_chain(diag(2)), from = 1, until = 2), "never reaches")
  expect_refusal(simulate(toy(), 1e6, steps = 1e6), "GB")
  expect_refusal(simulate(toy()), "steps")
})

test_that("a long walk on a huge chain begins as a short one does", {
  chain <- random_chain(140000, 5, seed = 1)
  walk <- function(steps) as.integer(simulate(chain, seed = 2, steps = steps, from = 1)[[1]])
  expect_equal(walk(3e5)[1:50001], walk(50000))
})

test_that("paths that run until a state are the first steps of those that do not", {
  ruin <- gamblers_ruin_chain(12)
  expect_length(simulate(ruin, 0, until = c(0, 12)), 0)
  ended <- simulate(ruin, 5000, seed = 3, steps = 60, from = 5, until = c(0, 12))
  whole <- as.matrix(simulate(ruin, 5000, seed = 3, steps = 60, from = 5))
  cut <- as.matrix(ended)
  expect_identical(cut[!is.na(cut)], whole[!is.na(cut)])
  expect_equal(lengths(ended), pmin(61, rowSums(whole != "0" & whole != "12") + 1))
})
