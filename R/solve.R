# The R side of the one solver. `inside` flags the rows of `graph` to solve on, and the chain must
# be able to leave them. Vectors in and out cover every row of the graph. A graph with a field
# `eliminate` is not iterated on.

# Solves x = right + Qx and x = left + xQ, and finds the fundamental matrix's diagonal at the rows
# `diagonal`. With `wide`, results keep an `exponent` attribute and cannot underflow. Without it,
# `right` may be a list, whose solutions come one after another.
solve_inside <- function(
  graph,
  inside,
  right = NULL,
  left = NULL,
  diagonal = NULL,
  leak = NULL,
  wide = FALSE
) {
  nodes <- which(inside)
  as_source <- function(x) {
    if (is.list(x)) {
      bind_rows(lapply(x, as_source))
    } else if (!is.null(x)) {
      vector_as_row(x[nodes])
    }
  }
  solved <- if (length(nodes) > 0L) {
    cpp_solve(
      graph,
      nodes,
      leak[nodes],
      as_source(right),
      as_source(left),
      match(diagonal, nodes),
      wide
    )
  }
  spread <- function(x, columns = 1L) {
    full <- replace(numeric(columns * length(inside)), if (columns == 1L) nodes else inside, x)
    if (wide) {
      attr(full, "exponent") <- replace(numeric(length(inside)), nodes, attr(x, "exponent"))
    }
    full
  }
  list(
    right = if (!is.null(right)) spread(solved$right, if (is.list(right)) length(right) else 1L),
    left = if (!is.null(left)) spread(solved$left),
    diagonal = solved$diagonal,
    error_bound = solved$error_bound %||% 0
  )
}

# mantissa * 2^(512 * exponent), in two steps so that neither factor overflows first.
from_wide <- function(mantissa, exponent = attr(mantissa, "exponent")) {
  if (!any(exponent != 0)) {
    return(as.vector(mantissa))
  }
  scale <- 2^(256 * pmin(pmax(exponent, -3.99), 3.99))
  as.vector(mantissa) * scale * scale
}

# x[i] / x[j] for a wide vector.
wide_ratio <- function(x, i, j) {
  from_wide(x[i] / x[j], attr(x, "exponent")[i] - attr(x, "exponent")[j])
}

# The entries p[i, j] x[j] / x[i] for a wide vector.
tilt_rows <- function(rows, x) {
  rows$value <- cpp_tilted_values(rows, x)
  drop_zeros(rows)
}

# The time that a step from each row takes: none from the hub.
step_times <- function(graph) {
  pad_for_hub(graph, rep(1, graph$nodes))
}

pad_for_hub <- function(graph, x) {
  c(x, numeric(row_count(graph$rows) - graph$nodes))
}

has_row <- function(graph) {
  row_degrees(graph$rows) > 0L
}

recurrent_nodes <- function(graph) {
  classes <- cpp_classes(graph, FALSE)
  classes$closed[classes$class]
}

# Expected visits to each node, from `mass`, before the chain reaches a closed class.
transient_visits <- function(graph, mass, recurrent) {
  start <- pad_for_hub(graph, mass)
  reached <- reached_from(graph, which(mass > 0))
  solved <- solve_inside(graph, reached & !recurrent, left = start)
  list(start = start, reached = reached, visits = solved$left, error_bound = solved$error_bound)
}

# The chance of reaching `target` before `avoid`, wide. Zeros and ones come from structure alone.
solve_hitting <- function(graph, target, avoid = NULL) {
  possible <- leading_to(graph, target, avoid)
  sure <- !leading_to(graph, !possible, target)
  solved <- solve_inside(graph, possible & !sure, times_vector(graph$rows, sure), wide = TRUE)
  solved$right[sure] <- 1
  list(chance = solved$right, possible = possible, sure = sure, error_bound = solved$error_bound)
}

# Results at the states, with NA where the row is unknown and nothing else settles it.
state_results <- function(chain, x, bound, settled = NULL) {
  unknown <- chain$unknown
  x[if (is.null(settled)) unknown else unknown[!settled[unknown]]] <- NA
  with_error_bound(at_states(chain, x), bound)
}
