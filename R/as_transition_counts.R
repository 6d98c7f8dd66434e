#' Counts from a table, a matrix or a fit
#'
#' Makes counts that were tallied elsewhere fit, test and add like those of [count_transitions()].
#'
#' @param x A matrix, sparse matrix or [table] with the origins in its rows, matched by name; a
#'   data frame with labels in its first column; a data frame with columns `from`, `to` and `n`
#'   (or `Freq`); or a fit, whose counts are returned. Origins such as `"A,C"` are histories, and
#'   make counts of a higher order. A table whose sides are named `to` and `from` is read so, as is
#'   a data frame whose labels are in a column `to`. A list of counts is summed, faster than by `+`.
#'   Margins named like `"Sum"`, `"Total"` or `"All"` are an error, unless listed in `states`.
#' @param sizes For a published matrix of probabilities or percentages, the sample size of each
#'   row. The counts are then each row's shares times its size, not rounded.
#' @param first How many sequences start in each state, if known.
#' @param states The states, in order.
#' @return A `transition_counts` object; for a fitted set or schedule, `grouped_counts`.
#' @examples
#' weather <- c("dry", "wet")
#' as_transition_counts(rbind(c(40, 10), c(20, 5)), states = weather)
#' as_transition_counts(rbind(c(0.8, 0.2), c(0.6, 0.4)), sizes = c(50, 25), states = weather)
#' as_transition_counts(data.frame(from = weather, to = "dry", n = c(40, 20)))
#' @export
as_transition_counts <- function(x, sizes = NULL, first = NULL, states = NULL) {
  check_given(missing(x), "x")
  is_sum <- is_list_of(x, "transition_counts")
  own <- if (is_sum) pool_parts(align_counts(unname(x))) else own_counts(x)
  if (!is.null(own)) {
    if (!is.null(sizes %||% first %||% states)) {
      abort("`sizes`, `first` and `states` are for typed tables.")
    }
    return(own)
  }
  if (names_ends(x) && ncol(x) <= 3L) {
    x <- as_edge_frame(x)
  }
  counts <- if (is_entry_frame(x)) {
    if (!is.null(sizes)) {
      abort("`sizes` is for a matrix. In a list of moves, multiply each share by its size.")
    }
    counts_from_entries(x, states)
  } else {
    check_ends_named(x)
    counts_from_matrix(x, sizes, states)
  }
  if (is.null(sizes) && holds_shares(counts$cells, length(counts$states))) {
    abort(
      "`x` holds probabilities or percentages. Give a matrix and its rows' sample `sizes =`, ",
      "or use `markov_chain()`."
    )
  }
  if (!is.null(first)) {
    first <- check_weights(state_vector(first, counts$states, "first"), "first")
    entries <- list(context = rep(1, length(first)), to = seq_along(first), value = first)
    counts$margins <- collect_entries(entries, counts$states, counts$order)
  }
  counts
}

# Whether fractions make a whole, but for rounding, in each row, in each column or in all.
holds_shares <- function(cells, k) {
  are_wholes <- function(totals) all(abs(totals - 1) < 0.025) || all(abs(totals - 100) <= 0.5)
  if (cpp_all_whole(cells$value)) {
    return(FALSE)
  }
  columns <- sum_by(cells$value, cells$to + 1L, k)
  are_wholes(cpp_row_sums(cells)) ||
    are_wholes(columns[columns > 0]) ||
    abs(sum(columns) - 1) <= 0.01
}

own_counts <- function(x) {
  if (inherits(x, c("transition_counts", "grouped_counts"))) {
    count_parts(x)
    x
  } else if (inherits(x, "markov_fit")) {
    check_counts(check_chain(x, "x")$counts)
  } else if (inherits(x, c("markov_set", "markov_schedule"))) {
    first_fit(x, "x")
    own_counts(with_members(x, lapply(member_chains(x), .subset2, "counts"), new_grouped_counts))
  }
}

# Whether `x` is a plain list of objects of the classes `kinds`.
is_list_of <- function(x, kinds) {
  is.list(x) &&
    !is.object(x) &&
    length(x) > 0L &&
    inherits(x[[1L]], kinds) &&
    all(vapply(x, inherits, NA, kinds))
}

is_count_table <- function(x) {
  inherits(x, c("table", "ftable"))
}

# count(state, previous) has the origins second, so only the names can say which end is which.
check_ends_named <- function(x) {
  could_list_moves <- is.data.frame(x) &&
    ncol(x) == 3L &&
    names(x)[3L] %in% count_columns &&
    is.null(row_labels_of(x)) &&
    !(names(x)[2L] %in% x[[1L]] || names(x)[3L] %in% x[[1L]])
  if (could_list_moves) {
    abort(
      "If `x` has a row for each move, name its first two columns `from` and `to`. If ",
      quoted(names(x)[3L]),
      " is a state, give a matrix."
    )
  }
}

typed_counts <- function(states, order, cells) {
  none <- list(start = 0L, to = integer(), value = numeric(), context = numeric())
  new_transition_counts(states, order, cells[names(none)], none, typed = TRUE)
}

counts_from_entries <- function(x, states) {
  check_one_chain(x, ", or drop that column to pool them")
  ends <- edge_columns(x)
  count <- intersect(count_columns, names(x))
  if (length(count) > 1L) {
    abort("Which of ", quoted(count), " holds the counts? Keep only that column of `x`.")
  }
  count <- count[1L]
  if (is.na(count) && ncol(x) > 2L) {
    abort("`x` must have its counts in a column `n`.")
  }
  n <- if (is.na(count)) rep(1, nrow(x)) else check_weights(x[[count]], count)
  from <- x[[ends[1L]]]
  to <- x[[ends[2L]]]
  for (end in ends) {
    check_complete(x[[end]], end)
  }
  if (!is.null(states)) {
    states <- check_states(states)
  }
  check_margins <- function() lapply(list(from, to), check_no_totals, seq_along(n), n, states)
  past <- list(from)
  if (is_no_history(from)) {
    past <- list()
  } else if (are_histories(from, to)) {
    check_margins()
    pieces <- split_histories(from, to[1L])
    if (length(unique(lengths(pieces))) > 1L) {
      abort("The contexts in `from` differ in length.")
    }
    past <- lapply(seq_len(max(1L, lengths(pieces))), function(i) vapply(pieces, `[`, "", i))
  }
  view <- view_of_list(c(past, list(to)), states)
  if (any(grepl(margin_pattern, view$states, perl = TRUE, useBytes = TRUE))) {
    check_margins()
  }
  check_complete(view$codes, "from")
  codes <- matrix(view$codes, nrow(x), length(past) + 1L)
  entries <- list(
    context = context_keys(codes[, seq_along(past), drop = FALSE] + 1L, view$states),
    to = codes[, ncol(codes)],
    value = n
  )
  typed_counts(view$states, length(past), collect_entries(entries, view$states, length(past)))
}

counts_from_matrix <- function(x, sizes, states) {
  if (is_count_table(x)) {
    x <- as.table(x)
    if (length(dim(x)) != 2L) {
      abort("A table of counts must have two sides: from and to.")
    }
    x <- unclass(x)[!is.na(rownames(x) %||% TRUE), !is.na(colnames(x) %||% TRUE), drop = FALSE]
  }
  table <- read_matrix(x, "x", has_origins_in_columns(x))
  if (is.null(sizes)) {
    check_no_totals(table$row_labels, row_of_entries(table$rows), table$rows$value, states)
    # These may be states too, as in "Y" and "N", but then they have a row.
    also <- if (table$columns > 2L && !are_histories(table$row_labels, table$column_labels)) {
      setdiff(c("n", "N", "count"), table$row_labels %||% table$column_labels)
    }
    check_no_totals(table$column_labels, table$rows$to + 1L, table$rows$value, states, also)
  }
  if (are_histories(table$column_labels, table$row_labels)) {
    abort("`x` has histories in its columns, but they belong in its rows. Use `t(x)`.")
  }
  of_histories <- is_no_history(table$row_labels) ||
    are_histories(table$row_labels, table$column_labels)
  table <- as_square(table, "x", if (!of_histories) states)
  rows <- table$rows
  totals <- cpp_row_sums(rows)
  if (!is.null(sizes)) {
    if (is.null(names(sizes)) && length(sizes) == length(table$row_labels)) {
      names(sizes) <- table$row_labels
    }
    unsized <- if (!is.null(names(sizes))) setdiff(table$states[totals > 0], names(sizes))
    sizes <- check_weights(state_vector(sizes, table$states, "sizes"), "sizes")
    if (length(unsized) > 0L) {
      abort("`sizes` has none for ", quoted(unsized), ".")
    }
    check_row_sums(totals[totals > 0], table$states[totals > 0], "x", "Row")
    rows$value <- cpp_row_shares(rows) * rep.int(sizes, row_degrees(rows))
  }
  rows <- drop_zeros(rows)
  if (of_histories) {
    entries <- list(from = table$states[row_of_entries(rows)], to = table$states[rows$to + 1L])
    states <- states %||% setdiff(table$states, table$row_labels)
    return(counts_from_entries(new_data_frame(c(entries, list(n = rows$value))), states))
  }
  filled <- which(row_degrees(rows) > 0L)
  rows$start <- rows$start[c(1L, filled + 1L)]
  typed_counts(table$states, 1L, c(rows, list(context = filled + 1)))
}

margin_pattern <- "(?i)^(((row|col|column|grand)[ ._]?)?(total|sum)s?|all|overall|margin)$"

# A margin holds half of all the counts `n`, each of which has the label at its `place`.
check_no_totals <- function(labels, place, n, states = NULL, also = NULL, arg = "x") {
  if (!is.character(labels) && !is.factor(labels)) {
    return()
  }
  words <- as.character(unique(labels))
  words <- words[grepl(margin_pattern, words, perl = TRUE, useBytes = TRUE) | words %in% also]
  for (word in setdiff(words, states)) {
    is_word <- labels == word
    if (isTRUE(all.equal(2 * sum(n[is_word[place]]), sum(n)))) {
      abort(
        "`",
        arg,
        "` has totals under ",
        quoted(word),
        ". Leave them out, or ",
        if (arg == "x") "list it in `states`." else "rename it if it is a state."
      )
    }
  }
}
