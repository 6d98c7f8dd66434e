n <- 1e6
graph <- igraph::add_edges(
  igraph::make_empty_graph(n),
  as.vector(rbind(rep(seq_len(n), 10), sample(n, 1e7, TRUE))),
  weight = stats::runif(1e7)
)
compare(
  "PageRank, 1e6 vertices, 1e7 weighted edges",
  function() {
    stationary_distribution(random_walk_chain(graph, restart = 0.15))
  },
  list("`igraph::page_rank()`" = function() igraph::page_rank(graph)),
  3
)

# Before igraph 2, random_walk() ignores weights and only random_edge_walk() uses them.
walker <- if (utils::packageVersion("igraph") >= "2") "random_walk" else "random_edge_walk"
compare(
  "Weighted walk of 1e7 steps on that graph",
  function() {
    simulate(random_walk_chain(graph), steps = 1e7, from = 1)
  },
  stats::setNames(
    list(function() getExportedValue("igraph", walker)(graph, 1, 1e7)),
    paste0("`igraph::", walker, "()`")
  ),
  3
)
