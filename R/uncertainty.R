#' Standard errors and intervals for any function of a fit
#'
#' Computes `statistic` on many chains drawn around the fit, and gives the standard deviation and
#' the central quantiles of the results.
#'
#' * `"resample"`, the default without a prior, redraws each row's transitions, keeping its total.
#' * `"posterior"`, the default with one, draws each row from its Dirichlet posterior.
#' * `"sequences"` resamples whole sequences and refits. Use it when sequences differ from one
#'   another, as people do; the other two then understate the error. Only this one varies the
#'   initial distribution. A fit stores no data, so it needs them again. A whole number of `weights`
#'   for each sequence says how many copies of it there are; any others go with their sequence.
#'
#' A move never seen has no chance in any draw unless there is a prior; see
#' [confint()][logLik.markov_fit] for its interval. Draws in which `statistic` fails or is missing
#' are left out, counted in a message and in the attribute `failed`.
#'
#' @param fit A fit, or a fitted set or schedule.
#' @param statistic A function of one chain that returns numbers, such as
#'   [coef()][logLik.markov_fit]. If they have names, draws are matched by those.
#' @param draws The number of draws.
#' @param level The confidence level.
#' @param method See Details. With `data` the default is `"sequences"`.
#' @param seed If given, the seed for this call.
#' @param data,... For `"sequences"`, the data, and the arguments that read them: those of
#'   [as_state_sequences()], `weights`, `by` and `season`.
#' @return A data frame: `term`, `estimate`, `std.error`, `conf.low`, `conf.high`.
#' @examples
#' fit <- fit_chain(fort_collins, state = wet_days(mm), time = date)
#' uncertainty(fit, stationary_distribution)
#' uncertainty(fit, function(chain) hitting_time(chain, "wet")["dry"], draws = 200)
#' @export
uncertainty <- function(
  fit,
  statistic,
  draws = 1000,
  level = 0.95,
  method = NULL,
  seed = NULL,
  data = NULL,
  ...
) {
  check_given(missing(fit), "fit")
  first <- first_fit(fit, "fit")
  nobs(fit) # Checks what the draws read, since they do not.
  if (missing(statistic) || !is.function(statistic)) {
    abort("`statistic` must be a function of a chain.")
  }
  draws <- check_whole(draws, "draws", min = 2, max = 1e7)
  tail <- (1 - check_level(level)) / 2
  method <- method %||%
    if (!is.null(data)) {
      "sequences"
    } else if (has_prior(first)) {
      "posterior"
    } else {
      "resample"
    }
  check_choice(method, "method", c("resample", "posterior", "sequences"))
  if (is.null(data) == (method == "sequences")) {
    abort("`method = \"sequences\"` and `data` go together.")
  }
  if (is.null(data)) {
    check_no_dots(..., .hint = " To pass one on, write `function(chain) statistic(chain, ...)`.")
  }
  estimate <- tryCatch(statistic(fit), error = function(e) {
    abort("`statistic` fails on the fit itself: ", conditionMessage(e))
  })
  terms <- statistic_terms(estimate)
  check_memory(24 * draws * length(terms), "These draws")
  batched <- identical(statistic, stationary_distribution) &&
    method != "sequences" &&
    first$order == 1L &&
    length(first$states) <= 20L &&
    is.null(first$errors)
  values <- with_seed(
    seed,
    if (batched) {
      draw_stationary_laws(fit, draws, method)
    } else {
      draw <- if (is.null(data)) {
        model_drawer(fit, draws, method)
      } else {
        sequence_drawer(fit, data, ...)
      }
      apply_to_draws(statistic, draw, draws, estimate)
    }
  )
  result <- summarise_draws(terms, as.double(estimate), values, tail)
  if (!has_prior(first) && isTRUE(all(result$std.error == 0))) {
    inform(
      "No draw differs in `statistic`. Any moves never seen, and first states, are held fixed: ",
      "see `prior =` and `data =`."
    )
  }
  result
}

has_prior <- function(fit) {
  !identical(fit$prior, 0)
}

statistic_terms <- function(estimate) {
  if (!(is.numeric(estimate) || is.logical(estimate)) || length(estimate) == 0L) {
    abort("`statistic` must return numbers, not ", describe(estimate), ".")
  }
  if (is.matrix(estimate) && !is.null(rownames(estimate)) && !is.null(colnames(estimate))) {
    return(paste0(rownames(estimate), "->", rep(colnames(estimate), each = nrow(estimate))))
  }
  names(estimate) %||%
    if (length(estimate) == 1L) "statistic" else as.character(seq_along(estimate))
}

apply_to_draws <- function(statistic, draw, draws, estimate) {
  failure <- NULL
  by_name <- length(names(estimate)) > 1L
  values <- lapply_with_progress(seq_len(draws), function(i) {
    value <- tryCatch(statistic(draw()), error = function(e) {
      failure <<- failure %||% conditionMessage(e)
      NULL
    })
    if (by_name && is.atomic(value) && !identical(names(value), names(estimate))) {
      value <- in_order_of_terms(value, names(estimate))
    }
    alike <- (is.numeric(value) || is.logical(value)) &&
      length(value) == length(estimate) &&
      identical(dimnames(value), dimnames(estimate))
    if (alike) as.double(value) else rep(NA_real_, length(estimate))
  })
  structure(matrix(unlist(values), ncol = draws), failure = failure)
}

# A term is known by its name, if the statistic sorts or selects them. NULL if some are absent.
in_order_of_terms <- function(value, terms) {
  at <- match(terms, names(value))
  if (!anyNA(at) && anyDuplicated(at) == 0L) {
    return(value[at])
  }
  if (length(names(value)) == length(terms)) {
    abort(
      "`statistic` gives ",
      quoted(terms),
      " on the fit, but ",
      quoted(names(value)),
      " on a draw. Return the same terms each time, or `unname()` them to match by place."
    )
  }
  if (is.null(names(value))) value
}

sequence_drawer <- function(fit, data, ..., weights = NULL, by = NULL, season = NULL) {
  first <- first_chain(fit)
  made <- first$counts
  view <- encode_view(sequence_view(data, ..., usual_step = made$step))
  view <- restate(view, setdiff(first$states, setdiff(c(made$opening, made$closing), view$states)))
  n <- length(view$ends)
  if (n < 2L) {
    abort("`data` has one sequence, so there is nothing to resample. Give `id =`.")
  }
  own <- view_weights(rlang::enquo(weights), data, view)
  season <- rlang::enquo(season)
  schedule <- if (inherits(fit, "markov_set")) fit[[1L]] else fit
  kind <- attr(schedule, "rule")$season
  if (!is.null(kind) && kind != "column") {
    season <- rlang::quo(!!kind)
  }
  count <- view_counter(
    view,
    data,
    list(order = made$order, lag = made$lag, by = rlang::enquo(by), season = season)
  )
  harmonics <- ((attr(schedule, "df") %||% 0) / max(1, free_parameters(made)) - 1) / 2
  refit <- function(times) {
    counts <- count(
      if (is.null(own)) times else per_observation(times, view) * per_observation(own, view)
    )
    if (length(c(made$opening, made$absorbing)) > 0L) {
      start <- c(made$opening, list(NULL))[[1L]]
      end <- c(made$closing, NA)[1L]
      counts <- change_parts(counts, add_start_and_end, start, end, made$absorbing)
    }
    estimate(counts, list(prior = first$prior, unseen = first$unseen, harmonics = harmonics))
  }
  if (!isTRUE(all.equal(logLik(refit(rep(1, n))), logLik(fit)))) {
    abort("`data` does not give this fit. Pass the same data, and the arguments that read them.")
  }
  # A weight for a whole sequence is how many times it occurred.
  copies <- if (length(own) == n && all(own == round(own)) && sum(own) < 2^31) own else rep(1, n)
  function() refit(drop(stats::rmultinom(1L, sum(copies), copies)) / pmax(copies, 1))
}

summarise_draws <- function(terms, estimate, values, tail) {
  failure <- attr(values, "failure")
  failed <- .colSums(is.na(values) & !is.na(estimate), nrow(values), ncol(values)) > 0
  if (any(failed)) {
    note <- paste0(
      "`statistic` failed in ",
      big(sum(failed)),
      " of ",
      big(length(failed)),
      " draws"
    )
    reason <- if (!is.null(failure)) paste0(" The first error: ", failure)
    if (sum(!failed) < 2L) {
      abort(note, ".", reason)
    }
    inform(note, ", which are left out.", reason)
    values <- values[, !failed, drop = FALSE]
  }
  if (anyNA(values)) {
    values[rowSums(is.na(values)) > 0, ] <- NA
  }
  spread <- cpp_row_spreads(values, tail)
  result <- new_data_frame(list(
    term = terms,
    estimate = estimate,
    std.error = spread$sd,
    conf.low = spread$low,
    conf.high = spread$high
  ))
  attr(result, "failed") <- sum(failed)
  result
}
