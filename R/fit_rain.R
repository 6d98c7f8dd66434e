#' Fit a daily rain generator
#'
#' Fits, for each station, a seasonal chain of wet and dry days, a law for wet-day amounts in each
#' season, and a slow random factor that makes some years wetter than others.
#'
#' @section Occurrence:
#' A [fit_chain()] schedule. Each season's wet-day rows get one extra day, shared out as in the
#' whole record, so that a month with few or no wet days still has a sound row. In a month that is
#' never dry, a dry day is followed by a wet one. Each season needs a week of known days.
#'
#' The default order is the best of 0 to 3 by BIC, and 0 only if that is also best with the seasons
#' pooled. A record with under 200 wet days gets order 0 too, if the best order would simulate 25%
#' more of them.
#'
#' @section Amounts:
#' The excess over `threshold` is gamma or a mixture of two exponentials, by maximum likelihood. A
#' season with under 30 wet days takes its shape from the neighbouring months too, and with under 5,
#' its mean. Dry days are simulated as 0, so rain at or below a positive `threshold` is left out.
#' The default family is the better by BIC, unless it alone makes the SD of annual totals 5% too
#' large and the other gives less.
#'
#' @section Year-to-year variation:
#' Daily models alone make years too alike. Amounts are therefore multiplied by a lognormal factor
#' of mean one, whose log is a monthly autoregression. It does not change which days are wet. Its
#' `spread` makes the variance of annual totals that of the record's usable years, and its
#' `persistence` comes nearest to their lag-one covariance. It is zero unless there are 8 such
#' years, and their variance is above the 80th percentile of what the daily model gives alone.
#' Amounts are fitted before it, so a `spread` of 0.5 or more makes the largest days too large.
#'
#' The usable years are the complete ones, if there are 20. Otherwise they are those with 80% of
#' their days, if these usually bring 80% of the rain. Their totals are scaled up by that share, and
#' the noise that this adds is allowed for.
#'
#' Stations are fitted and simulated independently: there is no correlation between them.
#'
#' @param data A data frame with `date`, `mm` and optionally `station`, as from [read_rain()].
#'   A day with no row is unknown, not dry. Of a 360-day calendar, drop the dates that do not exist.
#' @inheritParams wet_days
#' @param order The order of the chain. By default it is chosen by BIC: see Occurrence.
#' @param season `"month"`, `"quarter"`, `"none"`, or `"smooth"` (three harmonics, with monthly
#'   amounts).
#' @param amounts `"gamma"` or `"mixed_exponential"`. By default it is chosen by BIC: see Amounts.
#' @param variation Whether to fit the slow factor.
#' @return
#' * A `rain_generator`, for [simulate()][simulate.rain_generator] and [validate_rain()]. A
#'   station's chain is `$stations[[i]]$occurrence`.
#' * `tidy()` gives a row for each month: the `wet_days` in the whole record, and the law of their
#'   excess. That has the `mean` given, and is gamma with `shape` and `scale` or, with chance
#'   `1 - weight`, with `scale2`.
#' * `glance()` gives a row for each station, and `summary()` its simulated year.
#' @references Richardson, C. W. (1981). Stochastic simulation of daily precipitation, temperature,
#'   and solar radiation. *Water Resources Research* 17(1), 182-190. \doi{10.1029/WR017i001p00182}
#' @aliases rain_generator
#' @examples
#' generator <- fit_rain(fort_collins)
#' generator
#' tidy(generator)
#' @export
fit_rain <- function(
  data,
  threshold = 0,
  order = NULL,
  season = "month",
  amounts = NULL,
  variation = TRUE
) {
  check_given(missing(data), "data")
  settings <- list(
    threshold = check_number(threshold, "threshold"),
    order = if (!is.null(order)) check_whole(order, "order", max = 6),
    season = check_choice(season, "season", c("month", "quarter", "smooth", "none")),
    amounts = if (!is.null(amounts)) {
      check_choice(amounts, "amounts", c("gamma", "mixed_exponential"))
    },
    variation = check_flag(variation, "variation")
  )
  records <- station_records(data)
  stations <- lapply_with_progress(names(records), function(name) {
    at_station(name, fit_station(records[[name]], settings))
  })
  generator <- list(
    format = format_version,
    threshold = settings$threshold,
    stations = named(stations, names(records))
  )
  class(generator) <- "rain_generator"
  generator
}

# For each station, a `date`, `month` (counted from year 0) and `mm` for every day of its span,
# and the days `absent` after each row, if any are.
station_records <- function(data) {
  if (!is.data.frame(data) || !all(c("date", "mm") %in% names(data)) || nrow(data) == 0L) {
    abort("`data` must be a data frame with columns `date` and `mm`, as from `read_rain()`.")
  }
  if (length(unique(data[["sim"]])) > 1L) {
    abort("`data` has several realisations. Take one, or put `sim` in `station`.")
  }
  date <- tryCatch(
    read_time(check_columns(list(data$date), nrow(data), "date")[[1L]]),
    fastmarkov_error = function(e) abort(sub("^`time`", "`date`", conditionMessage(e)))
  )
  if (!is_calendar(date)) {
    abort("`date` must be dates, not plain numbers.")
  }
  station <- if (is.null(data[["station"]])) {
    for (name in names(data)[station_candidates(names(data))]) {
      # A column that differs in every row numbers the rows.
      if (!length(unique(data[[name]])) %in% c(1L, nrow(data))) {
        abort("Does ", quoted(name), " name stations? Rename it `station`, or leave it out.")
      }
    }
    rep("station", nrow(data))
  } else {
    value_labels(data$station)
  }
  check_complete(index_values(station)$codes, "station")
  huge <- which(check_amounts(data$mm, "mm") > most_daily_rain)[1L]
  if (!is.na(huge)) {
    abort(
      "`mm` is ",
      data$mm[huge],
      " in row ",
      big(huge),
      ", which is no day's rain. Make missing-value codes NA."
    )
  }
  rows <- one_row_a_day(list(station = station, day = local_days(date), mm = as.double(data$mm)))
  stations <- in_order_met(rows$station)
  lapply(split(seq_len(nrow(rows)), new_factor(stations$codes, stations$values)), function(own) {
    day <- .subset(rows$date, own)
    check_memory(60 * (day[length(day)] - day[1L]), "A record this long")
    days <- day[1L] + 0:(day[length(day)] - day[1L])
    list(
      date = .Date(days),
      month = cpp_civil_dates(days)$month,
      mm = replace(days * NA, day - day[1L] + 1, rows$mm[own]),
      absent = if (length(days) > length(day)) diff(day) - 1
    )
  })
}

at_station <- function(name, work) {
  placed <- function(condition) {
    paste0("At station ", quoted(name), ": ", trimws(conditionMessage(condition)))
  }
  withCallingHandlers(
    tryCatch(work, fastmarkov_error = function(e) abort(placed(e))),
    fastmarkov_message = function(note) {
      inform(placed(note))
      invokeRestart("muffleMessage")
    }
  )
}

fit_station <- function(record, settings) {
  wet <- wet_days(record$mm, settings$threshold)
  if (!all(tabulate(wet, 2L) >= 2L)) {
    abort("The record needs at least two wet days and two dry ones.")
  }
  check_dry_days_kept(record)
  shared <- list(
    start = record$date[1L],
    end = record$date[length(wet)],
    occurrence = fit_occurrence(wet, record$date, settings)
  )
  candidates <- lapply(fit_amounts(record, settings), function(amounts) c(shared, amounts))
  years <- if (settings$variation || length(candidates) > 1L) {
    record_years(record$mm * (record$mm > dry_limit(settings$threshold)), record$month)
  }
  station <- choose_family(candidates, years, settings$threshold)
  c(station, fit_variation(station, if (settings$variation) years, settings$threshold))
}

# A log of rainy days would be fitted as a climate where it nearly always rains.
check_dry_days_kept <- function(record) {
  # No gauge logs so little as rain, but a model's dry days have it.
  days <- tabulate(wet_days(record$mm, 0.04), 2L)
  skipped <- sum(record$absent[record$absent < 28])
  if (days[2L] > 3 * days[1L] && skipped > sum(days) / 2) {
    abort(
      "Most rows are wet and ",
      counted(skipped, "day"),
      " between them have no row. Add those rows, with 0 if they were dry or NA if unknown."
    )
  }
  blanks <- if (days[1L] == 0L) diff(which(!is.na(record$mm))) - 1
  if (sum(blanks[blanks < 28]) > sum(days) / 4) {
    abort("No amount is 0, and many between them are missing. If those days were dry, make them 0.")
  }
}
