# The methods of a fitted generator.

check_generator <- function(generator, arg = "generator") {
  check_given(missing(generator), arg)
  if (!inherits(generator, "rain_generator")) {
    abort("`", arg, "` must come from `fit_rain()`, not ", describe(generator), ".")
  }
  check_intact(is.list(generator))
  cpp_check_format(generator$format)
  check_intact(
    is.list(generator$stations),
    length(names(generator$stations)) > 0L,
    is_one(generator$threshold, "double")
  )
  for (station in generator$stations) {
    check_intact(
      is.list(station),
      is.data.frame(station$amounts),
      all(lengths(unclass(station$amounts)) == 12L),
      is_within(unlist(.subset(station$amounts, -1L), use.names = FALSE), 0, Inf),
      identical(first_chain(station$occurrence)$states, c("dry", "wet")),
      all(vapply(station[c("start", "end", "spread", "persistence")], is_one, NA, "double")),
      is_string(station$family)
    )
  }
  generator
}

#' @export
glance.rain_generator <- function(x, ...) {
  stack_frames(
    lapply(check_generator(x, "x")$stations, function(station) {
      new_data_frame(c(
        station[c("start", "end")],
        order = first_chain(station$occurrence)$order,
        station[c("family", "spread", "persistence")]
      ))
    }),
    "station"
  )
}

#' @export
tidy.rain_generator <- function(x, ...) {
  stack_frames(lapply(check_generator(x, "x")$stations, .subset2, "amounts"), "station")
}

#' @export
print.rain_generator <- function(x, ...) {
  stations <- glance(x)
  cat(
    "<rain_generator> ",
    counted(nrow(stations), "station"),
    ", wet above ",
    x$threshold,
    " mm\n",
    sep = ""
  )
  print(new_summary(character(), stations))
  invisible(x)
}

#' @export
summary.rain_generator <- function(object, ...) {
  years <- lapply(check_generator(object, "object")$stations, function(station) {
    moments <- annual_moments(station, object$threshold)
    new_data_frame(list(
      wet_days = moments$wet_days,
      annual_mm = moments$mean,
      sd_daily_model = sqrt(moments$variance),
      sd = sqrt(moments$variance + slow_covariance(moments, station$spread, station$persistence))
    ))
  })
  new_summary(
    "The generator's year, and the SD of its total without and with the slow factor.",
    stack_frames(years, "station")
  )
}

#' @method autoplot rain_generator
#' @exportS3Method ggplot2::autoplot rain_generator
autoplot.rain_generator <- function(object, ...) {
  chains <- lapply(check_generator(object, "object")$stations, .subset2, "occurrence")
  ggplot2::autoplot(
    if (length(chains) == 1L) chains[[1L]] else new_markov_set(chains, names(chains)),
    ...
  )
}

#' @export
predict.rain_generator <- function(object, ...) {
  abort("A generator makes records with `simulate()`. Its chain is `$stations[[1]]$occurrence`.")
}

#' @export
augment.rain_generator <- function(x, ...) {
  predict.rain_generator(x)
}
