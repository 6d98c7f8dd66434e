quietly <- function(code) suppressMessages(code, classes = "fastmarkov_message")

expect_refusal <- function(code, pattern = NULL) {
  testthat::expect_error(quietly(code), pattern, class = "fastmarkov_error", fixed = TRUE)
}

# Entry by entry, so that tiny values count as much as large ones.
expect_relative <- function(actual, expected, tolerance = 1e-12) {
  actual <- as.vector(actual)
  expected <- as.vector(expected)
  testthat::expect_length(actual, length(expected))
  error <- ifelse(actual == expected, 0, abs(actual - expected) / abs(expected))
  testthat::expect_lte(max(error), tolerance)
}

expect_cells <- function(x, ...) {
  testthat::expect_equal(as.vector(t(as.matrix(x))), c(...))
}

by_rows <- function(...) {
  values <- c(...)
  k <- sqrt(length(values))
  matrix(values, k, byrow = TRUE, dimnames = rep(list(letters[seq_len(k)]), 2))
}

toy <- function() markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), c("dry", "wet"))

# Runs `check` on the chain typed as a base matrix and as a sparse one.
dense_and_sparse <- function(p, check) {
  check(markov_chain(p))
  at <- which(p > 0, arr.ind = TRUE)
  check(markov_chain(Matrix::sparseMatrix(
    at[, 1],
    at[, 2],
    x = p[at],
    dims = dim(p),
    dimnames = dimnames(p)
  )))
}

random_matrix <- function(k, density = 1, stiffness = 0) {
  p <- matrix(stats::runif(k^2) * (stats::runif(k^2) < density), k)
  p <- p * 10^(-stiffness * sample(0:2, k^2, replace = TRUE))
  diag(p)[rowSums(p) == 0] <- 1
  p / rowSums(p)
}

weighted_chain <- function(from, to, weight, n) {
  w <- Matrix::sparseMatrix(from, to, x = weight, dims = c(n, n))
  total <- Matrix::rowSums(w)
  list(chain = markov_chain(w / total), law = total / sum(total))
}

# Weighted cycles balance every node's flow, so the stationary law is the row sums.
cycle_edges <- function(nodes, cycles) {
  order <- replicate(cycles, sample(nodes))
  list(
    from = as.vector(order),
    to = as.vector(order[c(2:length(nodes), 1), ]),
    weight = rep(stats::runif(cycles, 0.5, 2), each = length(nodes))
  )
}

line_chain <- function(n, up, down, absorbing = FALSE) {
  p <- Matrix::bandSparse(
    n,
    k = -1:1,
    diagonals = list(
      rep(down, n - 1),
      c(1 - up, rep(max(0, 1 - up - down), n - 2), 1 - down),
      rep(up, n - 1)
    )
  )
  markov_chain(p, absorbing = if (absorbing) c(1, n))
}

# Counts by a plain loop, named "context>next".
naive_counts <- function(sequences, order = 1, lag = 1) {
  keys <- unlist(lapply(sequences, function(x) {
    lapply(seq_len(max(0, length(x) - order - lag + 1)), function(i) {
      window <- x[i:(i + order + lag - 1)]
      if (!anyNA(window)) {
        paste0(paste(window[seq_len(order)], collapse = ","), ">", window[order + lag])
      }
    })
  }))
  counts <- c(table(keys))
  as.list(counts[order(names(counts))])
}

named_counts <- function(counts) {
  cells <- as.data.frame(counts)
  counts <- stats::setNames(cells$n, paste0(cells$from, ">", cells$to))
  as.list(counts[order(names(counts))])
}

with_threads <- function(threads, code) {
  withr::with_options(list(fastmarkov.threads = threads), code)
}

# tools/test-like-arm builds the package, but not R, with narrow ones.
has_wide_long_double <- function() {
  isTRUE(.Machine$longdouble.eps < 1e-18) && !nzchar(Sys.getenv("FASTMARKOV_NARROW"))
}

real_data <- function(...) {
  folder <- Sys.getenv("FASTMARKOV_TEST_DATA")
  testthat::skip_if(!dir.exists(folder), "FASTMARKOV_TEST_DATA is not set")
  file.path(folder, ...)
}

journeys <- function(...) {
  fit_chain(
    c("x > y > buy", "x", "y > buy", "x > buy"),
    split = " > ",
    start = "start",
    end = "lost",
    absorbing = "buy",
    ...
  )
}
