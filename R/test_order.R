#' Likelihood-ratio tests for chains
#'
#' * `test_order()` tests order `order` against the next: is that much history enough?
#' * `test_homogeneity()` tests whether groups, seasons or periods share one chain.
#' * `test_fit()` tests whether the data follow a given chain.
#'
#' The statistic is \eqn{G = 2 \sum O \log(O / E)} or Pearson's. Degrees of freedom come from the
#' observed support: each context adds (rows seen - 1)(next states seen - 1). For `test_fit()`, each
#' row visited adds one less than the moves that `chain` allows from it, and a move that it does not
#' allow gives a p-value of 0. Like `logLik()`, each test conditions on the first `order` states of
#' a sequence, so the move out of a `start` is tested only at order 1.
#'
#' When over a fifth of the expected counts are under 5, the chi-squared law is a poor guide, and
#' the p-value is simulated with each context's totals held fixed. That needs whole counts. From
#' 100,000 observations and 10,000 degrees of freedom, G is taken as normal, with the mean and
#' spread of 100 draws, if those look so. `simulate = TRUE` always makes all the `draws`.
#'
#' With a `lag`, pairs overlap, so the statistic is divided by it. That keeps false alarms down, but
#' with many states it finds little: for a sharper test, keep one observation in `lag`.
#'
#' @param x Data or counts. For `test_homogeneity()`, data with `by` or `season`, a list of counts
#'   or tables, or a fitted set or schedule.
#' @param ... Passed to [count_transitions()], such as `state`, `id`, `time`, `by` and `season` (but
#'   not `"smooth"`).
#'   `test_homogeneity()` also takes `order`.
#' @param order The order of the null hypothesis.
#' @param periods For `test_homogeneity()` on data without groups, cut them into this many
#'   consecutive periods: by `time` if there is one, else by position in each sequence.
#' @param chain The chain of the null hypothesis, or a schedule. It must not have been fitted to
#'   `x`. Data are counted with a fit's own `step`, `lag`, `start` and `end`; for paths simulated
#'   from a lagged fit, give `lag = 1`.
#' @param statistic `"G"` or `"pearson"`.
#' @param simulate Whether to simulate the p-value. By default, when counts are thin. Call
#'   `set.seed()` first to repeat it.
#' @param draws The number of simulated tables.
#' @return An `htest`, whose `parameter` is the degrees of freedom.
#' @references Anderson, T. W. and Goodman, L. A. (1957). Statistical inference about Markov chains.
#'   *The Annals of Mathematical Statistics* 28(1), 89-110. \doi{10.1214/aoms/1177707039}
#' @examples
#' wet <- wet_days(fort_collins$mm)
#' test_order(wet, order = 1)
#' test_homogeneity(wet, time = fort_collins$date, season = "quarter")
#' test_fit(wet, markov_chain(rbind(c(0.8, 0.2), c(0.5, 0.5)), states = c("dry", "wet")))
#' @order 1
#' @export
test_order <- function(x, ..., order = 1, statistic = "G", simulate = NULL, draws = 1999) {
  order <- as.integer(check_whole(order, "order", max = 52))
  parts <- testable_parts(count_transitions(x, ..., order = order + 1L))
  cells <- cell_entries(informative_cells(parts))
  stratum <- pair_codes(
    cells$part %||% 1L,
    context_suffix(cells$context, parts[[1L]]$states, order)
  )
  result <- test_independence(
    stratum,
    cells$context,
    cells,
    test_options(statistic, simulate, draws)
  )
  method <- paste("test of order", order, "against order", order + 1L)
  as_htest(result, method, substitute(x), parts[[1L]]$lag)
}
