#' Run a chain backwards, or merge its states
#'
#' `reverse_chain()` gives the stationary chain seen backwards in time,
#' \eqn{\pi_j p_{ji} / \pi_i}. The chain must be irreducible. Both functions need order 1, and drop
#' declared states that never occur.
#'
#' `lump_states()` merges states into groups, and says whether that is exact: whether every state of
#' a group has the same chance of entering each group. If not, the merged process is not Markov, and
#' the result averages each group's rows by the stationary distribution. Where that is not unique,
#' or gives a group nothing, it averages by a fit's counts or else equally.
#'
#' @inheritParams transition_matrix
#' @param groups A named list of the states in each group, a data frame of states and their groups,
#'   or a vector of groups named by state or with one for each state. States not mentioned stay as
#'   they are.
#' @param tolerance The largest relative difference in probability that is still exact.
#' @return A chain. A lumped one has the attribute `exact`, a flag. Made from a fit, it reads new
#'   data in the fit's `step`.
#' @examples
#' sky <- markov_chain(
#'   rbind(c(0.5, 0.25, 0.25), c(0.4, 0.5, 0.1), c(0.4, 0.3, 0.3)), c("dry", "rain", "snow")
#' )
#' reverse_chain(sky)
#' lump_states(sky, list(wet = c("rain", "snow")))
#' @order 1
#' @export
reverse_chain <- function(chain) {
  source <- check_first_order(check_chain(chain), "reverse_chain")
  chain <- occurring_part(source)
  check_irreducible(chain, "reverse_chain")
  graph <- chain_graph(chain)
  law <- class_laws(chain, graph, wide = TRUE)$mass
  rows <- cpp_reversed_rows(graph$rows, law)
  initial <- from_wide(law)[seq_len(graph$nodes)]
  reversed <- new_chain(chain$states, rows, initial, sparse = chain$sparse)
  with_settings_of(reversed, source, opening = character(), closing = character())
}
