#' Make a chain from a transition matrix
#'
#' `markov_chain()` takes a matrix as it was typed or published. `as_markov_chain()` also takes a
#' graph (see [random_walk_chain()]), the table that [tidy()] gives at order 1 with no prior (its
#' states keep the order of `from`), and the markovchain package's chains, lists and fits. A list
#' becomes a [markov_schedule] of steps that ends with its last chain. `as_markovchain()` goes back
#' to that package, and makes a list of a set or a schedule.
#'
#' Rows and columns are matched by name. Percentages, and rows within 1% of their sum, are
#' rescaled with a message; any other row is an error. If the columns sum to one and the rows do
#' not, `by` must be given, unless the sides are named `to` and `from`. Storage is always sparse,
#' so a million states are no harder to hold than their transitions.
#'
#' @param P A square matrix, a sparse matrix, or a data frame, whose first column may hold labels.
#' @param states The labels, in order. By default the names of `P`, else `"1"`, `"2"` and so on.
#'   New labels replace those of `P` by place, unless they are named by them or differ only in case.
#' @param initial The first state, or its distribution. Uniform by default.
#' @param absorbing States that are never left. They need no row in `P`; one that is there is
#'   replaced.
#' @param by `"row"` if `P[i, j]` is the chance of going from i to j, `"column"` if from j to i.
#' @param x An object to convert.
#' @param ... Passed to `markov_chain()` or [random_walk_chain()].
#' @return A `markov_chain`. `as.matrix()`, [tidy()], `summary()` and `igraph::as.igraph()` work on
#'   it.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' weather
#' summary(weather)
#'
#' published <- data.frame(rating = c("A", "B"), A = c(92, 10), B = c(7, 80), D = c(1, 10))
#' markov_chain(published, absorbing = "D")
#' @export
markov_chain <- function(P, states = NULL, initial = NULL, absorbing = NULL, by = "row") {
  check_given(missing(P), "P")
  if (is_markovchain(P)) {
    abort("`P` is from the markovchain package. Use `as_markov_chain()`.")
  }
  if (lists_moves(P) && !is.numeric(P[[edge_columns(P)[2L]]])) {
    abort("`P` lists moves. Use `as_markov_chain()`, or for counts `as_transition_counts()`.")
  }
  if (looks_like_distribution(states)) {
    abort(
      "`states` are labels, and come second. For a first distribution, give `initial =`; ",
      "for labels that are numbers, give them as text."
    )
  }
  by_given <- !missing(by)
  by_column <- if (by_given) {
    check_choice(by, "by", c("row", "column")) == "column"
  } else {
    has_origins_in_columns(P)
  }
  side <- if (by_column) "Column" else "Row"
  # One less the rest of a row can be just below zero.
  table <- label_matrix(read_matrix(P, "P", by_column, rounding = 1e-15), states, "P")
  states <- table$states
  fixed <- if (!is.null(absorbing)) unique(match_states(absorbing, states, "absorbing"))
  check_entries(table, "P", states[fixed], side)
  rows <- square_rows(table)
  sums <- cpp_row_sums(rows)
  if (!by_given && !by_column) {
    check_orientation(rows, sums)
  }
  check_every_row(table, sums, fixed, side)
  free <- if (is.null(fixed)) sums else sums[-fixed]
  scale <- check_row_sums(free, if (is.null(fixed)) states else states[-fixed], "P", side)
  rows <- replace_rows(rows, fixed, unit_rows(fixed))
  # Rows that are right but for rounding keep every digit that was typed.
  rescaled <- any(abs(free - 1) > 1e-14)
  if (rescaled) {
    report_rescaling(free, scale, side)
  }
  chain <- new_chain(states, if (rescaled) row_shares(rows) else rows, sparse = table$sparse)
  if (rescaled && length(states) <= exact_limit) {
    chain$typed <- rows
  }
  if (!is.null(initial)) {
    chain$initial <- start_distribution(chain, initial, "initial")
  }
  chain
}

# The labels 0 and 1 sum to one too.
looks_like_distribution <- function(x) {
  is_plain_number(x) &&
    is_within(x, 0, 1) &&
    abs(sum(x) - 1) < 1e-6 &&
    (!is.null(names(x)) || anyDuplicated(x) > 0L || !cpp_all_whole(x))
}

check_orientation <- function(rows, sums) {
  is_all <- function(x, tolerance) {
    x <- c(min(x), max(x))
    all(abs(x - 1) <= tolerance) || all(abs(x / 100 - 1) <= tolerance)
  }
  if (is_all(sums, 1e-9)) {
    return(invisible())
  }
  columns <- sum_by(rows$value, rows$to + 1L, length(sums))
  # Rounded columns count too, if they come much closer than the rows do.
  slack <- max(abs(sums / (if (max(sums) > 50) 100 else 1) - 1))
  if (is_all(columns, max(1e-9, min(0.01, slack / 10)))) {
    abort(
      "The columns of `P` sum to one and its rows do not. Give `by = \"column\"` if each column ",
      "holds the moves from one state, or `by = \"row\"` if each row does."
    )
  }
}

check_every_row <- function(table, sums, fixed, side) {
  empty <- which(replace(sums, fixed, 1) == 0)
  if (length(empty) == 0L) {
    return(invisible())
  }
  check_not_histories(table$row_labels, table$column_labels, "P")
  if (!any(table$row_labels %in% table$column_labels)) {
    abort(
      "The rows of `P` are ",
      quoted(table$row_labels),
      " but its columns are ",
      quoted(table$column_labels),
      ". Give them the same names, or give `states =`."
    )
  }
  abort(
    "`P` has no ",
    tolower(side),
    " of probabilities for ",
    quoted(table$states[empty]),
    ". Name a state that is never left in `absorbing =`",
    if (any(grepl("^(total|sum)", table$states[empty], ignore.case = TRUE))) {
      ", and leave out totals"
    },
    "."
  )
}

# Returns what the rows sum to: 1, or 100 for percentages.
check_row_sums <- function(sums, labels, arg, side) {
  if (is_within(sums, 0.99, 1.01)) {
    return(1)
  }
  scale <- if (mean(c(abs(sums - 100) <= 1, FALSE)) >= 1 / 3) 100 else 1
  wrong <- which(abs(sums / scale - 1) > 0.01 + 1e-12)
  if (length(wrong) > 0L) {
    abort(
      side,
      " ",
      quoted(labels[wrong[1L]]),
      " of `",
      arg,
      "` sums to ",
      signif(sums[wrong[1L]], 6L),
      ", not ",
      scale,
      ".",
      if (sums[wrong[1L]] >= 2) {
        " Percentages must sum to 100. For counts, see `as_transition_counts()`."
      }
    )
  }
  scale
}

report_rescaling <- function(sums, scale, side) {
  off <- abs(sums / scale - 1) > 1e-9
  notes <- c(
    if (scale == 100) "Read `P` as percentages.",
    if (any(off)) {
      paste0(
        "Rescaled ",
        counted(sum(off), tolower(side)),
        " of `P` that summed to ",
        paste(unique(signif(range(sums[off]), 7L)), collapse = " to "),
        "."
      )
    }
  )
  if (length(notes) > 0L) inform(paste(notes, collapse = " "))
}

#' @rdname markov_chain
#' @export
as_markov_chain <- function(x, ...) {
  check_given(missing(x), "x")
  if (inherits(x, "igraph")) {
    random_walk_chain(x, ...)
  } else if (inherits(x, c("markov_chain", "markov_set", "markov_schedule"))) {
    check_no_dots(...)
    check_chain(x, "x")
  } else if (inherits(x, c("transition_counts", "grouped_counts"))) {
    fit_chain(x, ...)
  } else if (is_entry_frame(x)) {
    markov_chain(matrix_of_entries(x), ...)
  } else if (is_markovchain(x)) {
    from_markovchain(x, ...)
  } else if (is.data.frame(x) && identical(names(x), c("t0", "t1", "prob"))) {
    as_markov_chain(named(x, c("from", "to", "prob")), ...)
  } else {
    markov_chain(x, ...)
  }
}

matrix_of_entries <- function(x) {
  column <- intersect(probability_columns, names(x))[1L]
  if (is.na(column)) {
    abort(
      "A table of `from` and `to` needs a column `probability`. For counts or weights, see ",
      "`as_transition_counts()` and `random_walk_chain()`."
    )
  }
  ends <- as.data.frame(x)[edge_columns(x)]
  check_not_histories(ends[[1L]], ends[[2L]], "x")
  check_one_chain(x)
  if (all(vapply(ends, is.character, NA))) {
    met <- in_order_met(unlist(ends, use.names = FALSE))
    rows <- seq_len(nrow(ends))
    ends[] <- lapply(list(met$codes[rows], met$codes[rows + nrow(ends)]), new_factor, met$values)
  }
  # tidy() shows an unknown row as NA, and it is then reported as absent.
  chances <- x[[column]]
  if (anyNA(chances)) {
    chances[!ends[[1L]] %in% ends[[1L]][!is.na(chances)]] <- 0
  }
  chances <- check_weights(chances, column)
  found <- weights_of_table(ends, rlang::quo(!!chances), TRUE)
  rows_as_sparse(found$rows, length(found$states), rep(list(found$states), 2L))
}
