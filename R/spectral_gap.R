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
  if (node_count(chain) == 1L) {
    return(1)
  }
  if (!settles(chain_graph(chain))) {
    return(0)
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
