test_that("two states match their closed forms", {
  expect_equal(chain_spectrum(toy()), c(1, 0.4))
  expect_equal(kemeny_constant(toy()), 1 / 0.6)
  expect_equal(mixing_time(toy(), 0.01), ceiling(log(0.01 * 6 / 5, 0.4)))
  expect_equal(mixing_time(toy(), 0.01, from = "dry"), ceiling(log(0.06, 0.4)))
  expect_equal(entropy_rate(toy(), 2), (1 - 5 * (0.9 * log2(0.9) + 0.1 * log2(0.1))) / 6)
  stiff <- markov_chain(by_rows(1, 1e-17, 3e-17, 1))
  expect_relative(spectral_gap(stiff), 4e-17)
  expect_relative(mixing_time(stiff), log(3) / 4e-17, 1e-9)
  swap <- markov_chain(by_rows(0, 1, 1, 0))
  expect_equal(c(spectral_gap(swap), mixing_time(swap)), c(0, Inf))
})

test_that("large spectra agree with eigen() and with closed forms", {
  withr::local_seed(20)
  p <- random_matrix(300, 0.05)
  values <- eigen(p, only.values = TRUE)$values
  expect_equal(Mod(chain_spectrum(markov_chain(p), 4)), Mod(values[1:4]))
  expect_equal(kemeny_constant(markov_chain(p)), Re(sum(1 / (1 - values[-1]))))
  expect_relative(spectral_gap(line_chain(3000, 0.25, 0.25)), (1 - cos(pi / 3000)) / 2, 1e-6)
  slow <- line_chain(501, 0.5, 0.1)
  distance <- rowSums(abs(sweep(
    state_probabilities(slow, 1:2000, 1),
    2,
    stationary_distribution(slow)
  ))) /
    2
  expect_equal(mixing_time(slow, from = 1), unname(which(distance <= 0.25)[1]))
})

test_that("reducible chains and repeated eigenvalues have their whole spectrum", {
  ruin <- 2 * sqrt(0.21) * cos(pi / 1000)
  expect_equal(chain_spectrum(gamblers_ruin_chain(1000, 0.3), 4), c(1, 1, ruin, -ruin))
  expect_equal(spectral_gap(birth_death_chain(3000, 0.5, 0)), 0.5)
  cube <- random_walk_chain(igraph::make_lattice(rep(2, 10)), lazy = 0.5)
  expect_equal(chain_spectrum(cube), c(1, rep(0.9, 5)))
  expect_equal(kemeny_constant(ehrenfest_chain(1100)), sum(550 / 1:1100))
  expect_equal(mixing_time(markov_chain(by_rows(0.5, 0.5, 0, 0.5, 0.5, 0, 0, 0, 1)), from = "a"), 1)
})

test_that("the largest of many crowded complex eigenvalues are found", {
  skip_on_cran()
  for (seed in 1:6) {
    chain <- random_chain(400, c(3, 5, 100)[seed %% 3 + 1], seed = seed)
    moduli <- Mod(eigen(as.matrix(chain), only.values = TRUE)$values)
    expect_equal(spectral_gap(chain), 1 - moduli[2], tolerance = 1e-8)
    expect_equal(Mod(chain_spectrum(chain, 5)), moduli[1:5], tolerance = 1e-8)
  }
})

test_that("the mixing time is the first step that a plain loop finds", {
  withr::local_seed(3)
  for (trial in 1:20) {
    p <- (random_matrix(6, 0.4) + diag(6)[c(2:6, 1), ] + trial * diag(6)) / (2 + trial)
    chain <- markov_chain(p)
    law <- solve(t(diag(6) - p + 1), rep(1, 6))
    powers <- Reduce(`%*%`, rep(list(p), 600), accumulate = TRUE)
    near <- vapply(powers, function(x) colSums(abs(t(x) - law)) / 2 <= 0.003, logical(6))
    expect_equal(mixing_time(chain, 0.003), which(colSums(near) == 6)[1])
    expect_equal(mixing_time(chain, 0.003, from = 2), which(near[2, ])[1])
  }
})

test_that("a long dense solve gives the same in a process of its own", {
  skip_on_cran()
  balls <- 1250
  expect_equal(sort(chain_spectrum(ehrenfest_chain(balls), balls + 1)), 2 * 0:balls / balls - 1)
})

test_that("a long queue's crowded eigenvalues match their closed form", {
  k <- 30000
  for (rates in list(c(0.3, 0.31), c(0.5, 0.5))) {
    waves <- 1 - sum(rates) + 2 * sqrt(prod(rates)) * cos(pi * seq_len(k - 1) / k)
    found <- chain_spectrum(birth_death_chain(k, rates[1], rates[2]), 5)
    expect_lt(max(abs(sort(found) - sort(c(1, waves[order(-abs(waves))[1:4]])))), 1e-14)
  }
})

test_that("a sparse chain's worst start is found by single steps, at any size", {
  withr::local_seed(44)
  chain <- random_chain(700, 4)
  p <- as.matrix(chain)
  goal <- rep(stationary_distribution(chain), each = 700)
  time <- mixing_time(chain, 0.3)
  before <- as.matrix(transition_matrix(chain, time - 1))
  expect_gt(max(rowSums(abs(before - goal))) / 2, 0.3)
  expect_lte(max(rowSums(abs(before %*% p - goal))) / 2, 0.3)
  # Each step shifts in a fair bit, so 13 steps forget everything and 12 leave one bit.
  n <- 2^13
  shift <- Matrix::sparseMatrix(rep(1:n, each = 2), rep(1:n, 2), x = 0.5)
  expect_equal(mixing_time(markov_chain(shift)), 13)
})

test_that("a tiny epsilon is met on a dense chain that would be iterated", {
  k <- 800
  # The distance from any start is 0.1^t (1 - 1 / k).
  chain <- markov_chain(matrix(0.9 / k, k, k) + diag(0.1, k))
  expect_equal(mixing_time(chain, 2e-12), 12)
})

test_that("a start may list a state that never occurs", {
  fit <- quietly(fit_chain(c("a", "b", "a", "a"), states = c("a", "b", "z")))
  expect_equal(mixing_time(fit, from = c(1, 0, 0)), mixing_time(fit, from = "a"))
  expect_refusal(mixing_time(fit, from = "z"), "unknown")
})

test_that("above order 1 too, a declared state that never occurs has no part", {
  x <- c(rep(c("a", "a", "b"), 20), "b", "a", "a", "a")
  declared <- quietly(fit_chain(x, states = c("a", "z", "b"), order = 2))
  plain <- fit_chain(x, order = 2)
  expect_equal(mixing_time(declared), mixing_time(plain))
  expect_equal(mixing_time(declared, from = c("b", "b")), mixing_time(plain, from = c("b", "b")))
  expect_equal(chain_spectrum(declared), chain_spectrum(plain))
  expect_equal(spectral_gap(declared), spectral_gap(plain))
  expect_refusal(mixing_time(declared, from = "z"), "unknown")
})
