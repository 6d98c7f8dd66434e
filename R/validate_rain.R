#' Check a rain generator against a record
#'
#' Simulates the record's dates many times, with the same days missing, and sets each observed
#' statistic beside its simulated range. `plot()` draws the table.
#'
#' The statistics are the wet days and the total of each month; the mean, 99th percentile and
#' longest of dry and of wet spells, censored ones left out; mean daily rain; the mean and SD of
#' annual totals; and the mean and largest of the annual maxima. Annual ones use the years that
#' [fit_rain()] does.
#'
#' Even a perfect model leaves about `1 - level` of the rows outside. The monthly rows and the SD
#' were fitted, so the spells' tails and the maxima are the harder test. With a positive
#' `threshold`, the observed totals include the rain at or below it, which is never simulated.
#'
#' @param generator A generator from [fit_rain()].
#' @param data The record, as for [fit_rain()]. It need not be the one that was fitted.
#' @param nsim The number of simulated records.
#' @param level The share of simulated values in the range.
#' @inheritParams simulate.markov_chain
#' @return A data frame of class `rain_validation`: `station`, `statistic`, `month`, `observed`,
#'   `simulated` (the mean), `low`, `high`, and whether the observed value is `inside`.
#'   `autoplot()` gives a ggplot of one station's rows.
#' @examples
#' decades <- fort_collins[fort_collins$date >= "1970-01-01", ]
#' checks <- validate_rain(fit_rain(decades), decades, nsim = 40, seed = 1)
#' checks[is.na(checks$month), ]
#' @order 1
#' @export
validate_rain <- function(generator, data, nsim = 200, level = 0.95, seed = NULL) {
  check_generator(generator)
  check_given(missing(data), "data")
  nsim <- check_whole(nsim, "nsim", min = 2, max = 1e6)
  tail <- (1 - check_level(level)) / 2
  records <- station_records(data)
  if (is.null(data[["station"]])) {
    if (length(generator$stations) > 1L) {
      abort("`generator` has several stations, so `data` needs a column `station`.")
    }
    names(records) <- names(generator$stations)
  }
  absent <- setdiff(names(records), names(generator$stations))
  if (length(absent) > 0L) {
    abort("`generator` has no station ", quoted(absent), ".")
  }
  tables <- with_seed(
    seed,
    Map(
      function(record, name) {
        generator$stations <- generator$stations[name]
        measure <- rain_measurer(record, generator$threshold)
        draws <- do.call(
          cbind,
          lapply_with_progress(batch_sizes(nsim, length(record$mm)), function(size) {
            mm <- simulate(
              generator,
              size,
              start = record$date[1L],
              end = record$date[length(record$mm)]
            )$mm
            do.call(cbind, lapply(cpp_columns(mm, size, FALSE, NULL), measure))
          })
        )
        observed <- measure(record$mm)
        range <- cpp_row_spreads(draws, tail)
        new_data_frame(list(
          statistic = rain_statistics,
          month = c(month.abb, month.abb, rep(NA, length(observed) - 24L)),
          observed = observed,
          simulated = rowMeans(draws, na.rm = TRUE),
          low = range$low,
          high = range$high,
          inside = observed >= range$low & observed <= range$high
        ))
      },
      records,
      names(records)
    )
  )
  table <- stack_frames(tables, "station")
  class(table) <- c("rain_validation", class(table))
  table
}

rain_statistics <- c(
  rep(c("wet days", "total (mm)"), each = 12L),
  paste0(rep(c("dry", "wet"), each = 3L), " spell, ", c("mean", "99th percentile", "longest")),
  "daily mean (mm)",
  "annual total, mean (mm)",
  "annual total, SD (mm)",
  "annual maximum, mean (mm)",
  "largest day (mm)"
)

# A function from daily amounts on the record's dates to its `rain_statistics`.
rain_measurer <- function(record, threshold) {
  unknown <- which(is.na(record$mm))
  years <- record_years(record$mm, record$month)
  months <- record$month %% 12L + 1L
  by_month <- function(x) sum_by(x, months, 12L)
  scale <- replace(leap_months, 2L, 28.25) / by_month(!is.na(record$mm))
  year_days <- split(seq_along(years$year), years$year)[years$usable]
  function(mm) {
    if (length(unknown) > 0L) {
      mm[unknown] <- 0
    }
    wet <- mm > dry_limit(threshold)
    spells <- cpp_spells(list(
      codes = replace(wet + 1L, unknown, NA),
      ends = as.double(length(mm)),
      states = c("dry", "wet")
    ))
    tails <- function(state) {
      x <- spells$length[spells$state == state & !spells$censored]
      c(mean(x), stats::quantile(x, c(0.99, 1), names = FALSE))
    }
    totals <- (sum_by(mm, years$year, length(years$share)) / years$share)[years$usable]
    maxima <- vapply(year_days, function(days) max(mm[days]), 0)
    c(
      scale * by_month(wet),
      scale * by_month(mm),
      tails(1L),
      tails(2L),
      sum(mm) / (length(mm) - length(unknown)),
      mean(totals),
      stats::sd(totals),
      mean(maxima),
      max(mm)
    )
  }
}
