#' @rdname mixing_time
#' @export
entropy_rate <- function(chain, base = exp(1)) {
  base <- check_number(base, "base", 1, Inf, open = c(TRUE, TRUE))
  law <- unique_law(check_chain(chain), chain_graph(chain))$mass
  sum(law[seq_len(node_count(chain))] * cpp_entropies(chain)) / log(base)
}
