p <- random_stochastic(2000)
chain <- markov_chain(p)
system <- diag(2000) - t(p)
system[2000, ] <- 1
tuned <- grepl("openblas|mkl|blis|accelerate", extSoftVersion()[["BLAS"]], ignore.case = TRUE)
compare(
  "Stationary law, dense, 2,000 states",
  function() stationary_distribution(chain),
  list(
    "`solve()`" = function() solve(system, c(numeric(1999), 1)),
    "QuantEcon `gth_solve`" = python_peer("quantecon_gth", p),
    deeptime = python_peer("deeptime_stationary", p),
    "NumPy `solve`, on OpenBLAS" = python_peer("numpy_solve", p)
  ),
  c(if (tuned) 1 else 3, 2, 2, 1)
)
