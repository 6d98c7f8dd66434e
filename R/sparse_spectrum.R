# The largest eigenvalues of one large class, by RSpectra.

# Each way gives NULL if it fails, and the next is tried.
sparse_spectrum <- function(graph, n, symmetric) {
  size <- graph$nodes
  # A tuned BLAS steps a full matrix twice as fast as the rows can.
  full <- length(graph$rows$to) > size^2 / 2 && row_count(graph$rows) == size && cpp_has_fast_blas()
  dense <- if (full) cpp_rows_to_dense(graph$rows, size)
  search <- function(restarts, spare = 0L) {
    step <- function(x) cpp_step(graph, x)
    leading_eigenvalues(step, size, n, symmetric, restarts, spare, dense = dense)$values
  }
  whole <- function() {
    if (size <= 2000L) {
      dense_spectrum(list(rows = rows_without_hubs(graph), nodes = size), symmetric)
    }
  }
  values <- if (symmetric) {
    # A large line or grid mixes too slowly for a direct search, and is cheap to factorise.
    factorable <- !cpp_looks_tangled(graph)
    line_eigenvalues(graph, n) %||%
      (if (!factorable || size < 10000L) search(30L)) %||%
      (if (factorable) end_eigenvalues(graph, n)) %||%
      whole() %||%
      search(1000L)
  } else {
    # Where complex eigenvalues crowd a circle, a long search for n of them often settles on some
    # that are not the largest. So only a quick one is trusted, and the others look for spares.
    search(4L) %||%
      strided_eigenvalues(graph, n) %||%
      search(if (size <= 2000L) size %/% 8L else 300L, 10L) %||%
      whole()
  }
  values %||%
    abort("The largest eigenvalues are too close together to be found. See `mixing_time()`.")
}

# At least the `n` largest eigenvalues of the operator `step` and, if `n` is over 2 or with
# `vectors`, a `basis` of their space. NULL if they and `spare` more do not converge.
# One start vector sees one copy of a repeated eigenvalue, so what is found is projected out and the
# search is repeated. The largest is never repeated, so two need no second search.
# `dense`, if given, is the same operator as a matrix.
leading_eigenvalues <- function(
  step,
  size,
  n,
  symmetric,
  restarts,
  spare = 0L,
  vectors = FALSE,
  dense = NULL
) {
  solver <- if (symmetric) RSpectra::eigs_sym else RSpectra::eigs
  values <- basis <- NULL
  project <- function(x) if (is.null(basis)) x else x - drop(basis %*% crossprod(basis, x))
  for (search in seq_len(n)) {
    wanted <- spare + if (search == 1L) n else 1L
    options <- list(
      retvec = vectors || n > 2,
      ncv = max(2 * wanted + 1 + 2 * spare, 20),
      maxitr = restarts
    )
    operator <- function(x, ...) project(step(project(x)))
    if (search > 1L) {
      options$initvec <- project(chirp(size, search))
    } else if (!is.null(dense)) {
      operator <- dense
    }
    found <- suppressWarnings(solver(operator, wanted, n = size, opts = options))
    if (found$nconv < wanted) {
      return(NULL)
    }
    if (search > 1L && max(Mod(found$values)) <= Mod(by_modulus(values)[n]) * (1 + 1e-8)) {
      break
    }
    unpaired <- Im(found$values) != 0 & !Conj(found$values) %in% found$values
    values <- c(values, found$values, Conj(found$values[unpaired]))
    if (options$retvec) {
      span <- qr(cbind(basis, Re(found$vectors), Im(found$vectors)))
      basis <- qr.qy(span, diag(1, size, span$rank))
    }
    if (n <= 2) {
      break
    }
  }
  list(values = values, basis = basis)
}

# A start vector with some of every frequency, which leaves R's random stream alone.
chirp <- function(size, variant) {
  sin(sqrt(variant + 0.5) * seq_len(size)^2)
}

# Several steps at a time spread the moduli apart. The space found then gives the eigenvalues of one
# step, which are returned only if they fit it.
strided_eigenvalues <- function(graph, n) {
  stride <- longest_stride(graph, n)
  leap <- function(x) cpp_step(graph, x, steps = stride)
  found <- if (stride > 1L) leading_eigenvalues(leap, graph$nodes, n, FALSE, 150L, 6L, TRUE)
  if (is.null(found)) {
    return(NULL)
  }
  image <- found$basis
  for (j in seq_len(ncol(image))) {
    image[, j] <- cpp_step(graph, image[, j])
  }
  inner <- crossprod(found$basis, image)
  parts <- eigen(inner, symmetric = FALSE)
  leaders <- parts$vectors[, seq_len(n), drop = FALSE]
  residual <- crossprod(image - found$basis %*% inner)
  fits <- abs(
    Mod(parts$values[seq_len(n)]) - Mod(by_modulus(found$values)[seq_len(n)])^(1 / stride)
  )
  if (max(fits, sqrt(Mod(colSums(Conj(leaders) * (residual %*% leaders))))) < 1e-8) parts$values
}

# A prime, so that few periods divide it, and short enough that the eigenvalues keep their digits.
longest_stride <- function(graph, n) {
  if (length(graph$rows$to) > 50 * graph$nodes) {
    return(1L)
  }
  x <- chirp(graph$nodes, 1L)
  change <- cpp_step(graph, x) - x
  # Later steps shrink it more nearly as the second eigenvalue does, but not as the others do.
  if (n <= 2) {
    change <- cpp_step(graph, change, steps = 12L)
  }
  rate <- sqrt(sum(cpp_step(graph, change, steps = 2L)^2) / sum(cpp_step(graph, change)^2))
  strides <- c(3L, 5L, 7L, 11L, if (n <= 2) c(17L, 23L))
  max(1L, Filter(function(stride) isTRUE(rate^stride > 1e-4), strides))
}

# The largest eigenvalues of a walk on a line; NULL for any other graph.
line_eigenvalues <- function(graph, n) {
  top <- cpp_tridiagonal_eigenvalues(graph$rows, graph$nodes + 1L - seq_len(n))
  if (!is.null(top) && smallest_eigenvalue_bound(graph) <= -min(top)) {
    return(c(top, cpp_tridiagonal_eigenvalues(graph$rows, seq_len(n))))
  }
  top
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
    )$values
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
