#' Fit a Markov chain
#'
#' Estimates each transition probability by maximum likelihood, \eqn{n_{ij} / n_i}, or with a
#' prior by its posterior mean, \eqn{(n_{ij} + a_{ij}) / (n_i + a_i)}.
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
#' schedules. Each is a named list of fits on shared states. With `season = "smooth"`, each row's
#' log-odds follow `harmonics` sine and cosine pairs over the year, with a weak ridge penalty
#' (a normal prior with standard deviation 10) that keeps rare moves finite.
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
  if (length(pooled$states) == 0L || (length(pooled$cells$value) == 0L && identical(prior, 0))) {
    abort(
      "`x` has no transitions to fit",
      if (pooled$order > 1L) " at this `order`",
      ". A string needs `split =`, a matrix has one sequence in each row, and a file must be ",
      "read first (see `read_rain()`)."
    )
  }
  settings <- list(prior = prior, unseen = unseen, harmonics = harmonics)
  fit <- estimate(counts, settings, pooled)
  report_fit(fit, pooled)
  fit
}

read_prior <- function(prior, states) {
  if (is.null(dim(prior))) {
    check_number(prior, "prior", max = 1e300)
  } else {
    read_square(prior, "prior", states)$rows
  }
}

estimate <- function(counts, settings, pooled = pool_counts(counts)) {
  if (!inherits(counts, "grouped_counts")) {
    return(estimate_chain(counts, settings))
  }
  estimate_groups(counts, settings, node_counts(pooled))
}

# `shared` holds the pooled counts by node, so that every member has the same nodes.
estimate_groups <- function(counts, settings, shared, initial = NULL) {
  if (!inherits(counts, "grouped_counts")) {
    return(estimate_chain(counts, settings, shared, initial))
  }
  rule <- attr(counts, "rule")
  if (is.null(rule)) {
    members <- lapply_with_progress(counts, function(part) estimate_groups(part, settings, shared))
    return(new_markov_set(members, names(counts)))
  }
  if (rule$season == "smooth") {
    return(estimate_smooth(counts, settings))
  }
  initial <- estimate_initial(pool_counts(counts))
  new_markov_schedule(
    lapply(counts, estimate_groups, settings, shared, initial),
    names(counts),
    rule
  )
}

estimate_chain <- function(counts, settings, shared = NULL, initial = NULL) {
  states <- counts$states
  table <- node_counts(counts)
  if (!is.null(shared)) {
    table <- on_shared_nodes(table, shared, counts, settings$unseen == "pool")
  }
  initial <- initial %||% estimate_initial(counts)
  weights <- add_prior(table, counts, settings$prior)
  sizes <- cpp_row_sums(weights$rows)
  fixed <- match(counts$absorbing, states)
  if (settings$unseen == "absorb") {
    fixed <- union(fixed, which(sizes == 0))
  }
  rows <- replace_rows(row_shares(weights$rows), fixed, unit_rows(fixed))
  sizes[fixed] <- 0
  hub <- weights$hub
  if (settings$unseen == "restart" && is.null(hub)) {
    empty <- which(row_degrees(rows) == 0L)
    rows <- replace_rows(rows, empty, unit_rows(rep(length(states) + 1L, length(empty))))
    if (length(empty) > 0L) hub <- vector_as_row(initial)
  }
  if (counts$order == 0L && length(rows$to) > 0L) {
    # Every state jumps to the one row.
    hub <- if (is.null(hub)) rows else vector_as_row(independent_law(rows, hub, length(states)))
    rows <- unit_rows(rep(length(states) + 1L, length(states)))
  } else if (counts$order == 0L) {
    rows <- take_rows(rows, rep(NA_integer_, length(states)))
  }
  if (!is.null(hub)) {
    rows <- bind_rows(list(rows, hub))
  }
  cells <- as.double(row_count(table$rows)) * length(states)
  sparse <- cells > 1e6 && length(rows$to) < cells / 4
  as_fit(
    new_chain(states, rows, initial, counts$order, table$contexts, sparse),
    counts,
    settings,
    sizes
  )
}

independent_law <- function(row, hub, k) {
  mass <- vector_times(1, row, k + 1L)
  mass[seq_len(k)] + vector_times(mass[k + 1L], hub, k)
}

# `sizes` is the weight of evidence in each row, prior included; 0 for a row that was declared.
as_fit <- function(chain, counts, settings, sizes) {
  chain[c("counts", "prior", "unseen", "sizes")] <- list(
    counts,
    settings$prior,
    settings$unseen,
    sizes
  )
  class(chain) <- c("markov_fit", "markov_chain")
  chain
}

estimate_initial <- function(counts) {
  first <- if (counts$order == 0L) {
    vector_times(1, count_table(counts)$rows, length(counts$states))
  } else {
    first_counts(counts)
  }
  if (sum(first) == 0) {
    first <- as.double(occurring(counts))
  }
  if (sum(first) == 0) {
    first[] <- 1
  }
  first / sum(first)
}

add_prior <- function(table, counts, prior) {
  rows <- table$rows
  if (identical(prior, 0)) {
    return(list(rows = rows))
  }
  states <- counts$states
  k <- length(states)
  n <- row_count(rows)
  opening <- match(counts$opening, states)
  hub <- NULL
  if (is.list(prior)) {
    if (counts$order == 0L) {
      abort("At `order = 0`, `prior` must be one number.")
    }
    extra <- take_rows(
      prior,
      if (is.null(table$contexts)) seq_len(k) else last_state(table$contexts, states)
    )
  } else {
    allowed <- vector_as_row(!seq_len(k) %in% opening)
    hub <- row_shares(allowed)
    extra <- unit_rows(rep(k + 1L, n))
    extra$value[] <- prior * length(allowed$to)
    allowed$value[] <- prior
    extra <- replace_rows(extra, opening, allowed)
  }
  from <- row_of_entries(extra)
  to <- extra$to + 1L
  possible <- !to %in% opening & !(from %in% opening & to %in% match(counts$closing, states))
  list(
    hub = hub,
    rows = rows_from_entries(
      c(row_of_entries(rows), from[possible]),
      c(rows$to + 1L, to[possible]),
      c(rows$value, extra$value[possible]),
      n,
      k + 1L
    )
  )
}

member_chains <- function(x) {
  cpp_members(x, TRUE)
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
    cells <- cell_entries(c(
      take_rows(counts$cells, leaving),
      list(context = counts$cells$context[leaving])
    ))
    from <- last_state(cells$context, states)
    ignored <- sum(cells$value[from != cells$to])
    if (ignored > 0) {
      inform("Ignored ", counted(ignored, "transition"), " out of `absorbing` states.")
    }
  }
}
