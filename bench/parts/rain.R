generator <- fit_rain(fastmarkov::fort_collins, amounts = "gamma")
dates <- as.Date("2001-01-01") + 0:364
month <- as.POSIXlt(dates)$mon + 1
to_wet <- vapply(
  generator$stations[[1]]$occurrence,
  function(chain) as.matrix(chain)[, "wet"],
  c(0, 0)
)
laws <- tidy(generator)
by_hand <- function(years = 1e4) {
  mm <- matrix(0, 365, years)
  wet <- logical(years)
  for (day in 1:365) {
    wet <- stats::runif(years) < to_wet[wet + 1L, month[day]]
    mm[day, wet] <- stats::rgamma(sum(wet), laws$shape[month[day]], scale = laws$scale[month[day]])
  }
  data.frame(
    sim = rep(seq_len(years), each = 365),
    station = "a",
    date = rep(dates, years),
    mm = as.vector(mm)
  )
}
compare(
  "10,000 station-years of rain",
  function() simulate(generator, 1e4, start = dates[1], end = dates[365]),
  list("base R, vectorised across years" = by_hand),
  5
)
compare(
  "Fit a generator to a century",
  function() fit_rain(fastmarkov::fort_collins),
  list("the budget" = 0.1),
  1
)
