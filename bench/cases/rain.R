# Daily rain: two years, 30 years, and 30 years at each of ten stations.
input <- function(years) {
  record <- utils::tail(fastmarkov::fort_collins, 365 * min(years, 30))
  stations <- seq_len(max(1, years / 30))
  rain <- do.call(rbind, lapply(stations, function(i) replace(record, "station", paste0("s", i))))
  file <- tempfile(fileext = ".csv")
  utils::write.csv(rain, file, row.names = FALSE)
  generator <- fit_rain(rain)
  month <- as.POSIXlt(record$date)$mon + 1
  # A monthly chain of order 1 and gamma amounts, with no choice of model and no slow factor.
  fit <- function(rain) {
    wet <- rain$mm > 0
    month <- as.POSIXlt(rain$date)$mon + 1
    list(
      chance = tapply(wet[-1], list(wet[-length(wet)], month[-1]), mean),
      gamma = sapply(split(rain$mm[wet], month[wet]), function(x) {
        gap <- log(mean(x)) - mean(log(x))
        shape <- stats::uniroot(function(a) log(a) - digamma(a) - gap, c(0.01, 100))$root
        c(shape, mean(x) / shape)
      })
    )
  }
  model <- if (years > 2) fit(record)
  draw <- function(nsim) {
    mm <- matrix(0, nrow(record), nsim)
    wet <- logical(nsim)
    for (day in seq_along(month)) {
      wet <- stats::runif(nsim) < model$chance[wet + 1L, month[day]]
      law <- model$gamma[, month[day]]
      mm[day, wet] <- stats::rgamma(sum(wet), law[1], scale = law[2])
    }
    mm
  }
  measure <- function(mm) {
    spells <- rle(mm > 0)
    list(rowsum(cbind(mm, mm > 0), month), tapply(spells$lengths, spells$values, stats::quantile))
  }
  environment()
}

time_cases(
  "Rain",
  c(2, 30, 300),
  input,
  list(
    case(
      read_rain(file),
      data.table = data.table::fread(file),
      floor = list(readLines(file), data.table::fread(file))
    ),
    case(fit_chain(rain, state = mm > 0, id = station, time = date, season = "smooth"), R = {
      wet <- rain$mm > 0
      day <- as.POSIXlt(rain$date)$yday[-1] + 1
      n <- array(tabulate(day + 366 * wet[-1] + 732 * wet[-length(wet)], 1464), c(366, 2, 2))
      angle <- outer(2 * pi * 1:366 / 366, 1:2)
      lapply(asplit(n, 3), function(moves) {
        stats::glm.fit(cbind(1, cos(angle), sin(angle)), moves, family = stats::binomial())
      })
    }),
    case(wet_days(rain$mm), R = factor(rain$mm > 0, c(FALSE, TRUE), c("dry", "wet"))),
    case(
      fit_rain(rain, order = 1, amounts = "gamma", variation = FALSE),
      R = lapply(split(rain, rain$station), fit)
    ),
    case(simulate(generator, 20), R = draw(20 * length(stations))),
    case(validate_rain(generator, rain, 20), R = apply(draw(20 * length(stations)), 2, measure)),
    case(
      tidy(generator),
      R = do.call(rbind, lapply(stations, function(i) data.frame(t(model$gamma))))
    ),
    case(
      glance(generator),
      R = do.call(rbind, lapply(stations, function(i) data.frame(i, 1, 2, 3)))
    ),
    case(print(generator), R = print(data.frame(stations, 1, 2, 3))),
    case(summary(generator), R = stats::sd(colSums(draw(length(stations)))))
  )
)
