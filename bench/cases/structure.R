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
  # Each paper cites five earlier ones.
  citing <- igraph::sample_pa(n, m = 5)
  ranked <- random_walk_chain(citing, restart = 0.15)
  cited <- random_walk_chain(citing)
  cites <- Matrix::Matrix(transition_matrix(cited), sparse = TRUE)
  # A grid of incomes, as economists make: dense, and slow to mix.
  side <- round(4 * sqrt(n))
  near <- proportions(stats::dnorm(outer(0.99 * 1:side, 1:side, "-"), side / -200, side / 30), 1)
  incomes <- markov_chain(near)
  months <- markov_schedule(lapply(1:12, function(i) random_chain(max(3, n / 100), 3)), "month")
  monthly <- lapply(months, function(chain) Matrix::Matrix(as.matrix(chain), sparse = TRUE))
  few <- round(sqrt(n) / 2)
  slow <- replicate(12, diag(0.9999, few) + 1e-4 * as.matrix(random_chain(few)), simplify = FALSE)
  sticky_months <- markov_schedule(slow, "month")
  touches <- sample(min(n / 10, 40), n, TRUE, 1 / seq_len(min(n / 10, 40)))
  paths <- split(as.character(touches), cumsum(stats::runif(n) < 0.25))
  paths[c(TRUE, FALSE, FALSE)] <- lapply(paths[c(TRUE, FALSE, FALSE)], c, "buy")
  journeys <- fit_chain(paths, order = 3, start = "in", end = "out", absorbing = "buy")
  moves <- igraph::as_adjacency_matrix(igraph::as.igraph(journeys), attr = "weight")
  ruin <- gamblers_ruin_chain(20)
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
    case(spectral_gap(queue)),
    case(stationary_distribution(ranked), igraph = igraph::page_rank(citing)),
    case(
      absorption_time(cited),
      R = Matrix::solve(Matrix::tril(Matrix::Diagonal(n - 1) - cites[-1, -1]), rep(1, n - 1))
    ),
    case(stationary_distribution(incomes), R = solve(t(diag(side) - near + 1), rep(1, side))),
    case(periodic_distribution(months), R = {
      days <- monthly[as.POSIXlt(.Date(0:364))$mon + 1]
      year <- list(proportions(rep(1, nrow(days[[1]]))))
      repeat {
        first <- year[[length(year)]]
        year <- Reduce(function(x, p) as.vector(x %*% p), days, first, accumulate = TRUE)
        if (max(abs(year[[366]] - first)) < 1e-12) break
      }
    }),
    case(periodic_distribution(sticky_months), R = {
      month <- as.POSIXlt(.Date(0:364))$mon + 1
      power <- function(p, n) {
        half <- if (n > 1) power(p %*% p, n %/% 2)
        if (n == 1) {
          p
        } else if (n %% 2 == 1) {
          p %*% half
        } else {
          half
        }
      }
      year <- Reduce(`%*%`, Map(power, slow, tabulate(month)))
      Reduce(`%*%`, slow[month], solve(t(diag(few) - year + 1), rep(1, few)), accumulate = TRUE)
    }),
    case(removal_effects(journeys, target = "buy"), R = {
      state <- sub(".*,", "", rownames(moves))
      kept <- outer(state, c("", unique(touches)), "!=")
      hit <- kept * (state == "buy")
      repeat {
        previous <- hit
        hit <- as.matrix(moves %*% hit) * kept
        if (max(hit - previous) < 1e-10) break
      }
      1 - hit[1, -1] / hit[1, 1]
    }),
    case(simulate(ruin, n, from = 10, until = c(0, 20)), R = {
      x <- rep(10L, n)
      steps <- list()
      while (length(x) > 0L) {
        x <- x + 2L * (stats::runif(length(x)) < 0.5) - 1L
        steps[[length(steps) + 1L]] <- x
        x <- x[x > 0L & x < 20L]
      }
    })
  )
)
