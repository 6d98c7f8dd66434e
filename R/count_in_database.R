#' Count inside a database
#'
#' [count_transitions()], [fit_chain()], [select_order()] and the [tests][test_order] take a dbplyr
#' lazy table, with the same arguments and rules as a data frame. The engine does the window and the
#' grouping, and only counts come back. Nothing is written. `count_query()` shows the SQL.
#'
#' A quick scan first checks the columns. Clean rows then take one pass; missing states, `max_gap`
#' and `season = "step"` each add a window, and repeated rows a second pass that merges them.
#'
#' @section Differences from a data frame:
#' * A table has no row order, so `time` is required. With `step = "any"`, ties need a second
#'   column, as in `time = c(stamp, serial)`, or are an error.
#' * Expressions are translated by dbplyr, so write `state = mm > 0`, not `wet_days(mm)`.
#' * There is no `split` or `periods`, and `order + lag` is at most 100. The order in which a
#'   column's seasons come is not seen, so [periodic_distribution()] must be given it.
#' * Dates and date-times work on SQLite (as ISO text), PostgreSQL, DuckDB and Spark, in the time
#'   zone that `collect()` gives them. On other engines, and for quarters, `time` must be numbers.
#'   Labels are compared by the column's own collation, and stray spaces in ids go unnoticed.
#' * SQLite stores R's dates as plain numbers, which have no weekends or months. Write
#'   `format(date)` to it, and pass that text as it is.
#' * In a SQLite column of numbers, `""` and `"NA"` are missing, and other text is an error except
#'   in ids. Only columns named in the call are checked, so write `mm > 0` there, not in `mutate()`.
#'
#' @param x A lazy table, from `dplyr::tbl()`.
#' @param ... Passed to [count_transitions()].
#' @return The SQL of the counting pass, which has not been run.
#' @examplesIf all(vapply(c("dbplyr", "RSQLite"), requireNamespace, NA, quietly = TRUE))
#' log <- dbplyr::memdb_frame(user = 1, at = 1:4, page = c("home", "cart", "home", "home"))
#' count_query(log, state = page, id = user, time = at)
#' \donttest{
#' fit_chain(log, state = page, id = user, time = at)
#' }
#' @export
count_query <- function(x, ...) {
  if (missing(x) || !inherits(x, "tbl_lazy")) {
    abort("`x` must be a lazy table, from `dplyr::tbl()`.")
  }
  tryCatch(count_transitions(x, ...), fastmarkov_query = function(found) {
    dbplyr::sql_render(found$query)
  })
}

count_in_database <- function(
  x,
  wanted,
  state = NULL,
  id = NULL,
  time = NULL,
  step = NULL,
  max_gap = NULL,
  states = NULL,
  ...,
  usual_step = NULL
) {
  check_no_dots(...)
  check_installed("dbplyr", "A lazy table")
  if (wanted$order + wanted$lag > 100) {
    abort("In a database, `order + lag` can be at most 100.")
  }
  if (!is.null(states)) {
    states <- check_states(states)
  }
  step <- default_step(step, max_gap, usual_step)
  source <- database_source(
    x,
    c(list(state = rlang::enquo(state), id = rlang::enquo(id), time = rlang::enquo(time)), wanted)
  )
  if (!is.null(source$numbers)) {
    check_not_quarter_codes(distinct_times(source$numbers), source$numbers$limits, step)
  }
  time <- source$limits
  given <- check_step(step, time)
  step <- default_step(given %||% step_from_text(usual_step, time), max_gap)
  source$max_gap <- session_gap(max_gap, usual_step, time)
  if (!is.null(source$max_gap)) {
    source <- add_sessions(source, source$max_gap)
  }
  pass <- if (is.null(step)) {
    infer_database_step(source, wanted)
  } else {
    counting_pass(source, wanted, step)
  }
  if (!identical(step, given)) {
    check_not_closer(pass$smallest, step, time)
  } else if (is.null(step)) {
    check_step_known(usual_step, pass$step, time)
  }
  if (pass$n_ties > 0) {
    if (identical(pass$step, "any")) {
      abort(
        counted(pass$n_ties, "event ties", "events tie"),
        " in `time`, and a table has no row order. Add a column that orders them: `time = ",
        "c(stamp, serial)`."
      )
    }
    repeats <- pass$n_ties
    pass <- counting_pass(source, wanted, pass$step, merge = TRUE)
    report_repeats(repeats)
  }
  if (pass$n_gaps > 0) {
    report_gaps(pass$n_gaps, pass$step, time)
    pass$guessed_gaps <- if (is.null(step)) TRUE
  }
  counts_from_pass(pass, source, wanted, states)
}

# A few rows suggest the smallest spacing. The counting pass finds the true one too, so it is run
# again only if they were wrong.
infer_database_step <- function(source, wanted) {
  passes <- list()
  measure <- function(step) {
    key <- format(step, digits = 15L)
    passes[[key]] <<- passes[[key]] %||% counting_pass(source, wanted, step)
    passes[[key]]
  }
  only_weekdays <- function() diff(local_days(source$limits)) >= 7 && is.null(find_weekend(source))
  guess <- sampled_spacing(source)
  first <- measure(candidate_steps(guess, source$limits, only_weekdays)[[1L]])
  same <- isTRUE(abs(first$smallest / guess - 1) < 1e-9)
  choose_step(
    if (same) guess else first$smallest,
    first$pairs,
    source$limits,
    measure,
    only_weekdays
  )
}

counting_pass <- function(source, wanted, step, merge = FALSE) {
  query <- counting_query(source, wanted, step, merge)
  signalCondition(structure(list(query = query), class = c("fastmarkov_query", "condition")))
  rows <- fetch(query)
  total <- function(link) sum(as.double(rows$fm_rows[rows$fm_spacing %in% link]))
  list(
    rows = rows,
    step = step,
    n_ties = total(links[["tie"]]),
    n_gaps = total(links[["gap"]]),
    pairs = total(links[c("step", "gap", "tie")]),
    smallest = min(Inf, as.double(rows$fm_closest), na.rm = TRUE)
  )
}

# Turns the engine's groups into the cells that the tally in memory makes.
counts_from_pass <- function(pass, source, wanted, states) {
  rows <- pass$rows
  depth <- key_depth(wanted$order)
  columns <- grep("^fm_state", names(rows), value = TRUE)
  view <- view_of_list(
    lapply(unname(as.list(rows[columns])), like_sample, source$sample$fm_state0),
    states
  )
  symbols <- matrix(view$codes + 1L, nrow(rows), length(columns), dimnames = list(NULL, columns))
  symbols[is.na(symbols)] <- 0L
  symbol <- function(back) symbols[, paste0("fm_state", back)]
  link <- function(back) rows[[paste0("fm_link", back)]] %||% rows$fm_spacing
  # The context whose newest state is `back` rows back. It stops at a break, or with a start symbol.
  context <- function(back, known) {
    past <- matrix(0L, nrow(rows), depth)
    for (place in seq_len(depth)) {
      at <- back + place - 1L
      joined <- if (at == 0L) links[["step"]] else link(at)
      opens <- known & joined == links[["none"]] & (place > 1L | back == 1L)
      known <- known & joined == links[["step"]] & symbol(at) > 0L
      past[, depth + 1L - place] <- symbol(at) * known + opens
    }
    context_keys(past, view$states)
  }
  present <- symbol(0L) > 0L
  moves <- context(wanted$lag, if (wanted$lag > 1) rows$fm_through == 1 else TRUE)
  moves[link(1L) == links[["none"]]] <- 1
  closing <- present & rows$fm_closes == 1
  weight <- as.double(rows[["fm_total"]] %||% rows$fm_rows)
  entries <- list(
    context = c(moves[present], context(0L, TRUE)[closing]),
    to = c(symbol(0L)[present] - 1L, integer(sum(closing))),
    value = c(weight[present], weight[closing])
  )
  by <- returned_groups(rows, source, "by")
  season <- returned_season(rows, source)
  groups <- cross_groups(by, season, list(ends = nrow(rows)))
  codes <- groups$codes %||% rep(1L, nrow(rows))
  empty <- new_transition_counts(view$states, depth, NULL, NULL, wanted$lag)
  entries$part <- c(codes[present], codes[closing])
  parts <- with_entries(rep(list(empty), groups$count), entries)
  timing <- c(pass, list(time = source$limits, max_gap = source$max_gap))
  assemble_counts(parts, wanted, by$labels, season, timing)
}

# Flags go through the engine as 0 and 1, since not every one can take the minimum of a flag.
like_sample <- function(column, sample) {
  if (is.logical(sample)) as.logical(as.integer(column)) else column
}

returned_groups <- function(rows, source, arg) {
  names <- source$columns[[arg]]
  if (length(names) > 0L) {
    label_groups(Map(like_sample, unname(as.list(rows[names])), source$sample[names]), arg)
  }
}

returned_season <- function(rows, source) {
  kind <- source$season
  if (is.null(kind)) {
    found <- returned_groups(rows, source, "season")
    return(if (!is.null(found)) c(found, kind = "column"))
  }
  codes <- as.integer(rows$fm_calendar)
  if (kind == "step") {
    return(list(codes = codes, labels = as.character(seq_len(max(1L, codes))), kind = kind))
  }
  date <- list(month = codes %/% 32L, day = codes %% 32L)
  list(codes = date_seasons(date, kind), labels = calendar_seasons[[kind]], kind = kind)
}
