# Rscript bench/overheads.R: loading, each call on a tiny input, and growth with size.
load_time <- system2(
  "Rscript",
  c("-e", shQuote("cat(system.time(library(fastmarkov))[[3]])")),
  stdout = TRUE
)
cat("library(fastmarkov):", load_time, "s\n\n")
library(fastmarkov)
source("bench/harness.R")

set.seed(1)
inputs <- function(k, n) {
  # Skewed and sticky, with a few moves from each state.
  chain <- random_walk_chain(
    data.frame(from = c(1:k, 1:k, 1:k), to = c(2:k, 1, sample(k, 2 * k, TRUE, 1 / 1:k))),
    lazy = 0.7
  )
  x <- as.integer(simulate(chain, steps = n - 1)[[1]])
  absorbing <- markov_chain(transition_matrix(chain), absorbing = 1:2)
  events <- data.frame(s = x, id = (1:n - 1) %/% 10, t = 1:n)[sample(n), ]
  short <- unname(split(as.character(x), (1:n - 1) %/% 10))
  list(
    chain = chain,
    p = transition_matrix(chain),
    x = x,
    absorbing = absorbing,
    events = events,
    short = short,
    fit = fit_chain(x, unseen = "restart"),
    counts = count_transitions(x),
    k = k,
    n = n
  )
}
calls <- expression(
  markov_chain(p),
  as_state_sequences(short),
  count_transitions(x),
  count_transitions(short),
  count_transitions(events, state = "s", id = "id", time = "t"),
  counts + counts,
  as.data.frame(counts),
  fit_chain(x, unseen = "restart"),
  fit_chain(x, prior = 1),
  fit_chain(x, order = 2, unseen = "restart"),
  logLik(fit),
  coef(fit),
  confint(fit),
  tidy(fit),
  glance(fit),
  log_probability(chain, short),
  predict(chain, short[1:2]),
  transition_matrix(chain, 2),
  state_probabilities(chain, 10),
  simulate(chain, steps = 10),
  simulate(chain, n / 10, steps = 9),
  stationary_distribution(chain),
  limiting_distribution(absorbing),
  communicating_classes(chain),
  is_reversible(chain),
  hitting_probability(chain, 1, 2),
  hitting_time(chain, 1),
  absorption_probability(absorbing),
  absorption_time(absorbing),
  expected_visits(absorbing),
  expected_reward(chain, c("1" = 1), discount = 0.9),
  passage_distribution(chain, 1, 2, 10),
  removal_effects(absorbing, 3, 1, 4),
  spectral_gap(chain),
  mixing_time(chain, from = 1),
  entropy_rate(chain),
  reverse_chain(chain),
  lump_states(chain, 1:k %% 2),
  most_likely_path(chain, 10),
  fill_gaps(chain, c(1, NA, NA, NA)),
  select_order(x, max_order = 1),
  test_order(x, simulate = FALSE),
  test_fit(x, chain, simulate = FALSE),
  spell_lengths(x),
  random_walk_chain(p, restart = 0.15),
  random_chain(k, 3),
  lattice_walk(n),
  print(chain),
  summary(chain),
  ggplot2::ggplot_build(ggplot2::autoplot(chain))
)
sizes <- list(
  "4 states, 40 rows" = c(4, 40),
  "1e4 states, 1e5 rows" = c(1e4, 1e5),
  "1e5 states, 1e6 rows" = c(1e5, 1e6)
)
times <- sapply(sizes, function(size) {
  data <- list2env(inputs(size[1], size[2]))
  sink(nullfile())
  on.exit(sink())
  vapply(calls, function(call) 1000 * suppressMessages(seconds(function() eval(call, data), 2L)), 0)
})
rownames(times) <- vapply(calls, deparse1, "")
print(signif(cbind(times, growth = times[, 3] / times[, 2]), 2), width = 200)
