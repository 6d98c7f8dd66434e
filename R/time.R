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
  if (is_calendar(time) || inherits(time, "difftime")) {
    return(time)
  }
  read_spelled_dates(as.vector(unclass(time)), limits) %||% time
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
  parsed <- if (iso$clock) .POSIXct(iso$seconds, "UTC") else .Date(iso$seconds / 86400)
  if (!anyNA(parsed)) {
    return(mark_months(parsed, !iso$day))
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
  seconds <- as.double(time)
  floor((if (zone %in% c("UTC", "GMT")) seconds else seconds + zone_offsets(seconds, zone)) / 86400)
}

# Seconds east of UTC at each time. R is slow to say, so it is asked once a day, and about each time
# only on days when the clocks change.
zone_offsets <- function(seconds, zone) {
  ask <- function(seconds) {
    local <- as.POSIXlt(.POSIXct(floor(seconds), zone))
    clock <- 3600 * local$hour + 60 * local$min + local$sec
    86400 * as.double(as.Date(local)) + clock - floor(seconds)
  }
  days <- floor(cpp_limits(seconds)[1:2] / 86400)
  if (!isTRUE(abs(days[[2L]] - days[[1L]]) < length(seconds) / 2)) {
    return(ask(seconds))
  }
  daily <- ask(86400 * days[[1L]]:(days[[2L]] + 1))
  daily[which(diff(daily) != 0)] <- NA
  offsets <- daily[floor(seconds / 86400) - (days[[1L]] - 1)]
  changing <- which(is.na(offsets))
  replace(offsets, changing, ask(seconds[changing]))
}

# For C++, which reads dates as they are, with no copy.
as_days <- function(time) {
  if (inherits(time, "Date")) time else local_days(time)
}

# Each time's `month`, counted from year 0, and `day` of the month.
civil_dates <- function(time) {
  cpp_civil_dates(as_days(time))
}
