# Reading a time column, and the calendar.

is_calendar <- function(time) {
  inherits(time, c("Date", "POSIXct"))
}

# Times as numbers, dates or date-times, with none missing.
read_time <- function(time) {
  if (is.ordered(time)) {
    time <- read_ordered_time(time)
  }
  if (is.factor(time) || is.character(time)) {
    time <- parse_time(time)
  }
  if (inherits(time, "integer64")) {
    time <- as.double(
      if (isTRUE(max(abs(time), na.rm = TRUE) >= 2^53)) time - min(time, na.rm = TRUE) else time
    )
  }
  if (!typeof(time) %in% c("integer", "double")) {
    check_complete(time, "time")
    abort(
      "`time` must be numbers, dates or date-times, not ",
      if (is.logical(time)) "TRUE and FALSE" else describe(time),
      "."
    )
  }
  if (length(time) == 0L) {
    return(time)
  }
  limits <- cpp_limits(time)
  if (limits[["missing"]] > 0) {
    check_complete(time, "time")
  }
  if (!all(is.finite(limits))) {
    abort("`time` is infinite in row ", big(which(is.infinite(time))[1L]), ".")
  }
  if (is_calendar(time) || inherits(time, "difftime")) {
    return(time)
  }
  read_spelled_dates(as.vector(unclass(time)), limits) %||% time
}

# Levels that are numbers or dates have gaps to show. Any others are one step apart.
read_ordered_time <- function(time) {
  parsed <- tryCatch(parse_time(levels(time)), fastmarkov_error = function(e) NA)
  are_times <- !anyNA(parsed) && !is.unsorted(parsed, strictly = TRUE)
  if (are_times) mark_months(parsed[as.integer(time)], spells_months(parsed)) else as.integer(time)
}

# Taken as plain numbers, 20240131 and 20240201 would be a gap, and so would 202312 and 202401.
read_spelled_dates <- function(time, limits) {
  months <- limits[[1L]] >= 160001 && limits[[2L]] <= 240012 && cpp_all_whole(time)
  if (!months && (limits[[1L]] < 16000101 || limits[[2L]] > 24001231)) {
    return(NULL)
  }
  days <- cpp_days_from_number(if (months) 100 * time + 1 else time)
  if (!anyNA(days)) mark_months(.Date(days), months)
}

# The mark lasts only until the times are subset.
mark_months <- function(time, are_months) {
  if (are_months) structure(time, spelled_months = TRUE) else time
}

spells_months <- function(time) {
  isTRUE(attr(time, "spelled_months"))
}

parse_time <- function(time) {
  if (is.factor(time)) {
    used <- index_values(as.integer(time))
    parsed <- parse_time(levels(time)[used$values])
    return(mark_months(parsed[used$codes], spells_months(parsed)))
  }
  iso <- cpp_read_iso(time)
  zone <- if (length(iso$offsets) > 0L) zone_with_offsets(iso$seconds, iso$offsets) else "UTC"
  parsed <- if (iso$clock) .POSIXct(iso$seconds, zone) else .Date(iso$seconds / 86400)
  if (!anyNA(parsed)) {
    return(mark_months(parsed, !iso$day))
  }
  text <- trimws(as_labels(time, "time"))
  given <- !is.na(text) & nzchar(text)
  if (all(grepl("^-?[0-9]+([.][0-9]*)?$", text[given], perl = TRUE))) {
    return(read_decimals(text))
  }
  if (anyNA(parsed[given])) {
    abort(
      "`time` has ",
      quoted(text[given & is.na(parsed)][1L]),
      ", which is not a number or an ISO date. ",
      "Convert it first, as in `as.Date(x, format = \"%d/%m/%Y\")`."
    )
  }
  parsed
}

# "2020.1" and "2020.10" are January and October, not one number.
read_decimals <- function(text) {
  dotted <- unique(grep("[.]0*[1-9]", text, value = TRUE, perl = TRUE))
  twin <- anyDuplicated(as.double(dotted))
  if (twin > 0L) {
    abort(
      "`time` has ",
      quoted(dotted[as.double(dotted) == as.double(dotted[twin])]),
      ", which are one number. Write months as \"2020-10\", or convert it with `as.numeric()`."
    )
  }
  as.double(text)
}

# For C++, which reads dates as they are, with no copy.
as_days <- function(time) {
  if (inherits(time, "Date")) time else local_days(time)
}

# Each time's `month`, counted from year 0, and `day` of the month.
civil_dates <- function(time) {
  cpp_civil_dates(as_days(time))
}
