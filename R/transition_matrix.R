#' The transition matrix and its powers
#'
#' Entry (i, j) is the probability of being in state j, `steps` steps after being in i.
#'
#' An unknown row (see [fit_chain()]) is all `NA` in a base matrix, and has `NA` on its diagonal in
#' a sparse one. Above order 1 there is a row for each context seen. A power that would not fit in
#' memory is refused with its size; [state_probabilities()] gives single rows at any size.
#'
#' @param chain A chain or a fit.
#' @param steps A whole number. For a fraction of a step, see [rescale_chain()].
#' @return A matrix with dimnames: a `dgCMatrix` if the chain was typed as one or is large and
#'   mostly zero, else a base matrix. `as.matrix(chain)` is always a base matrix.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' transition_matrix(weather, steps = 2)
#' @export
transition_matrix <- function(chain, steps = 1) {
  check_chain(chain)
  steps <- check_steps(steps)
  if (steps == 1) {
    return(one_step_matrix(chain, chain$sparse && !has_hub(chain)))
  }
  graph <- explicit_graph(chain)
  check_known(chain, graph, steps = steps)
  rows <- replace_rows(graph$rows, chain$unknown, unit_rows(chain$unknown))
  sparse <- chain$sparse && !has_hub(chain)
  nodes <- listed_nodes(chain)
  power <- if (chain$order > 1L) {
    states_ahead(chain, rows, steps, sparse)[nodes, , drop = FALSE]
  } else {
    power_of_rows(rows, steps, sparse)
  }
  finish_matrix(power, chain, nodes, if (steps > 0) chain$unknown)
}

power_of_rows <- function(rows, steps, sparse) {
  if (sparse) {
    sparse_power(rows, steps)
  } else {
    dense_power(cpp_rows_to_dense(rows, row_count(rows)), steps)
  }
}

# The chance of each state `steps` after each node. States are far fewer than contexts, so their
# columns are stepped back, unless the steps are so many that a power of the contexts is cheaper.
states_ahead <- function(chain, rows, steps, sparse) {
  k <- length(chain$states)
  as_matrix <- if (sparse) rows_as_sparse else cpp_rows_to_dense
  ahead <- unit_rows(node_states(chain))
  stepping <- steps * (k * as.double(length(rows$to)) + 1e4)
  if (stepping > min(1e12, (row_count(rows)^3 / 32 + 1e4) * log2(steps + 2))) {
    return(power_of_rows(rows, steps, sparse) %*% as_matrix(ahead, k))
  }
  lapply_with_progress(seq_len(steps), function(step) {
    ahead <<- cpp_sparse_product(rows, ahead, k, stochastic = TRUE)
    NULL
  })
  as_matrix(ahead, k)
}

check_steps <- function(steps, ...) {
  check_given(missing(steps), "steps")
  if (is_plain_number(steps) && any(steps != floor(steps), na.rm = TRUE)) {
    if (any(abs(steps - round(steps)) > pmin(1e-6, 1e-14 * steps), na.rm = TRUE)) {
      abort("`steps` must be whole. For a fraction of a step, use `rescale_chain()`.")
    }
    steps <- round(steps)
  }
  check_whole(steps, "steps", ...)
}

one_step_matrix <- function(chain, sparse) {
  nodes <- listed_nodes(chain)
  k <- length(chain$states)
  if (!sparse) {
    check_memory(
      8 * length(nodes) * k,
      paste("A dense matrix of", big(length(nodes)), "by", big(k))
    )
  }
  rows <- explicit_rows(chain, if (chain$order > 1L) nodes)
  finish_matrix(
    if (sparse) rows_as_sparse(rows, k) else cpp_rows_to_dense(rows, k),
    chain,
    nodes,
    chain$unknown
  )
}

finish_matrix <- function(x, chain, nodes, unknown) {
  unknown <- if (length(unknown) > 0L) which(nodes %in% unknown)
  if (length(unknown) > 0L && is.matrix(x)) {
    x[unknown, ] <- NA
  } else if (length(unknown) > 0L) {
    x <- x +
      Matrix::sparseMatrix(unknown, node_states(chain)[nodes[unknown]], x = NA_real_, dims = dim(x))
  }
  labels <- list(if (chain$order > 1L) node_labels(chain, nodes) else chain$states, chain$states)
  if (isS4(x)) {
    x@Dimnames <- labels
  } else {
    dimnames(x) <- labels
  }
  x
}

#' @export
as.matrix.markov_chain <- function(x, ...) {
  if ("steps" %in% ...names()) {
    abort("For several `steps`, use `transition_matrix()`.")
  }
  one_step_matrix(check_chain(x, "x"), FALSE)
}

power_by_squaring <- function(x, steps, multiply, identity) {
  result <- NULL
  while (steps > 0) {
    if (steps %% 2 == 1) {
      result <- if (is.null(result)) x else multiply(result, x)
    }
    steps <- steps %/% 2
    if (steps > 0) {
      square <- multiply(x, x)
      steps <- if (is.matrix(x) && has_settled(x, square)) 1 else steps
      x <- square
    }
  }
  result %||% identity
}

# A power that equals its square in every entry, however small, equals every higher one.
has_settled <- function(power, square) {
  cpp_agree(power, square, 2e-14)
}

stochastic_product <- function(a, b) {
  cpp_product(a, b, stochastic = TRUE)
}

dense_power <- function(x, steps) {
  check_memory(32 * length(x), paste("A power of a chain on", big(nrow(x)), "states"))
  power_by_squaring(x, steps, stochastic_product, diag(nrow(x)))
}

sparse_power <- function(rows, steps) {
  n <- row_count(rows)
  multiply <- function(a, b) {
    if (min(length(a$to), length(b$to)) > n^2 / 8) {
      rows_from_dense(stochastic_product(cpp_rows_to_dense(a, n), cpp_rows_to_dense(b, n)))
    } else {
      cpp_sparse_product(a, b, n, stochastic = TRUE)
    }
  }
  # A row of the power has at most the nodes within reach, which a few rows estimate.
  graph <- list(rows = rows, nodes = n)
  most <- max(row_degrees(rows))^steps
  reach <- vapply(
    if (n * min(n, most) > 1e7) round(seq(1, n, length.out = 8L)),
    function(node) {
      depth <- cpp_distances(graph, as.integer(node), NULL)
      min(sum(depth >= 0L & depth <= steps), most)
    },
    0
  )
  check_memory(36 * n * sum(reach) / 8, paste("This power of a chain on", big(n), "states"))
  rows_as_sparse(power_by_squaring(rows, steps, multiply, unit_rows(seq_len(n))), n)
}
