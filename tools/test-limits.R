# Rscript tools/test-limits.R: checks that are too big or too timed for the ordinary tests.
# Needs Linux, 12 GB of memory, and the package installed.
library(fastmarkov)

report <- function(what, holds) {
  cat(if (holds) "ok:" else "FAILED:", what, "\n")
  holds
}

# Sends the process an interrupt after `delay` seconds, and returns how long the call ran on.
lag_after_interrupt <- function(call, delay = 1) {
  system(sprintf("sh -c 'sleep %s; kill -INT %d'", delay, Sys.getpid()), wait = FALSE)
  started <- Sys.time()
  finished <- FALSE
  tryCatch(
    {
      call()
      finished <- TRUE
      Sys.sleep(60)
    },
    interrupt = function(e) NULL
  )
  if (finished) NA else as.double(Sys.time() - started, units = "secs") - delay
}

set.seed(1)
# Moves are mostly to nearby states, so it is eliminated.
dense <- markov_chain(proportions(stats::toeplitz(exp(-(1:6000) / 60)) * stats::runif(6000^2), 1))
tangled <- random_chain(2e6, 8)
grid <- markov_chain(transition_matrix(random_walk_chain(igraph::make_lattice(c(1000, 1000)))))
middling <- random_chain(3000, 5)
# Too many weakly joined blocks to iterate, each with too many neighbours to eliminate, and too
# tangled to order quickly.
blocks <- random_walk_chain(data.frame(
  from = 1:7e5,
  to = c(rep((1:7e5 - 1) %/% 625 * 625, 3) + sample(625, 21e5, TRUE), sample(7e5)),
  weight = rep(c(1, 1e-6), c(21e5, 7e5))
))
codes <- sample(5e4, 6e7, TRUE)
events <- data.frame(id = codes, time = sample(6e7), state = codes)
rain <- fit_rain(fort_collins)
slow <- list(
  "dense elimination" = function() stationary_distribution(dense),
  "sparse elimination" = function() stationary_distribution(grid),
  iteration = function() hitting_time(tangled, 1),
  "passage times" = function() passage_times(middling),
  "a power" = function() transition_matrix(dense, 64),
  "a forecast" = function() state_probabilities(grid, 1e6, from = 1),
  "a spectrum" = function() chain_spectrum(tangled),
  "dense eigenvalues" = function() chain_spectrum(middling, 3000),
  "a root" = function() rescale_chain(random_chain(2000), 0.5),
  "exact fractions" = function() stationary_distribution(random_chain(40), exact = TRUE),
  "an ordering" = function() hitting_time(blocks, 1),
  "a mixing time" = function() mixing_time(birth_death_chain(1e5, 0.3, 0.3), from = 1),
  "removal effects" = function() removal_effects(dense, 1, 2),
  "a simulation" = function() simulate(tangled, steps = 1e8),
  "a count" = function() count_transitions(codes),
  "a table" = function() {
    count_transitions(events, state = "state", id = "id", time = "time", step = "any")
  },
  "a test" = function() test_order(codes[1:1e5] %% 300, draws = 1e5),
  "draws" = function() uncertainty(fit_chain(codes[1:99] %% 2), kemeny_constant, 1e6),
  "validation" = function() validate_rain(rain, fort_collins, 1e4)
)
# These reach their library's routine only after a while.
later <- c("a root", "exact fractions", "an ordering")
passed <- vapply(
  names(slow),
  function(name) {
    lag <- lag_after_interrupt(slow[[name]], if (name %in% later) 5 else 1)
    report(sprintf("%s stops %.2f s after an interrupt", name, lag), isTRUE(lag < 1))
  },
  NA
)

shown <- cli::cli_fmt(rlang::with_interactive(rlang::with_options(
  passage_times(middling),
  cli.dynamic = FALSE
)))
passed <- c(passed, report("a progress bar shows", any(grepl("fastmarkov", shown))))

capped <- deparse1(quote(cat(class(tryCatch(
  simulate(fastmarkov::random_chain(2), steps = 1e9),
  error = identity
))[1])))
answer <- system(paste("ulimit -v 2000000; Rscript -e", shQuote(capped)), intern = TRUE)
passed <- c(
  passed,
  report("lack of memory is a classed error", identical(answer, "fastmarkov_error"))
)

rm(dense, tangled, blocks, grid, codes, events)
n <- 2^31 + 11
long <- logical(n)
long[c(2, n - 1)] <- TRUE
passed <- c(
  passed,
  report(
    "2^31 + 11 states are counted",
    identical(as.vector(as.matrix(count_transitions(long))), c(n - 5, 2, 2, 0))
  )
)
quit(status = !all(passed))
