# Tables with a row for each move or edge: telling them from matrices, and finding their columns.

count_columns <- c("n", "Freq", "N", "count")

probability_columns <- c("probability", "estimate", "prob", "p", "Freq")

# The `names` that are "from" and "to", or "source" and "target", in any case. Else NULL.
end_columns <- function(names) {
  places <- match(c("from", "to", "source", "target"), tolower(names))
  Find(Negate(anyNA), list(names[places[1:2]], names[places[3:4]]))
}

edge_columns <- function(table) {
  end_columns(names(table)) %||% names(table)[1:2]
}

# Whether a data frame lists moves. In a labelled matrix, "source" and "target" may be states.
lists_moves <- function(x) {
  ends <- if (is.data.frame(x)) end_columns(names(x))
  !is.null(ends) && !(is.numeric(x[[ends[1L]]]) && is_labelled_square(x))
}

# The same, or a table as as.data.frame() gives it.
is_entry_frame <- function(x) {
  lists_moves(x) ||
    (is.data.frame(x) && identical(names(x)[-(1:2)], "Freq") && !is_labelled_square(x))
}

is_edge_table <- function(x) {
  if (is.data.frame(x)) {
    return(!is_labelled_square(x))
  }
  names_ends(x) || (is.matrix(x) && (is.character(x) || ncol(x) == 2L && nrow(x) != 2L))
}

names_ends <- function(x) {
  is.matrix(x) && is.null(rownames(x)) && !is.null(end_columns(colnames(x)))
}

# cbind() with labels makes text of the weights too.
as_edge_frame <- function(x) {
  table <- as.data.frame(x)
  if (is.character(x)) {
    others <- !names(table) %in% edge_columns(table)
    table[others] <- lapply(table[others], utils::type.convert, as.is = TRUE)
  }
  table
}

check_one_chain <- function(table, hint = NULL) {
  for (key in intersect(c("group", "season"), names(table))) {
    if (length(unique(table[[key]])) > 1L) {
      abort("`x` has a chain for each `", key, "`. Take one", hint, ".")
    }
  }
}

weight_column <- function(columns) {
  columns[["weight"]] %||% columns[["Weight"]]
}

ask_if_weight <- function(names, hint = NULL) {
  if (length(names) > 0L) {
    abort(
      "Is ",
      quoted(names[1L]),
      " a weight? Name it in `weights =`, or give `weights = NA`.",
      hint
    )
  }
}
