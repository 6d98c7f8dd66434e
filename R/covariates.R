# `weights`, `by` and `season`, matched to the observations or sequences of a view.

# A column as `view` orders its observations, or one value for each of its sequences.
align_column <- function(column, view, arg) {
  if (is.null(view$rows)) {
    return(column)
  }
  differs <- which(column[view$repeats$dropped] != column[view$repeats$kept])
  if (length(differs) > 0L) {
    abort(
      "Rows ",
      big(view$repeats$kept[differs[1L]]),
      " and ",
      big(view$repeats$dropped[differs[1L]]),
      " agree in id, time and state but not in `",
      arg,
      "`. Give `id =` to tell them apart."
    )
  }
  column[view$rows]
}

# The columns for `weights`, `by` or `season`, in the order of the input.
eval_covariate <- function(quo, x, view, arg, most = 1L) {
  columns <- eval_columns(quo, x, view$input_length[1L], arg)
  if (is.null(columns)) {
    return(NULL)
  }
  columns <- check_columns(columns, view$input_length, arg, most)
  if (is.data.frame(x) || !is.null(view$rows)) {
    return(columns)
  }
  may_be_sorted <- inherits(x, "state_sequences") && !is.null(view$id %||% view$time)
  lapply(columns, function(column) {
    column <- drop(column)
    if (may_be_sorted && !is.matrix(column) && length(column) != length(view$ends)) {
      abort(
        "`x` may have sorted its rows by id and time, so `",
        arg,
        "` could be in either order. Give it with the data that `x` was read from, or as a ",
        "column of `as.data.frame(x)`."
      )
    }
    if (is.matrix(column)) {
      row_by_row(column, view, arg)
    } else if (length(column) == length(view$ends) && !is.null(names(column))) {
      by_name_if_named(column, sequence_names(view), arg)
    } else {
      column
    }
  })
}

row_by_row <- function(panel, view, arg) {
  if (nrow(panel) != length(view$ends) || any(increments(view$ends) != ncol(panel))) {
    abort("A matrix in `", arg, "` must have a row for each sequence and a column for each step.")
  }
  rows <- by_name_if_named(named(seq_len(nrow(panel)), rownames(panel)), sequence_names(view), arg)
  panel[c(t(matrix(seq_along(panel), nrow(panel))[rows, ]))]
}

# The values in the order of `ids`, if their names are those.
by_name_if_named <- function(column, ids, arg) {
  given <- names(column)
  if (is.null(ids) || is.null(given) || identical(given, ids) || anyDuplicated(given) > 0L) {
    return(column)
  }
  place <- match(ids, given)
  if (anyNA(place) && !all(is.na(place))) {
    abort(
      "`",
      arg,
      "` has no value named ",
      quoted(ids[is.na(place)]),
      ". Name them all, or `unname()` them to match by place."
    )
  }
  if (anyNA(place)) {
    return(column)
  }
  # fitted() and the like name their values by row.
  if (identical(given, as.character(seq_along(given)))) {
    abort(
      "The names of `",
      arg,
      "` could be labels or places. Index it by the labels (",
      quoted(ids),
      "), or `unname()` it."
    )
  }
  column[place]
}
