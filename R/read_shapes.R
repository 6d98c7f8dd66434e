# Vectors, lists and matrices as views of sequences.

view_of_shape <- function(x, states, split) {
  view <- if (!is.null(split)) {
    view_of_text(x, states, split)
  } else if (inherits(x, "state_sequences")) {
    restate(check_sequences(x), states)
  } else if (is.list(x) && (!is.object(x) || inherits(x, c("list", "AsIs", "by")))) {
    view_of_list(x, states)
  } else if (inherits(x, "ts") && NCOL(x) == 1L) {
    view_of_vector(as.vector(x), states)
  } else if (length(dim(x)) > 1L && is.atomic(x)) {
    view_of_matrix(x, states)
  } else {
    view_of_vector(x, states)
  }
  view$input_length <- unique(c(length(view$ends), view$ends[length(view$ends)]))
  view
}

as_state_vector <- function(x) {
  x <- without_value_labels(x)
  if (inherits(x, "igraph.vs")) {
    x <- igraph::as_ids(x)
  }
  if (inherits(x, "integer64")) {
    x <- factor(as.character(x), as.character(sort(unique(x))))
  }
  valid <- typeof(x) %in%
    c("logical", "integer", "double", "character") &&
    length(dim(x)) <= 1L &&
    !inherits(x, c("Date", "POSIXt", "difftime", "table"))
  if (!valid) {
    abort(
      "`x` must hold states (labels, factors or whole numbers), not ",
      describe(x),
      ".",
      if (inherits(x, "state_sequences")) " Pool those with `c()`.",
      if (inherits(x, "Matrix")) " For counts, use `as_transition_counts()`."
    )
  }
  x
}

# How to label the values of vectors like `model`: the number of levels, or -1, and a labeller.
value_reader <- function(model, states) {
  if (is.factor(model)) {
    # With declared states, only the levels that occur need be among them.
    label <- labeller(states, function(codes) levels(model)[codes], keep_order = TRUE)
    return(list(levels = if (is.null(states)) nlevels(model) else -1L, label = label))
  }
  list(levels = -1L, label = labeller(states, if (is.logical(model)) as.logical))
}

encode_pieces <- function(pieces, model, states, check = FALSE) {
  reader <- value_reader(model, states)
  cpp_encode(pieces, model, reader$levels, FALSE, reader$label, check)
}

view_of_vector <- function(x, states) {
  x <- as_state_vector(x)
  ends <- as.double(length(x))
  if (!is.factor(x)) {
    return(list(codes = x, ends = ends, label = value_reader(x, states)$label))
  }
  labels <- as_labels(levels(x), "x")
  if (is.null(states) && length(cpp_padded(labels)) > 0L) {
    check_no_twins(labels[tabulate(x, length(labels)) > 0L], "x")
  }
  clean <- !anyNA(labels) && all(nzchar(labels)) && anyDuplicated(labels) == 0L
  if (clean && (is.null(states) || identical(states, labels))) {
    return(list(codes = x, ends = ends, states = labels))
  }
  encode_pieces(list(x), x, states)
}

view_of_list <- function(x, states) {
  model <- character()
  for (piece in x) {
    if (length(piece) > 0L) {
      model <- piece
      break
    }
  }
  view <- if (!inherits(model, c("integer64", "haven_labelled"))) {
    encode_pieces(x, as_state_vector(model), states, check = TRUE)
  }
  c(view %||% view_of_factors(x, states) %||% view_of_unlike(x, states), list(id = names(x)))
}

# Vectors that differ in type. One that is all missing has no say.
view_of_unlike <- function(x, states) {
  x <- unclass(x)
  odd <- cpp_plain_kinds(x) == 0L
  x[odd] <- lapply(x[odd], function(item) {
    item <- as_state_vector(item %||% logical())
    if (is.factor(item)) item else as.vector(unclass(item))
  })
  kinds <- cpp_plain_kinds(x)
  factors <- kinds == 0L
  has_say <- function(kind) !all(is.na(unlist(x[kinds == kind], use.names = FALSE)))
  has <- vapply(c(flags = 1L, numbers = 2L, text = 3L), has_say, NA)
  if (any(factors) && !any(has)) {
    x[!factors] <- lapply(x[!factors], function(piece) new_factor(as.integer(piece), character()))
    view_of_factors(x, states)
  } else if (!any(factors) && !has[["text"]] && (has[["numbers"]] || !has[["flags"]])) {
    x[kinds == 3L] <- lapply(x[kinds == 3L], as.double)
    numbers <- encode_pieces(list(as.double(unlist(x, use.names = FALSE))), double(), states)
    replace(numbers, "ends", list(cumsum(as.double(lengths(x, FALSE)))))
  } else {
    x[kinds != 3L] <- lapply(x[kinds != 3L], as_labels, "x")
    encode_pieces(x, character(), states)
  }
}

# Factors with their own levels, whose order is kept where they agree on one. NULL for other lists.
view_of_factors <- function(x, states) {
  stacked <- cpp_stack_factors(x)
  if (is.null(stacked)) {
    return(NULL)
  }
  met <- in_order_met(stacked$levels)
  sorted <- shared_order(met$values, met$codes, stacked$sizes)
  joined <- new_factor(order(sorted)[met$codes][stacked$codes], met$values[sorted])
  view <- encode_view(view_of_vector(joined, states))
  attributes(view$codes) <- NULL
  replace(view, "ends", list(stacked$ends))
}

view_of_matrix <- function(x, states) {
  if (is_count_table(x) || (is.null(states) && looks_like_transitions(x))) {
    abort(
      "`x` looks like a table of counts or probabilities, not a sequence in each row. Use ",
      "`as_transition_counts()` for counts and `markov_chain()` for probabilities. If the rows ",
      "are sequences, give `states =`."
    )
  }
  if (length(dim(x)) > 2L || inherits(x, "ts")) {
    abort("`x` must be a matrix with a sequence in each row. For one in each column, use `t(x)`.")
  }
  if (is.null(states) && begins_with_ids(x)) {
    abort(
      "The column ",
      quoted(colnames(x)[1L]),
      " of `x` looks like ids, not states. Leave it out, or give `states =` if they are states."
    )
  }
  view <- if (is.character(x)) {
    # Codes are quicker to transpose than text.
    coded <- encode_pieces(list(x), character(), states)
    replace(coded, "codes", list(cpp_row_by_row(coded$codes, nrow(x))))
  } else if (is.integer(x) && !is.object(x)) {
    view_of_vector(cpp_row_by_row(x, nrow(x)), states)
  } else {
    view_of_vector(`dim<-`(t(x), NULL), states)
  }
  view$ends <- as.double(ncol(x)) * seq_len(nrow(x))
  view$id <- rownames(x)
  view
}

looks_like_transitions <- function(x) {
  if (!is.numeric(x) || length(dim(x)) != 2L) {
    return(FALSE)
  }
  are_histories(rownames(x), colnames(x)) ||
    # Numbers on both sides may be ids and times.
    (all(rownames(x) %in% colnames(x)) && any(grepl("\\D", rownames(x)))) ||
    nrow(x) == ncol(x) &&
      ((!is.null(rownames(x)) && setequal(rownames(x), colnames(x))) ||
        length(unique(x[!is.na(x)])) > nrow(x) ||
        any(x != floor(x), na.rm = TRUE) ||
        has_own_diagonal(x))
}

# Large numbers on the diagonal alone are counts of staying put, however few the distinct values.
has_own_diagonal <- function(x) {
  stays <- diag(x)
  nrow(x) > 1L && isTRUE(max(x) > nrow(x) + 1) && sum(x %in% stays) == nrow(x)
}

# Whether the first column is named unlike the next, seldom repeats, and has far more values.
begins_with_ids <- function(x) {
  stems <- gsub("[^[:alpha:]]", "", colnames(x)[1:2], useBytes = TRUE)
  if (ncol(x) < 3L || length(stems) == 0L || identical(stems[1L], stems[2L])) {
    return(FALSE)
  }
  if (stems[1L] %in% c("id", "ID", "Id")) {
    return(TRUE)
  }
  top <- utils::head(x, 1000L)
  often <- min(nrow(top) / 2, max(8, nrow(top) / 10))
  length(unique(top[, 1L])) > max(2, 2 * length(unique(c(top[, -1L]))), often)
}

encode_view <- function(view) {
  if (!is.null(view$states)) {
    return(view)
  }
  coded <- if (is.null(view$bytes)) {
    cpp_encode(list(view$codes), view$codes, -1L, FALSE, view$label)
  } else {
    cpp_encode(view$codes, view$codes, -2L, FALSE, view$label)
  }
  view[c("codes", "states", "bytes", "label")] <- list(coded$codes, coded$states, NULL, NULL)
  view
}

# Coded sequences on other states, which must include all that occur.
restate <- function(view, states) {
  if (!is.null(states) && !identical(states, view$states)) {
    view$codes <- view_of_vector(new_factor(view$codes, view$states), states)$codes
    view$states <- states
  }
  view
}
