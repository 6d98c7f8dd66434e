targets <- c("2" = 2, "100" = 8, "1000" = 10)
quantecon <- function(p, paths, steps) {
  code <- "chain = quantecon.MarkovChain(p); chain.simulate_indices(%d, init=0, num_reps=%d)"
  python_seconds(sprintf(code, steps + 1, paths), list(p = p))
}
for (k in c(2, 100, 1000)) {
  p <- random_stochastic(k)
  chain <- markov_chain(p)
  compare(
    paste("One path of 1e7 steps,", k, "states"),
    function() simulate(chain, steps = 1e7),
    list(QuantEcon = quantecon(p, 1, 1e7))
  )
  compare(
    paste("1e4 paths of 1e3 steps,", k, "states"),
    function() simulate(chain, 1e4, steps = 1e3),
    list(QuantEcon = quantecon(p, 1e4, 1e3)),
    targets[[as.character(k)]]
  )
}
