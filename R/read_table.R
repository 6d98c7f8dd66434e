# Long tables as views of sequences: rows put in order, repeats dropped, gaps marked.

view_of_table <- function(view, id, time, step, max_gap, usual_step) {
  n <- view$ends
  if (n > .Machine$integer.max) {
    abort("With `id` or `time`, `x` can have at most 2^31 - 1 rows.")
  }
  step <- default_step(step, max_gap, usual_step)
  layout <- arrange_by_id(check_columns(id, n, "id", 8L), n)
  if (!is.null(time)) {
    time <- check_columns(time, n, "time", 2L)
    if (length(time) == 2L) {
      cpp_sort_by_time(read_time(time[[2L]]), layout$rows, layout$ends)
    }
    time <- read_time(time[[1L]], step)
    layout$time <- cpp_sort_by_time(time, layout$rows, layout$ends)
    mostattributes(layout$time) <- attributes(time[0L])
  }
  view <- encode_view(view)
  view <- c(
    layout,
    list(codes = cpp_gather(view$codes, layout$rows), states = view$states, input_length = n)
  )
  if (is.null(time)) {
    return(view)
  }
  given <- check_step(step, time)
  step <- default_step(given %||% step_from_text(usual_step, time), max_gap)
  view$max_gap <- session_gap(max_gap, usual_step, time)
  if (!is.null(view$max_gap)) {
    view <- split_sessions(view, view$max_gap)
    view$is_gap_from_fit <- is.null(max_gap)
  }
  if (identical(step, "any")) {
    return(c(view, list(step = step)))
  }
  if (!identical(step, given)) {
    check_not_closer(cpp_smallest_spacing(view$time, view$ends), step, time)
  }
  view <- link_rows(view, step)
  if (is.null(step)) {
    check_step_known(usual_step, view$step, time)
  }
  view
}

arrange_by_id <- function(id, n) {
  if (length(id) == 0L || n == 0) {
    return(list(rows = seq_len(n) + 0L, ends = n))
  }
  direct <- length(id) == 1L && typeof(id[[1L]]) == "integer"
  layout <- if (direct) cpp_group_rows(id[[1L]])
  if (!is.null(layout)) {
    check_ids(id[[1L]], "id")
    layout$ends <- layout$ends[layout$ends > 0]
    return(c(layout, list(id = unname(id[[1L]][layout$rows[layout$ends]]))))
  }
  ids <- index_columns(id, "id")
  layout <- arrange_by_id(list(match_densely(ids$codes, length(ids$values))), n)
  layout$id <- if (is.factor(ids$values)) {
    ids$values[ids$codes[layout$rows[layout$ends]]]
  } else {
    ids$values
  }
  layout
}

# Renumbers codes with no holes, which a factor with many unused levels would leave.
match_densely <- function(codes, levels) {
  if (levels <= length(codes)) codes else index_values(codes)$codes
}

split_sessions <- function(view, max_gap) {
  time <- as.double(view$time)
  n <- length(time)
  is_end <- c(time[-1L] - time[-n] > max_gap, TRUE)[seq_len(n)]
  is_end[view$ends] <- TRUE
  ends <- as.double(which(is_end))
  pairs <- n - length(view$ends)
  if (pairs > 1 && n - length(ends) < 0.05 * pairs) {
    inform("`max_gap` parts nearly every row from the next. Is it in the units of `time`?")
  }
  owner <- findInterval(ends - 1, view$ends) + 1L
  view$session <- sequence(tabulate(owner))
  view$id <- view$id[owner]
  view$ends <- ends
  view
}

link_rows <- function(view, step) {
  spacing <- if (is.null(step)) infer_spacing(view) else measure_spacing(view, step)
  view$step <- spacing$step
  view$breaks <- spacing$gaps
  if (length(spacing$ties) > 0L) {
    view <- drop_repeats(view, spacing$ties + 1)
  }
  if (length(view$breaks) > 0L) {
    report_gaps(length(view$breaks), view$step, view$time)
    view$guessed_gaps <- if (is.null(step)) TRUE
  }
  view
}

report_gaps <- function(n, step, time) {
  inform(
    "`time` has ",
    counted(n, "gap"),
    " in steps of ",
    describe_step(step, time),
    ". No transition is counted across a gap; for events in order, give `step = \"any\"`."
  )
}

report_repeats <- function(n) {
  inform(counted(n, "repeated row"), " (same id, time and state) counted once.")
}

abort_two_states <- function(states, time, id = NULL, step = NULL) {
  abort(
    "There are two states, ",
    quoted(states),
    ", at time ",
    format(time, digits = 15L),
    if (!is.null(id)) paste0(" for id ", quoted(value_labels(id))),
    if (is_calendar_step(step)) paste(", in steps of", describe_step(step, time)),
    ". Give `id =` if these ",
    "are separate sequences, or `step = \"any\"` if they are events to take in order. A second ",
    "column in `time` only orders such events."
  )
}

# `later` holds the positions that share the previous one's time. A known state beats a missing one.
drop_repeats <- function(view, later) {
  opens <- c(TRUE, diff(later) > 1)
  first <- (later[opens] - 1)[cumsum(opens)]
  codes <- view$codes
  fills <- is.na(codes[first]) & !is.na(codes[later])
  codes[first[fills]] <- codes[later[fills]]
  clash <- which(codes[first] != codes[later])[1L]
  if (!is.na(clash)) {
    at <- later[clash]
    abort_two_states(
      view$states[codes[c(first[clash], at)]],
      view$time[at],
      view$id[findInterval(at - 1, view$ends) + 1L],
      view$step
    )
  }
  report_repeats(length(later))
  view$repeats <- list(kept = view$rows[first], dropped = view$rows[later])
  view$codes <- codes[-later]
  view$time <- view$time[-later]
  view$rows <- view$rows[-later]
  view$ends <- view$ends - findInterval(view$ends, later)
  view$breaks <- view$breaks - findInterval(view$breaks, later)
  view
}
