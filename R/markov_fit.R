#' Methods for fits
#'
#' A fit behaves like other R models. Sets and schedules of fits have the same methods.
#'
#' The log-likelihood, \eqn{\sum n_{ij} \log p_{ij}}, conditions on the first `order` states of each
#' sequence and of each stretch after a break. To compare orders on the same observations, use
#' [select_order()]. Its degrees of freedom are \eqn{(k - a)^{order} (k - 1)} for k states of which
#' a are declared absorbing, whichever cells were seen.
#'
#' `coef()`, `confint()` and `tidy()` list every transition (above order 1, from the contexts seen)
#' of a fit with up to 10,000 such cells, and the transitions seen of a larger one. Intervals are
#' Wilson's, or with a prior the equal-tailed ones of the Beta posterior. An unknown row has the
#' interval 0 to 1, and a declared row no width. Weights are taken as frequencies.
#'
#' @param object,x A fit. `tidy()` takes any chain, set or schedule.
#' @param parm Transitions, by name (`"dry->wet"`) or number. All by default.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to add the intervals.
#' @param ... Not used.
#' @return
#' * `logLik()`: a `logLik`, with its `df` and `nobs`. `nobs()`: the transitions that it scores.
#' * `coef()`: a vector, and `confint()`: a matrix, with each transition named `from->to`.
#' * `tidy()`: a data frame with `from`, `to`, `n`, `estimate` and `std.error`. For a chain that is
#'   not a fit, `from`, `to` and `probability` of the possible moves.
#' * `glance()`: one row with `states`, `order`, `nobs`, `df`, `logLik`, `AIC` and `BIC`.
#' @references Wilson, E. B. (1927). Probable inference, the law of succession, and statistical
#'   inference. *Journal of the American Statistical Association* 22(158), 209-212.
#'   \doi{10.1080/01621459.1927.10502953}
#' @examples
#' fit <- fit_chain(fort_collins, state = wet_days(mm), time = date)
#' logLik(fit)
#' confint(fit)
#' tidy(fit, conf.int = TRUE)
#' glance(fit)
#' @export
logLik.markov_fit <- function(object, ...) {
  check_no_new_data(...)
  totals <- fit_totals(object, TRUE)
  # A smooth season has its own, far fewer, degrees of freedom.
  nested <- inherits(object, "markov_set") && is_nested(object)
  df <- unlist(lapply(if (nested) unclass(object) else list(object), attr, "df")) %||% totals$df
  likelihood <- sum(totals$logLik)
  attributes(likelihood) <- list(nobs = sum(totals$nobs), df = sum(df), class = "logLik")
  likelihood
}

# Other packages pass their own arguments to these generics, so only likely slips are refused.
check_no_new_data <- function(...) {
  if (...length() > 0L && any((...names() %||% "") %in% c("", "newdata", "new_data", "data"))) {
    abort("This is the likelihood of the fit's own data. For others, use `log_probability()`.")
  }
}

# The fit `x`, or the first of a set or a schedule of them.
first_fit <- function(x, arg = "object") {
  first <- first_chain(x, arg)
  if (!inherits(first, "markov_fit")) {
    abort("`", arg, "` was not fitted to data. See `fit_chain()` and `as_transition_counts()`.")
  }
  first
}

fit_totals <- function(x, with_likelihood) {
  first_fit(x)
  cpp_fit_totals(x, with_likelihood)
}

free_parameters <- function(counts, order = counts$order) {
  k <- length(counts$states)
  (k - length(counts$absorbing))^order * (k - 1)
}

# The stacked cells that inform the fit: all but those out of declared absorbing states.
informative_cells <- function(parts) {
  cells <- stack_cells(parts)
  counts <- parts[[1L]]
  if (length(counts$absorbing) == 0L) {
    return(cells)
  }
  from <- counts$states[last_state(cells$context, counts$states)]
  take_cells(cells, which(!from %in% counts$absorbing))
}

# The node of `chain` that serves each context, which may be longer than its order.
context_nodes <- function(chain, keys) {
  if (chain$order > 1L) {
    longest_suffix(keys, chain$contexts, chain$states, chain$order)
  } else if (chain$order == 1L) {
    last_state(keys, chain$states)
  } else {
    rep(1L, length(keys))
  }
}

#' @rdname logLik.markov_fit
#' @export
nobs.markov_fit <- function(object, ...) {
  sum(fit_totals(object, FALSE)$nobs)
}

#' @rdname logLik.markov_fit
#' @export
coef.markov_fit <- function(object, ...) {
  cells <- fit_estimates(object)
  named(cells$estimate, transition_names(cells))
}

#' @rdname logLik.markov_fit
#' @export
confint.markov_fit <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  cells <- fit_estimates(object, parm)
  bounds <- cell_intervals(cells, level)
  percent <- paste(format(50 * (1 + c(-level, level)), trim = TRUE, digits = 3L), "%")
  dimnames(bounds) <- list(transition_names(cells), percent)
  bounds
}

#' @rdname logLik.markov_fit
#' @export
tidy.markov_fit <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  if (any(c("level", "conf_level", "conf_int", "confint") %in% ...names())) {
    abort("The arguments of `tidy()` are `conf.int` and `conf.level`.")
  }
  cells <- fit_estimates(x)
  bounds <- if (check_flag(conf.int, "conf.int")) cell_intervals(cells, conf.level, "conf.level")
  new_data_frame(c(
    lapply(cells$keys, `[`, cells$member),
    list(
      from = cpp_labels_at(cells$labels, cells$from, 1L),
      to = cpp_labels_at(cells$states, cells$to, 1L)
    ),
    cells[c("n", "estimate", "std.error")],
    list(conf.low = bounds[, 1L], conf.high = bounds[, 2L])
  ))
}

#' @rdname logLik.markov_fit
#' @export
tidy.markov_chain <- function(x, ...) {
  nodes <- listed_nodes(check_chain(x, "x"))
  rows <- explicit_rows(x, if (x$order > 1L) nodes)
  new_data_frame(list(
    from = rep.int(if (x$order > 1L) node_labels(x, nodes) else x$states, row_degrees(rows)),
    to = cpp_labels_at(x$states, rows$to, 0L),
    probability = rows$value
  ))
}

#' @export
as.data.frame.markov_chain <- function(x, ...) {
  tidy(x)
}

#' @rdname logLik.markov_fit
#' @export
glance.markov_fit <- function(x, ...) {
  likelihood <- logLik(x, ...)
  first <- first_chain(x)
  new_data_frame(c(
    list(states = length(first$states), order = first$order, nobs = attr(likelihood, "nobs")),
    information_criteria(as.double(likelihood), attr(likelihood, "df"), attr(likelihood, "nobs"))
  ))
}

information_criteria <- function(likelihood, df, n) {
  list(
    logLik = likelihood,
    df = df,
    AIC = 2 * (df - likelihood),
    BIC = log(n) * df - 2 * likelihood
  )
}
