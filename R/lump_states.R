#' @rdname reverse_chain
#' @export
lump_states <- function(chain, groups, tolerance = 1e-10) {
  check_first_order(check_chain(chain), "lump_states")
  check_given(missing(groups), "groups")
  tolerance <- check_number(tolerance, "tolerance")
  group <- read_groups(groups, chain$states)
  settings <- data_settings(chain)
  if (length(chain$unknown) > 0L) {
    group <- droplevels(group[-chain$unknown])
    sizes <- chain$sizes[-chain$unknown]
    chain <- with_settings_of(occurring_part(chain), chain)
    chain$sizes <- sizes
  }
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
    weighted <- replace(members, "value", list(c(weight, 1)[members$to + 1L]))
    cpp_sparse_product(drop_zeros(weighted), into, m + 1L, stochastic = TRUE)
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
  # A start or an end that joins other states is one no longer.
  if_alone <- function(state) {
    own <- group[match(state, chain$states)]
    labels[own[sum(group == own) == 1L]]
  }
  with_settings_of(
    lumped,
    chain,
    opening = if_alone(settings$opening),
    closing = if_alone(settings$closing),
    absorbing = setdiff(labels, labels[group[!chain$states %in% settings$absorbing]])
  )
}

read_groups <- function(groups, states) {
  if (is.data.frame(groups) && length(groups) == 2L) {
    # Unless its columns are two groups, they are states and their groups.
    labels <- lapply(groups, as_labels, "groups")
    if (anyDuplicated(unlist(labels)) > 0L || !all(labels[[2L]] %in% states)) {
      groups <- named(groups[[2L]], labels[[1L]])
    }
  }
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
