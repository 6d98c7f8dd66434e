# Every other analysis, against the best of markovchain and hand-written R, on a usual size.
k <- 300
p <- random_stochastic(k)
dimnames(p) <- rep(list(paste0("s", 1:k)), 2)
chain <- markov_chain(p)
theirs <- markovchain_peer(function() as_markovchain(chain))
if (!is.null(theirs)) {
  theirs <- theirs()
}
absorbing <- markov_chain(p, absorbing = c("s1", "s2"))
q <- p[-(1:2), -(1:2)]
law <- function(p) solve(t(diag(nrow(p)) - p + 1), rep(1, nrow(p)))
deviation <- function() solve(diag(k) - p + rep(law(p), each = k))

row <- function(work, ours, by_hand, peer = NULL) {
  compare(
    work,
    ours,
    list("hand-written R" = by_hand, markovchain = markovchain_peer(peer)),
    best_only = TRUE
  )
}
dense <- function(name, ...) row(paste0("`", name, "()`, 300 states"), ...)
dense("markov_chain", function() markov_chain(p), NULL, function() {
  methods::new(class(theirs), transitionMatrix = p)
})
dense("transition_matrix", function() transition_matrix(chain, 16), function() {
  Reduce(function(x, i) x %*% x, 1:4, p)
})
dense("state_probabilities", function() state_probabilities(chain, 1:50, "s1"), function() {
  Reduce(`%*%`, rep(list(p), 49), p[1, ], accumulate = TRUE)
})
dense(
  "stationary_distribution",
  function() stationary_distribution(chain),
  function() law(p),
  function() markovchain::steadyStates(theirs)
)
dense("communicating_classes", function() communicating_classes(chain), NULL, function() {
  markovchain::communicatingClasses(theirs)
})
dense("is_regular", function() is_regular(chain), NULL, function() markovchain::is.regular(theirs))
dense("is_reversible", function() is_reversible(chain), function() isSymmetric(law(p) * p))
dense(
  "hitting_probability",
  function() hitting_probability(chain, "s1", "s2"),
  function() solve(diag(k - 2) - q, p[-(1:2), 1]),
  function() markovchain::committorAB(theirs, 2, 1)
)
dense("hitting_time", function() hitting_time(chain, c("s1", "s2")), function() {
  solve(diag(k - 2) - q, rep(1, k - 2))
})
dense("absorption_probability", function() absorption_probability(absorbing), function() {
  solve(diag(k - 2) - q, p[-(1:2), 1:2])
})
dense("absorption_time", function() absorption_time(absorbing), function() {
  solve(diag(k - 2) - q, rep(1, k - 2))
})
dense("expected_visits", function() expected_visits(absorbing, "s3"), function() {
  solve(t(diag(k - 2) - q), 1:(k - 2) == 1)
})
dense("limiting_distribution", function() limiting_distribution(absorbing, "s3"), function() {
  solve(diag(k - 2) - q, p[-(1:2), 1:2])[1, ]
})
dense("expected_reward", function() expected_reward(chain, 1:k, discount = 0.9), function() {
  solve(diag(k) - 0.9 * p, 1:k)
})
dense(
  "passage_times",
  function() passage_times(chain),
  function() {
    z <- deviation()
    t((diag(z) - t(z)) / law(p))
  },
  function() markovchain::meanFirstPassageTime(theirs)
)
dense("passage_distribution", function() passage_distribution(chain, "s2", "s1", 50), function() {
  Reduce(`%*%`, rep(list(p * (1:k > 1)), 49), p[2, ], accumulate = TRUE)
})
dense("removal_effects", function() removal_effects(absorbing, "s3", "s1"), function() {
  visits <- solve(diag(k - 2) - q)
  hit <- visits %*% p[-(1:2), 1]
  visits[1, ] * hit / diag(visits) / hit[1]
})
dense("chain_spectrum", function() chain_spectrum(chain), function() eigen(p, only.values = TRUE))
dense("spectral_gap", function() spectral_gap(chain), function() {
  RSpectra::eigs(p, 2, opts = list(retvec = FALSE))
})
dense("mixing_time", function() mixing_time(chain, 1e-6), function() {
  target <- rep(law(p), each = k)
  power <- p
  while (max(rowSums(abs(power - target))) > 2e-6) {
    power <- power %*% p
  }
})
dense("kemeny_constant", function() kemeny_constant(chain), function() sum(diag(deviation())) - 1)
dense("entropy_rate", function() entropy_rate(chain), function() -sum(law(p) * p * log(p)))
dense("reverse_chain", function() reverse_chain(chain), function() {
  (function(x) t(x * p) / x)(law(p))
})
dense("lump_states", function() suppressMessages(lump_states(chain, 1:k %% 10)), function() {
  proportions(rowsum(t(rowsum(t(law(p) * p), 1:k %% 10)), 1:k %% 10), 1)
})
dense("most_likely_path", function() most_likely_path(chain, 100, "s1"), function() {
  logs <- t(log(p))
  score <- logs[, 1]
  for (step in 2:100) {
    options <- logs + rep(score, each = k)
    score <- options[cbind(1:k, max.col(options, "first"))]
  }
})

n <- 1e6
x <- sample(5L, n, TRUE)
fit <- fit_chain(x)
estimate <- as.matrix(fit)
tuples <- function(size) {
  Reduce(function(key, i) 5L * key + x[i:(n - size + i)] - 1L, seq_len(size), 0L) + 1L
}
long <- function(name, ...) row(paste0("`", name, "()`, 1e6 observations"), ...)
long("select_order", function() select_order(x, max_order = 3), function() tabulate(tuples(4), 625))
long("test_order", function() test_order(x), function() {
  stats::loglin(array(tabulate(tuples(3), 125), c(5, 5, 5)), list(1:2, 2:3), print = FALSE)
})
long("test_homogeneity", function() test_homogeneity(x, periods = 4), function() {
  tabulate(tuples(2) + 25L * (0:(n - 2) %/% 250000L), 100)
})
long("test_fit", function() test_fit(x, fit), function() tabulate(tuples(2), 25))
long("log_probability", function() log_probability(fit, x), function() {
  sum(log(t(estimate))[tuples(2)])
})
long("estimate_path", function() estimate_path(x), function() {
  apply(matrix(tabulate(tuples(2) + 25L * (0:(n - 2) %/% 1000L), 25000), 25), 1, cumsum)
})
long("spell_lengths", function() spell_lengths(x), function() rle(x))
holes <- replace(x, seq(2, n - 1, by = 10), NA)
long("fill_gaps", function() fill_gaps(fit, holes, type = "probability"), function() {
  at <- which(is.na(holes))
  proportions(estimate[holes[at - 1], ] * t(estimate)[holes[at + 1], ], 1)
})
cases <- matrix(x, ncol = 10)
long("predict", function() predict(fit, cases), function() {
  data.frame(estimate[cases[, 10], ], row.names = NULL)
})
long("lattice_walk", function() lattice_walk(n, 2), function() {
  move <- sample.int(4L, n, TRUE)
  data.frame(x = cumsum(c(1L, -1L, 0L, 0L)[move]), y = cumsum(c(0L, 0L, 1L, -1L)[move]))
})

file <- tempfile(fileext = ".csv")
utils::write.csv(fastmarkov::fort_collins, file, row.names = FALSE)
row("`read_rain()`, a century", function() read_rain(file), function() data.table::fread(file))
