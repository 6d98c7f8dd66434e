# The table in vignette("from-markovchain"), on that package's own data sets.
peer_data <- function(name) {
  testthat::skip_if_not_installed("markovchain")
  found <- new.env()
  utils::data(list = name, package = "markovchain", envir = found)
  found[[name]]
}

test_that("fits and their long run agree on the Alofi rain and a DNA sequence", {
  for (x in list(peer_data("rain")$rain, peer_data("preproglucacon")$preproglucacon)) {
    theirs <- markovchain::markovchainFit(x)
    chain <- theirs$estimate
    fit <- fit_chain(x)
    states <- state_labels(fit)
    expect_equal(
      as.matrix(count_transitions(x)),
      markovchain::createSequenceMatrix(x)[states, states]
    )
    expect_equal(as.matrix(fit), chain@transitionMatrix[states, states])
    expect_equal(as.double(logLik(fit)), theirs$logLikelihood)
    smoothed <- markovchain::markovchainFit(x, "laplace", laplacian = 2)$estimate
    expect_equal(as.matrix(fit_chain(x, prior = 2)), smoothed@transitionMatrix[states, states])
    expect_equal(stationary_distribution(fit), markovchain::steadyStates(chain)[1, states])
    times <- passage_times(fit)
    expect_equal(diag(times), markovchain::meanRecurrenceTime(chain)[states])
    expect_equal(
      times - diag(diag(times)),
      markovchain::meanFirstPassageTime(chain)[states, states]
    )
    expect_equal(
      passage_distribution(fit, states[1], states[2], 5),
      markovchain::firstPassage(chain, states[1], 5)[, states[2]]
    )
    expect_equal(
      state_probabilities(fit, 1, states[2])[1, ],
      markovchain::conditionalDistribution(chain, states[2])[states]
    )
    expect_equal(
      unname(expected_reward(as_markov_chain(chain), seq_along(states), 3)),
      markovchain::expectedRewards(chain, 3, seq_along(states))
    )
    expect_equal(is_regular(fit), markovchain::is.regular(chain))
    expect_equal(is_irreducible(fit), markovchain::is.irreducible(chain))
    expect_equal(communicating_classes(fit)$period[1], markovchain::period(chain))
    expect_equal(as.matrix(as_markov_chain(as_markovchain(fit))), as.matrix(fit))
    expect_equal(as.matrix(as_markov_chain(markovchain::t(chain))), chain@transitionMatrix)
  }
})

test_that("absorption agrees on the HIV counts", {
  counts <- peer_data("craigsendi")
  ours <- markov_chain(proportions(unclass(counts), 1), absorbing = rownames(counts)[1])
  theirs <- as_markovchain(ours)
  expect_equal(absorption_time(ours)[-1], markovchain::meanAbsorptionTime(theirs))
  expect_equal(
    absorption_probability(ours)[-1, , drop = FALSE],
    markovchain::absorptionProbabilities(theirs)
  )
  expect_equal(
    hitting_probability(ours, rownames(counts)[3])[-3],
    markovchain::hittingProbabilities(theirs)[-3, 3]
  )
  expect_equal(
    expected_visits(ours, rownames(counts)[2])[3],
    markovchain::meanNumVisits(theirs)[2, ][3]
  )
  expect_equal(as.matrix(fit_chain(counts)), proportions(unclass(counts), 1), ignore_attr = TRUE)
})

test_that("a fit by step agrees on the life histories", {
  histories <- peer_data("holson")[-1]
  theirs <- markovchain::markovchainListFit(histories)$estimate
  ours <- fit_chain(as.matrix(histories), season = "step")
  expect_equal(
    lapply(ours, as.matrix),
    lapply(as_markov_chain(theirs), as.matrix),
    ignore_attr = "names"
  )
})

test_that("a list keeps its names, ends where it ends, and goes back", {
  skip_if_not_installed("markovchain")
  ages <- list(`1` = rbind(c(0.7, 0.3), c(0, 1)), `2` = rbind(c(0.5, 0.5), c(0, 1)))
  theirs <- as_markovchain(markov_schedule(ages, states = c("well", "dead")))
  expect_true(methods::validObject(theirs))
  ours <- as_markov_chain(theirs)
  expect_named(ours, c("1", "2"))
  expect_equal(expected_reward(ours, c(well = 1), 2)[["well"]], 1 + 0.7 + 0.35)
  expect_refusal(expected_reward(ours, c(well = 1), 3), "2 steps")
  again <- as_markov_chain(theirs, season = "step")
  expect_equal(expected_reward(again, c(well = 1), 3)[["well"]], 2.05 + 0.35 * 0.7)
})

test_that("its fits and tables convert, and other functions say how", {
  fit <- markovchain::markovchainFit(peer_data("rain")$rain)
  p <- fit$estimate@transitionMatrix
  expect_equal(as.matrix(as_markov_chain(fit)), p)
  expect_equal(as.matrix(as_markov_chain(methods::as(fit$estimate, "data.frame"))), p)
  expect_refusal(stationary_distribution(fit$estimate), "as_markov_chain")
  expect_refusal(markov_chain(fit$estimate), "as_markov_chain")
  expect_refusal(as_markov_chain(fit, by = "row"), "byrow")
  expect_refusal(fit_chain(peer_data("blanden")), "probabilities")
})
