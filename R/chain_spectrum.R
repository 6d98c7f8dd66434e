#' Eigenvalues and the spectral gap
#'
#' `chain_spectrum()` gives the eigenvalues of the transition matrix, largest modulus first.
#' `spectral_gap()` is one less the second modulus. It is exactly 0 for a chain with several closed
#' classes or a periodic one, and up to 2,000 states keeps its digits however weakly blocks are
#' joined. A gap too small to resolve is an error.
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
  graph <- if (size <= 200L || n > size / 10) explicit_graph(chain) else chain_graph(chain)
  # The matrix is block triangular, so its eigenvalues are its classes'. A lone state has its own.
  class <- cpp_classes(graph, FALSE)$class
  several <- tabulate(class)[class] > 1L
  alone <- which(!several[seq_len(size)])
  blocks <- lapply(split(which(several), class[several]), function(members) {
    rows <- if (length(members) == length(class)) graph$rows else class_block(graph$rows, members)
    class_spectrum(list(rows = rows, nodes = sum(members <= size)), n)
  })
  values <- by_modulus(c(
    cpp_probabilities(graph, alone, alone),
    unlist(blocks, use.names = FALSE)
  ))[seq_len(n)]
  if (all(Im(values) == 0)) Re(values) else values
}

by_modulus <- function(values) {
  values[order(-signif(Mod(values), 12L), -Re(values), -Im(values))]
}

# sub_rows() in time that does not grow with the whole chain.
class_block <- function(rows, members) {
  degrees <- rows$start[members + 1L] - rows$start[members]
  entries <- sequence(degrees, rows$start[members] + 1L)
  to <- match(rows$to[entries] + 1L, members) - 1L
  keep_entries(
    list(start = c(0L, cumsum(degrees)), to = to, value = rows$value[entries]),
    !is.na(to)
  )
}

class_spectrum <- function(graph, n) {
  size <- graph$nodes
  dense <- size <= 200L || n > size / 10
  if (dense) {
    graph$rows <- cpp_explicit_rows(graph, FALSE)
  }
  # A reversible class is similar to a symmetric matrix, whose eigenvalues are well conditioned.
  symmetric <- row_count(graph$rows) == size && cpp_has_detailed_balance(graph, 1e-12)
  if (symmetric) {
    graph$rows$value <- sqrt(graph$rows$value) * sqrt(cpp_transpose(graph$rows, size)$value)
  }
  if (dense) dense_spectrum(graph, symmetric) else sparse_spectrum(graph, n, symmetric)
}

dense_spectrum <- function(graph, symmetric) {
  if (graph$nodes > 5000L) {
    abort("Over 5,000 states, `n` can be at most a tenth of them.")
  }
  run_lapack(
    eigen,
    cpp_rows_to_dense(graph$rows, graph$nodes),
    symmetric,
    only.values = TRUE
  )$values
}

sparse_spectrum <- function(graph, n, symmetric) {
  size <- graph$nodes
  step <- function(x) cpp_step(graph, x)
  # A short first try, since shifting or a dense solve may do better.
  values <- leading_eigenvalues(
    step,
    size,
    n,
    symmetric,
    if (symmetric || size <= 2000L) 30L else 300L
  )
  if (is.null(values) && symmetric && !cpp_looks_tangled(graph)) {
    values <- end_eigenvalues(graph, n)
  }
  if (is.null(values) && size <= 2000L) {
    values <- dense_spectrum(list(rows = cpp_explicit_rows(graph, FALSE), nodes = size), symmetric)
  }
  if (is.null(values) && symmetric) {
    values <- leading_eigenvalues(step, size, n, symmetric, 1000L)
  }
  values %||% abort("The largest eigenvalues are too close together to be found.")
}

# At least the `n` largest eigenvalues of the operator `step`, or NULL if they do not converge.
# One start vector sees one copy of a repeated eigenvalue, so what is found is projected out and the
# search is repeated. The largest is never repeated, so two need no second search.
leading_eigenvalues <- function(step, size, n, symmetric, restarts) {
  solver <- if (symmetric) RSpectra::eigs_sym else RSpectra::eigs
  values <- basis <- NULL
  project <- function(x) if (is.null(basis)) x else x - drop(basis %*% crossprod(basis, x))
  for (search in seq_len(n)) {
    wanted <- if (search == 1L) n else 1L
    options <- list(retvec = n > 2, ncv = min(size, max(2 * wanted + 1, 20)), maxitr = restarts)
    if (search > 1L) {
      options$initvec <- project(with_seed(search, stats::rnorm(size)))
    }
    found <- suppressWarnings(solver(
      function(x, ...) project(step(project(x))),
      wanted,
      n = size,
      opts = options
    ))
    if (found$nconv < wanted) {
      return(NULL)
    }
    if (search > 1L && Mod(found$values[1L]) <= Mod(by_modulus(values)[n]) * (1 + 1e-8)) {
      break
    }
    unpaired <- Im(found$values) != 0 & !Conj(found$values) %in% found$values
    values <- c(values, found$values, Conj(found$values[unpaired]))
    if (n <= 2) {
      break
    }
    span <- qr(cbind(basis, Re(found$vectors), Im(found$vectors)))
    basis <- qr.Q(span)[, seq_len(span$rank), drop = FALSE]
  }
  values
}

# Eigenvalues crowded at the ends of [-1, 1], as those of the inverses of 1 - x and 1 + x.
end_eigenvalues <- function(graph, n) {
  matrix <- Matrix::forceSymmetric(rows_as_sparse(graph$rows, graph$nodes))
  near <- function(side) {
    shift <- 1 + 1e-10
    factor <- Matrix::Cholesky(-side * matrix, Imult = shift)
    inverse <- leading_eigenvalues(
      function(x) as.vector(Matrix::solve(factor, x)),
      graph$nodes,
      n,
      TRUE,
      300L
    )
    if (!is.null(inverse)) side * (shift - 1 / inverse)
  }
  top <- near(1)
  if (is.null(top) || smallest_eigenvalue_bound(graph) > -min(top)) {
    return(top)
  }
  bottom <- near(-1)
  if (!is.null(bottom)) c(top, bottom)
}

# Gershgorin's bound, from the chances of staying put.
smallest_eigenvalue_bound <- function(graph) {
  nodes <- seq_len(graph$nodes)
  2 * min(cpp_probabilities(graph, nodes, nodes)) - 1
}

# Whether the chain settles: it has one closed class, aperiodic, or from `start` reaches only such.
settles <- function(graph, start = NULL) {
  classes <- cpp_classes(graph, TRUE)
  if (is.null(start)) {
    return(identical(classes$period[classes$closed], 1L))
  }
  reached <- classes$class[reached_from(graph, which(start > 0))]
  all(classes$period[reached][classes$closed[reached]] == 1L)
}

#' @rdname chain_spectrum
#' @export
spectral_gap <- function(chain) {
  chain <- occurring_part(check_chain(chain))
  check_all_known(chain)
  if (node_count(chain) == 1L) {
    return(1)
  }
  graph <- chain_graph(chain)
  if (!settles(graph)) {
    return(0)
  }
  modulus <- second_modulus_by_strides(graph)
  if (!is.null(modulus)) {
    return(1 - modulus)
  }
  second <- chain_spectrum(chain, 2)[2L]
  if (Mod(1 - second) <= 1e-5 && node_count(chain) <= 2000L) {
    return(tiny_gap(explicit_graph(chain)))
  }
  if (1 - Mod(second) < 1e-11) {
    abort(
      "The gap is under 1e-11, too small to find for a chain this large or this nearly periodic."
    )
  }
  1 - Mod(second)
}

# On a large sparse chain the eigensolver's own work outweighs the steps, and several steps at a
# time need far less of it. NULL where that does not apply, or would lose digits.
second_modulus_by_strides <- function(graph, stride = 7L) {
  applies <- graph$nodes > 2000L &&
    length(graph$rows$to) < 50 * graph$nodes &&
    cpp_looks_tangled(graph) &&
    length(cpp_classes(graph, FALSE)$closed) == 1L
  step <- function(x) cpp_step(graph, x, steps = stride)
  values <- if (applies) leading_eigenvalues(step, graph$nodes, 2, FALSE, 100L)
  power <- sort(Mod(c(0, 0, values)), decreasing = TRUE)[2L]
  if (power > 1e-4 && power < 1 - 1e-4) power^(1 / stride)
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
  inverse <- unlist(lapply(blocks, function(block) {
    run_lapack(eigen, block, only.values = TRUE)$values
  }))
  rate <- 1 / inverse[which.max(Mod(inverse))]
  (2 * Re(rate) - Mod(rate)^2) / (1 + Mod(1 - rate))
}
