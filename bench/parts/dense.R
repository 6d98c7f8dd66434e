tuned <- grepl("openblas|mkl|blis|accelerate", extSoftVersion()[["BLAS"]], ignore.case = TRUE)

compare_dense <- function(work, p, iterating = NULL) {
  chain <- markov_chain(p)
  system <- diag(2000) - t(p)
  system[2000, ] <- 1
  b <- c(numeric(1999), 1)
  solved <- list(a = system, b = b)
  compare(
    work,
    function() stationary_distribution(chain),
    list(
      "`solve()`" = function() solve(system, b),
      "QuantEcon `gth_solve`" = python_seconds("quantecon.gth_solve(p)", list(p = p)),
      deeptime = python_seconds("analysis.stationary_distribution(p)", list(p = p)),
      "NumPy `solve`, on OpenBLAS" = python_seconds("np.linalg.solve(a, b)", solved),
      "`RSpectra::eigs()`" = iterating
    ),
    c(if (tuned) 1 else 3, 2, 2, 1, 2)
  )
}

p <- random_stochastic(2000)
compare_dense("Stationary law, dense, 2,000 states", p, function() RSpectra::eigs(t(p), 1))

# Moves are mostly to nearby states, so it is eliminated.
slow <- p * exp(-abs(outer(1:2000, 1:2000, "-")) / 20)
compare_dense("The same, slow to mix", slow / rowSums(slow))
