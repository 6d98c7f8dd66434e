test_that("stiff chains lose no digits", {
  dense_and_sparse(by_rows(1, 1e-17, 3e-17, 0, 1, 0, 0, 0, 1), function(chain) {
    expect_relative(absorption_probability(chain)["a", ], c(1, 3) / 4)
    expect_relative(absorption_time(chain)[["a"]], 2.5e16)
  })
  dense_and_sparse(as.matrix(line_chain(30, 0.01, 0.99)), function(chain) {
    expect_relative(passage_times(chain)["30", "29"], 1 / 0.99)
    expect_relative(hitting_time(chain, 29)[["30"]], 1 / 0.99)
  })
})

test_that("textbook cases come out", {
  dense_and_sparse(by_rows(0, 1, 0, 0.9, 0, 0.1, 0, 0, 1), function(chain) {
    expect_equal(absorption_time(chain), c(a = 20, b = 19, c = 0))
    expect_equal(expected_visits(chain, "a"), c(a = 10, b = 10, c = Inf))
    expect_equal(expected_reward(chain, c(a = 2, b = -1)), c(a = 10, b = 8, c = 0))
    expect_equal(expected_reward(chain, c(c = -1))[["a"]], -Inf)
  })
  dense_and_sparse(by_rows(0.5, 0.25, 0.25, 0, 1, 0, 0, 0, 1), function(chain) {
    expect_equal(hitting_probability(chain, "b"), c(a = 0.5, b = 1, c = 0))
    expect_equal(hitting_time(chain, "b"), c(a = Inf, b = 0, c = Inf))
    given <- hitting_time(chain, "b", conditional = TRUE, sd = TRUE)
    expect_equal(
      given,
      data.frame(state = letters[1:3], mean = c(2, 0, NA), sd = c(sqrt(2), 0, NA))
    )
  })
  ring <- (diag(5)[c(2:5, 1), ] + diag(5)[c(5, 1:4), ]) / 2
  dense_and_sparse(ring, function(chain) {
    expect_equal(unname(passage_times(chain)[, 1]), c(5, 4, 6, 6, 4))
  })
  dense_and_sparse(
    by_rows(0.2, 0.3, 0.1, 0.4, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1),
    function(chain) {
      expect_equal(absorption_probability(chain)["a", ], c("b,c" = 0.5, d = 0.5))
    }
  )
  expect_equal(unname(passage_distribution(toy(), "dry", "wet", 4)), 0.1 * 0.9^(0:3))
  expect_equal(
    unname(passage_distribution(toy(), "wet", "wet", c(1, 3, 900))),
    c(0.5, 0.05 * 0.9^c(1, 898))
  )
  expect_equal(expected_reward(toy(), c(wet = 1), steps = 2)[["dry"]], 0.24)
  expect_equal(
    expected_reward(toy(), 1:2, discount = 0.9),
    solve(diag(2) - 0.9 * as.matrix(toy()), 1:2)
  )
})

test_that("removal effects are what deleting the state loses", {
  expect_equal(hitting_probability(journeys(), "buy")[["start"]], 3 / 4)
  expect_equal(
    removal_effects(journeys(), "start", "buy"),
    data.frame(state = c("x", "y"), effect = 2 / 3, share = 0.5)
  )
  expect_equal(removal_effects(journeys(order = 2), "start", "buy")$effect, c(2, 2) / 3)
  withr::local_seed(16)
  chain <- markov_chain(random_matrix(150, 0.04), absorbing = 149:150)
  effects <- removal_effects(chain, 1, 150)
  without <- vapply(effects$state, function(state) hitting_probability(chain, 150, state)[[1]], 0)
  expect_equal(effects$effect, unname(1 - without / hitting_probability(chain, 150)[[1]]))
})

test_that("random small chains agree with exact rationals", {
  skip_if_not_installed("gmp")
  withr::local_seed(17)
  exact_solve <- function(p, inside, b) {
    diag(p) <- 0
    m <- sum(inside)
    a <- -gmp::as.bigq(as.vector(p[inside, inside]))
    for (i in seq_len(m)) {
      a[i + (i - 1) * m] <- sum(gmp::as.bigq(p[which(inside)[i], ]))
    }
    as.double(solve(gmp::matrix.bigq(a, m, m), gmp::matrix.bigq(gmp::as.bigq(b), m, 1)))
  }
  closure <- function(p) Reduce(function(r, i) r %*% r > 0, 1:4, p + diag(nrow(p)) > 0)
  for (trial in 1:90) {
    k <- sample(2:8, 1)
    p <- random_matrix(k, sample(c(0.2, 0.35, 1), 1), sample(c(0, 20), 1))
    chain <- markov_chain(p, by = "row")
    reach <- closure(p)
    classes <- communicating_classes(chain)
    expect_equal(outer(classes$class, classes$class, "=="), reach & t(reach))
    expect_equal(classes$closed, rowSums(reach & !t(reach)) == 0)
    times <- passage_times(chain)
    j <- sample(k, 1)
    others <- seq_len(k) != j
    may <- reach[, j] & others
    sure <- may & rowSums(closure(p * others)[, !reach[, j], drop = FALSE]) == 0
    if (any(may)) {
      expect_relative(hitting_probability(chain, j)[may], exact_solve(p, may, p[may, j]))
    }
    expected <- replace(
      ifelse(others, Inf, 0),
      sure,
      if (any(sure)) exact_solve(p, sure, rep(1, sum(sure)))
    )
    expect_relative(hitting_time(chain, j), expected)
    expect_relative(times[others, j], expected[others])
    expect_relative(colSums(stationary_distributions(chain)), 1 / diag(times))
    expect_relative(
      limiting_distribution(chain, j),
      absorption_probability(chain)[j, ] %*% stationary_distributions(chain)
    )
  }
})

test_that("gambler's ruin matches its closed forms", {
  n <- if (identical(Sys.getenv("NOT_CRAN"), "true")) 1e6 else 1e4
  fair <- line_chain(n + 1, 0.5, 0.5, absorbing = TRUE)
  expect_relative(hitting_probability(fair, n + 1), 0:n / n, 1e-10)
  expect_relative(absorption_time(fair), 0:n * (n - 0:n), 1e-10)
  biased <- line_chain(n + 1, 0.25, 0.75, absorbing = TRUE)
  expect_relative(rev(absorption_probability(biased)[, 2])[1:600], 3^-(0:599))
  # Given a win against the odds, the walk has the opposite drift.
  expect_relative(hitting_time(biased, n + 1, conditional = TRUE)[[n / 2 + 1]], n, 1e-9)
})

test_that("iteration on a tangled chain agrees with its equations, within its bound", {
  withr::local_seed(18)
  n <- 20000
  w <- Matrix::sparseMatrix(
    c(rep(1:n, 5), 1:n, 1:n),
    c(sample(n, 5 * n, TRUE), rep(n + 1:2, each = n)),
    x = c(stats::runif(5 * n), rep(c(1e-30, 0.3), each = n) * rep(stats::runif(n), 2)),
    dims = c(n + 2, n + 2)
  )
  chain <- markov_chain(w / pmax(Matrix::rowSums(w), 1e-9), absorbing = n + 1:2)
  chance <- hitting_probability(chain, n + 1)
  expect_lte(attr(chance, "error_bound"), 1e-8)
  expect_relative(chance[1:n], rep(1e-30 / 0.3, n), attr(chance, "error_bound") + 1e-14)
  expect_equal(sum(expected_visits(chain, 1)[1:n]), absorption_time(chain)[[1]], tolerance = 1e-10)
})

test_that("extreme chances and times keep their digits", {
  withr::local_seed(38)
  leaky <- markov_chain(rbind(cbind(random_matrix(5), 1e-40), c(numeric(5), 1)))
  expect_relative(hitting_time(leaky, 6, sd = TRUE)$sd[1:5], rep(1e40, 5))
  expect_relative(
    hitting_time(birth_death_chain(1001, 1 - 1e-9, 0), 1001, sd = TRUE)$sd[1],
    1e-3,
    1e-4
  )
  up <- c(0, rep(0.99, 199), 0.5, rep(0.01, 199), 0)
  well <- birth_death_chain(401, up, rev(up))
  expect_equal(unname(limiting_distribution(well, 201)[c(1, 401)]), c(0.5, 0.5))

  # From a tangled core, a ladder of 145 rungs leads to the goal.
  n <- 20000
  rungs <- n + 1:145
  lost <- n + 146
  goal <- n + 147
  chain <- weighted_chain(
    c(rep(1:n, 7), rungs, rungs, lost, goal),
    c(sample(n, 5 * n, TRUE), rep(c(lost, n + 1), each = n), rungs[-1], goal, rep(lost, 146), goal),
    c(rep(0.16, 5 * n), rep(0.1, 2 * n), rep(c(0.01, 0.99), each = 145), 1, 1),
    goal
  )$chain
  expect_relative(hitting_probability(chain, goal)[[1]], 5e-291, 1e-10)
  expect_relative(hitting_time(chain, goal, conditional = TRUE)[[1]], 150, 1e-9)
  expect_relative(removal_effects(chain, 1, goal, range(rungs))$effect, c(1, 1), 1e-9)
})

test_that("what leads to a target is found on a long line in any order", {
  withr::local_seed(4)
  line <- sample(3000)
  p <- Matrix::sparseMatrix(line, line[c(2:3000, 3000)], x = 1)
  chances <- hitting_probability(markov_chain(p), line[2500], avoid = line[500])
  expect_equal(unname(chances[line]), rep(c(0, 1, 0), c(500, 2000, 500)))
})

test_that("a reward over very many steps has its closed form", {
  # From dry, the chance of wet at time t is (1 - 0.4^t) / 6.
  for (steps in c(12345, 2^20, 1e12 + 7)) {
    for (discount in c(1, 1 - 1e-7)) {
      series <- function(rate) if (rate == 1) steps + 1 else (1 - rate^(steps + 1)) / (1 - rate)
      found <- expected_reward(toy(), c(wet = 1), steps, discount)[["dry"]]
      expect_relative(found, (series(discount) - series(0.4 * discount)) / 6, 1e-11)
    }
  }
  cycle <- markov_chain(by_rows(0, 1, 0, 0, 0, 1, 1, 0, 0))
  expect_equal(expected_reward(cycle, c(1, -1, 0), steps = 3e9), c(a = 1, b = -1, c = 0))
})

test_that("a long reward that settles is exact, and one that overflows spoils no other", {
  even <- markov_chain(by_rows(0.5, 0.25, 0.25, 0.25, 0.5, 0.25, 0.25, 0.25, 0.5))
  expect_relative(expected_reward(even, c(3, -1, -2), steps = 1e15), c(3, -1, -2) * 4 / 3)
  apart <- markov_chain(diag(2))
  expect_identical(unname(expected_reward(apart, c(1e305, 1), steps = 1e6)), c(Inf, 1e6 + 1))
})

test_that("a discounted reward keeps its digits far from where it is earned", {
  n <- 2000
  slide <- markov_chain(Matrix::sparseMatrix(1:n, c(1, 1:(n - 1)), x = 1, dims = c(n, n)))
  worth <- expected_reward(slide, c("1" = 1), discount = 0.5)
  expect_relative(worth[1:750], 2^(1 - 0:749))
  expect_identical(unname(worth[900:n]), numeric(n - 899))
  walk <- birth_death_chain(n, 0.3, 0.4)
  reward <- 1:n - 700
  expect_equal(
    expected_reward(walk, reward, discount = 0.5),
    expected_reward(walk, reward, steps = 80, discount = 0.5),
    tolerance = 1e-13,
    ignore_attr = TRUE
  )
})

test_that("a mask of zeros and ones is not taken for labels", {
  expect_refusal(hitting_time(gamblers_ruin_chain(3), c(1, 0, 0, 1)), "labels")
})

test_that("removal effects on many contexts agree with a solve for each, on short or long paths", {
  withr::local_seed(8)
  for (size in c(4, 400)) {
    journeys <- lapply(1 + rgeom(4e4 / size, 1 / size), function(n) {
      c(sample(letters, n, TRUE, 1 / 1:26), if (runif(1) < 0.2) "buy")
    })
    prior <- if (size == 4) 0.01 else 0
    fit <- fit_chain(
      journeys,
      order = 2,
      start = "in",
      end = "out",
      absorbing = "buy",
      prior = prior
    )
    states <- c(letters[c(1:9, 26, 1)], "out")
    together <- removal_effects(fit, target = "buy", states = states)
    alone <- vapply(states, function(s) removal_effects(fit, target = "buy", states = s)$effect, 0)
    expect_equal(together$effect, unname(alone), tolerance = 1e-10)
    expect_lt(max(0, attr(together, "error_bound")), 1e-8)
    kept <- hitting_probability(fit, "buy", "z")[["in"]] / hitting_probability(fit, "buy")[["in"]]
    expect_equal(together$effect[10], 1 - kept, tolerance = 1e-8)
  }
})

test_that("many discounted steps give the sum of their terms, far from a reward too", {
  for (chain in list(random_chain(120, seed = 1), birth_death_chain(4000, 0.3, 0.4))) {
    p <- Matrix::Matrix(transition_matrix(chain))
    reward <- as.double(seq_len(nrow(p)) == 1)
    total <- reward
    for (i in 1:100) {
      total <- reward + 0.5 * as.vector(p %*% total)
    }
    found <- expected_reward(chain, reward, 100, 0.5)
    expect_equal(log(as.vector(found)), log(total), tolerance = 1e-12)
  }
})

test_that("the fundamental matrix inverts I - Q on the transient states", {
  p <- withr::with_seed(1, matrix(runif(49), 7, dimnames = rep(list(letters[1:7]), 2)))
  p[c("b", "e"), !letters[1:7] %in% c("b", "e")] <- 0
  p <- p / rowSums(p)
  expect_relative(fundamental_matrix(markov_chain(p)), solve(diag(5) - p[-c(2, 5), -c(2, 5)]))
  expect_equal(rownames(fundamental_matrix(markov_chain(p))), c("a", "c", "d", "f", "g"))

  smoothed <- fit_chain(list(c("a", "b", "z"), c("b", "a", "a", "z")), absorbing = "z", prior = 1)
  expect_equal(fundamental_matrix(smoothed), solve(diag(2) - as.matrix(smoothed)[1:2, 1:2]))
  expect_equal(dim(fundamental_matrix(markov_chain(diag(2)))), c(0, 0))
  # Subtracting from the stored diagonal would give no digit of this.
  stiff <- markov_chain(rbind(c(1, 1e-17), c(0, 1)))
  expect_relative(fundamental_matrix(stiff)[[1]], 1e17)
})

test_that("above order 1, building up a history is no part of the time to absorption", {
  for (order in 2:4) {
    fit <- fit_chain("aabbabaaabbbab", split = "", order = order, prior = 0.1)
    expect_equal(absorption_time(fit), c(a = 0, b = 0))
  }
  fit <- fit_chain(c("aaaa", "aabb", "bbbb"), split = "", order = 2)
  expect_equal(absorption_time(fit), hitting_time(fit, "b"))
  fit <- fit_chain(c("aaabbb", "aacdcdc", "aeee"), split = "", order = 3)
  expect_equal(absorption_time(fit), hitting_time(fit, c("b", "c", "d", "e")))
})
