# Time in a database is a number: days or seconds since 1970. Only getting that number differs by
# engine. The calendar is plain arithmetic, with R's own time zone rules written into it.

engine_of <- function(table) {
  engines <- c(
    sqlite = "SQLite",
    postgres = "PostgreSQL|PqConnection",
    duckdb = "duckdb",
    spark = "spark"
  )
  classes <- class(dbplyr::remote_con(table))
  c(names(Filter(function(pattern) any(grepl(pattern, classes)), engines)), "other")[1L]
}

without_nan <- function(column, table) {
  nan <- switch(
    engine_of(table),
    postgres = ,
    duckdb = "CAST('NaN' AS DOUBLE PRECISION)",
    spark = "CAST('NaN' AS DOUBLE)"
  )
  if (!is.null(nan)) rlang::expr(NULLIF(!!column, !!dbplyr::sql(nan)))
}

time_as_number <- function(column, sample, table) {
  if (is.numeric(sample)) {
    return(column)
  }
  is_text <- is.character(sample)
  if (is_text && !any(grepl("Q", sample, fixed = TRUE))) {
    sample <- parse_time(sample)
  }
  if (!is_calendar(sample)) {
    abort("In a database, `time` must be numbers, dates, date-times or ISO text.")
  }
  if (spelled_months(sample) > 0) {
    column <- call("paste0", column, "-01")
  }
  days <- inherits(sample, "Date")
  typed <- if (!is_text) column else call(if (days) "as.Date" else "as.POSIXct", column)
  switch(
    engine_of(table),
    # julianday() keeps milliseconds.
    sqlite = if (days) {
      rlang::expr(julianday(!!column) - 2440587.5)
    } else {
      rlang::expr(round((julianday(!!column) - 2440587.5) * 86400, 3L))
    },
    postgres = ,
    duckdb = rlang::expr(date_part("epoch", !!typed) / !!(if (days) 86400 else 1)),
    spark = if (days) {
      call("unix_date", typed)
    } else {
      rlang::expr(as.double(unix_micros(!!typed)) / 1e6)
    },
    abort("Dates are not supported on this engine. Make `time` a number first.")
  )
}

# Text with offsets is in the zone that the first and last text of every day agree with.
with_written_zone <- function(limits, table) {
  if (!is.character(limits) || !any(grepl(":.*[-+]", limits))) {
    return(limits)
  }
  days <- fetch(dplyr::summarise(
    dplyr::group_by(table, fm_day = substr(fm_time1, 1L, 10L)),
    fm_first = min(fm_time1, na.rm = TRUE),
    fm_last = max(fm_time1, na.rm = TRUE)
  ))
  read_time(c(limits, days$fm_first, days$fm_last))[1:2]
}

# Sets `limits`, the first and last time as R holds them, and checks that the engine agrees.
read_database_time <- function(source, limits, numbers) {
  if (!all(is.finite(numbers))) {
    abort("`time` is NaN or infinite in some row. Filter those out.")
  }
  if (is.numeric(limits)) {
    return(read_spelled_column(source, numbers))
  }
  limits <- read_time(limits)
  if (any(abs(as.double(limits) - numbers) > 0.002)) {
    abort(
      "R and the database read `time` in different zones or forms. Cast it to a date or to a ",
      "timestamp with a time zone."
    )
  }
  source$limits <- limits
  source
}

distinct_times <- function(source) {
  as.double(fetch(utils::head(dplyr::distinct(source$table, fm_time1), 3e5))$fm_time1)
}

# `numbers` keeps the table and its limits as they were before any reading as dates.
read_spelled_column <- function(source, limits) {
  source$limits <- limits
  source$numbers <- source[c("table", "limits")]
  dates <- if (!is.null(read_spelled_dates(limits, limits))) {
    read_spelled_dates(distinct_times(source), limits)
  }
  if (is.null(dates)) {
    return(source)
  }
  day <- if (spelled_months(dates) > 0) quote((100L * fm_time1 + 1L)) else quote(fm_time1)
  year <- floor_divide(day, 10000)
  month <- rlang::expr(12L * !!year + !!floor_divide(day, 100) - 100L * !!year - 1L)
  source$table <- dplyr::mutate(
    source$table,
    fm_time1 = !!month_start_expr(month) + !!remainder(day, 100) - 1L
  )
  source$limits <- read_spelled_dates(limits, limits)
  source
}

# For whole x. The half keeps the quotient clear of a whole number, however an engine rounds it.
floor_divide <- function(x, by) {
  rlang::expr((floor(((!!x) + 0.5) / !!by)))
}

remainder <- function(x, by) {
  rlang::expr(((!!x) - !!by * !!floor_divide(x, by)))
}

# first_of_month() of src/core/calendar.h, as an expression.
month_start_expr <- function(month) {
  shifted <- rlang::expr((!!month) - 2L)
  year <- floor_divide(shifted, 12)
  rlang::expr(
    (365L *
      !!year +
        !!floor_divide(year, 4) -
          !!floor_divide(year, 100) +
            !!floor_divide(year, 400) +
              !!floor_divide(rlang::expr(153L * !!remainder(shifted, 12) + 2L), 5) - 719468L)
  )
}

# Adds `fm_day`, the local day, and `fm_month`, counted from year 0.
add_calendar <- function(table, limits, months = FALSE) {
  day <- if (inherits(limits, "Date")) {
    quote(floor(fm_time1))
  } else {
    rlang::expr(floor((fm_time1 + !!zone_offset_expr(limits)) / 86400))
  }
  table <- dplyr::mutate(table, fm_day = !!day)
  if (!months) {
    return(table)
  }
  # The mean month is never more than one off.
  table <- dplyr::mutate(table, fm_month = floor((fm_day + 719528 + 15) / 30.436875))
  dplyr::mutate(
    table,
    fm_month = !!quote(fm_month) - if_else(fm_day < !!month_start_expr(quote(fm_month)), 1L, 0L)
  )
}

# Seconds east of UTC, as a CASE over the zone's changes between the limits.
zone_offset_expr <- function(limits) {
  offset <- function(seconds) zone_offsets(seconds, attr(limits, "tzone"))
  days <- seq(floor(as.double(limits[1L])), as.double(limits[2L]) + 86400, by = 86400)
  offsets <- offset(days)
  changes <- which(diff(offsets) != 0)
  if (length(changes) == 0L) {
    return(offsets[1L])
  }
  before <- days[changes]
  after <- days[changes + 1L]
  while (any(after - before > 1)) {
    middle <- floor((before + after) / 2)
    same <- offset(middle) == offsets[changes]
    before[same] <- middle[same]
    after[!same] <- middle[!same]
  }
  cases <- Map(
    function(end, seconds) rlang::expr(fm_time1 < !!end ~ !!seconds),
    after,
    offsets[changes]
  )
  rlang::expr(case_when(!!!cases, TRUE ~ !!offsets[length(offsets)]))
}

# period_number(), as an expression.
period_expr <- function(step) {
  week <- floor_divide(quote(fm_day + 3L), 7)
  switch(
    step,
    day = quote(fm_day),
    week = week,
    weekday = rlang::expr(fm_day - 2L * !!week),
    month = quote(fm_month),
    quarter = floor_divide(quote(fm_month), 3),
    year = floor_divide(quote(fm_month), 12)
  )
}

find_weekend <- function(source) {
  table <- dplyr::filter(
    add_calendar(source$table, source$limits),
    !!remainder(quote(fm_day + 3L), 7) >= 5L
  )
  day <- as.double(fetch(utils::head(dplyr::select(table, "fm_day"), 1L))$fm_day)
  if (length(day) > 0L) .Date(day)
}
