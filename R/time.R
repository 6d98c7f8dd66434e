# Reading a time column, and the calendar.

is_calendar <- function(time) {
  inherits(time, c("Date", "POSIXct"))
}

# Times as numbers, dates or date-times, with none missing.
read_time <- function(time, step = "any") {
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
  numbers <- as.vector(unclass(time))
  check_not_quarter_codes(numbers, limits[1:2], step)
  read_spelled_dates(numbers, limits) %||% time
}

# Levels that are numbers or dates have gaps to show. Any others are one step apart.
read_ordered_time <- function(time) {
  parsed <- tryCatch(parse_time(levels(time)), fastmarkov_error = function(e) NA)
  are_times <- !anyNA(parsed) && !is.unsorted(parsed, strictly = TRUE)
  if (are_times) mark_months(parsed[as.integer(time)], spelled_months(parsed)) else as.integer(time)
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

# From 201804 to 201901, 20184 to 20191 or 2018.4 to 2019.1 may be one step. `time` is not looked
# at unless its `limits` are such codes.
check_not_quarter_codes <- function(time, limits, step) {
  year <- Find(function(unit) all(limits %/% unit %in% 1800:2200), c(1, 10, 100))
  if (is.null(year) || !(is.null(step) || identical(step, "quarter"))) {
    return(invisible())
  }
  quarters <- function(time) round(time %% year * if (year == 1) 10 else 1, 6L)
  spans_years <- diff(limits %/% year) > 0 && all(quarters(limits) %in% 1:4)
  if (spans_years && setequal(quarters(unique(time)), 1:4)) {
    abort(
      "`time` runs from ",
      paste(limits, collapse = " to "),
      ", and may be years and quarters. If so, write them as \"2018Q4\", or number them in ",
      "turn. If not, give `step =`."
    )
  }
}

# `months` is how many each time stands for, or 0. The mark lasts only until the times are subset.
mark_months <- function(time, months) {
  if (months > 0) structure(time, spelled_months = months) else time
}

spelled_months <- function(time) {
  attr(time, "spelled_months") %||% 0
}

parse_time <- function(time) {
  if (is.factor(time)) {
    used <- index_values(as.integer(time))
    parsed <- parse_time(levels(time)[used$values])
    return(mark_months(parsed[used$codes], spelled_months(parsed)))
  }
  iso <- cpp_read_iso(time)
  zone <- if (length(iso$offsets) > 0L) zone_with_offsets(iso$seconds, iso$offsets) else "UTC"
  parsed <- if (iso$clock) .POSIXct(iso$seconds, zone) else .Date(iso$seconds / 86400)
  if (!anyNA(parsed)) {
    return(mark_months(parsed, !iso$day))
  }
  found <- index_values(time)
  distinct <- parse_other_time(found$values, parsed[match(seq_along(found$values), found$codes)])
  mark_months(distinct[found$codes], spelled_months(distinct))
}

# Text that is not all ISO dates. `parsed` has those that are.
parse_other_time <- function(time, parsed) {
  text <- trimws(as_labels(time, "time"))
  given <- !is.na(text) & nzchar(text)
  if (all(grepl("^-?[0-9]+([.][0-9]*)?$", text[given], perl = TRUE))) {
    return(read_decimals(text))
  }
  quarter <- "^(?|(?=(\\d{4})[ -]?Q([1-4])$)|(?=Q[1-4][ -]?(\\d{4})$)Q([1-4])).*"
  if (all(grepl(quarter, text[given], perl = TRUE))) {
    part <- function(group) as.double(sub(quarter, group, text, perl = TRUE))
    return(mark_months(.Date(cpp_first_of_month(12 * part("\\1") + 3 * part("\\2") - 3)), 3))
  }
  if (anyNA(parsed[given])) {
    abort(
      "`time` has ",
      quoted(text[given & is.na(parsed)][1L]),
      ", which is not a number or an ISO date. ",
      "Convert it first, as in `as.Date(x, format = \"%d/%m/%Y\")`, or `ordered(x, levels)` for ",
      "named visits."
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

is_month_end <- function(time) {
  cpp_civil_dates(local_days(time) + 1)$day == 1L
}

# Each time's `month`, counted from year 0, and `day` of the month.
civil_dates <- function(time) {
  cpp_civil_dates(as_days(time))
}
