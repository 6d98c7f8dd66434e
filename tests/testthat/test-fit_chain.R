test_that("a state never left has an unknown row", {
  expect_message(
    fit <- fit_chain(c("u", "v", "u", "u", "v"), states = c("u", "v", "w")),
    "never left"
  )
  expect_cells(fit, 1 / 3, 2 / 3, 0, 1, 0, 0, NA, NA, NA)
  expect_equal(stationary_distribution(fit), c(u = 0.6, v = 0.4, w = 0))
  expect_equal(unname(confint(fit, "w->u")[1, ]), c(0, 1))
  expect_equal(attr(logLik(fit), "df"), 6)

  fit <- quietly(fit_chain(c("a", "b", "a", "b", "c")))
  expect_refusal(stationary_distribution(fit), "unseen")
  expect_refusal(simulate(fit, steps = 3), "\"c\"")
  expect_equal(state_probabilities(fit, 2)[1, ], c(a = 0.5, b = 0, c = 0.5))
  expect_refusal(state_probabilities(fit, 3), "\"c\"")
  expect_equal(hitting_time(fit, "c"), c(a = 4, b = 3, c = 0))
  expect_equal(
    as.matrix(fit_chain(c("a", "b", "c"), unseen = "absorb"))["c", ],
    c(a = 0, b = 0, c = 1)
  )
  expect_equal(
    as.matrix(fit_chain(c("a", "b", "c"), unseen = "restart"))["c", ],
    c(a = 1, b = 0, c = 0)
  )
})

test_that("declared absorbing states end journeys", {
  fit <- fit_chain(
    c("home-cart-end", "home-end", "home-cart-home-end"),
    split = "-",
    absorbing = "end"
  )
  expect_equal(absorption_time(fit)[["home"]], 2)
  expect_equal(attr(logLik(fit), "df"), 4)
})

test_that("the likelihood is the sum of the scores at every order", {
  withr::local_seed(7)
  x <- replicate(30, sample(c("a", "b", "c", NA), 25, TRUE, c(5, 3, 2, 1)), simplify = FALSE)
  for (order in 0:3) {
    for (prior in c(0, 0.5)) {
      fit <- fit_chain(x, order = order, prior = prior)
      expect_equal(sum(log_probability(fit, x)), as.double(logLik(fit)))
      expect_equal(BIC(fit), -2 * as.double(logLik(fit)) + log(nobs(fit)) * 3^order * 2)
      expect_equal(glance(fit)$AIC, AIC(fit))
    }
  }
  all_paths <- as.matrix(expand.grid(rep(list(c("a", "b", "c")), 4)))
  expect_equal(sum(exp(log_probability(fit, all_paths, initial = TRUE))), 1)
  expect_equal(log_probability(toy(), c("dry", "dry", "wet"), initial = TRUE), log(0.5 * 0.9 * 0.1))
  expect_equal(log_probability(journeys(), "x", start = "start", end = "lost"), log(3 / 4 / 3))
  expect_equal(
    augment(toy(), data.frame(s = c("wet", "dry"), t = 2:1), state = s, time = t)$.probability,
    c(0.1, NA)
  )
})

test_that("intervals are Wilson's, or the posterior's", {
  fit <- fit_chain(as_transition_counts(by_rows(40, 10, 20, 0)))
  expect_equal(tidy(fit)$std.error[1], 0.056569, tolerance = 1e-5)
  expect_equal(
    unname(confint(fit)[c("a->a", "b->b"), ]),
    rbind(c(0.669629, 0.887563), c(0, 0.161125)),
    tolerance = 1e-5
  )
  smoothed <- fit_chain(as_transition_counts(fit), prior = 1)
  expect_equal(coef(smoothed)[["b->b"]], 1 / 22)
  expect_equal(as.vector(confint(smoothed, "a->b", 0.9)), stats::qbeta(c(0.05, 0.95), 11, 41))
  expect_cells(
    fit_chain(as_transition_counts(fit), prior = by_rows(0, 0, 0, 20)),
    0.8,
    0.2,
    0.5,
    0.5
  )
})

test_that("a prior leaves impossible moves alone", {
  p <- as.matrix(journeys(prior = 1))
  expect_equal(unname(p[, "start"]), rep(0, 5))
  expect_equal(c(p["start", "lost"], p["buy", "buy"], p["lost", "lost"]), c(0, 1, 1))
  fit <- fit_chain("abcabbacab", split = "", order = 2, prior = 1)
  # Two steps from ab, the context is c then a only by way of c.
  expect_equal(
    transition_matrix(fit, 2)["a,b", ],
    drop(as.matrix(fit)["a,b", ] %*% as.matrix(fit)[c("b,a", "b,b", "b,c"), ])
  )
})

test_that("jumps above order 1 land on the right contexts without being written out", {
  skip_on_cran()
  withr::local_seed(9)
  x <- sample(c(letters, LETTERS), 500, TRUE, 1 / 1:52)
  for (fit in list(
    fit_chain(x, order = 2, prior = 0.05),
    fit_chain(x, order = 4, prior = 0.05),
    suppressMessages(fit_chain(list(x, c(x[1:9], "!")), order = 3, prior = 1e-9))
  )) {
    graph <- fastmarkov:::chain_graph(fit)
    expect_gt(length(graph$rows$start), graph$nodes + 2)
    # The same chain with a state for each context, and every move spelt out.
    whole <- random_walk_chain(igraph::as.igraph(fit))
    last <- sub(".*,", "", state_labels(whole))
    states <- state_labels(fit)
    by_state <- function(x) rowsum(as.vector(x), last)[states, 1]
    target <- state_labels(whole)[last == "c"]
    expect_equal(c(stationary_distribution(fit)), by_state(stationary_distribution(whole)))
    expect_equal(c(hitting_time(fit, "c")), c(hitting_time(whole, target))[states])
    expect_equal(
      state_probabilities(fit, 6, "b")[1, ],
      by_state(state_probabilities(whole, 6, "b"))
    )
    expect_equal(
      expected_reward(fit, c(c = 1), steps = 5),
      expected_reward(whole, as.double(last == "c"), steps = 5)[states]
    )
    expect_equal(
      attr(most_likely_path(fit, 8, "b"), "log_probability"),
      attr(most_likely_path(whole, 8, "b"), "log_probability")
    )
    expect_equal(Mod(chain_spectrum(fit, 3)), Mod(chain_spectrum(whole, 3)), tolerance = 1e-7)
    expect_true(is_regular(fit))
    filled <- fill_gaps(fit, c("b", NA, NA, NA), type = "probability")
    expect_equal(unname(as.matrix(filled[states])), unname(state_probabilities(fit, 1:3, "b")))
  }
})

test_that("a schedule with a prior on many states has the cycle that its forecasts settle to", {
  withr::local_seed(10)
  x <- sample(c(letters, LETTERS), 900, TRUE, 1 / 1:52)
  for (order in 1:2) {
    schedule <- fit_chain(x, order = order, prior = 0.05, season = rep(c("p", "q", "r"), 300))
    late <- state_probabilities(schedule, 100:102, "a", season = rep(c("p", "q", "r"), 34))
    expect_equal(c(periodic_distribution(schedule)), c(late))
  }
})

test_that("a prior keeps a large fit sparse, and every answer is the dense one's", {
  withr::local_seed(8)
  expect_lt(utils::object.size(fit_chain(sample(20000, 5e4, TRUE), prior = 0.1)), 1e7)
  fit <- fit_chain(sample(80, 600, TRUE), prior = 0.02)
  dense <- markov_chain(as.matrix(fit), initial = initial_distribution(fit))
  questions <- list(
    stationary_distribution,
    entropy_rate,
    kemeny_constant,
    mixing_time,
    spectral_gap,
    is_reversible,
    communicating_classes,
    function(x) as.matrix(reverse_chain(x)),
    function(x) hitting_time(x, 3, sd = TRUE),
    function(x) hitting_probability(x, 3, 4:9),
    function(x) state_probabilities(x, 1:3),
    function(x) removal_effects(x, 1, 2),
    function(x) expected_reward(x, 1:80, 4),
    function(x) expected_reward(x, 1:80 - 9, discount = 0.9),
    function(x) passage_distribution(x, 1, 2, 5),
    function(x) log_probability(x, 1:80),
    function(x) most_likely_path(x, 4, 1),
    function(x) fill_gaps(x, c(1, NA, NA, 2), type = "probability"),
    function(x) as.matrix(quietly(lump_states(x, 1:80 %% 3)))
  )
  for (ask in questions) {
    expect_equal(ask(fit), ask(dense))
  }
  refit <- fit_chain(simulate(fit, seed = 1, steps = 2e6))
  expect_lt(max(abs(as.matrix(refit) - as.matrix(fit))), 0.03)
})

test_that("a higher order is a first-order chain on contexts", {
  withr::local_seed(9)
  x <- sample(c("a", "b", "c"), 3000, TRUE, c(5, 3, 1))
  fit <- fit_chain(x, order = 2)
  pairs <- fit_chain(paste0(x[-3000], x[-1]))
  ending <- substring(state_labels(pairs), 2)
  expect_equal(stationary_distribution(fit), c(tapply(stationary_distribution(pairs), ending, sum)))
  expect_equal(
    state_probabilities(fit, 3, c("c", "a"))[1, ],
    c(tapply(state_probabilities(pairs, 3, "ca"), ending, sum))
  )
  second <- as.matrix(fit_chain(x))["a", ]
  after <- hitting_time(pairs, c("ac", "bc", "cc"))[c("aa", "ab", "ac")]
  expect_equal(hitting_time(fit, "c")[["a"]], 1 + sum(second * after))
  expect_equal(entropy_rate(fit), entropy_rate(pairs))
  refit <- fit_chain(simulate(fit, seed = 1, steps = 1e6), order = 2)
  expect_lt(max(abs(as.matrix(refit) - as.matrix(fit))), 0.02)
})

test_that("an unseen context backs off to its longest seen suffix", {
  fit <- fit_chain("abcbbcba", split = "", order = 3)
  expect_equal(unlist(predict(fit, c("c", "c", "b"))[-(1:2)]), c(a = 0.5, b = 0.5, c = 0))
  expect_equal(unlist(predict(fit, c("a", "a", "a"))[-(1:2)]), c(a = 0, b = 1, c = 0))
})

test_that("order 0 is the independent model", {
  fit <- fit_chain(c("a", "b", "b", "b"), order = 0)
  expect_equal(stationary_distribution(fit), c(a = 0.25, b = 0.75))
  expect_equal(as.double(logLik(fit)), log(0.25 * 0.75^3))
  expect_equal(unname(coef(fit_chain(c("a", "b", "b", "b"), order = 0, prior = 1))), c(1, 2) / 3)
})

test_that("a set holds the fit of each group, on shared states", {
  x <- list(c("a", "b", "a", "a"), c("a", "c", "a"), c("b", "a", "b"))
  set <- quietly(fit_chain(x, by = c("u", "v", "u")))
  expect_equal(
    as.matrix(set[["u"]]),
    as.matrix(quietly(fit_chain(x[-2], states = c("a", "b", "c"))))
  )
  expect_equal(as.double(logLik(set)), sum(vapply(set, logLik, 0)))
  expect_equal(names(tidy(set))[1:3], c("group", "from", "to"))
  expect_equal(
    as.matrix(fit_chain(x, by = c("u", "v", "u"), unseen = "pool")[["v"]])["b", ],
    c(a = 1, b = 0, c = 0)
  )
  expect_refusal(stationary_distribution(set), "set")
  expect_refusal(set[["w"]], "no such group")
  expect_output(print(set), "2 chains")
})

test_that("the tables of a set of schedules are those of its fits", {
  withr::local_seed(2)
  rows <- data.frame(s = sample(3, 600, TRUE), who = rep(1:2, each = 300), shift = c("am", "pm"))
  for (order in 0:2) {
    set <- fit_chain(
      rows,
      state = s,
      id = who,
      by = who,
      season = shift,
      order = order,
      prior = order
    )
    fits <- unlist(lapply(set, as.list), recursive = FALSE, use.names = FALSE)
    cells <- tidy(set, conf.int = TRUE)
    expect_equal(cells[-(1:2)], do.call(rbind, lapply(fits, tidy, conf.int = TRUE)))
    expect_equal(unique(paste(cells$group, cells$season)), c("1 am", "1 pm", "2 am", "2 pm"))
    expect_equal(
      names(coef(set)),
      paste0(cells$group, ": ", cells$season, ": ", cells$from, "->", cells$to)
    )
    expect_equal(unname(confint(set, 2)), unname(do.call(rbind, lapply(fits, confint, 2))))
    expect_equal(summary(set)$table$logLik, colSums(matrix(vapply(fits, logLik, 0), 2)))
  }
})

test_that("groups fitted together are as if fitted one by one", {
  withr::local_seed(1)
  states <- c("a", "b", "c", "d")
  x <- replicate(12, sample(states, sample(2:5, 1), TRUE), simplify = FALSE)
  group <- rep(c("u", "v", "w"), 4)
  for (options in list(
    list(unseen = "absorb"),
    list(unseen = "restart", absorbing = "d", end = NA),
    list(order = 0, prior = 2),
    list(prior = matrix(0:15 %% 3, 4)),
    list(start = "in", end = "out", absorbing = "d", prior = 0.5)
  )) {
    fit <- function(...) quietly(do.call(fit_chain, c(list(..., states = states), options)))
    set <- fit(x, by = group)
    for (name in names(set)) {
      expect_equal(set[[name]], fit(x[group == name]))
    }
  }
})

test_that("a fit with no context of full length shows its shorter ones", {
  fit <- fit_chain(c("a", "b"), order = 2, prior = 1)
  expect_equal(as.matrix(fit), rbind(a = c(a = 1, b = 2) / 3, b = 0.5))
  expect_match(summary(fit)$text, "irreducible", all = FALSE)
  expect_output(print(fit_chain(list(1:2, 2:1), by = 1:2, order = 2, prior = 1)), "2 chains")
})

test_that("a group absorbs in the last state of a context that it never leaves", {
  paths <- list(c("a", "b", "a"), c("a", "c", "a"))
  set <- fit_chain(paths, by = c("g", "h"), order = 2, unseen = "absorb")
  expect_equal(set[["g"]]["a,c", ], c(a = 0, b = 0, c = 1))
  expect_equal(as.double(logLik(set)), 0)
})

test_that("adding counts does not let drop-outs vanish", {
  bought <- count_transitions(list(c("a", "buy")), absorbing = "buy")
  expect_refusal(bought + count_transitions(list(c("a", "b"), c("b", "a"))), "end")
  expect_equal(nobs(fit_chain(bought + count_transitions(c("b", "a", "buy")))), 3)
})

test_that("what needs a matrix says where to get one", {
  counts <- count_transitions(c("a", "b", "a"))
  expect_refusal(sum(counts), "as.matrix")
  expect_refusal(round(fit_chain(counts), 2), "as.matrix")
  expect_refusal(as.matrix(fit_chain(list(1:2, 1:2), by = 1:2, prior = 1)), "tidy")
})

test_that("each group's fit forecasts as that group fitted alone", {
  withr::local_seed(1)
  for (trial in 1:24) {
    k <- if (trial %% 2 == 0) 3 else 60
    paths <- lapply(sample(4:30, 9, TRUE), sample, x = k, replace = TRUE)
    fit <- function(x, ...) {
      quietly(fit_chain(
        x,
        ...,
        states = 1:k,
        order = trial %% 4,
        prior = (trial %% 3 == 0) / 2,
        unseen = if (trial > 12) "restart" else "absorb"
      ))
    }
    set <- fit(paths, by = rep(1:3, 3))
    expect_equal(predict(set[[2]], paths, 1:2), predict(fit(paths[c(2, 5, 8)]), paths, 1:2))
  }
})

test_that("above order 1, journeys are scored from their start", {
  fit <- fit_chain(c(rep("ab", 9), "ba"), split = "", order = 2, start = "^", end = "$")
  scores <- log_probability(fit, c("ab", "ba"), split = "", start = "^", end = "$")
  expect_equal(exp(scores), c(0.9, 0.1))
})

test_that("a context is used even if its prefixes were not counted", {
  pruned <- data.frame(
    from = c("a,b,c", "b,b,c", "c,c,a", "c,c,b"),
    to = c("a", "b", "b", "c"),
    n = 5
  )
  fit <- fit_chain(as_transition_counts(pruned))
  expect_equal(unname(log_probability(fit, c("a", "b", "c", "a"))), 0)
  expect_equal(predict(fit, c("a", "b", "c"))$a, 1)

  withr::local_seed(1)
  for (order in rep(3:5, 4)) {
    x <- sample(letters[1:3], 80, TRUE)
    weights <- rbinom(80, 1, 0.5)
    fit <- fit_chain(x, order = order, weights = weights)
    scored <- weights > 0 & seq_along(x) > order
    expect_equal(sum(log(augment(fit, x)$.probability[scored])), as.double(logLik(fit)))
  }
})

test_that("a smooth season gives an uncounted prefix the curve of its suffix", {
  withr::local_seed(1)
  x <- sample(letters[1:3], 1500, TRUE)
  days <- as.Date("2001-01-01") + seq_along(x)
  after_ab <- c(FALSE, FALSE, x[1:1498] == "a" & x[2:1499] == "b")
  fit <- fit_chain(x, time = days, order = 3, weights = 1 - after_ab, season = "smooth")[[100]]
  expect_equal(predict(fit, c("a", "b")), predict(fit, "b"))
})

test_that("groups with many contexts keep only their own", {
  withr::local_seed(1)
  x <- replicate(3, sample(letters, 1000, TRUE), simplify = FALSE)
  set <- fit_chain(x, order = 3, by = 1:3)
  expect_equal(as.matrix(set[[2]]), as.matrix(fit_chain(x[[2]], order = 3)))
  expect_equal(nobs(set), 3 * 997)
})

test_that("the likelihood and the scores agree on data that go on after an absorbing state", {
  x <- strsplit("aazabazaazaabzabzab", "")[[1]]
  fit <- quietly(fit_chain(x, order = 3, absorbing = "z", end = NA))
  scored <- seq_along(x) > 3 & c("", x[-length(x)]) != "z"
  expect_equal(sum(log(augment(fit, x)$.probability[scored])), as.double(logLik(fit)))
})

test_that("a group's structure and exact law are its own", {
  set <- fit_chain(c("bab", "ababbb"), split = "", order = 2, by = c("G", "H"))
  expect_true(is_irreducible(set[["G"]]))
  set <- fit_chain(c("bbbbb", "aaaa"), split = "", order = 2, by = c("G", "H"), unseen = "pool")
  expect_false(is_irreducible(set[["G"]]))
  expect_false(is_irreducible(fit_chain(c("aaaaa", "bbb"), split = "", order = 3)))
  skip_if_not_installed("gmp")
  set <- fit_chain(c("aab", "bbbbba"), split = "", by = c("G", "H"), prior = 1, unseen = "pool")
  expect_equal(as.character(stationary_distribution(set[["G"]], exact = TRUE)), c("4/11", "7/11"))
})

test_that("a group mixes as its own fit does, whatever contexts the others have", {
  withr::local_seed(12)
  paths <- replicate(6, rep(sample(letters[1:4], 12, TRUE), 2), FALSE)
  set <- fit_chain(paths, order = 3, by = 1:6, prior = 0.01)
  for (i in 1:6) {
    alone <- fit_chain(paths[[i]], order = 3, states = letters[1:4], prior = 0.01)
    for (epsilon in c(0.9, 0.5, 0.25)) {
      expect_identical(mixing_time(set[[i]], epsilon), mixing_time(alone, epsilon))
    }
  }
})
