#' Methods for fits
#'
#' A fit behaves like other R models. Sets and schedules of fits have the same methods.
#'
#' The log-likelihood, \eqn{\sum n_{ij} \log p_{ij}}, conditions on the first `order` states of each
#' sequence and of each stretch after a break. To compare orders on the same observations, use
#' [select_order()]. Its degrees of freedom are \eqn{(k - a)^{order} (k - 1)} for k states of which
#' a are declared absorbing, whichever cells were seen.
#'
#' `coef()`, `confint()` and `tidy()` list every transition of a fit with up to 10,000 cells, and
#' the transitions seen of a larger one. Intervals are Wilson's, or with a prior the equal-tailed
#' ones of the Beta posterior. An unknown row has the interval 0 to 1, and a declared row no width.
#' Weights are taken as frequencies.
#'
#' @param object,x A fit. `tidy()` takes any chain, set or schedule.
#' @param parm Transitions, by name (`"dry->wet"`) or number. All by default.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to add the intervals.
#' @param ... Not used.
#' @return
#' * `coef()`: a vector, and `confint()`: a matrix, with each transition named `from->to`.
#' * `tidy()`: a data frame with `from`, `to`, `n`, `estimate` and `std.error`. For a chain that is
#'   not a fit, `from`, `to` and `probability` of the possible moves.
#' * `glance()`: one row with `states`, `order`, `nobs`, `df`, `logLik`, `AIC` and `BIC`.
#' @examples
#' fit <- fit_chain(fort_collins, state = wet_days(mm), time = date)
#' logLik(fit)
#' confint(fit)
#' tidy(fit, conf.int = TRUE)
#' glance(fit)
#' @export
logLik.markov_fit <- function(object, ...) {
  fits <- fitted_members(object)
  terms <- vapply(fits, likelihood_terms, c(0, 0, 0))
  df <- if (inherits(object, "markov_set")) {
    sum(vapply(object, function(member) attr(logLik(member), "df"), 0))
  } else {
    attr(object, "df") %||% sum(terms[3L, ])
  }
  structure(sum(terms[1L, ]), nobs = sum(terms[2L, ]), df = df, class = "logLik")
}

fitted_members <- function(x, arg = "object") {
  fits <- member_chains(
    if (inherits(x, c("markov_set", "markov_schedule"))) {
      check_collection(x)
    } else {
      check_chain(x, arg)
    }
  )
  for (fit in fits) {
    if (!inherits(check_chain(fit, arg), "markov_fit")) {
      abort("`", arg, "` was not fitted to data. See `fit_chain()` and `as_transition_counts()`.")
    }
    check_counts(fit$counts)
    check_intact(
      is.double(fit$sizes),
      is_within(fit$sizes, 0, Inf),
      length(fit$sizes) == if (fit$order == 0L) 1L else node_count(fit),
      identical(fit$counts$states, fit$states),
      identical(fit$counts$order, fit$order)
    )
  }
  fits
}

free_parameters <- function(counts, order = counts$order) {
  k <- length(counts$states)
  (k - length(counts$absorbing))^order * (k - 1)
}

# The cells that inform the fit: all but those out of declared absorbing states.
informative_cells <- function(counts) {
  cells <- counts$cells
  if (length(counts$absorbing) == 0L) {
    return(cells)
  }
  kept <- which(!counts$states[last_state(cells$context, counts$states)] %in% counts$absorbing)
  c(take_rows(cells, kept), list(context = cells$context[kept]))
}

# The node of `chain` that serves each context, which may be longer than its order.
context_nodes <- function(chain, keys) {
  if (chain$order > 1L) {
    longest_suffix(
      context_suffix(keys, chain$states, chain$order),
      chain$contexts,
      chain$states,
      chain$order
    )
  } else if (chain$order == 1L) {
    last_state(keys, chain$states)
  } else {
    rep(1L, length(keys))
  }
}

likelihood_terms <- function(fit) {
  cells <- informative_cells(fit$counts)
  p <- cpp_probabilities(
    fit,
    rep.int(context_nodes(fit, cells$context), row_degrees(cells)),
    cells$to + 1L
  )
  c(sum(cells$value * log(p)), sum(cells$value), free_parameters(fit$counts))
}

#' @rdname logLik.markov_fit
#' @export
nobs.markov_fit <- function(object, ...) {
  sum(vapply(fitted_members(object), function(fit) sum(informative_cells(fit$counts)$value), 0))
}

# The transitions that a fit reports, with their counts, estimates and rows' sizes.
fit_cells <- function(fit, parm = NULL) {
  fitted_members(fit)
  k <- length(fit$states)
  table <- count_table(fit$counts)
  labels <- context_labels(table$keys, fit$states, fit$order)
  n <- length(labels)
  cells <- if (is.character(parm)) {
    find_transitions(parm, labels, fit$states)
  } else if (as.double(n) * k <= 1e4) {
    list(row = rep(seq_len(n), each = k), to = rep.int(seq_len(k), n))
  } else {
    list(row = row_of_entries(table$rows), to = table$rows$to + 1L)
  }
  if (!is.null(parm) && !is.character(parm)) {
    cells <- lapply(cells, `[`, check_whole(parm, "parm", 1, length(cells$to), several = TRUE))
  }
  node <- context_nodes(fit, table$keys)[cells$row]
  estimate <- cpp_probabilities(fit, node, cells$to)
  check_intact(is_within(estimate, 0, 1 + 1e-9))
  estimate[node %in% fit$unknown] <- NA
  list(
    from = labels[cells$row],
    to = fit$states[cells$to],
    n = entries_at(table$rows, cells$row, cells$to, k),
    estimate = estimate,
    size = fit$sizes[node],
    node = node,
    column = cells$to
  )
}

# A label may itself hold an arrow, so every place to split is tried.
find_transitions <- function(parm, labels, states) {
  places <- vapply(
    parm,
    function(name) {
      cuts <- gregexpr("->", name, fixed = TRUE)[[1L]]
      found <- rbind(
        match(substring(name, 1L, cuts - 1L), labels),
        match(substring(name, cuts + 2L), states)
      )
      whole <- which(!is.na(colSums(found)))
      if (length(whole) == 0L) {
        abort("`parm` has ", quoted(name), ", which is not a transition `from->to`.")
      }
      found[, whole[1L]]
    },
    c(0L, 0L),
    USE.NAMES = FALSE
  )
  list(row = places[1L, ], to = places[2L, ])
}

transition_names <- function(cells) {
  paste0(cells$from, "->", cells$to, recycle0 = TRUE)
}

has_prior <- function(fit) {
  !identical(fit$prior, 0)
}

cell_intervals <- function(fit, cells, level) {
  tail <- (1 - check_level(level)) / 2
  p <- cells$estimate
  n <- cells$size
  if (!is.null(fit$errors)) {
    half <- stats::qnorm(1 - tail) * smooth_errors(fit, cells) / (p * (1 - p))
    bounds <- stats::plogis(stats::qlogis(p) + outer(ifelse(p > 0 & p < 1, half, 0), c(-1, 1)))
  } else if (has_prior(fit)) {
    bounds <- cbind(
      stats::qbeta(tail, n * p, n * (1 - p)),
      stats::qbeta(1 - tail, n * p, n * (1 - p))
    )
  } else {
    z <- stats::qnorm(1 - tail)
    half <- z * sqrt(n * p * (1 - p) + z^2 / 4)
    bounds <- (n * p + z^2 / 2 + cbind(-half, half)) / (n + z^2)
    bounds[which(p == 0), 1L] <- 0
    bounds[which(p == 1), 2L] <- 1
  }
  declared <- n == 0 | (cells$to %in% fit$counts$opening)
  bounds[declared, ] <- p[declared]
  bounds[is.na(p), ] <- rep(0:1, each = sum(is.na(p)))
  percent <- paste(format(100 * c(tail, 1 - tail), trim = TRUE, digits = 3L), "%")
  dimnames(bounds) <- list(transition_names(cells), percent)
  bounds
}

#' @rdname logLik.markov_fit
#' @export
coef.markov_fit <- function(object, ...) {
  cells <- fit_cells(object)
  named(cells$estimate, transition_names(cells))
}

#' @rdname logLik.markov_fit
#' @export
confint.markov_fit <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  cell_intervals(object, fit_cells(object, parm), level)
}

#' @rdname logLik.markov_fit
#' @export
tidy.markov_fit <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  cells <- fit_cells(x)
  p <- cells$estimate
  error <- if (is.null(x$errors)) {
    sqrt(p * (1 - p) / (cells$size + has_prior(x)))
  } else {
    smooth_errors(x, cells)
  }
  error[cells$size == 0 & !is.na(p)] <- 0
  bounds <- if (check_flag(conf.int, "conf.int")) unname(cell_intervals(x, cells, conf.level))
  new_data_frame(c(
    cells[c("from", "to", "n", "estimate")],
    list(std.error = error, conf.low = bounds[, 1L], conf.high = bounds[, 2L])
  ))
}

#' @rdname logLik.markov_fit
#' @export
tidy.markov_chain <- function(x, ...) {
  nodes <- listed_nodes(check_chain(x, "x"))
  rows <- explicit_rows(x, if (x$order > 1L) nodes)
  new_data_frame(list(
    from = rep.int(node_labels(x, nodes), row_degrees(rows)),
    to = x$states[rows$to + 1L],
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
  likelihood <- logLik(x)
  first <- member_chains(x)[[1L]]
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
