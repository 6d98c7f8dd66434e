#' @rdname communicating_classes
#' @export
is_reversible <- function(chain, tolerance = 1e-9) {
  chain <- occurring_part(check_first_order(check_chain(chain), "is_reversible"))
  tolerance <- check_number(tolerance, "tolerance")
  if (!is.null(chain$balance)) {
    return(TRUE) # A walk on an undirected graph.
  }
  graph <- if (length(chain$states) <= 2000L) explicit_graph(chain) else chain_graph(chain)
  cpp_has_detailed_balance(graph, tolerance) ||
    (row_count(graph$rows) > graph$nodes && jumps_are_offset(chain, graph, tolerance))
}

# Jumps through the hub balance between states with the same ratio of jumps out to jumps in. Any
# other pair needs a direct move to make up the difference.
jumps_are_offset <- function(chain, graph, tolerance) {
  laws <- class_laws(chain, graph, wide = TRUE)
  n <- graph$nodes
  tolerance <- max(tolerance, 4 * laws$error_bound)
  direct <- sub_rows(graph$rows, seq_len(n))
  from <- row_of_entries(direct)
  to <- direct$to + 1L
  balance <- wide_ratio(laws$mass, from, to) *
    cpp_probabilities(chain, from, to) /
    cpp_probabilities(chain, to, from)
  if (!all(laws$closed) || !isTRUE(all(abs(balance - 1) <= tolerance))) {
    return(FALSE)
  }
  out <- from_wide(laws$mass)[seq_len(n)] *
    times_vector(graph$rows, seq_len(n + 1L) > n)[seq_len(n)]
  ratio <- out / vector_times(1, take_rows(graph$rows, n + 1L), n)
  ascending <- order(ratio, na.last = NA)
  sorted <- ratio[ascending]
  kind <- replace(
    rep(NA, n),
    ascending,
    cumsum(c(TRUE, sorted[-1L] > sorted[-length(sorted)] * (1 + tolerance)))
  )
  unlike <- which(kind[from] != kind[to])
  covered <- length(unique((pmin(from, to)[unlike] - 1) * n + pmax(from, to)[unlike]))
  2 * covered == length(sorted)^2 - sum(as.double(tabulate(kind))^2)
}
