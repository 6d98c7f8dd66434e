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
    nodes <- if (x$order > 1L) {
      nodes[match_contexts(i, x$contexts[nodes], x$states, x$order)]
    } else {
      match_states(i, x$states, "i")
    }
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
  at <- if (missing(i)) seq_along(table$keys) else match_contexts(i, table$keys, x$states, x$order)
  labels <- context_labels(table$keys[at], x$states, x$order)
  cells <- pick_cells(take_rows(table$rows, at), labels, x$states, j)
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

# The places of `labels` among the contexts `keys`. Only those that end alike are spelled out.
match_contexts <- function(labels, keys, states, order) {
  labels <- as_labels(labels, "i")
  if (order > 1L) {
    ending <- function(text) sub("(?s).*,", "", text, perl = TRUE)
    near <- which((ending(states) %in% ending(labels))[last_state(keys, states)])
    place <- near[match(labels, context_labels(keys[near], states, order))]
    if (!anyNA(place)) {
      return(place)
    }
  }
  match_states(labels, context_labels(keys, states, order), "i")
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
