#' Eigenvalues and the spectral gap
#'
#' `chain_spectrum()` gives the eigenvalues of the transition matrix, largest modulus first.
#' `spectral_gap()` is one less the second modulus. It is exactly 0 for a chain with several closed
#' classes or a periodic one, and keeps its digits when it is tiny.
#'
#' Large chains use RSpectra. Eigenvalues have the accuracy of LAPACK or ARPACK, with no proved
#' bound. Above order 1 they are those of the chain on contexts.
#'
#' @inheritParams transition_matrix
#' @param n How many eigenvalues: by default all of up to 1,000, else 6.
#' @return A vector, complex only if it must be; a number.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' chain_spectrum(weather)
#' spectral_gap(weather)
#' @export
chain_spectrum <- function(chain, n = NULL) {
  chain <- occurring_part(check_chain(chain))
  check_all_known(chain)
  size <- node_count(chain)
  n <- check_whole(n %||% if (size <= 1000L) size else 6, "n", min = 1, max = size)
  dense <- size <= 200L || n > size / 10
  graph <- if (dense) explicit_graph(chain) else chain_graph(chain)
  # A reversible chain is similar to a symmetric matrix, whose eigenvalues are well conditioned.
  symmetric <- row_count(graph$rows) == size && cpp_has_detailed_balance(graph, 1e-12)
  if (symmetric) {
    graph$rows$value <- sqrt(graph$rows$value) * sqrt(cpp_transpose(graph$rows, size)$value)
  }
  values <- if (dense) dense_spectrum(graph, symmetric) else sparse_spectrum(graph, n, symmetric)
  values <- values[order(-signif(Mod(values), 12L), -Re(values), -Im(values))[seq_len(n)]]
  if (all(Im(values) == 0)) Re(values) else values
}

dense_spectrum <- function(graph, symmetric) {
  if (graph$nodes > 5000L) {
    abort("Over 5,000 states, `n` can be at most a tenth of them.")
  }
  eigen(cpp_rows_to_dense(graph$rows, graph$nodes), symmetric, only.values = TRUE)$values
}

sparse_spectrum <- function(graph, n, symmetric) {
  size <- graph$nodes
  # A short first try, since shifting or a dense solve may do better.
  options <- list(
    retvec = FALSE,
    ncv = min(size, max(2 * n + 1, 30)),
    maxitr = if (symmetric || size <= 2000L) 30L else 300L
  )
  step <- function(x, ...) cpp_step_back(graph, x)
  solver <- if (symmetric) RSpectra::eigs_sym else RSpectra::eigs
  found <- suppressWarnings(solver(step, n, n = size, opts = options))
  if (found$nconv >= n) {
    return(found$values)
  }
  if (symmetric && !cpp_looks_tangled(graph)) {
    # Crowded at both ends of [-1, 1]: each end is found by shift and invert.
    matrix <- rows_as_sparse(graph$rows, size)
    ends <- lapply(c(1, -1) * (1 + 1e-12), function(shift) {
      suppressWarnings(RSpectra::eigs_sym(matrix, n, sigma = shift, opts = options))$values
    })
    if (
      length(ends[[1L]]) == n &&
        (length(ends[[2L]]) == n || smallest_eigenvalue_bound(graph) > -min(ends[[1L]]))
    ) {
      return(unlist(ends))
    }
  }
  if (size <= 2000L) {
    return(dense_spectrum(
      explicit_graph(new_chain(as.character(seq_len(size)), graph$rows)),
      symmetric
    ))
  }
  if (symmetric) {
    options$maxitr <- 1000L
    found <- suppressWarnings(solver(step, n, n = size, opts = options))
  }
  if (found$nconv < n) {
    abort(
      "Only ",
      found$nconv,
      " of ",
      n,
      " eigenvalues converged: the largest are too close together."
    )
  }
  found$values
}

# Gershgorin's bound, from the chances of staying put.
smallest_eigenvalue_bound <- function(graph) {
  nodes <- seq_len(graph$nodes)
  2 * min(cpp_probabilities(graph, nodes, nodes)) - 1
}

# Whether the chain forgets its start: one closed class, and that aperiodic.
settles <- function(graph) {
  classes <- cpp_classes(graph, TRUE)
  identical(classes$period[classes$closed], 1L)
}

#' @rdname chain_spectrum
#' @export
spectral_gap <- function(chain) {
  chain <- occurring_part(check_chain(chain))
  check_all_known(chain)
  if (node_count(chain) == 1L) {
    return(1)
  }
  if (!settles(chain_graph(chain))) {
    return(0)
  }
  second <- chain_spectrum(chain, 2)[2L]
  if (Mod(1 - second) > 1e-5 || node_count(chain) > 2000L) {
    max(0, 1 - Mod(second))
  } else {
    tiny_gap(explicit_graph(chain))
  }
}

# 1 - lambda has lost its digits. But its inverse is the largest eigenvalue of the chain's
# deviation matrix (or, in a transient class, its fundamental matrix), which comes from passage
# times.
tiny_gap <- function(graph) {
  laws <- cpp_stationary(graph, FALSE)
  recurrent <- laws$closed[laws$class]
  law <- laws$mass[recurrent]
  times <- cpp_passage_times(
    list(rows = sub_rows(graph$rows, which(recurrent)), nodes = length(law)),
    FALSE
  )
  diag(times) <- 0
  blocks <- list(sweep(sweep(-times, 2L, colSums(law * times), "+"), 2L, law, "*"))
  if (!all(recurrent)) {
    m <- sum(!recurrent)
    blocks[[2L]] <- matrix(
      cpp_solve(graph, which(!recurrent), NULL, unit_rows(seq_len(m)), NULL, NULL, FALSE)$right,
      m
    )
  }
  if (!all(is.finite(unlist(blocks)))) {
    return(0)
  }
  inverse <- unlist(lapply(blocks, function(block) eigen(block, only.values = TRUE)$values))
  rate <- 1 / inverse[which.max(Mod(inverse))]
  (2 * Re(rate) - Mod(rate)^2) / (1 + Mod(1 - rate))
}
