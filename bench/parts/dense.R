p <- random_stochastic(2000)
chain <- markov_chain(p)
system <- diag(2000) - t(p)
system[2000, ] <- 1
b <- c(numeric(1999), 1)
tuned <- grepl("openblas|mkl|blis|accelerate", extSoftVersion()[["BLAS"]], ignore.case = TRUE)
compare(
  "Stationary law, dense, 2,000 states",
  function() stationary_distribution(chain),
  list(
    "`solve()`" = function() solve(system, b),
    "QuantEcon `gth_solve`" = python_seconds("quantecon.gth_solve(p)", list(p = p)),
    deeptime = python_seconds("analysis.stationary_distribution(p)", list(p = p)),
    "NumPy `solve`, on OpenBLAS" = python_seconds("np.linalg.solve(a, b)", list(a = system, b = b))
  ),
  c(if (tuned) 1 else 3, 2, 2, 1)
)
