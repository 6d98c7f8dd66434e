# Reading a time column, and the calendar.

is_calendar <- function(time) {
  inherits(time, c("Date", "POSIXct"))
}

# Times as numbers, dates or date-times, with none missing.
read_time <- function(time) {
  if (is.ordered(time)) {
    time <- as.integer(time)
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
  if (is.object(time)) time else read_spelled_dates(time, limits) %||% time
}

# Taken as plain numbers, 20240131 and 20240201 would be a gap.
read_spelled_dates <- function(time, limits) {
  if (limits[[1L]] < 16000101 || limits[[2L]] > 24001231) {
    return(NULL)
  }
  days <- days_from_number(time)
  if (!anyNA(days)) .Date(days)
}

days_from_number <- function(yyyymmdd) {
  cpp_days_from_civil(yyyymmdd %/% 10000, yyyymmdd %/% 100 %% 100, yyyymmdd %% 100)
}

parse_time <- function(time) {
  if (is.factor(time)) {
    used <- index_values(as.integer(time))
    return(parse_time(levels(time)[used$values])[used$codes])
  }
  iso <- cpp_read_iso(time)
  parsed <- if (iso$clock) .POSIXct(iso$seconds, "UTC") else .Date(iso$seconds / 86400)
  if (!anyNA(parsed)) {
    return(parsed)
  }
  text <- trimws(as_labels(time, "time"))
  given <- !is.na(text) & nzchar(text)
  if (all(grepl("^-?[0-9]+([.][0-9]*)?$", text[given], perl = TRUE))) {
    return(as.double(text))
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

# The local calendar day of each time, in days since 1970.
local_days <- function(time) {
  if (inherits(time, "Date")) {
    return(floor(as.double(time)))
  }
  zone <- attr(time, "tzone")[1L] %||% ""
  if (zone %in% c("UTC", "GMT")) {
    return(floor(as.double(time) / 86400))
  }
  as.double(as.Date(as.POSIXlt(time)))
}

# For C++, which reads dates as they are, with no copy.
as_days <- function(time) {
  if (inherits(time, "Date")) time else local_days(time)
}

# Each time's `month`, counted from year 0, and `day` of the month.
civil_dates <- function(time) {
  cpp_civil_dates(as_days(time))
}
