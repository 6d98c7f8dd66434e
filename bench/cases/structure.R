# Chains on about 40, 20,000 and 200,000 nodes whose structure is hard on a solver.
input <- function(n) {
  k <- n / 10
  words <- sample(k, 2 * n, TRUE, 1 / 1:k)
  text <- fit_chain(c(words, words[1:2]), order = 2)
  smoothed <- fit_chain(words, order = 2, prior = 0.01)
  graph <- igraph::as.igraph(text)
  p <- igraph::as_adjacency_matrix(graph, attr = "weight")
  python <- list(p = p, inside = which(!grepl("(^|,)2$", rownames(p))) - 1L)

  weighted <- function(from, to, x) {
    w <- Matrix::sparseMatrix(from, to, x = x)
    w / Matrix::rowSums(w)
  }
  cycles <- matrix(sample(n, 1.5 * n, TRUE), 3)
  traps <- markov_chain(weighted(
    c(1:n, cycles),
    c(2:n, 1, cycles[c(2, 3, 1), ]),
    c(rep(1, n), rep(stats::rlnorm(n / 2, 0, 3), each = 3))
  ))
  queue <- birth_death_chain(n, 0.3, 0.4)
  shortcuts <- weighted(c(1:n, sample(n, n / 2)), c(2:n, 1, sample(n, n / 2)), 1)
  ring <- markov_chain(shortcuts)
  environment()
}

bicgstab <- paste0(
  "linalg.bicgstab((sparse.eye(len(inside)) - p[inside][:, inside]).tocsr(), ",
  "0.0 * inside + 1, rtol=1e-10)"
)

time_cases(
  "Structure",
  c(40, 2e4, 2e5),
  input,
  list(
    case(stationary_distribution(text), R = RSpectra::eigs(Matrix::t(p), 1)),
    case(hitting_time(text, 2), SciPy = .(bicgstab)),
    case(stationary_distribution(smoothed)),
    case(stationary_distribution(ring), R = RSpectra::eigs(Matrix::t(shortcuts), 1, which = "LR")),
    case(state_probabilities(ring, 1e6, 1)),
    case(stationary_distribution(traps)),
    case(spectral_gap(queue))
  )
)
