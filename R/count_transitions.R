#' Count transitions
#'
#' Counts how often each state follows each other, in one pass that copies no plain vector.
#' Every estimate and test is made from such counts, so you can count chunk by chunk, add the
#' results with `+`, and fit once. `start`, `end` and `absorbing` can wait for that fit, since a
#' chunk may lack the absorbing state.
#'
#' A transition takes the weight, group and season of its destination: 31 December to 1 January
#' counts for January. A move added by `start` or `end` takes those of the state next to it.
#'
#' With `start`, `end` and `absorbing` together the sequences are journeys. If a gap in `time` would
#' then hide an arrival in an absorbing state, `step` must be given: usually `"any"`.
#'
#' @param x Data in any shape that [as_state_sequences()] reads, a [table] of counts, counts, or a
#'   [database table][count_query].
#' @param ... Passed to [as_state_sequences()]: `state`, `id`, `time`, `step`, `max_gap`, `states`,
#'   `split`.
#' @param order How many past states make a context. 0 treats observations as independent.
#' @param lag Count the state this many steps ahead, over unbroken stretches only. One step of the
#'   fit is then `lag` observations, so it neither scores nor fills them. Above order 1 it only
#'   [predicts][predict.markov_chain] that one step. Lagged pairs overlap, so errors, intervals and
#'   tests count them as one in `lag`, which is cautious. `logLik()` counts them all. An
#'   `absorbing` state must be repeated until observation ends, or most arrivals would be missed.
#' @param weights A weight for each observation or each sequence; in a data frame, a column.
#'   For a matrix `x`, observations go row by row, or give a matrix of its shape. The weights of
#'   named sequences are matched by name, if they have the same names. Names `1` to `n` must be
#'   in the sequences' order. `state_sequences` with ids or times take one for each sequence.
#' @param by A group, given likewise; in a data frame, one or more columns.
#' @param season `"month"`, `"quarter"`, `"smooth"` (day of the year), `"step"` (position in the
#'   sequence), or a season for each observation, given as for `by`.
#' @param start A new state to put before each sequence.
#' @param end An absorbing state to put after each sequence that does not end in one of
#'   `absorbing`, or `NA` to say that observation just stopped.
#' @param absorbing States that are never left. If some sequences end elsewhere, `end` is needed:
#'   without it drop-outs would vanish and every journey would convert.
#' @return A `transition_counts` object, or with `by` or `season` a named list of them of class
#'   `grouped_counts`. `as.matrix()` gives contexts by next states, `as.data.frame()` the non-zero
#'   cells (`from`, `to`, `n`), and `+` adds by label. Above order 1, a context is its states joined
#'   by commas, oldest first.
#' @aliases transition_counts grouped_counts
#' @examples
#' counts <- count_transitions(c("dry", "dry", "wet", NA, "wet", "wet", "dry"))
#' counts
#' as.data.frame(counts + count_transitions(c("wet", "snow")))
#'
#' count_transitions("GATTACAGATTACA", split = "", order = 2)
#' paths <- c("ad > buy", "ad")
#' count_transitions(paths, split = " > ", start = "start", end = "lost", absorbing = "buy")
#' @export
count_transitions <- function(
  x,
  ...,
  order = 1,
  lag = 1,
  weights = NULL,
  by = NULL,
  season = NULL,
  start = NULL,
  end = NULL,
  absorbing = NULL
) {
  check_given(missing(x), "x")
  wanted <- list(
    order = as.integer(check_whole(order, "order", max = 53)),
    lag = check_whole(lag, "lag", min = 1, max = .Machine$integer.max),
    weights = rlang::enquo(weights),
    by = rlang::enquo(by),
    season = rlang::enquo(season)
  )
  if (wanted$order == 0L && lag > 1) {
    abort("`lag` needs an `order` of 1 or more.")
  }
  counts <- if (is_counted(x)) {
    check_nothing_to_count(wanted, ...)
    reuse_counts(x, if (!missing(order)) wanted$order)
  } else if (inherits(x, "tbl_lazy")) {
    count_in_database(x, wanted, ...)
  } else {
    view <- sequence_view(x, ...)
    if ("split" %in% ...names() && missing(weights)) {
      report_unused_counts(x)
    }
    view_counter(view, x, wanted)(view_weights(wanted$weights, x, view))
  }
  if ("step" %in% seasons_of(counts) && count_parts(counts)[[1L]]$order == 0L) {
    abort(
      "With `season = \"step\"`, `order = 0` has no step for the first states. Give each ",
      "observation's position as `by =` or `season =`: for a matrix, `col(x)`."
    )
  }
  if (is.null(start) && is.null(end) && is.null(absorbing)) {
    return(counts)
  }
  labels <- Filter(function(label) !is.null(label) && !identical(label, NA), list(start, end))
  if (length(labels) > 0L && "step" %in% seasons_of(counts)) {
    abort(
      "`season = \"step\"` numbers the steps of the data, so put `start` and `end` in the ",
      "sequences themselves."
    )
  }
  counts <- change_parts(counts, add_start_and_end, start, end, absorbing)
  if (!is.null(absorbing)) {
    check_arrivals(pool_counts(counts), as_labels(absorbing, "absorbing"))
  }
  counts
}

is_counted <- function(x) {
  is_count_table(x) || inherits(x, c("transition_counts", "grouped_counts", "markov_fit"))
}

check_nothing_to_count <- function(wanted, ...) {
  given <- !vapply(wanted[c("weights", "by", "season")], rlang::quo_is_null, NA)
  unused <- c(
    names(which(given)),
    if (wanted$lag > 1) "lag",
    if (...length() > 0L) c(...names(), "...")[1L]
  )
  if (length(unused) > 0L) {
    abort("`x` is counted already, so `", unused[1L], "` cannot apply. Give it with the sequences.")
  }
}

reuse_counts <- function(x, order) {
  counts <- as_transition_counts(x)
  if (is.null(order)) counts else change_parts(counts, lower_order, order)
}

# A function from weights to counts.
view_counter <- function(view, x, wanted) {
  by <- eval_groups(wanted$by, x, view, "by")
  if (is.data.frame(x) && is.null(view$id) && length(view$ends) == 1L && !is.null(by)) {
    report_crossings(by$codes, view$breaks)
  }
  season <- eval_season(wanted$season, x, view)
  if (identical(season$kind, "column")) {
    season$after <- seasons_after(season, view, wanted$lag)
  }
  groups <- cross_groups(by, season, view)
  function(weights) {
    tallied <- tally_view(view, wanted$order, wanted$lag, weights, groups$codes, groups$count)
    assemble_counts(split_tally(tallied, wanted, groups$count), wanted, by$labels, season, view)
  }
}

# A table of paths often has one row for each distinct path.
report_unused_counts <- function(x) {
  unused <- if (is.data.frame(x)) intersect(count_columns, names(x))
  if (length(unused) > 0L) {
    inform(
      "Each row counts once. If ",
      quoted(unused[1L]),
      " is its count, give it as `weights =`."
    )
  }
}

report_crossings <- function(groups, breaks) {
  crossings <- length(setdiff(which(groups[-1L] != groups[-length(groups)]), breaks))
  if (crossings > 0L) {
    inform(
      "The rows are one sequence, so ",
      counted(crossings, "move"),
      " between groups counted too. If each group is its own sequence, give `id =`."
    )
  }
}

view_weights <- function(quo, x, view) {
  weights <- eval_covariate(quo, x, view, "weights")
  if (!is.null(weights)) align_column(check_weights(weights[[1L]]), view, "weights")
}

tally_view <- function(view, order, lag = 1, weights = NULL, groups = NULL, group_count = 1L) {
  label <- view$label %||% function(codes) list(states = view$states, place = codes)
  tallied <- cpp_tally(view, key_depth(order), lag, weights, groups, group_count, label)
  c(tallied$parts, list(states = tallied$states))
}
