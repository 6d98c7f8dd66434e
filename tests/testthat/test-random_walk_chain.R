test_that("a walk leaves in proportion to weight, however the graph is given", {
  edges <- data.frame(from = "hub", to = c("x", "x", "y"), weight = c(90, 9, 1))
  graph <- igraph::graph_from_data_frame(edges)
  adjacency <- matrix(c(0, 0, 0, 99, 0, 0, 1, 0, 0), 3, dimnames = rep(list(c("hub", "x", "y")), 2))
  for (x in list(edges, graph, adjacency, Matrix::Matrix(adjacency, sparse = TRUE))) {
    expect_cells(random_walk_chain(x), 0, 0.99, 0.01, 0, 1, 0, 0, 0, 1)
  }
  expect_equal(as.matrix(random_walk_chain(graph, weights = NA))["hub", "x"], 2 / 3)
  expect_cells(
    random_walk_chain(edges, lazy = 0.5, dead_ends = "restart", restart_to = "hub"),
    0.5,
    0.495,
    0.005,
    0.5,
    0.5,
    0,
    0.5,
    0,
    0.5
  )
  expect_equal(
    mean(
      as.matrix(simulate(random_walk_chain(graph), 1e5, 1, steps = 1, from = "hub"))[, 2] == "x"
    ),
    0.99,
    tolerance = 0.002
  )
  expect_refusal(random_walk_chain(edges, dead_ends = "error"), "\"x\"")
  expect_refusal(random_walk_chain(stats::setNames(edges, c("from", "to", "n"))), "weight")
})

test_that("PageRank agrees with igraph", {
  withr::local_seed(32)
  for (n in c(30, 20000)) {
    graph <- igraph::make_graph(sample(n, 8 * n, TRUE), n = n)
    igraph::E(graph)$weight <- stats::runif(4 * n)
    expect_relative(
      stationary_distribution(random_walk_chain(graph, restart = 0.15)),
      igraph::page_rank(graph)$vector,
      1e-7
    )
    liked <- stats::runif(n) * (seq_len(n) <= 5)
    ours <- stationary_distribution(random_walk_chain(graph, restart = 0.3, restart_to = liked))
    expect_lt(
      sum(abs(ours - igraph::page_rank(graph, damping = 0.7, personalized = liked)$vector)),
      1e-8
    )
  }
})

test_that("an undirected walk's law is proportional to strength", {
  graph <- igraph::make_graph(c(1, 2, 2, 3, 3, 3, 1, 2, 1, 4), directed = FALSE)
  chain <- random_walk_chain(graph, weights = 1:5, lazy = 0.2)
  expect_equal(
    unname(stationary_distribution(chain)),
    proportions(igraph::strength(graph, weights = 1:5))
  )
  expect_equal(
    stationary_distribution(markov_chain(as.matrix(chain))),
    stationary_distribution(chain)
  )
  expect_equal(
    as.matrix(expect_silent(as_markov_chain(igraph::as.igraph(chain)))),
    as.matrix(chain)
  )
})

test_that("Wiki-Vote gives its classes and PageRank", {
  edges <- utils::read.table(real_data("graphs", "wiki_vote.txt"))
  sizes <- table(communicating_classes(random_walk_chain(edges))$class)
  expect_equal(c(sum(sizes), length(sizes), max(sizes)), c(7115, 5816, 1300))
  top <- sort(stationary_distribution(random_walk_chain(edges, restart = 0.15)), TRUE)[1:3]
  expect_equal(round(top, 10), c("4037" = 0.0046071735, "15" = 0.0036798641, "6634" = 0.0035868523))
})

test_that("lattice walks take unit steps with the right moments", {
  walks <- lattice_walk(100, dim = 3, nsim = 4000, seed = 1)
  expect_true(all(rowSums(abs(diff(as.matrix(walks[1:101, c("x", "y", "z")])))) == 1))
  expect_equal(mean(rowSums(walks[walks$step == 100, 3:5]^2)), 100, tolerance = 0.05)
  expect_equal(utils::tail(lattice_walk(1e6, prob = 0.7, seed = 1)$x, 1), 4e5, tolerance = 0.01)
  expect_named(lattice_walk(1, 5), c("sim", "step", paste0("x", 1:5)))
})

test_that("the families have their textbook answers", {
  expect_relative(stationary_distribution(ehrenfest_chain(200)), stats::dbinom(0:200, 200, 0.5))
  expect_relative(
    hitting_probability(gamblers_ruin_chain(10, 0.4), 10),
    (1.5^(0:10) - 1) / (1.5^10 - 1)
  )
  expect_relative(stationary_distribution(birth_death_chain(4, 0.1, 0.2)), c(8, 4, 2, 1) / 15)
  expect_true(is_irreducible(random_chain(500, degree = 2, seed = 1)))
  expect_equal(rowSums(as.matrix(random_chain(c("u", "v"), seed = 1))), c(u = 1, v = 1))
})

test_that("a graph is the same in every form of table", {
  walk <- function(...) as.matrix(random_walk_chain(...))
  edges <- data.frame(from = c(1, 2, 2), to = c(2, 3, 1), weight = c(1, 1, 3))
  expected <- by_rows(0, 1, 0, 0.75, 0, 0.25, 0, 0, 1)
  dimnames(expected) <- dimnames(walk(edges))
  expect_equal(walk(as.matrix(edges)), expected)
  expect_equal(walk(as.matrix(format(edges))), expected)
  expect_equal(walk(stats::setNames(edges[3:1], c("weight", "To", "From"))), expected)
  expect_equal(walk(transform(edges, from = factor(from), to = factor(to))), expected)
  graph <- igraph::graph_from_data_frame(stats::setNames(edges, c("from", "to", "Load")))
  expect_equal(walk(graph, weights = Load), expected)
  square <- data.frame(a = c(0, 1), b = c(1, 0), row.names = c("a", "b"))
  expect_equal(walk(square), walk(as.matrix(square)))
  expect_equal(walk(cbind(name = c("a", "b"), square)), walk(square))
})

test_that("edges are found under other common names", {
  edges <- data.frame(id = c("e", "f"), Source = "a", Target = c("a", "b"), Weight = c(9, 1))
  expect_equal(random_walk_chain(edges)["a", ], c(a = 0.9, b = 0.1))
  graph <- igraph::graph_from_data_frame(edges[-1])
  expect_equal(random_walk_chain(graph)["a", ], c(a = 0.9, b = 0.1))
  expect_refusal(random_walk_chain(igraph::make_ring(3), restart_to = 1:3), "labels")
})

test_that("numbered rows of a data frame are labels", {
  for (mangle in c(TRUE, FALSE)) {
    read <- function(text, ...) utils::read.csv(text = text, check.names = mangle, ...)
    p <- read("from,1,2\n2,0.4,0.6\n1,0.9,0.1", row.names = 1)
    expect_refusal(markov_chain(p), "as.matrix")
    expect_equal(markov_chain(read("from,0,1\n1,0.4,0.6\n0,0.9,0.1", row.names = 1))[0, 1], 0.1)
    labelled <- read("from,1,2\n2,0.4,0.6\n1,0.9,0.1")
    expect_equal(markov_chain(labelled[2:1, ])[1, 2], 0.1)
    expect_equal(state_labels(markov_chain(read(",1,2\n1,1,0\n2,1,0", row.names = 1))), c("1", "2"))
    star <- ",1,2,3\n1,0,1,1\n2,1,0,0\n3,1,0,0"
    for (table in list(read(star), read(star, row.names = 1))) {
      expect_equal(random_walk_chain(table)[1, ], c("1" = 0, "2" = 0.5, "3" = 0.5))
    }
  }
})

test_that("igraph's vertices stand for their names, and its counts are not ignored", {
  graph <- igraph::graph_from_data_frame(data.frame(from = c(3, 1, 2), to = 1:3))
  vertices <- igraph::V(graph)
  chain <- random_walk_chain(graph)
  expect_equal(hitting_time(chain, vertices["3"]), hitting_time(chain, "3"))
  expect_equal(state_probabilities(chain, 1, vertices["3"]), state_probabilities(chain, 1, "3"))
  expect_equal(
    random_walk_chain(graph, restart = 0.1, restart_to = vertices[c("3", "2")]),
    random_walk_chain(graph, restart = 0.1, restart_to = c("3", "2"))
  )
  expect_equal(as.character(as_state_sequences(vertices)), c("3", "1", "2"))
  expect_refusal(random_walk_chain(igraph::graph_from_data_frame(tidy(chain))), "weights =")
})

test_that("a fit's table makes a chain once its unknown rows are settled", {
  moves <- tidy(quietly(fit_chain(c("a", "b", "a", "c"))))
  expect_equal(as_markov_chain(moves, absorbing = "c")["a", "c"], 0.5)
  expect_refusal(as_markov_chain(moves), "absorbing")
  expect_refusal(markov_chain(moves), "as_markov_chain")
  chain <- birth_death_chain(3, 0.3, 0.3)
  groups <- data.frame(state = rev(state_labels(chain)), group = "high")
  groups$group[nrow(groups)] <- "low"
  expect_equal(state_labels(quietly(lump_states(chain, groups))), c("low", "high"))
})

test_that("an unknown row does not come back from a graph as absorbing", {
  graph <- igraph::as.igraph(quietly(fit_chain(c("a", "b", "a", "c"))))
  expect_refusal(as_markov_chain(graph), "\"c\" was unknown")
  expect_equal(as_markov_chain(graph, dead_ends = "absorb")["c", "c"], 1)
})
