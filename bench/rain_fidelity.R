# Rscript bench/rain_fidelity.R: the default generator against each record, as simulated / observed.
library(fastmarkov)
files <- Sys.glob(file.path(
  Sys.getenv("FASTMARKOV_TEST_DATA"),
  "rain",
  c("christchurch.csv", "new_york.csv", "ottawa.csv")
))
records <- rbind(if (length(files) > 0) suppressMessages(read_rain(files, "mm")), fort_collins)
generator <- fit_rain(records)
checks <- validate_rain(generator, records, nsim = 400, seed = 1)
checks$station <- factor(checks$station, unique(checks$station))

yearly <- checks[is.na(checks$month), ]
table <- tapply(
  sprintf("%.4g / %.4g", yearly$simulated, yearly$observed),
  list(factor(yearly$statistic, unique(yearly$statistic)), yearly$station),
  c
)
wet <- checks[checks$statistic == "wet days", ]
days <- c(31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
print(knitr::kable(rbind(
  table,
  "largest error in a month's wet fraction" = round(
    tapply(abs(wet$simulated - wet$observed) / days, wet$station, max),
    3
  ),
  "spread of the slow factor" = round(glance(generator)$spread, 2)
)))
