# Data frames as labelled matrices, and the names that reading a file has changed.

frame_as_matrix <- function(x, arg) {
  row_names <- row_labels_of(x)
  check_row_numbers(x, row_names, arg)
  x <- as.list(x)
  is_blank <- function(column) {
    is.na(column) | (if (is.numeric(column)) FALSE else trimws(column) == "")
  }
  x <- x[
    !(vapply(x, function(column) all(is_blank(column)), NA) &
      grepl("^(X[.0-9]*|V[0-9]+|[.]{3}[0-9]+|)$", names(x)))
  ]
  if (length(x) == 0L || !all(vapply(x, is.atomic, NA))) {
    abort("`", arg, "` must have columns of numbers.")
  }
  filled <- !Reduce(`&`, lapply(x, is_blank))
  if (!all(filled)) {
    x <- lapply(x, `[`, filled)
    row_names <- row_names[filled]
  }
  first <- as_labels(if (is.numeric(x[[1L]])) x[[1L]] else as.character(x[[1L]]), arg)
  if (!is.numeric(x[[1L]]) || begins_with_labels(x, first, row_names, arg)) {
    row_names <- first
    x <- x[-1L]
  }
  text <- !vapply(x, function(column) is.numeric(column) || all(is.na(column)), NA)
  if (any(text) || length(x) == 0L) {
    abort(
      "Only the first column of `",
      arg,
      "` may hold text, but there is some in ",
      quoted(names(x)[text], 1L),
      ". Check the file's separator, decimal mark and any % signs. A list of moves needs columns ",
      "named `from` and `to`."
    )
  }
  matrix(
    unlist(lapply(x, as.double), use.names = FALSE),
    ncol = length(x),
    dimnames = list(row_names, names(x))
  )
}

# Whether the first of the columns `x`, which holds the numbers `first`, labels the rows. A state
# that is never entered has no column, so the labels need not all name one.
begins_with_labels <- function(x, first, row_names, arg) {
  numbered <- grepl("^(X[.]?|-)?[0-9]+$", names(x))
  could_be <- identical(which(!numbered), 1L) &&
    all(grepl("^-?[0-9]+$", first)) &&
    anyDuplicated(first) == 0L &&
    any(restore_mangled(names(x), first) %in% first)
  if (could_be && tolower(names(x)[1L]) %in% setdiff(c("from", "to", "state"), row_names)) {
    return(TRUE)
  }
  if (!is_named_after(x, row_names) && is_named_after(x[-1L], first)) {
    return(TRUE)
  }
  if (could_be && is.null(row_names)) {
    abort(
      "The column ",
      quoted(names(x)[1L]),
      " of `",
      arg,
      "` could label the rows or be a state. For labels, name it `from`; for a state, use ",
      "`as.matrix()`."
    )
  }
  FALSE
}

# A data frame's row names. Numbers may be left from taking some rows, so they must name the
# columns, from the first.
row_labels_of <- function(x) {
  if (.row_names_info(x) < 0L) {
    return(NULL)
  }
  are_labels <- is.character(.row_names_info(x, 0L)) ||
    (grepl("^(X[.]?|-)?[0-9]+$", names(x)[1L]) && is_named_after(x, rownames(x)))
  if (are_labels) rownames(x)
}

# Sorting leaves row numbers that look just like the labels 1 to n of a file's rows.
check_row_numbers <- function(x, labels, arg) {
  could_be_places <- is.integer(.row_names_info(x, 0L)) && setequal(labels, seq_len(nrow(x)))
  if (could_be_places && is.unsorted(match(labels, restore_mangled(names(x), labels)))) {
    abort(
      "The rows of `",
      arg,
      "` are numbered in another order than its columns. If the numbers are labels, use ",
      "`as.matrix()`; if not, set `rownames()` to NULL."
    )
  }
}

# Whether a data frame's columns are named after its rows, as in an adjacency matrix.
is_labelled_square <- function(x) {
  labels <- if (ncol(x) == nrow(x)) {
    row_labels_of(x)
  } else if (ncol(x) == nrow(x) + 1L && is.atomic(x[[1L]])) {
    as.character(x[[1L]])
  }
  length(labels) > 1L && is_named_after(x, labels)
}

is_named_after <- function(x, labels) {
  length(labels) > 0L && all(labels %in% restore_mangled(names(x), labels))
}

# read.csv() turns the column "1" into "X1" and "CCC/C" into "CCC.C", but leaves the rows alone.
restore_mangled <- function(columns, rows) {
  if (is.null(columns) || is.null(rows) || identical(columns, rows)) {
    return(columns)
  }
  unmatched <- setdiff(c(rows, history_states(rows, ""), history_states(rows, ",")), columns)
  original <- unmatched[match(columns, make.names(unmatched, unique = TRUE))]
  restored <- ifelse(is.na(original) | columns %in% rows, columns, original)
  if (any(grepl("^[0-9]+$", original))) {
    # A numbered state that is never left may have no row.
    restored <- ifelse(restored %in% rows, restored, sub("^X([0-9]+)$", "\\1", restored))
  }
  restored
}

# "A+" and "A-" both become "A.", so only their order tells them apart.
check_told_apart <- function(restored, mangled, rows, arg) {
  changed <- restored[restored != mangled]
  plain <- make.names(changed)
  alike <- changed[plain %in% plain[duplicated(plain)]]
  if (length(alike) == 0L) {
    return()
  }
  lost <- paste0("The columns of `", arg, "` for ", quoted(alike), " have lost their names")
  remedy <- ". Read the file with `check.names = FALSE`."
  if (is.unsorted(match(restored, rows), na.rm = TRUE)) {
    abort(lost, ", and the columns are not in the order of the rows", remedy)
  }
  inform(lost, ", and are taken in the order of the rows", remedy)
}
