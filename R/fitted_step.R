# The step of time that counts were made in, kept as text so that new data are read in it too.

# A number is kept with its clock, as in "POSIXct 3600". So is a `max_gap`, as an attribute.
step_as_text <- function(step, time, max_gap = NULL) {
  text <- if (is.numeric(step)) paste(clock_name(time), sprintf("%.10g", step)) else step
  if (isTRUE(max_gap < Inf)) {
    attr(text, "max_gap") <- step_as_text(max_gap, time)
  }
  text
}

# The `max_gap` that is given, or else the one kept with the `usual_step`, in the units of `time`.
session_gap <- function(max_gap, usual_step, time) {
  if (!is.null(max_gap)) {
    return(check_duration(max_gap, time, "max_gap"))
  }
  kept <- attr(usual_step, "max_gap")
  if (is.null(kept)) {
    return(NULL)
  }
  ratio <- clock_ratio(kept, time)
  if (is.na(ratio)) {
    abort("The fit's sessions were cut on another kind of `time`. Give `max_gap =` in these units.")
  }
  gap <- as.double(sub(".* ", "", kept)) * ratio
  # A pause of just that length must survive rounding, and a day that gains an hour.
  if (ratio == 1) {
    gap
  } else {
    gap * (1 + 1e-12) + 3600 * (startsWith(kept, "Date") && is_calendar(time))
  }
}

# Sessions are of events, unless the data or a fit have a step.
default_step <- function(step, max_gap, usual_step = NULL) {
  step %||% if (!is.null(max_gap) && length(usual_step) == 0L) "any"
}

clock_name <- function(time) {
  if (inherits(time, "difftime")) {
    units(time)
  } else if (inherits(time, "Date")) {
    "Date"
  } else if (is_calendar(time)) {
    "POSIXct"
  } else {
    "plain"
  }
}

is_clocked <- function(text) {
  grepl("^[[:alpha:]]+ [0-9]", text)
}

# NULL unless the step applies to this kind of `time`.
step_from_text <- function(text, time) {
  if (length(text) != 1L) {
    NULL
  } else if (!is_clocked(text)) {
    if (is_calendar(time) || text == "any") as.vector(text)
  } else if (grepl("^(Date|days|weeks) [0-9]+$", text) && inherits(time, "POSIXct")) {
    # Days vary in length where the clocks change.
    sprintf("%.0f days", as.double(sub(".* ", "", text)) * unit_days[[sub(" .*", "", text)]])
  } else if (!is.na(clock_ratio(text, time))) {
    as.double(sub(".* ", "", text)) * clock_ratio(text, time)
  }
}

# The units of `time` in one unit of the clocked `text`. NA if only one of them is plain numbers.
clock_ratio <- function(text, time) {
  clocks <- c(sub(" .*", "", text), clock_name(time))
  if (clocks[1L] == clocks[2L]) 1 else unname(unit_days[clocks[1L]] / unit_days[clocks[2L]])
}

# The mean length of each unit of the calendar, and of each clock's.
unit_days <- c(
  c(day = 1, weekday = 1, week = 7, month = 30.4375, quarter = 91.3125, year = 365.25),
  c(Date = 1, days = 1, weeks = 7, hours = 1 / 24, mins = 1 / 1440, secs = 1 / 86400),
  POSIXct = 1 / 86400
)

# A number is seconds. NA for events.
step_in_days <- function(step) {
  if (is.numeric(step)) {
    step / 86400
  } else if (step == "any") {
    NA_real_
  } else {
    step_size(step) * unit_days[[step_unit(step)]]
  }
}

# Rows closer than a fit's step are on some other clock, and would all be taken as gaps.
check_not_closer <- function(smallest, step, time) {
  if (identical(step, "any")) {
    return(invisible())
  }
  least <- if (is.numeric(step)) {
    step
  } else {
    (step_size(step) - 1) * unit_days[[step_unit(step)]] / unit_days[[clock_name(time)]]
  }
  if (smallest < 0.9 * least) {
    abort_too_close(step, time, "some rows are", describe_step(smallest, time), "apart")
  }
}

abort_too_close <- function(step, time, ...) {
  abort(
    "One step of the chain takes ",
    describe_step(step, time),
    " in `time`, but ",
    paste(...),
    ". Give the `step =` of these rows, or thin them."
  )
}

# How well the counts `parts` show their step. Five daily moves a sequence must cross a weekend.
step_evidence <- function(parts) {
  moves <- sum(stack_cells(parts)$value)
  is_daily <- identical(as.vector(parts[[1L]]$step), "day")
  if (is_daily && moves >= 5 * max(1, sum(first_counts(parts)))) Inf else moves
}

# The step of a sum of counts, if they agree on one. `sizes` has the evidence for each.
shared_step <- function(parts, sizes) {
  steps <- unique(gather_field(parts, "step"))
  if (length(steps) > 1L) {
    # Where nothing moved, no spacing was seen.
    largest_first <- order(-sizes)[seq_len(sum(sizes > 0))]
    steps <- unique(gather_field(parts[largest_first], "step"))
  }
  if (length(steps) < 2L) {
    kept <- unique(Filter(length, lapply(parts, .subset2, "step")))
    return(if (length(kept) == 1L) kept[[1L]] else as.character(steps))
  }
  timed <- setdiff(steps, "any")
  clocked <- is_clocked(timed)
  units <- ifelse(clocked, sub(" .*", "", timed), step_unit(timed))
  shown <- sub("^(plain|Date|POSIXct) ", "", timed)
  multiples <- vapply(sub("^[[:alpha:]]+ ", "", timed), step_size, 0)
  is_plain <- units == "plain"
  lengths <- multiples * ifelse(is_plain, 1, unit_days[units])
  for (alike in split(seq_along(timed), is_plain)) {
    if (!isTRUE(max(lengths[alike]) < 1.001 * min(lengths[alike]))) {
      abort("Counts made with a different `step` cannot be added or compared: ", quoted(shown), ".")
    }
  }
  if (length(unique(is_plain)) == 1L && !"any" %in% steps) steps[1L] else character()
}

# Plain numbers cannot be held against a fit's dates, so only steps of 1 are taken on trust.
check_step_known <- function(text, step, time) {
  if (length(text) > 0L && !is.object(time) && abs(step - 1) > 1e-9) {
    abort(
      "The rows are ",
      format(step),
      " apart in `time`, but the fit was made on dates or a clock. Give `step =`."
    )
  }
}
