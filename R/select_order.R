#' Choose the order of a chain
#'
#' Scores each order from 0 to `max_order` on the same observations: those with `max_order` known
#' states before them. The lowest BIC is the usual choice. The degrees of freedom are those of
#' [logLik.markov_fit()]; with `by` or `season`, each group has its own. With a `lag`, the
#' log-likelihood and the number of observations are divided by it, since lagged pairs overlap.
#'
#' @inheritParams fit_chain
#' @param ... Passed to [count_transitions()], such as `state`, `id`, `time`, `by` and `season` (but
#'   not `"smooth"`).
#' @param max_order The highest order to try. For counts, their order by default.
#' @return A data frame: `order`, `logLik`, `df`, `AIC`, `BIC`.
#' @examples
#' select_order(fort_collins, state = wet_days(mm), time = date, max_order = 4)
#' @export
select_order <- function(x, ..., max_order = 3) {
  if (missing(max_order) && !is.null(own_counts(x))) {
    max_order <- count_parts(own_counts(x))[[1L]]$order
  }
  if (missing(max_order) && is_count_table(x)) {
    max_order <- 1
  }
  max_order <- as.integer(check_whole(max_order, "max_order", max = 53))
  if ("order" %in% ...names()) {
    abort("`select_order()` takes `max_order`, not `order`.")
  }
  parts <- testable_parts(count_transitions(x, ..., order = max_order))
  scores <- order_scores(parts[part_totals(parts) > 0])
  n <- scores[3L, 1L]
  early <- cell_entries(stack_cells(parts, "margins"))
  left_out <- sum(early$value[early$context > 1 & early$to > 0L])
  if (left_out > n) {
    inform(
      "Only ",
      big(n),
      " of ",
      counted(n + left_out, "transition"),
      " have `max_order` states before them. A lower one compares orders on more of the data."
    )
  }
  lag <- parts[[1L]]$lag
  criteria <- information_criteria(scores[1L, ] / lag, scores[2L, ], max(n / lag, min(n, 2)))
  new_data_frame(c(list(order = 0:max_order), criteria))
}

testable_parts <- function(counts) {
  if ("smooth" %in% seasons_of(counts)) {
    abort("This compares counts, which a smooth season does not fit. Use `season = \"month\"`.")
  }
  parts <- count_parts(counts)
  if (is.null(Find(function(part) length(part$cells$to) > 0L, parts))) {
    abort("No observation has enough known states before it. Lower the order, or give `split =`.")
  }
  parts
}

order_scores <- function(parts) {
  counts <- parts[[1L]]
  cells <- informative_cells(parts)
  scores <- matrix(0, 3L, counts$order + 1L)
  for (order in counts$order:0) {
    if (order < counts$order) {
      entries <- shorten_contexts(cells, counts$states, order)
      cells <- collect_entries(entries, counts$states, order, length(parts))
    }
    scores[, order + 1L] <- c(
      sum(cells$value * log(cpp_row_shares(cells))),
      length(parts) * free_parameters(counts, order),
      sum(cells$value)
    )
  }
  scores
}
