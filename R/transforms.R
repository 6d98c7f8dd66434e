#' Run a chain backwards, or merge its states
#'
#' `reverse_chain()` gives the stationary chain seen backwards in time,
#' \eqn{\pi_j p_{ji} / \pi_i}. The chain must be irreducible.
#'
#' `lump_states()` merges states into groups, and says whether that is exact: whether every state of
#' a group has the same chance of entering each group. If not, the merged process is not Markov, and
#' the result averages each group's rows by the stationary distribution. Where that is not unique,
#' or gives a group nothing, it averages by a fit's counts or else equally.
#'
#' @inheritParams transition_matrix
#' @param groups A named list of the states in each group, or a vector of groups named by state or
#'   with one for each state. States not mentioned stay as they are.
#' @param tolerance The largest relative difference in probability that is still exact.
#' @return A chain. A lumped one has the attribute `exact`, a flag.
#' @examples
#' sky <- markov_chain(
#'   rbind(c(0.5, 0.25, 0.25), c(0.4, 0.5, 0.1), c(0.4, 0.3, 0.3)), c("dry", "rain", "snow")
#' )
#' reverse_chain(sky)
#' lump_states(sky, list(wet = c("rain", "snow")))
#' @export
reverse_chain <- function(chain) {
  chain <- occurring_part(check_first_order(check_chain(chain), "reverse_chain"))
  check_irreducible(chain, "reverse_chain")
  graph <- chain_graph(chain)
  law <- class_laws(chain, graph, wide = TRUE)$mass
  rows <- row_shares(tilt_rows(cpp_transpose(graph$rows, length(law)), law))
  new_chain(chain$states, rows, from_wide(law)[seq_len(graph$nodes)], sparse = chain$sparse)
}

#' @rdname reverse_chain
#' @export
lump_states <- function(chain, groups, tolerance = 1e-10) {
  check_first_order(check_chain(chain), "lump_states")
  check_given(missing(groups), "groups")
  tolerance <- check_number(tolerance, "tolerance")
  check_all_known(chain)
  group <- read_groups(groups, chain$states)
  labels <- levels(group)
  m <- length(labels)
  group <- as.integer(group)
  column <- c(group, m + 1L)
  # Each state's chance of entering each group.
  count <- row_count(chain$rows)
  into <- cpp_sparse_product(chain$rows, unit_rows(column), m + 1L)
  members <- rows_from_entries(
    column[seq_len(count)],
    seq_len(count),
    rep(1, count),
    m + has_hub(chain),
    count
  )
  average <- function(weight) {
    members$value <- c(weight, 1)[members$to + 1L]
    row_shares(cpp_sparse_product(drop_zeros(members), into, m + 1L))
  }
  rows <- average(rep(1, length(group)))
  departure <- largest_departure(into, rows, column, has_hub(chain))
  exact <- departure[["relative"]] <= tolerance
  if (!exact) {
    rows <- average(lumping_weights(chain, group, m))
  }
  inform(
    if (exact) {
      "The lumping is exact."
    } else {
      paste0(
        "The lumping is not exact: a state's row is up to ",
        signif(departure[["absolute"]], 3L),
        " from its group's mean."
      )
    }
  )
  lumped <- new_chain(labels, rows, sum_by(chain$initial, group, m), sparse = chain$sparse)
  attr(lumped, "exact") <- exact
  lumped
}

read_groups <- function(groups, states) {
  if (is.list(groups)) {
    labels <- check_states(names(groups) %||% "", "names(groups)")
    members <- unlist(lapply(groups, as_labels, "groups"), use.names = FALSE)
    groups <- named(factor(rep(labels, lengths(groups)), labels), members)
  }
  # Only the distinct groups are made into text, since that is the slow part.
  distinct <- if (is.atomic(groups)) unique(as.vector(groups))
  text <- as_labels(distinct %||% groups, "groups")
  place <- state_vector(
    named(match(groups, distinct), names(groups)),
    states,
    "groups",
    NA_integer_
  )
  group <- c(text, NA)[place]
  alone <- is.na(group)
  if (any(states[alone] %in% group)) {
    abort(
      "The group ",
      quoted(intersect(states[alone], group)),
      " has the name of a state outside it."
    )
  }
  group[alone] <- states[alone]
  labels <- if (is.factor(groups) && !any(alone)) {
    intersect(levels(groups), group)
  } else {
    unique(group)
  }
  new_factor(match(group, labels), check_states(labels, "groups"))
}

largest_departure <- function(into, mean, column, hub) {
  k <- length(column) - 1L
  m <- column[k + 1L] - 1L
  if (hub) {
    check_memory(32 * k * m, "Comparing each state with its group")
    spell <- function(rows) {
      dense <- cpp_rows_to_dense(rows, m + 1L)
      last <- nrow(dense)
      dense[-last, -(m + 1L), drop = FALSE] + outer(dense[-last, m + 1L], dense[last, -(m + 1L)])
    }
    own <- spell(into)
    expected <- spell(mean)[column[seq_len(k)], , drop = FALSE]
  } else {
    own <- into$value
    expected <- cpp_probabilities(
      list(rows = mean, nodes = m),
      column[row_of_entries(into)],
      into$to + 1L
    )
  }
  lacks_move <- !hub && any(row_degrees(into) != row_degrees(mean)[column[seq_len(k)]])
  gap <- abs(own - expected)
  c(absolute = max(gap), relative = max(lacks_move, gap[gap > 0] / expected[gap > 0]))
}

# Weights within a group are ratios of stationary probabilities, which may all be tiny.
lumping_weights <- function(chain, group, m) {
  graph <- chain_graph(chain)
  if (row_count(graph$rows) > 3000L && cpp_looks_tangled(graph)) {
    # A bound on the whole law's error will do if it is small beside every group's mass.
    laws <- class_laws(chain, graph)
    mass <- sum_by(laws$mass[seq_along(group)], group, m)
    if (sum(laws$closed) == 1L && min(mass) > 1e-200 + 2e8 * laws$error_bound) {
      return(laws$mass[seq_along(group)] / mass[group])
    }
  }
  laws <- class_laws(chain, graph, wide = TRUE)
  mantissa <- laws$mass[seq_along(group)] * (sum(laws$closed) == 1L)
  exponent <- replace(attr(laws$mass, "exponent")[seq_along(group)], mantissa == 0, -1e15)
  ascending <- order(exponent)
  weight <- from_wide(
    mantissa,
    exponent - replace(numeric(m), group[ascending], exponent[ascending])[group]
  )
  for (fallback in list(if (chain$order == 1L) chain$sizes, rep(1, length(group)))) {
    empty <- (sum_by(weight, group, m) == 0)[group]
    if (!is.null(fallback)) weight[empty] <- fallback[empty]
  }
  weight / sum_by(weight, group, m)[group]
}
