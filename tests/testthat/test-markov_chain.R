test_that("rows and columns are matched by name", {
  p <- by_rows(0.9, 0.1, 0.5, 0.5)
  expect_equal(as.matrix(markov_chain(p[, 2:1])), p)
  expect_equal(as.matrix(as_markov_chain(tidy(markov_chain(p)))), p)
  expect_equal(as.matrix(markov_chain(p, states = c("b", "a"))), p[2:1, 2:1])
  expect_equal(as.matrix(markov_chain(t(p), by = "column")), p)
  expect_equal(as.matrix(markov_chain(Matrix::Matrix(t(p), sparse = TRUE), by = "column")), p)
  table <- utils::read.csv(text = c("from,1,C/D,", "1,90,10,", "C/D,50,50,", ",,,"))
  expect_message(chain <- markov_chain(table), "percentages")
  expect_equal(state_labels(chain), c("1", "C/D"))
  expect_cells(chain, 0.9, 0.1, 0.5, 0.5)
})

test_that("sparse classes that store less are expanded", {
  expect_cells(markov_chain(Matrix::Diagonal(2)), 1, 0, 0, 1)
  expect_cells(
    markov_chain(Matrix::Matrix(by_rows(0.2, 0.8, 0.8, 0.2), sparse = TRUE)),
    0.2,
    0.8,
    0.8,
    0.2
  )
  stored_zero <- Matrix::sparseMatrix(c(1, 1, 2), c(1, 2, 2), x = c(1, 0, 1))
  expect_equal(communicating_classes(markov_chain(stored_zero))$closed, c(TRUE, TRUE))
  expect_s4_class(transition_matrix(markov_chain(stored_zero), 2), "dgCMatrix")
})

test_that("doubtful matrices are refused", {
  expect_refusal(markov_chain(by_rows(0.5, 0.5, NaN, NaN)), "Row \"b\"")
  expect_refusal(markov_chain(by_rows(1.1, -0.1, 0.5, 0.5)), "Row \"a\"")
  expect_refusal(markov_chain(by_rows(0.5, 0.5, 0.5, 0.4)), "Row \"b\"")
  by_column <- t(by_rows(0.999, 0.001, 0.005, 0.995))
  expect_refusal(markov_chain(by_column), "by = \"column\"")
  expect_message(markov_chain(by_column, by = "row"), "Rescaled")
  no_row <- by_rows(0.9, 0.1, 0, 1)[1, , drop = FALSE]
  expect_refusal(markov_chain(no_row), "absorbing =")
  expect_cells(markov_chain(no_row, absorbing = "b"), 0.9, 0.1, 0, 1)
})

test_that("powers and forecasts agree with repeated products", {
  expect_equal(state_probabilities(toy(), 2, "dry")[1, ], c(dry = 0.86, wet = 0.14))
  expect_equal(state_probabilities(toy(), 0, c(wet = 1, dry = 0))[1, ], c(dry = 0, wet = 1))
  expect_equal(
    unname(state_probabilities(markov_chain(by_rows(0.6, 0.4, 0.1, 0.9)), c(3, 1, 2), "a")[, "b"]),
    c(0.7, 0.4, 0.6)
  )
  expect_equal(state_probabilities(toy(), 1e15)[1, ], c(dry = 5 / 6, wet = 1 / 6))
  expect_refusal(transition_matrix(toy(), 0.5), "rescale_chain()")
  withr::local_seed(5)
  p <- random_matrix(40, 0.06)
  dense_and_sparse(p, function(chain) {
    for (steps in c(0, 1, 7)) {
      power <- Reduce(`%*%`, rep(list(p), steps), diag(40))
      expect_equal(unname(as.matrix(transition_matrix(chain, steps))), power)
      expect_equal(as.vector(state_probabilities(chain, steps, from = 10)), power[10, ])
    }
  })
})

test_that("powers above order 1 are those of the chain on contexts", {
  withr::local_seed(4)
  x <- sample(c("a", "b", "c"), 3000, TRUE, c(5, 3, 2))
  fit <- fit_chain(x, order = 3)
  p <- as.matrix(fit)
  contexts <- rownames(p)
  moves <- matrix(0, 27, 27, dimnames = list(contexts, contexts))
  for (context in contexts) {
    moves[context, paste0(substring(context, 3), ",", colnames(p))] <- p[context, ]
  }
  expected <- p
  for (steps in 2:40) {
    expected <- moves %*% expected
    if (steps %in% c(2, 5, 40)) expect_equal(transition_matrix(fit, steps), expected)
  }
})

test_that("a power at a high order needs no matrix of contexts by contexts", {
  withr::local_seed(5)
  x <- sample(c("A", "C", "G", "T"), 2e6, TRUE)
  fit <- fit_chain(x, order = 8)
  row <- transition_matrix(fit, 9)[paste(x[1:8], collapse = ","), ]
  expect_equal(row, unlist(predict(fit, x[1:8], steps = 9)[names(row)]))
})

test_that("a far forecast on a large periodic chain follows its phase", {
  withr::local_seed(6)
  size <- 1000
  from <- rep(seq_len(7 * size), 6)
  to <- (ceiling(from / size) %% 7) * size + as.vector(replicate(42, sample(size)))
  # Every column sums to one too, so each of the seven layers ends up uniform.
  chain <- markov_chain(Matrix::sparseMatrix(from, to, x = 1 / 6))
  steps <- 1e8 - c(10, 1, 0)
  expected <- outer(steps %% 7 + 1, rep(1:7, each = size), "==") / size
  expect_equal(unname(state_probabilities(chain, steps, 1)), expected, tolerance = 1e-12)
  expect_refusal(state_probabilities(chain, 1e12, 1), "at most 1e8")
})

test_that("a number is a label, not a place", {
  chain <- markov_chain(diag(2), states = c(10, 1))
  expect_equal(state_probabilities(chain, 0, from = 1)[1, ], c("10" = 0, "1" = 1))
  expect_refusal(state_probabilities(chain, 0, from = 2), "\"2\"")
})

test_that("a huge power is refused and a huge chain prints briefly", {
  withr::local_seed(6)
  edges <- cycle_edges(1:1e5, 3)
  chain <- weighted_chain(edges$from, edges$to, edges$weight, 1e5)$chain
  expect_refusal(transition_matrix(chain, 50), "GB")
  expect_lt(length(utils::capture.output(print(chain), print(summary(chain)))), 40)
})

test_that("operators point to the functions that do their work", {
  chain <- random_chain(2, seed = 1)
  expect_error(chain^2, "transition_matrix", class = "fastmarkov_error")
  expect_error(c(1, 0) * chain, "state_probabilities", class = "fastmarkov_error")
  counts <- count_transitions(c("a", "b", "a"))
  expect_refusal(counts + fit_chain(counts), "only be added to counts")
  expect_refusal(fit_chain(counts) + counts, "only be added to counts")
  expect_refusal(chain + chain, "chains not at all")
  expect_refusal(counts + count_transitions(list(1:2), by = "g"), "same way")
  expect_refusal(-counts, "as.matrix")
})

test_that("a one-column matrix is matched by its row names", {
  expect_equal(
    expected_reward(toy(), rowsum(c(5, 1), c("wet", "dry"), reorder = FALSE), steps = 0),
    c(dry = 1, wet = 5)
  )
  expect_cells(state_probabilities(toy(), 0, cbind(c(wet = 1, dry = 0))), 0, 1)
})

test_that("sides named to and from are believed", {
  x <- c("a", "b", "c", "a", "b", "b", "c")
  backwards <- table(to = x[-1], from = x[-7])
  expected <- as.matrix(fit_chain(x))
  expect_equal(as.matrix(fit_chain(backwards)), expected)
  expect_equal(as.matrix(markov_chain(proportions(backwards, 2))), expected)
})

test_that("a matrix of a higher order comes back as counts of that order, and as nothing else", {
  withr::local_seed(45)
  counts <- count_transitions(sample(c("T", "A", "G"), 300, TRUE), order = 2)
  n <- as.matrix(counts)
  expect_equal(as.matrix(as_transition_counts(n)), n)
  expect_equal(as.matrix(as_transition_counts(proportions(n, 1), sizes = rowSums(n))), n)
  expect_refusal(fit_chain(n), "as_transition_counts()")
  expect_refusal(markov_chain(proportions(n, 1)), "order 1")
  expect_refusal(as_markov_chain(tidy(fit_chain(counts))), "order 1")
})

test_that("rounding in what was typed is forgiven, and slips are named", {
  p <- by_rows(1 - 0.9 - 0.1, 0.9, 0.1, 0, 1, 0, 0, 0, 1)
  expect_identical(as.matrix(markov_chain(p)), pmax(p, 0))
  expect_refusal(random_walk_chain(by_rows(1e-20, -1e-20, 1, 1)), "negative")
  expect_equal(rownames(state_probabilities(toy(), seq(0, 1, 0.1) * 10)), as.character(0:10))
  moves <- data.frame(from = c("a", "b"), to = c("b", "a"), prob = 1)
  expect_cells(as_markov_chain(moves), 0, 1, 1, 0)
  expect_refusal(as_markov_chain(moves[1:2]), "`probability`")
  expect_refusal(state_probabilities(toy(), 1, c(dry = 1000)), "proportions()")
  expect_refusal(tidy(fit_chain(c(1, 2, 1)), conf.int = TRUE, level = 0.5), "conf.level")
})

test_that("columns that read.csv() renamed are matched, or refused", {
  read <- function(..., absorbing = NULL) {
    markov_chain(utils::read.csv(text = c(...)), absorbing = absorbing)
  }
  expect_message(read("r,A+,A-", "A+,.8,.2", "A-,.1,.9"), "check.names")
  expect_refusal(read("r,A+,A-,B", "B,0,.1,.9", "A-,.1,.9,0", "A+,.8,.2,0"), "check.names")
  numbered <- read("r,1,2,3", "1,.9,.08,.02", "2,.1,.8,.1", absorbing = 3)
  expect_identical(state_labels(numbered), c("1", "2", "3"))
})

test_that("a chain's table gives its states back in their order", {
  queue <- birth_death_chain(-2:10, 0.3, 0.5)
  expect_equal(as.matrix(as_markov_chain(tidy(queue))), as.matrix(queue))
})

test_that("a table of probabilities as a data frame is a chain, and flags are rewards", {
  p <- rbind(a = c(a = 0.6, b = 0.4), b = c(0.1, 0.9))
  chain <- as_markov_chain(as.data.frame(as.table(p)))
  expect_equal(as.matrix(chain), p)
  expect_equal(expected_reward(chain, c(b = TRUE, a = FALSE), 1), c(a = 0.4, b = 1.9))
})
