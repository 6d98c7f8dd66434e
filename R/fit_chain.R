#' Fit a Markov chain
#'
#' Estimates each transition probability by maximum likelihood, \eqn{n_{ij} / n_i}, or with a
#' prior by its posterior mean, \eqn{(n_{ij} + a_{ij}) / (n_i + a_i)}. The initial distribution is
#' that of the first states, so a fit to one sequence starts where that sequence did.
#'
#' @section States never left:
#' Such a state has an unknown row, not an invented one. The fit succeeds and says so, and a
#' question that needs the row stops. Settle it with `absorbing`, `end`, `prior` or `unseen`. A
#' declared state that never occurs has long-run probability 0.
#'
#' @section Higher orders:
#' Only the contexts seen are stored. An unseen context backs off to its longest seen suffix, and
#' so does a history shorter than `order`. Results for a state, such as [hitting_probability()],
#' are for a sequence of which only that state is known.
#'
#' @section Groups and seasons:
#' `by` gives a `markov_set` and `season` a [markov_schedule]; both together give a set of
#' schedules. Each is a named list of fits on shared states. They share their contexts too, but for
#' groups with over 1,000 between them. With `season = "smooth"`, each row's
#' log-odds follow `harmonics` sine and cosine pairs over the year, with a weak ridge penalty
#' (a normal prior with standard deviation 10) that keeps rare moves finite. In a stretch of over
#' `183 / harmonics` days with no data, the rows are unknown, or with any other `unseen` are those
#' of the group's whole year.
#'
#' @inheritParams count_transitions
#' @param ... Passed to [count_transitions()]: `order`, `lag`, `weights`, `by`, `season`, `start`,
#'   `end`, and the arguments of [as_state_sequences()].
#' @param prior A Dirichlet pseudocount for every possible move, or a matrix of them by states. A
#'   large fit stays sparse. Absorbing states, and moves into `start` or from it to `end`, get none.
#' @param unseen What a state never left does: `"unknown"`, `"absorb"`, `"restart"` (go to the
#'   initial distribution) or, within a group or season, `"pool"` (use the row of all the data).
#' @param harmonics For `season = "smooth"`, the number of yearly harmonics.
#' @return A `markov_fit`, which is a [markov_chain] with its counts; see [logLik.markov_fit()]
#'   for its methods.
#' @inherit test_order references
#' @aliases markov_fit markov_set
#' @examples
#' fit <- fit_chain(fort_collins, state = wet_days(mm), time = date)
#' fit
#' stationary_distribution(fit)
#'
#' monthly <- fit_chain(fort_collins, state = wet_days(mm), time = date, season = "month")
#' monthly[["May"]]
#'
#' fit_chain("abracadabra", split = "", order = 2, prior = 0.5)
#' @export
fit_chain <- function(x, ..., prior = 0, absorbing = NULL, unseen = "unknown", harmonics = 2) {
  check_choice(unseen, "unseen", c("unknown", "absorb", "restart", "pool"))
  harmonics <- check_whole(harmonics, "harmonics", min = 1, max = 12)
  counts <- count_transitions(x, ..., absorbing = absorbing)
  pooled <- pool_counts(counts)
  prior <- read_prior(prior, pooled$states)
  # A prior can stand alone, but one column or one unsplit string was surely meant as a sequence.
  needs_data <- identical(prior, 0) ||
    length(pooled$states) == 1L ||
    (is.matrix(x) && ncol(x) == 1L)
  if (length(pooled$states) == 0L || (length(pooled$cells$value) == 0L && needs_data)) {
    abort(
      "`x` has no transitions to fit",
      if (pooled$order > 1L) " at this `order`",
      ". A string needs `split =` (plain text), a matrix has one sequence in each row, rows must ",
      "be one `step` apart, and a file must be read first (see `read_rain()`)."
    )
  }
  if (unseen == "absorb" && pooled$lag > 1) {
    left <- last_state(pooled$cells$context, pooled$states)
    check_stays_recorded(pooled, pooled$states[-left])
  }
  settings <- list(prior = prior, unseen = unseen, harmonics = harmonics)
  fit <- estimate(counts, settings, pooled)
  report_fit(fit, pooled)
  fit
}

read_prior <- function(prior, states) {
  if (is.null(dim(prior))) {
    if (length(prior) > 1L || any(names(prior) %in% states)) {
      abort(
        "`prior` must be one number for every move, or a matrix, such as `as.matrix()` of counts."
      )
    }
    check_number(prior, "prior", max = 1e300)
  } else {
    read_square(prior, "prior", states)$rows
  }
}

report_fit <- function(fit, counts) {
  states <- counts$states
  unknown <- gather_field(member_chains(fit), "unknown")
  unknown <- which(tabulate(unknown, length(states)) > 0L)
  if (length(unknown) > 0L) {
    inform(
      counted(length(unknown), "state is", "states are"),
      " never left",
      if (!inherits(fit, "markov_chain")) " in some group or season",
      ", so ",
      if (length(unknown) == 1L) "its row is" else "their rows are",
      " unknown: ",
      quoted(states[unknown]),
      ". See `absorbing`, `end`, `prior` and `unseen` in `?fit_chain`."
    )
  }
  if (length(counts$absorbing) > 0L) {
    leaving <- which(last_state(counts$cells$context, states) %in% match(counts$absorbing, states))
    cells <- cell_entries(take_cells(counts$cells, leaving))
    from <- last_state(cells$context, states)
    ignored <- sum(cells$value[from != cells$to])
    if (ignored > 0) {
      inform(
        "Ignored ",
        counted(ignored, "transition"),
        " out of `absorbing` states.",
        if (length(counts$opening) > 0L) {
          " Later moves still count, so first cut or split each journey at such a state."
        }
      )
    }
  }
}
