# A dense chain with skewed rows, which stays put half of the time: 4, 300 and 1,000 states.
input <- function(k) {
  p <- matrix(stats::rexp(k^2)^3, k, dimnames = rep(list(paste0("s", 1:k)), 2))
  p <- (p / rowSums(p) + diag(k)) / 2
  chain <- markov_chain(p)
  ends <- c("s1", "s2")
  absorbing <- markov_chain(p, absorbing = ends)
  theirs <- if (requireNamespace("markovchain", quietly = TRUE)) as_markovchain(chain)
  group <- 1:k %% 3
  python <- list(p = p)
  law <- function() solve(t(diag(k) - p + 1), rep(1, k))
  deviation <- function() solve(diag(k) - p + rep(law(), each = k))
  transient <- function() diag(k - 2) - p[-(1:2), -(1:2)]
  graph <- function() igraph::graph_from_adjacency_matrix(p, weighted = TRUE)
  # A product with as much arithmetic as one elimination. An inverse has three times as much.
  tall <- p[, seq_len(k / 3), drop = FALSE]
  flat <- t(tall)
  eliminate <- function() tall %*% flat
  pairs <- as.double(rbind(rep(1:k, each = k), 1:k))
  environment()
}

time_cases(
  "Dense",
  c(4, 300, 1000),
  input,
  list(
    case(
      markov_chain(p),
      markovchain = methods::new(class(theirs), transitionMatrix = p),
      QuantEcon = "quantecon.MarkovChain(p)",
      floor = p + 0
    ),
    case(as_markov_chain(theirs), markovchain = methods::validObject(theirs)),
    case(as_markovchain(chain), markovchain = methods::new(class(theirs), transitionMatrix = p)),
    case(state_labels(chain), R = rownames(p), floor = identity(chain)),
    case(
      initial_distribution(chain),
      R = stats::setNames(rep(1 / k, k), rownames(p)),
      floor = identity(chain)
    ),
    case(as.matrix(chain), R = p + 0, floor = p + 0),
    case(chain["s1", ], R = p["s1", ], floor = dispatch(chain)),
    case(tidy(chain), R = as.data.frame.table(p, stringsAsFactors = FALSE), floor = two_labels(p)),
    case(
      as.data.frame(chain),
      R = as.data.frame.table(p, stringsAsFactors = FALSE),
      floor = two_labels(p)
    ),
    case(igraph::as.igraph(chain), igraph = graph(), floor = bare_graph(k, pairs)),
    case(print(chain), R = print(round(utils::head(p, c(12, 10)), 4))),
    case(summary(chain), markovchain = markovchain::summary(theirs)),
    case(random_chain(k), R = proportions(matrix(stats::rexp(k^2), k), 1)),
    case(
      transition_matrix(chain, 16),
      R = Reduce(function(x, i) x %*% x, 1:4, p),
      NumPy = "np.linalg.matrix_power(p, 16)",
      floor = for (i in 1:4) {
        p %*% p
      }
    ),
    case(
      state_probabilities(chain, 1:50, "s1"),
      R = Reduce(`%*%`, rep(list(p), 49), p[1, ], accumulate = TRUE)
    ),
    case(state_probabilities(chain, 2^20, "s1"), R = Reduce(function(x, i) x %*% x, 1:20, p)[1, ]),
    case(
      stationary_distribution(chain),
      R = law(),
      markovchain = markovchain::steadyStates(theirs),
      deeptime = "analysis.stationary_distribution(p)",
      RSpectra = RSpectra::eigs(t(p), 1)
    ),
    case(
      stationary_distributions(chain),
      markovchain = markovchain::steadyStates(theirs),
      QuantEcon = "quantecon.MarkovChain(p).stationary_distributions"
    ),
    case(
      limiting_distribution(absorbing, "s3"),
      R = solve(transient(), p[-(1:2), 1:2])[1, ],
      floor = eliminate()
    ),
    case(
      communicating_classes(chain),
      markovchain = markovchain::communicatingClasses(theirs),
      SciPy = "csgraph.connected_components(p, connection='strong')"
    ),
    case(is_irreducible(chain), markovchain = markovchain::is.irreducible(theirs)),
    case(is_regular(chain), markovchain = markovchain::is.regular(theirs)),
    case(is_reversible(chain), R = isSymmetric(law() * p)),
    case(
      hitting_probability(chain, "s1", "s2"),
      R = solve(transient(), p[-(1:2), 1]),
      markovchain = markovchain::committorAB(theirs, 2, 1),
      deeptime = "analysis.committor(p, [1], [0])",
      floor = eliminate()
    ),
    case(
      hitting_time(chain, ends),
      R = solve(transient(), rep(1, k - 2)),
      deeptime = "analysis.mfpt(p, [0, 1])",
      floor = eliminate()
    ),
    case(
      absorption_probability(absorbing),
      R = solve(transient(), p[-(1:2), 1:2]),
      floor = eliminate()
    ),
    case(absorption_time(absorbing), R = solve(transient(), rep(1, k - 2)), floor = eliminate()),
    case(
      expected_visits(absorbing, "s3"),
      R = solve(t(transient()), 3:k == 3),
      floor = eliminate()
    ),
    case(fundamental_matrix(absorbing), R = solve(transient()), floor = p %*% p),
    case(
      expected_reward(chain, 1:k, discount = 0.9),
      R = solve(diag(k) - 0.9 * p, 1:k),
      floor = eliminate()
    ),
    case(
      passage_times(chain),
      R = (function(z) t((diag(z) - t(z)) / law()))(deviation()),
      markovchain = markovchain::meanFirstPassageTime(theirs),
      floor = p %*% p
    ),
    case(
      passage_distribution(chain, "s2", "s1", 50),
      R = Reduce(`%*%`, rep(list(p * (1:k > 1)), 49), p[2, ], accumulate = TRUE)
    ),
    case(
      removal_effects(absorbing, "s3", "s1"),
      R = {
        visits <- solve(transient())
        hit <- visits %*% p[-(1:2), 1]
        visits[1, ] * hit / diag(visits) / hit[1]
      },
      floor = for (i in 1:2) {
        eliminate()
      }
    ),
    case(
      chain_spectrum(chain),
      R = eigen(p, only.values = TRUE),
      floor = eigen(p, only.values = TRUE)
    ),
    case(spectral_gap(chain), R = RSpectra::eigs(p, 2, opts = list(retvec = FALSE))),
    case(mixing_time(chain, 0.01), R = {
      goal <- rep(law(), each = k)
      power <- p
      while (max(rowSums(abs(power - goal))) > 0.02) {
        power <- power %*% p
      }
    }),
    case(kemeny_constant(chain), R = sum(diag(deviation())) - 1, floor = p %*% p),
    case(entropy_rate(chain), R = -sum(law() * p * log(p)), floor = eliminate()),
    case(reverse_chain(chain), R = (function(x) t(x * p) / x)(law()), floor = eliminate()),
    case(
      lump_states(chain, group),
      R = proportions(rowsum(t(rowsum(law() * p, group)), group), 2),
      floor = eliminate()
    ),
    case(rescale_chain(chain, 1 / 12), R = {
      parts <- eigen(p)
      proportions(pmax(Re(parts$vectors %*% (parts$values^(1 / 12) * solve(parts$vectors))), 0), 1)
    }),
    case(most_likely_path(chain, 20, "s1"), R = {
      logs <- t(log(p))
      score <- logs[, 1]
      for (step in 2:20) {
        options <- logs + rep(score, each = k)
        score <- options[cbind(1:k, max.col(options, "first"))]
      }
    }),
    case(
      simulate(chain, steps = k^2),
      QuantEcon = "quantecon.MarkovChain(p).simulate_indices(p.size)"
    )
  )
)
