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

test_that("large dense chains are as accurate iterated as eliminated", {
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
})

test_that("equal probabilities, whose roundings all agree, do not drift", {
  k <- 1500
  chain <- markov_chain(matrix(1 / k, k, k))
  expect_relative(stationary_distribution(chain), rep(1 / k, k), 1e-13)
  expect_relative(hitting_time(chain, 1)[-1], rep(k, k - 1), 1e-13)
  expect_relative(hitting_probability(chain, 1, 2:3)[-(1:3)], rep(1 / 3, k - 3), 1e-13)
  ended <- markov_chain(as.matrix(chain), absorbing = 1:2)
  expect_relative(expected_visits(ended, 3)[-(1:2)], 0.5 + (3:k == 3))
})

test_that("a dense chain's exact zeros and rare targets stay right", {
  withr::local_seed(2)
  k <- 800
  p <- random_matrix(k)
  p[1:20, -c(1:20, k)] <- 0
  p[, k - 1] <- 1e-12 * p[, k - 1]
  chain <- markov_chain(p / rowSums(p))
  earned <- expected_reward(chain, as.double(1:k == 30), discount = 0.5)
  expect_relative(earned, solve(diag(k) - 0.5 * as.matrix(chain), 1:k == 30), 1e-10)
  expect_relative(hitting_time(chain, k - 1)[-(k - 1)], passage_times(chain)[-(k - 1), k - 1])
  ended <- markov_chain(as.matrix(chain), absorbing = k)
  expect_identical(unname(expected_visits(ended, 1)[21:(k - 1)]), numeric(k - 21))
})

test_that("a sparse chain of middling size is iterated only where that loses nothing", {
  withr::local_seed(3)
  n <- 2000
  edges <- cycle_edges(1:n, 4)
  halves <- Map(c, cycle_edges(1:1000, 4), cycle_edges(1001:n, 4), list(c(1, n), c(n, 1), 1e-12))
  halves$weight <- c(halves$weight, 1e-12)
  for (graph in list(edges, halves)) {
    known <- weighted_chain(graph$from, graph$to, graph$weight, n)
    law <- stationary_distribution(known$chain)
    expect_identical(is.null(attr(law, "error_bound")), identical(graph, halves))
    expect_relative(law, known$law)
  }
})

test_that("squaring stops when a power has settled, and not before", {
  p <- by_rows(0.5, 0.5, 1e-17, 0.2, 0.8, 1e-17, 0, 0, 1)
  far <- transition_matrix(markov_chain(p), 2^50 + 1)
  expect_relative(far[1:2, 3], rep(-expm1(-1e-17 * 2^50), 2), 1e-10)
  expect_relative(state_probabilities(markov_chain(p), 2^50 + 1, "a"), far[1, ], 1e-10)
  cycle <- markov_chain(by_rows(0, 1, 0, 0, 0, 0, 0.5, 0.5, 0, 1, 0, 0, 0, 1, 0, 0))
  odd <- c(0, 1, 0, 0)
  expect_equal(unname(transition_matrix(cycle, 2^40 + 1)[1, ]), odd)
  expect_cells(state_probabilities(cycle, 2^40 + 1:2, "a"), odd, 0, 0, 0.5, 0.5)
})
