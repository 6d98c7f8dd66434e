# Sparse chains on 4, 10,000 and 100,000 states, with what each kind of alternative needs.
sparse_input <- function(from, to, k, ends) {
  w <- Matrix::sparseMatrix(from, to, x = stats::runif(length(from), 0.5, 1.5), dims = c(k, k))
  p <- 0.4 * w / Matrix::rowSums(w) + Matrix::Diagonal(k, 0.6)
  chain <- markov_chain(p)
  absorbing <- markov_chain(p, absorbing = ends)
  start <- setdiff(seq_len(k), ends)[1L]
  group <- 1:k %% 3
  labels <- paste(1:k)
  edges <- data.frame(from, to)
  graph <- igraph::make_graph(rbind(from, to))
  pairs <- c(t(igraph::as_edgelist(igraph::graph_from_adjacency_matrix(p, weighted = TRUE))))
  python <- list(p = p, inside = seq_len(k)[-ends] - 1L)
  environment()
}

inner_system <- "(sparse.eye(len(inside)) - p[inside][:, inside]).tocsc()"
splu <- paste0(best_splu(inner_system), ".solve(0.0 * inside + 1)")
bicgstab <- paste0("linalg.bicgstab(", inner_system, ", 0.0 * inside + 1, rtol=1e-10)")

# Skewed and sticky, like pages on the web. Elimination fills in, so a skilled user iterates.
web_input <- function(k) {
  data <- sparse_input(rep(1:k, 6), c(2:k, 1, sample(k, 5 * k, TRUE, 1 / 1:k)), k, 1:2)
  p <- data$p
  data$iterate <- function(q, b) {
    x <- b
    repeat {
      previous <- x
      x <- as.vector(q %*% x) + b
      if (max(abs(x - previous)) < 1e-10 * max(x)) break
    }
    x
  }
  data$q <- function() p[-(1:2), -(1:2)]
  data$law <- function() proportions(Re(RSpectra::eigs(Matrix::t(p), 1)$vectors[, 1]))
  data$forward <- function(steps, x = as.double(1:k == 3), keep = 1) {
    Reduce(function(x, i) as.vector((x * keep) %*% p), seq_len(steps), x)
  }
  data
}

time_cases(
  "Web",
  c(4, 1e4, 1e5),
  web_input,
  list(
    case(markov_chain(p), QuantEcon = "quantecon.MarkovChain(p)", floor = Matrix::t(p)),
    case(random_walk_chain(edges), R = {
      w <- Matrix::sparseMatrix(from, to, x = 1)
      w / Matrix::rowSums(w)
    }),
    case(random_walk_chain(graph), igraph = {
      w <- igraph::as_adjacency_matrix(graph)
      w / Matrix::rowSums(w)
    }),
    case(random_chain(k, 3), R = random_sparse(k, 3)),
    case(transition_matrix(chain), R = Matrix::t(p), floor = Matrix::t(p)),
    case(transition_matrix(chain, 2), R = p %*% p, SciPy = "(p @ p).sort_indices()"),
    case(
      tidy(chain),
      R = data.frame(from = labels[p@i + 1], to = rep(labels, diff(p@p)), p@x),
      floor = two_labels(p@x)
    ),
    case(
      igraph::as.igraph(chain),
      igraph = igraph::graph_from_adjacency_matrix(p, weighted = TRUE),
      floor = bare_graph(k, pairs)
    ),
    case(print(chain), R = print(utils::head(p, c(12, 10)))),
    case(
      summary(chain),
      igraph = igraph::components(igraph::make_graph(rbind(from, to)), "strong")
    ),
    case(state_probabilities(chain, 50, 3), R = forward(50)),
    case(passage_distribution(chain, 3, 1, 50), R = forward(50, keep = 1:k > 1)),
    case(stationary_distribution(chain), R = law(), SciPy = "linalg.eigs(p.T, 1)"),
    case(
      communicating_classes(chain),
      igraph = igraph::components(igraph::make_graph(rbind(from, to)), "strong"),
      SciPy = "csgraph.connected_components(p, connection='strong')"
    ),
    case(is_regular(chain), QuantEcon = "quantecon.MarkovChain(p).is_aperiodic"),
    case(is_reversible(chain), R = Matrix::isSymmetric(law() * p)),
    case(hitting_probability(chain, 1, 2), R = iterate(q(), p[-(1:2), 1])),
    case(hitting_time(chain, 1:2), R = iterate(q(), rep(1, k - 2)), SciPy = .(bicgstab)),
    case(absorption_probability(absorbing), R = iterate(q(), p[-(1:2), 1])),
    case(absorption_time(absorbing), R = iterate(q(), rep(1, k - 2))),
    case(expected_visits(absorbing, 3), R = iterate(Matrix::t(q()), 3:k == 3)),
    case(limiting_distribution(absorbing, 3), R = iterate(q(), p[-(1:2), 1])[1]),
    case(expected_reward(chain, group, discount = 0.9), R = iterate(0.9 * p, group)),
    case(removal_effects(absorbing, 3, 1, 4), R = {
      iterate(q()[-2, -2, drop = FALSE], p[-c(1, 2, 4), 1])[1] / iterate(q(), p[-(1:2), 1])[1]
    }),
    case(spectral_gap(chain), R = RSpectra::eigs(p, 2, opts = list(retvec = FALSE))),
    case(mixing_time(chain, 0.01, from = 3), R = {
      goal <- law()
      x <- forward(1)
      while (sum(abs(x - goal)) > 0.02) {
        x <- forward(1, x)
      }
    }),
    case(entropy_rate(chain), R = -sum(law()[p@i + 1] * p@x * log(p@x))),
    case(reverse_chain(chain), R = (function(x) Matrix::t(x * p) / x)(law())),
    case(lump_states(chain, group), R = {
      member <- Matrix::sparseMatrix(1:k, group + 1)
      proportions(as.matrix(Matrix::crossprod(member, law() * (p %*% member))), 1)
    }),
    case(
      simulate(chain, k, steps = 20),
      QuantEcon = "quantecon.MarkovChain(p.tocsr()).simulate_indices(21, num_reps=p.shape[0])"
    )
  )
)

# A square grid mixes slowly, so a skilled user factorises.
grid_input <- function(k) {
  ends <- igraph::as_edgelist(igraph::make_lattice(rep(round(sqrt(k)), 2)))
  k <- max(ends)
  data <- sparse_input(c(ends), c(ends[, 2:1]), k, c(1, k))
  data$system <- function(out = c(1, k)) (Matrix::Diagonal(k) - data$p)[-out, -out]
  data
}

time_cases(
  "Grid",
  c(4, 1e4, 1e5),
  grid_input,
  list(
    case(
      stationary_distribution(chain),
      R = Matrix::solve(Matrix::t(system(1)), p[1, -1]),
      SciPy = .(splu)
    ),
    case(hitting_time(chain, ends), R = Matrix::solve(system(), rep(1, k - 2)), SciPy = .(splu)),
    case(absorption_probability(absorbing), SciPy = .(splu)),
    case(
      communicating_classes(chain),
      SciPy = "csgraph.connected_components(p, connection='strong')"
    ),
    case(is_reversible(chain), SciPy = .(splu)),
    case(
      birth_death_chain(k, 0.3, 0.4),
      R = Matrix::bandSparse(k, k, -1:1, cbind(0.4, c(0.7, rep(0.3, k - 2), 0.6), 0.3))
    ),
    case(
      gamblers_ruin_chain(k),
      R = Matrix::sparseMatrix(c(1, 2:k, 2:k, k + 1), c(1, 2:k - 1, 2:k + 1, k + 1), x = 0.5)
    ),
    case(ehrenfest_chain(k), R = Matrix::bandSparse(k + 1, k + 1, c(-1, 1), cbind(1:k, k:1) / k))
  )
)
