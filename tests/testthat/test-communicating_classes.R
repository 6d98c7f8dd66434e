test_that("classes, closure and periods come from the pattern", {
  dense_and_sparse(diag(8)[c(2:8, 7), ], function(chain) {
    expect_equal(
      communicating_classes(chain),
      data.frame(
        state = as.character(1:8),
        class = c(1:7, 7L),
        closed = 1:8 > 6,
        period = c(rep(NA, 6), 2L, 2L)
      )
    )
  })
  dense_and_sparse(diag(3)[c(2, 3, 1), ], function(chain) {
    expect_equal(
      c(is_irreducible(chain), is_regular(chain), is_reversible(chain)),
      c(TRUE, FALSE, FALSE)
    )
    expect_output(print(summary(chain)), "period 3")
  })
  line <- as.matrix(line_chain(5, 0.3, 0.3))
  line[c(1, 6, 20, 25)] <- 0.5
  dense_and_sparse(line, function(chain) expect_true(is_regular(chain) && is_reversible(chain)))
  star <- igraph::make_star(6000, "undirected")
  expect_true(is_reversible(random_walk_chain(star, restart = 0.15)))
  expect_false(is_reversible(random_walk_chain(igraph::add_edges(star, 2:3), restart = 0.15)))
  expect_true(is_reversible(line_chain(5000, 0.01, 0.99)))
  expect_false(is_reversible(markov_chain(by_rows(0, 0.6, 0.4, 0.4, 0, 0.6, 0.6, 0.4, 0))))
})

test_that("large graphs agree with igraph, and long paths need no recursion", {
  withr::local_seed(19)
  n <- 40000
  for (degree in c(1, 3)) {
    from <- c(1:n, sample(n, degree * n, TRUE))
    to <- c(1:n, sample(n, degree * n, TRUE))
    found <- communicating_classes(weighted_chain(from, to, 1, n)$chain)
    theirs <- igraph::components(
      igraph::make_graph(as.vector(rbind(from, to))),
      "strong"
    )$membership
    expect_identical(found$class, match(theirs, unique(theirs)))
    expect_identical(found$closed, !theirs %in% theirs[from[theirs[from] != theirs[to]]])
  }
  expect_equal(
    unique(communicating_classes(weighted_chain(1:1e6, c(2:1e6, 1), 1, 1e6)$chain)$period),
    1e6
  )
})
