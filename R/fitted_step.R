# The step of time that counts were made in, kept as text so that new data are read in it too.

# A number is kept with its clock, as in "POSIXct 3600". Steps of 1 are those of any vector.
step_as_text <- function(step, time) {
  if (is.character(step)) {
    step
  } else if (!is.null(step) && abs(step - 1) > 1e-9) {
    paste(clock_name(time), sprintf("%.10g", step))
  }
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
    if (is_calendar(time) || text == "any") text
  } else if (startsWith(text, clock_name(time))) {
    as.double(sub(".* ", "", text))
  }
}

# A fit that keeps no step may have been made in steps of 1, so a larger spacing may be all gaps.
check_step_known <- function(text, step, time) {
  if (identical(text, character()) && !is.object(time) && abs(step - 1) > 1e-9) {
    abort(
      "The rows are ",
      format(step),
      " apart in `time`. Give `step =`: the time that one step of the fit takes."
    )
  }
}

# The step of a sum of counts, if they agree on one.
shared_step <- function(parts) {
  steps <- unique(gather_field(parts, "step"))
  if (length(steps) < 2L) {
    return(as.character(steps))
  }
  steps <- sub("^Date ([0-9]+)$", "\\1 days", steps)
  timed <- setdiff(sub("^7 days$", "week", sub("weekday", "day", steps)), "any")
  clocks <- ifelse(is_clocked(timed), sub(" .*", "", timed), "calendar")
  if (anyDuplicated(clocks) > 0L) {
    shown <- quoted(ifelse(is_clocked(timed), sub(".* ", "", timed), timed))
    abort("Counts made with a different `step` cannot be added: ", shown, ".")
  }
  character()
}
