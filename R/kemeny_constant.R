#' @rdname mixing_time
#' @export
kemeny_constant <- function(chain) {
  chain <- occurring_part(check_first_order(check_chain(chain), "kemeny_constant"))
  check_irreducible(chain, "kemeny_constant")
  attr(cpp_passage_times(explicit_graph(chain), FALSE), "kemeny")
}
