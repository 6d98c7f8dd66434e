#' Simulate daily rain
#'
#' Draws realisations over real calendar dates, leap days included, on threads. A seed gives the
#' same rain at any thread count. The first day is drawn as if the chain had been running for a
#' year.
#'
#' @inheritParams simulate.markov_chain
#' @param object A generator from [fit_rain()].
#' @param nsim The number of realisations.
#' @param start,end The first and last dates, or months such as `"2030-12"`, both included.
#'   By default the earliest and latest of any station.
#' @return A data frame: `sim`, `station`, `date`, `mm`.
#' @examples
#' generator <- fit_rain(fort_collins)
#' rain <- simulate(generator, nsim = 2, seed = 1, start = "2030-01-01", end = "2039-12-31")
#' tapply(rain$mm, rain$sim, sum) / 10
#' @export
simulate.rain_generator <- function(object, nsim = 1, seed = NULL, start = NULL, end = NULL, ...) {
  check_no_dots(..., .hint = " The length is set by `start` and `end`.")
  stations <- check_generator(object, "object")$stations
  nsim <- check_whole(nsim, "nsim", min = 1, max = .Machine$integer.max)
  limit <- function(given, arg, pick) {
    read_date(given %||% pick(do.call(c, unname(lapply(stations, .subset2, arg)))), arg)
  }
  first <- local_days(limit(start, "start", min))
  end <- limit(end, "end", max)
  if (spelled_months(end) > 0) {
    end <- advance_time(end, spelled_months(end), "month") - 1
  }
  days <- local_days(end) - first + 1
  if (days < 1) {
    abort("`end` is before `start`. Give both: each defaults to the record's own.")
  }
  check_memory(nsim * days * (28 * length(stations) + 4), "This simulation")
  check_row_count(nsim * days * length(stations))
  date <- cpp_civil_dates(first + 0:(days - 1))
  occurrences <- function(i) {
    occurrence <- stations[[i]]$occurrence
    chains <- model_chains(occurrence)
    nodes <- cpp_draw_indices(settled_nodes(occurrence, chains, first), nsim)
    cpp_simulate(chains, rain_phases(occurrence, date), nodes, nsim, days - 1, NULL)$codes
  }
  columns <- with_seed(seed, {
    cpp_draw_rain(stations, occurrences, object$threshold, nsim, first, date$month)
  })
  station <- cpp_repeat_labels(names(stations), days, length(columns$mm))
  new_data_frame(list(sim = columns$sim, station = station, date = columns$date, mm = columns$mm))
}
