# Steps of time: checking, inferring and taking them.

calendar_steps <- c("day", "weekday", "week", "month", "quarter", "year")

is_calendar_step <- function(step) {
  is.character(step) && step != "any"
}

# A step such as "6 months" has the unit "month" and the size 6. A number is its own size.
step_unit <- function(step) {
  sub("^[0-9]+ (.*?)s?$", "\\1", step, perl = TRUE)
}

step_size <- function(step) {
  if (!is.character(step)) {
    step
  } else if (step %in% calendar_steps) {
    1
  } else {
    as.double(sub(" .*", "", step))
  }
}

# The step that is `times` as long.
several_steps <- function(step, times) {
  if (times == 1 || is.null(step) || identical(step, "any")) {
    step
  } else if (is.character(step)) {
    sprintf("%.0f %ss", times * step_size(step), step_unit(step))
  } else {
    times * step
  }
}

is_in_months <- function(step) {
  is_calendar_step(step) && step_unit(step) %in% c("month", "quarter", "year")
}

# Times that are one step apart differ by one.
in_steps <- function(time, step) {
  (if (is.character(step)) period_number(time, step) else as.double(time)) / step_size(step)
}

# A length of time in the units of `time`. Months or quarters are a number, and a year adds 100.
check_duration <- function(x, time, arg) {
  if (spelled_months(time) > 0 && !inherits(x, "difftime")) {
    x <- if (arg == "step") check_whole(x, arg, 1, 99999) else floor(min(check_number(x, arg), 1e5))
    months <- 12 * (x %/% 100) + x %% 100 * spelled_months(time)
    return(if (arg == "step") paste(months, "months") else 30.4375 * (months + 0.5))
  }
  if (inherits(x, "difftime")) {
    if (!is_calendar(time) && !inherits(time, "difftime")) {
      abort("`", arg, "` is a difftime, but `time` is plain numbers.")
    }
    units <- if (inherits(time, "Date")) {
      "days"
    } else if (is_calendar(time)) {
      "secs"
    } else {
      units(time)
    }
    x <- as.double(x, units = units)
  }
  check_number(x, arg, open = c(arg == "step", arg == "step"))
}

check_step <- function(step, time) {
  if (!is.character(step) && !is.null(step)) {
    step <- check_duration(step, time, "step")
  }
  if (!is.character(step)) {
    return(step)
  }
  valid <- is_string(step) &&
    (step %in%
      c(calendar_steps, "any") ||
      grepl("^[1-9][0-9]{0,5} ", step) && step_unit(step) %in% calendar_steps)
  if (!valid) {
    abort(
      "`step` must be a number, one of ",
      quoted(c(calendar_steps, "any"), 7L),
      ", or several units, as in \"6 months\"."
    )
  }
  if (startsWith(step, "1 ")) {
    step <- step_unit(step)
  }
  if (step != "any" && !is_calendar(time)) {
    if (inherits(time, "difftime") && step_unit(step) %in% c("day", "week")) {
      return(step_in_days(step) / unit_days[[units(time)]])
    }
    if (step_unit(step) == "year" && is.numeric(time) && all(range(time) %in% 1000:3000)) {
      return(step_size(step))
    }
    abort(
      "`step = \"",
      step,
      "\"` needs dates, but `time` is plain numbers. Give a number, or dates (in SQLite, as ISO ",
      "text)."
    )
  }
  step
}

describe_step <- function(step, time) {
  if (is.character(step)) {
    return(if (step %in% calendar_steps) paste("one", step) else step)
  }
  unit <- if (inherits(time, "Date")) {
    "day"
  } else if (is_calendar(time)) {
    "second"
  }
  if (is.null(unit)) format(step) else counted(step, unit)
}

# Numbers the calendar periods of the step's unit, so that neighbours differ by one.
period_number <- function(time, step) {
  step <- step_unit(step)
  if (is_in_months(step)) {
    months <- c(month = 1L, quarter = 3L, year = 12L)[[step]]
    return(civil_dates(time)$month %/% months)
  }
  if (step == "day") {
    return(local_days(time))
  }
  from_monday <- local_days(time) + 3
  week <- floor(from_monday / 7)
  if (step == "week") week else ifelse(from_monday - 7 * week < 5, from_monday - 2 * week, NA)
}

abort_weekend <- function(time) {
  abort("`step = \"weekday\"`, but ", format(time), " falls on a weekend.")
}

measure_spacing <- function(view, step) {
  # Whole dates are their own period numbers, and need no copy.
  spacing <- if (
    identical(step, "day") && inherits(view$time, "Date") && cpp_all_whole(view$time)
  ) {
    cpp_classify_spacing(view$time, view$ends, 1)
  } else if (is.character(step)) {
    period <- period_number(view$time, step)
    if (anyNA(period)) {
      abort_weekend(view$time[is.na(period)][1L])
    }
    cpp_classify_spacing(period, view$ends, step_size(step))
  } else {
    cpp_classify_spacing(view$time, view$ends, step)
  }
  c(spacing, list(step = step))
}

# The steps that the smallest spacing could stand for, the calendar's first.
candidate_steps <- function(smallest, time, only_weekdays) {
  if (!is_calendar(time)) {
    return(list(smallest))
  }
  days <- smallest / if (inherits(time, "Date")) 1 else 86400
  fits <- c(day = 0.95, week = 6.95, month = 25, quarter = 85, year = 360) <= days &
    days <= c(1, 7, 31, 92, 366)
  steps <- names(which(fits))
  if (length(steps) == 0L) {
    steps <- several_units(days, inherits(time, "Date"))
  }
  if (identical(steps, "day") && only_weekdays()) {
    steps <- "weekday"
  }
  c(as.list(steps), if (!identical(steps, "day") || !inherits(time, "Date")) list(smallest))
}

# Months and years vary in length, and so do days where the clocks change.
several_units <- function(days, are_dates) {
  units <- c(years = 365.25, months = 30.4375, days = 1)
  sizes <- round(days / units)
  fits <- sizes >= 2 &
    sizes < 1e6 &
    abs(days - sizes * units) <= c(6, 4, if (are_dates) -1 else 0.05)
  fits[["months"]] <- fits[["months"]] && !fits[["years"]]
  paste(as.integer(sizes[fits]), names(units)[fits])
}

# If no pair is closer than the step and half are one step apart, it is the smallest spacing.
# `measure(step)` gives a list with the numbers of `ties` and `gaps`.
choose_step <- function(smallest, pairs, time, measure, only_weekdays) {
  if (!is.finite(smallest)) {
    return(measure(1))
  }
  tried <- lapply(candidate_steps(smallest, time, only_weekdays), measure)
  ties <- vapply(tried, function(spacing) spacing$n_ties, 0)
  gaps <- vapply(tried, function(spacing) spacing$n_gaps, 0)
  best <- order(ties, gaps)[1L]
  pairs <- pairs - ties[best]
  if (gaps[best] > pairs / 2) {
    abort(
      "`time` is not evenly spaced: the closest rows are ",
      describe_step(smallest, time),
      " apart, but ",
      big(gaps[best]),
      " of ",
      big(pairs),
      " pairs are further. Give `step =`: a ",
      "number, ",
      quoted(calendar_steps, 6L),
      ", or \"any\" to use time for order alone, so that ",
      "probabilities are per event or visit and not per unit of time."
    )
  }
  tried[[best]]
}

infer_spacing <- function(view) {
  time <- view$time
  choose_step(
    cpp_smallest_spacing(time, view$ends),
    length(time) - length(view$ends),
    time,
    measure = function(step) {
      spacing <- measure_spacing(view, step)
      c(spacing, n_ties = as.double(length(spacing$ties)), n_gaps = as.double(length(spacing$gaps)))
    },
    only_weekdays = function() {
      !anyNA(period_number(utils::head(time, 64L), "weekday")) &&
        diff(local_days(range(time))) >= 7 &&
        !anyNA(period_number(time, "weekday"))
    }
  )
}

# The times `ahead` steps after `origin`. With `to_ends`, steps from the end of a month keep to the
# ends of months. All but `step` are recycled.
advance_time <- function(origin, ahead, step, to_ends = TRUE) {
  if (!is.character(step)) {
    return(origin + ahead * step)
  }
  ahead <- ahead * step_size(step)
  step <- step_unit(step)
  days <- local_days(origin)
  target <- if (step %in% c("day", "week")) {
    days + ahead * if (step == "week") 7 else 1
  } else if (step == "weekday") {
    number <- period_number(origin, step) + ahead
    if (anyNA(number)) {
      abort_weekend(origin[is.na(number)][1L])
    }
    number + 2 * floor(number / 5) - 3
  } else {
    date <- cpp_civil_dates(days)
    month <- date$month + ahead * c(month = 1, quarter = 3, year = 12)[[step]]
    day <- ifelse(to_ends & is_month_end(origin), 31, date$day)
    pmin(cpp_first_of_month(month) + day - 1, cpp_first_of_month(month + 1) - 1)
  }
  if (inherits(origin, "Date")) {
    return(.Date(target))
  }
  clock <- format(origin, "%H:%M:%S")
  as.POSIXct(paste(.Date(target), clock), attr(origin, "tzone")[1L] %||% "", format = "%F %T")
}
