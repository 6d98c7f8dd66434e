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
    if (has_wide_long_double()) {
      expect_identical(is.null(attr(law, "error_bound")), kind %in% c("weak", "band"))
    }
    expect_relative(law, rowSums(w) / sum(w))
    expect_identical(with_threads(1, stationary_distribution(chain)), law)
    top <- which.max(law)
    expect_relative(hitting_time(chain, top)[-top], passage_times(chain)[-top, top])
  }
})

test_that("equal probabilities, whose roundings all agree, do not drift", {
  skip_if_not(has_wide_long_double())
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
    expect_lte(max(0, attr(law, "error_bound")), 1e-11)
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

# Shuffled blocks of the given `sizes`, each a cycle with chords, that lead only to earlier ones.
# The first two absorb.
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

test_that("a chain that leads one way through many classes is solved stage by stage", {
  withr::local_seed(4)
  mixed <- sample(c(rep(1, 150), rep(2:5, 10), 40, 100))
  for (sizes in list(rep(1, 900), c(1, 1, mixed, 650, mixed))) {
    made <- funnel(sizes)
    p <- as.matrix(made$chain)
    visits <- solve(diag(nrow(p) - 2) - p[-(1:2), -(1:2)])
    hit <- visits %*% p[-(1:2), 1:2]
    row <- visits[made$top - 2, ]
    expect_relative(absorption_time(made$chain)[-(1:2)], rowSums(visits), 1e-11)
    expect_equal(c(absorption_probability(made$chain)[-(1:2), ]), c(hit), tolerance = 1e-12)
    expect_equal(unname(expected_visits(made$chain, made$top)[-(1:2)]), unname(row))
    others <- setdiff(3:nrow(p), made$top)
    expect_equal(
      removal_effects(made$chain, made$top, 1, others)$effect,
      unname(row * hit[, 1] / diag(visits) / hit[made$top - 2, 1])[others - 2]
    )
  }
})

test_that("stages keep chances far below a double's range", {
  n <- 3000
  slide <- Matrix::sparseMatrix(c(3:n, 3:n), c(2:(n - 1), rep(1, n - 2)), x = 0.5, dims = c(n, n))
  chain <- markov_chain(slide, absorbing = 1:2)
  expect_relative(hitting_probability(chain, 2)[3:1000], 0.5^(1:998))
  expect_relative(hitting_time(chain, 2, conditional = TRUE)[3:n], 1:(n - 2))
})

test_that("PageRank on a graph of citations is exact", {
  withr::local_seed(5)
  graph <- igraph::sample_pa(30000, m = 3)
  rank <- stationary_distribution(random_walk_chain(graph, restart = 0.15))
  expect_null(attr(rank, "error_bound"))
  expect_relative(rank, igraph::page_rank(graph)$vector, 1e-9)
})

test_that("a queue with phases keeps its law down to the smallest double, and past a valley", {
  withr::local_seed(6)
  levels <- 1500
  phases <- random_matrix(4)
  rest <- as.vector(stationary_distribution(markov_chain(phases)))
  for (up in list(rep(0.1, levels), rep(c(0.1, 0.4), each = levels / 2))) {
    line <- birth_death_chain(levels, up, 0.5 - up)
    chain <- markov_chain(Matrix::kronecker(transition_matrix(line), phases))
    logs <- cumsum(c(0, log(up[-levels] / (0.5 - up[-1]))))
    expected <- as.vector(outer(rest, proportions(exp(logs - max(logs)))))
    law <- stationary_distribution(chain)
    expect_relative(law[expected > 1e-300], expected[expected > 1e-300], 1e-11)
  }
})

test_that("a long cycle of wide layers is solved, whichever way it is numbered", {
  withr::local_seed(7)
  layers <- replicate(4, as.vector(t(replicate(100, sample(400)) + rep(400 * 0:99, each = 400))))
  n <- nrow(layers)
  following <- layers[c(2:n, 1), ]
  for (name in list(1:n, n:1)) {
    weight <- rep(c(1, 2, 3, 5), each = n)
    known <- weighted_chain(name[layers], name[following], weight, n)
    expect_relative(stationary_distribution(known$chain), known$law, 1e-9)
    times <- hitting_time(known$chain, 7)
    expect_relative(sum(transition_matrix(known$chain)[7, ] * times) + 1, n, 1e-9)
  }
})
