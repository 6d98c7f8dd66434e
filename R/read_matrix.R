# Typed tables of probabilities, counts or weights as rows with labels on both sides.

# Returns `rows`, `row_labels`, `column_labels` (NULL if absent), `columns`, `sparse`, and the
# `bad` entries (missing, infinite or negative), which are left out of `rows`. An entry within
# `rounding` below zero is zero.
read_matrix <- function(x, arg, transpose = FALSE, rounding = 0) {
  if (is.data.frame(x)) {
    x <- frame_as_matrix(x, arg)
  }
  sparse <- isS4(x) && inherits(x, "sparseMatrix")
  if (isS4(x) && inherits(x, "denseMatrix")) {
    x <- as.matrix(x)
  } else if (inherits(x, "ftable")) {
    x <- as.table(x)
  } else if (inherits(x, "integer64") && is.matrix(x)) {
    x <- array(as.double(x), dim(x), dimnames(x))
  }
  if (!sparse && !(is.matrix(x) && (is.numeric(x) || is.logical(x)))) {
    abort("`", arg, "` must be a numeric matrix or a data frame, not ", describe(x), ".")
  }
  size <- dim(x)
  if (min(size) == 0L) {
    abort("`", arg, "` is empty.")
  }
  # A sparse matrix is stored by columns, which are the rows of its transpose.
  rows <- if (sparse) sparse_columns(x) else rows_from_dense(x)
  bad <- NULL
  if (!cpp_all_positive(rows$value)) {
    good <- is.finite(rows$value) & rows$value > 0
    wrong <- !good & (is.na(rows$value) | abs(rows$value) > rounding)
    at <- list(row_of_entries(rows)[wrong], rows$to[wrong] + 1L)
    bad <- list(row = at[[1L + (sparse != transpose)]], value = rows$value[wrong])
    rows <- keep_entries(rows, good)
  }
  if (sparse != transpose) {
    rows <- cpp_transpose(rows, size[2L - sparse])
  }
  sides <- if (transpose) 2:1 else 1:2
  labels <- lapply((dimnames(x) %||% list(NULL, NULL))[sides], function(side) {
    if (!is.null(side)) {
      check_states(trim_labels(as_labels(side, arg)), paste0("dimnames(", arg, ")"))
    }
  })
  # Either side may have been a file's header, since the table may have been turned.
  for (side in 2:1) {
    restored <- restore_mangled(labels[[side]], labels[[3L - side]])
    if (!identical(restored, labels[[side]])) {
      check_told_apart(restored, labels[[side]], labels[[3L - side]], arg)
      labels[[side]] <- restored
    }
  }
  list(
    rows = rows,
    row_labels = labels[[1L]],
    columns = size[sides[2L]],
    sparse = sparse,
    bad = bad,
    column_labels = labels[[2L]]
  )
}

# Whether the sides of a table are themselves named "to" and "from", in that order.
has_origins_in_columns <- function(x) {
  if (is.data.frame(x)) {
    # With row names, "to" may be a state.
    has_labels <- length(x) > 0L &&
      (!is.numeric(x[[1L]]) || (.row_names_info(x) < 0L && length(x) != nrow(x)))
    return(has_labels && tolower(names(x)[1L]) == "to")
  }
  sides <- names(dimnames(x))
  !is.null(sides) && identical(tolower(sides), c("to", "from"))
}

trim_labels <- function(labels) {
  trimmed <- trim_each(labels)
  if (!identical(trimmed, labels) && all(nzchar(trimmed)) && anyDuplicated(trimmed) == 0L) {
    trimmed
  } else {
    labels
  }
}

sparse_columns <- function(x) {
  loadNamespace("Matrix")
  if (class(x)[1L] != "dgCMatrix") {
    x <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "CsparseMatrix")
  }
  list(start = x@p, to = x@i, value = x@x)
}

# Names both sides, and settles the order of the states.
label_matrix <- function(table, states, arg) {
  n <- row_count(table$rows)
  given <- states
  if (!is.null(states)) {
    states <- check_states(states)
  }
  if (is.null(table$row_labels) || is.null(table$column_labels)) {
    labels <- table$row_labels %||% table$column_labels
    if (n != table$columns) {
      abort(
        "`",
        arg,
        "` has ",
        counted(n, "row"),
        " and ",
        counted(table$columns, "column"),
        ". It must be square, or have names on both sides."
      )
    }
    table$row_labels <- table$column_labels <- labels %||% states %||% as.character(seq_len(n))
    if (length(table$row_labels) != n) abort("`states` must have ", counted(n, "label"), ".")
  }
  rows <- table$row_labels
  columns <- table$column_labels
  same <- identical(rows, columns)
  if (!same) {
    check_same_case(rows, columns, arg)
  }
  found <- if (same) {
    rows
  } else if (length(columns) > n && all(rows %in% columns)) {
    columns
  } else {
    union(rows, columns)
  }
  if (
    !is.null(states) &&
      length(states) == n &&
      n == table$columns &&
      (same || !any(rows %in% columns)) &&
      !any(found %in% states)
  ) {
    table$row_labels <- table$column_labels <- found <- if (same) {
      renamed(found, given, states)
    } else {
      states
    }
  }
  if (!is.null(states) && !identical(found, states)) {
    match_states(found, states, arg)
  }
  table$states <- states %||% found
  table
}

# The new `states` in the order of the `old`: by the names that they were `given` with, by spelling
# if only the case differs, and otherwise by place.
renamed <- function(old, given, states) {
  for (place in list(match(old, names(given)), match(tolower(old), tolower(states)))) {
    if (!anyNA(place) && anyDuplicated(place) == 0L) {
      return(states[place])
    }
  }
  if (any(old %in% names(given))) {
    abort("`states` is named by only some of ", quoted(old), ". Name it by all, or by none.")
  }
  states
}

check_same_case <- function(rows, columns, arg) {
  if (!any(rows %in% columns) && all(tolower(rows) %in% tolower(columns))) {
    abort("The rows and columns of `", arg, "` differ in case: ", quoted(c(rows[1L], columns)), ".")
  }
}

# The rows with both sides in the order of the states.
square_rows <- function(table) {
  states <- table$states
  rows <- table$rows
  if (identical(table$row_labels, states) && identical(table$column_labels, states)) {
    return(rows)
  }
  rows_from_entries(
    match(table$row_labels, states)[row_of_entries(rows)],
    match(table$column_labels, states)[rows$to + 1L],
    rows$value,
    length(states)
  )
}

check_entries <- function(table, arg, except = NULL, side = "Row") {
  rows <- table$row_labels[table$bad$row]
  wrong <- which(!rows %in% except)[1L]
  if (!is.na(wrong)) {
    abort(
      side,
      " ",
      quoted(rows[wrong]),
      " of `",
      arg,
      "` has ",
      table$bad$value[wrong],
      ". Entries must be finite and not negative",
      if (is.na(table$bad$value[wrong])) ": a move that never happens is 0",
      "."
    )
  }
}

read_square <- function(x, arg, states = NULL) {
  as_square(read_matrix(x, arg, has_origins_in_columns(x)), arg, states)
}

# A square table of numbers that are not negative: its `rows` and `states`.
as_square <- function(table, arg, states) {
  table <- label_matrix(table, states, arg)
  check_entries(table, arg)
  list(
    rows = square_rows(table),
    states = table$states,
    sparse = table$sparse,
    row_labels = table$row_labels
  )
}

# A value for each state, from a vector matched by name, or by place if it has no names.
state_vector <- function(x, states, arg, fill = 0) {
  if (!is.atomic(x)) {
    abort("`", arg, "` must be a vector, not ", describe(x), ".")
  }
  if (inherits(x, "integer64")) {
    x <- named(as.double(x), names(x))
  }
  if (is.matrix(x) && min(dim(x)) == 1L) {
    x <- named(
      as.vector(x),
      if (ncol(x) == 1L && !is.null(rownames(x))) {
        rownames(x)
      } else if (nrow(x) == 1L) {
        colnames(x)
      }
    )
  }
  if (is.null(names(x))) {
    if (length(x) != length(states)) {
      abort(
        "`",
        arg,
        "` needs names, or a value for each of the ",
        counted(length(states), "state"),
        "."
      )
    }
    return(as.vector(x))
  }
  place <- if (identical(names(x), states)) {
    seq_along(x)
  } else {
    match_states(check_states(names(x), arg), states, arg)
  }
  replace(rep(fill, length(states)), place, as.vector(x))
}
