#' Eigenvalues and the spectral gap
#'
#' `chain_spectrum()` gives the eigenvalues of the transition matrix, largest modulus first.
#' `spectral_gap()` is one less the second modulus. It is exactly 0 for a chain with several closed
#' classes or a periodic one, and up to 2,000 states keeps its digits however weakly blocks are
#' joined. A gap too small to resolve is an error.
#'
#' Large chains use RSpectra, or bisection for a walk on a line. Eigenvalues have the accuracy of
#' LAPACK or ARPACK, with no proved bound; where the second is one of a crowd, as in a high order
#' fitted to few data, a large chain can take minutes or be refused. Above order 1 they are those of
#' the chain on contexts.
#'
#' @inheritParams transition_matrix
#' @param n How many eigenvalues: by default all of up to 1,000, else 6.
#' @return
#' * `chain_spectrum()`: a vector of `n` eigenvalues, complex only if one of them is.
#' * `spectral_gap()`: a number from 0 to 1.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' chain_spectrum(weather)
#' spectral_gap(weather)
#' @export
chain_spectrum <- function(chain, n = NULL) {
  chain <- occurring_part(check_chain(chain))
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
    graph$rows <- rows_without_hubs(graph)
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
