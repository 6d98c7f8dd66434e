test_that("small laws match their closed forms", {
  law_is <- function(p, law) {
    dense_and_sparse(p, function(chain) expect_relative(stationary_distribution(chain), law))
  }
  law_is(by_rows(1, 1e-17, 3e-17, 1), c(3, 1) / 4)
  law_is(by_rows(0.6, 0.3, 0.1, 0.2, 0.5, 0.3, 0.1, 0.2, 0.7), c(9, 11, 14) / 34)
  law_is(by_rows(0, 1, 0, 0, 0, 1, 0, 1, 0), c(0, 0.5, 0.5))
  law_is(as.matrix(line_chain(30, 0.01, 0.99)), 99^-(0:29) / sum(99^-(0:29)))
  law_is(matrix(1), 1)
})

test_that("several closed classes have a law each", {
  dense_and_sparse(
    by_rows(0.7, 0.3, 0, 0, 0.6, 0.4, 0, 0, 0, 0, 0.1, 0.9, 0, 0, 0.3, 0.7),
    function(chain) {
      expect_refusal(stationary_distribution(chain), "not unique")
      expect_cells(stationary_distributions(chain), 2 / 3, 1 / 3, 0, 0, 0, 0, 1 / 4, 3 / 4)
      expect_equal(unname(limiting_distribution(chain, c(a = 0.6, d = 0.4))), c(0.4, 0.2, 0.1, 0.3))
    }
  )
})

test_that("exact laws are fractions", {
  skip_if_not_installed("gmp")
  exact <- function(chain) as.character(stationary_distribution(chain, exact = TRUE))
  expect_equal(exact(toy()), c("5/6", "1/6"))
  expect_equal(
    exact(markov_chain(by_rows(0, 1, 0, 0, 2 / 3, 1 / 3, 0, 2 / 7, 5 / 7))),
    c("0", "6/13", "7/13")
  )
  expect_equal(exact(quietly(markov_chain(by_rows(33, 66, 10, 90)))), c("3/23", "20/23"))
  counts <- as_transition_counts(by_rows(1e10, 123456789013, 1, 1))
  expect_equal(
    exact(fit_chain(counts))[1],
    as.character(1 / (1 + gmp::as.bigq(2 * 123456789013, 133456789013)))
  )
  expect_equal(exact(fit_chain(c("a", "b", "b", "a"), prior = 0.5)), c("2/5", "3/5"))
  expect_equal(exact(fit_chain("aabaabaab", split = "", order = 2)), c("2/3", "1/3"))
})

test_that("laws beyond a double's range keep the entries that fit", {
  for (n in c(60, 400, 5000)) {
    ratio <- if (n == 60) 1e-9 else 1 / 99
    law <- ratio^(seq_len(n) - 1) * (1 - ratio)
    fits <- law > 1e-300
    up <- ratio / (1 + ratio)
    expect_relative(stationary_distribution(line_chain(n, up, 1 - up))[fits], law[fits])
    expect_relative(rev(stationary_distribution(line_chain(n, 1 - up, up)))[fits], law[fits])
  }
})

test_that("every method finds a known law", {
  withr::local_seed(12)
  for (size in list(c(300, 150), c(1500, 3), c(30000, 5))) {
    n <- size[1]
    parts <- lapply(c(n, n / 2, n / 10), function(m) cycle_edges(seq_len(m), size[2]))
    edges <- do.call(Map, c(c, parts))
    known <- weighted_chain(
      c(edges$from, 1:n),
      c(edges$to, 1:n),
      c(edges$weight, stats::rexp(n)),
      n
    )
    law <- stationary_distribution(known$chain)
    expect_identical(with_threads(1, stationary_distribution(known$chain)), law)
    if (n < 30000) {
      expect_relative(law, known$law)
    } else {
      expect_lte(attr(law, "error_bound"), 1e-8)
      expect_lte(sum(abs(law - known$law)) / 2, attr(law, "error_bound"))
    }
  }
})

test_that("a grid that is not reversible is eliminated exactly", {
  withr::local_seed(13)
  side <- 120
  corner <- as.vector(outer(1:(side - 1), side * (0:(side - 2)), "+"))
  loop <- cbind(corner, corner + 1, corner + side + 1, corner + side)
  known <- weighted_chain(
    c(loop),
    c(loop[, c(2:4, 1)]),
    rep(10^stats::runif(length(corner), -12, 0), 4),
    side^2
  )
  law <- stationary_distribution(known$chain)
  expect_relative(law, known$law)
  expect_identical(with_threads(1, stationary_distribution(known$chain)), law)
})

test_that("a text of order 2, with under two moves for each context, has its words' shares", {
  withr::local_seed(16)
  words <- sample(8000, 2e5, TRUE, 1 / 1:8000)
  fit <- fit_chain(c(words, words[1:2]), order = 2)
  law <- stationary_distribution(fit)
  shares <- proportions(table(words))[names(law)]
  expect_lte(sum(abs(law - shares)) / 2, attr(law, "error_bound"))
  expect_lte(attr(law, "error_bound"), 1e-8)
})

test_that("a time of billions of steps is proved, where no single move is rare", {
  skip_if_not(has_wide_long_double())
  withr::local_seed(18)
  n <- 20000
  core <- cycle_edges(1:n, 3)
  # Each step out along the tail is half as likely as the step back.
  weight <- 2^-(0:13)
  known <- weighted_chain(
    c(core$from, n + 0:13, n + 1:14),
    c(core$to, n + 1:14, n + 0:13),
    c(core$weight, weight, weight),
    n + 14
  )
  times <- hitting_time(known$chain, n + 14)
  expect_lte(attr(times, "error_bound"), 1e-8)
  expect_relative(times[[n + 13]] + 1, 1 / known$law[n + 14], attr(times, "error_bound"))
})

test_that("cycles with weights of every size, which trap the chain at every scale, are solved", {
  withr::local_seed(19)
  n <- 30000
  cycles <- matrix(sample(n, 1.5 * n, TRUE), 3)
  known <- weighted_chain(
    c(1:n, cycles),
    c(2:n, 1, cycles[c(2, 3, 1), ]),
    c(rep(1, n), rep(stats::rlnorm(n / 2, 0, 4), each = 3)),
    n
  )
  law <- stationary_distribution(known$chain)
  expect_lte(attr(law, "error_bound"), 1e-8)
  expect_relative(law, known$law, 1e-8)
  times <- hitting_time(known$chain, 1)
  back <- sum(transition_matrix(known$chain)[1, ] * times) + 1
  expect_relative(back, 1 / known$law[1], 1e-8)
})

test_that("a sticky tree and a renewal chain are eliminated, however wide", {
  withr::local_seed(17)
  n <- 40000
  parent <- 2:n %/% 2
  weight <- stats::rexp(n - 1)
  tree <- weighted_chain(c(2:n, parent, 1:n), c(parent, 2:n, 1:n), c(weight, weight, 1:n / n), n)
  renewal <- weighted_chain(
    c(rep(1, n - 1), 2:n),
    c(2:n, 2:n - 1),
    c(weight, rev(cumsum(rev(weight)))),
    n
  )
  for (known in list(tree, renewal)) {
    law <- stationary_distribution(known$chain)
    expect_relative(law, known$law, 1e-11)
    expect_null(attr(law, "error_bound"))
  }
})

test_that("weakly joined blocks get the right masses", {
  withr::local_seed(14)
  n <- 20000
  join <- list(from = c(1, n + 1), to = c(n + 1, 1), weight = c(1e-10, 1e-10))
  edges <- Map(c, cycle_edges(1:n, 4), cycle_edges(n + 1:n, 7), join)
  known <- weighted_chain(edges$from, edges$to, edges$weight, 2 * n)
  law <- stationary_distribution(known$chain)
  expect_lte(attr(law, "error_bound"), 1e-8)
  expect_relative(law, known$law, 1e-9)
  # Kac's formula, across the weak join.
  back <- sum(transition_matrix(known$chain)[1, ] * hitting_time(known$chain, 1)) + 1
  expect_relative(back, 1 / known$law[1], 1e-8)
})

test_that("thousands of weakly joined blocks, and blocks of blocks, get the right masses", {
  withr::local_seed(6)
  n <- 24000
  within <- function(size, cycles, scale) {
    lapply(unname(split(seq_len(n), (seq_len(n) - 1) %/% size)), function(nodes) {
      edges <- cycle_edges(nodes, cycles)
      replace(edges, "weight", list(scale * edges$weight))
    })
  }
  # The largest block is too large to eliminate, and the tail is in no block.
  odd <- list(cycle_edges(1:6000, 2), list(c(n, n + 1), c(n + 1, n), c(1e-9, 1e-9)))
  for (more in list(NULL, within(80, 1, 1e-6), odd)) {
    edges <- do.call(Map, c(list(c), within(8, 3, 1), within(n, 1, 1e-12), more))
    known <- weighted_chain(edges$from, edges$to, edges$weight, max(edges$from))
    expect_relative(stationary_distribution(known$chain), known$law, 1e-8)
    back <- sum(transition_matrix(known$chain)[7001, ] * hitting_time(known$chain, 7001)) + 1
    expect_relative(back, 1 / known$law[7001], 1e-8)
  }
})

test_that("a large periodic chain with a long tail is solved", {
  withr::local_seed(15)
  n <- 10000
  forth <- as.vector(replicate(4, sample(n)))
  tail <- c(1, 2 * n + 1:300)
  from <- c(rep(1:n, 4), tail[-301])
  to <- c(n + forth, tail[-1])
  known <- weighted_chain(
    c(from, to),
    c(to, from),
    rep(stats::runif(length(from), 1, 2), 2),
    2 * n + 300
  )
  expect_relative(stationary_distribution(known$chain), known$law, 1e-8)
})

test_that("a tangled core with long paths or very uneven weights is solved", {
  withr::local_seed(37)
  n <- 20000
  core <- cycle_edges(1:n, 3)
  loop <- Map(c, core, list(n + 0:5000, c(n + 1:5000, n), rep(1, 5001)))
  both_ways <- function(from, to, weight) {
    list(from = c(from, to), to = c(to, from), weight = rep_len(weight, 2 * length(from)))
  }
  lollipop <- both_ways(c(core$from, n + 0:4999), c(core$to, n + 1:5000), 1)
  for (edges in list(loop, lollipop, both_ways(core$from, core$to, stats::rlnorm(3 * n, 0, 3)))) {
    known <- weighted_chain(edges$from, edges$to, edges$weight, max(edges$from))
    expect_relative(stationary_distribution(known$chain), known$law, 1e-8)
  }
})
