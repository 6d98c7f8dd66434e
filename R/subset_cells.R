#' Probabilities or counts by label
#'
#' `x[from, to]` gives those cells of `as.matrix(x)`, without making the rest of it. As everywhere,
#' states are given by label: `x[10, ]` is the row of the state "10", not the tenth.
#'
#' @param x A chain, a fit or counts.
#' @param i,j The labels of rows and of columns; all by default. Above order 1, rows are contexts
#'   such as `"dry,wet"`.
#' @param drop Whether one row or column becomes a vector.
#' @return A base matrix, a vector or a number.
#' @examples
#' fit <- fit_chain(wet_days(fort_collins$mm))
#' fit["dry", "wet"]
#' as_transition_counts(fit)["wet", ]
#' @name subset_cells
#' @export
`[.markov_chain` <- function(x, i, j, drop = TRUE) {
  if (nargs() - (!missing(drop)) < 3L) {
    check_fields_named(x, i)
    return(NextMethod())
  }
  nodes <- listed_nodes(check_chain(x, "x"))
  if (!missing(i)) {
    nodes <- nodes[match_states(i, if (x$order > 1L) node_labels(x, nodes) else x$states, "i")]
  }
  cells <- pick_cells(explicit_rows(x, nodes), node_labels(x, nodes), x$states, j)
  cells[nodes %in% x$unknown, ] <- NA
  if (check_flag(drop, "drop")) drop(cells) else cells
}

#' @rdname subset_cells
#' @export
`[.transition_counts` <- function(x, i, j, drop = TRUE) {
  if (nargs() - (!missing(drop)) < 3L) {
    check_fields_named(x, i)
    return(NextMethod())
  }
  table <- count_table(check_counts(x))
  labels <- context_labels(table$keys, x$states, x$order)
  at <- if (missing(i)) seq_along(labels) else match_states(i, labels, "i")
  cells <- pick_cells(take_rows(table$rows, at), labels[at], x$states, j)
  if (check_flag(drop, "drop")) drop(cells) else cells
}

#' @export
`[<-.markov_chain` <- function(x, i, j, value) {
  if (nargs() > 3L) {
    abort("Cells cannot be set in place. Change `as.matrix(x)`, and make a new chain or counts.")
  }
  NextMethod()
}

#' @export
`[<-.transition_counts` <- `[<-.markov_chain`

# One index reaches the list's fields, as base R's tools expect.
check_fields_named <- function(x, i) {
  if (!missing(i) && is.character(i) && !all(i %in% names(x))) {
    abort("A row needs a comma, as in `x[\"a\", ]`.")
  }
}

pick_cells <- function(rows, labels, states, j) {
  if (!missing(j)) {
    at <- match_states(j, states, "j")
    rows <- cpp_sparse_product(rows, cpp_transpose(unit_rows(at), length(states)), length(at))
    states <- states[at]
  }
  cells <- cpp_rows_to_dense(rows, length(states))
  dimnames(cells) <- list(labels, states)
  cells
}
