p <- random_sparse(1e6)
chain <- markov_chain(p)
transposed <- Matrix::t(p)
compare(
  "Stationary law, 1e6 states, 1e7 random edges",
  function() stationary_distribution(chain),
  list("`RSpectra::eigs()`" = function() RSpectra::eigs(transposed, 1))
)
# igraph caches its answer, so each call gets a graph of its own.
edges <- as.vector(rbind(p@i + 1, rep(seq_len(1e6), diff(p@p))))
igraph_time <- min(replicate(2, {
  graph <- igraph::make_graph(edges)
  system.time(igraph::components(graph, "strong"))[[3L]]
}))
compare(
  "Classes of that chain",
  function() communicating_classes(chain),
  list("`igraph::components()`" = igraph_time)
)
rm(edges, transposed)

side <- 500
n <- side^2
across <- which(seq_len(n) %% side != 0)
down <- seq_len(n - side)
w <- Matrix::sparseMatrix(
  c(across, across + 1, down, down + side),
  c(across + 1, across, down + side, down),
  x = stats::runif(4 * length(down), 0.5, 1.5)
)
p <- w / Matrix::rowSums(w)
chain <- markov_chain(p)
system <- Matrix::t(Matrix::Diagonal(n) - p)[-n, -n]
b <- p[n, -n]
compare(
  "Stationary law, 500 x 500 grid",
  function() stationary_distribution(chain),
  list(
    "`Matrix::solve()`" = function() Matrix::solve(system + 0, b),
    "SciPy `splu`, best ordering" = python_seconds(
      paste0(best_splu("a"), ".solve(b)"),
      list(a = system, b = b)
    )
  ),
  c(5, 2)
)

# Visits of ten pages each, with popular pages more likely, half of which end in a purchase.
visits <- data.frame(
  user = rep(1:5e4, each = 10),
  time = 1:10,
  page = sample(5e4, 5e5, TRUE, 1 / sqrt(1:5e4))
)
visits$page[visits$time == 10 & visits$user %% 2 == 0] <- 0L
by_hand <- function() {
  table <- data.table::as.data.table(visits)
  data.table::setorderv(table, c("user", "time"))
  last <- table$user != data.table::shift(table$user, -1L, fill = 0L)
  data.table::set(table, j = "to", value = replace(data.table::shift(table$page, -1L), last, -1L))
  counts <- table[table$page > 0L, .N, by = c("page", "to")] # nolint: object_usage_linter.
  w <- Matrix::sparseMatrix(counts$page, counts$to + 2L, x = counts$N, dims = c(5e4, 5e4 + 2))
  p <- w / pmax(1, Matrix::rowSums(w))
  q <- p[, -(1:2)]
  buys <- p[, 2]
  # A direct solve fills in, so a skilled user iterates.
  chance <- buys
  repeat {
    previous <- chance
    chance <- as.vector(q %*% chance) + buys
    if (max(chance - previous) < 1e-10) break
  }
  chance
}
compare(
  "Conversion chances, 50,000 pages from 500,000 rows",
  function() {
    hitting_probability(
      fit_chain(visits, state = "page", id = "user", time = "time", absorbing = 0, end = "lost"),
      0
    )
  },
  list("data.table + Matrix, iterating" = by_hand),
  5
)
