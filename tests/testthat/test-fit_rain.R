# Statistics by plain R, over the days and the complete years that a record has.
climate <- function(rain) {
  date <- as.POSIXlt(rain$date)
  totals <- tapply(rain$mm, date$year, sum)[table(date$year) >= 365]
  runs <- rle(ifelse(is.na(rain$mm), 2, rain$mm > 0))
  list(
    daily = mean(rain$mm, na.rm = TRUE),
    sd = stats::sd(totals, na.rm = TRUE),
    dry = mean(runs$lengths[runs$values == 0]),
    wet = tapply(rain$mm > 0, date$mon, mean, na.rm = TRUE)
  )
}

expect_like_record <- function(record) {
  generator <- fit_rain(record)
  runs <- split(simulate(generator, 20, seed = 1, start = "2001-01-01", end = "2150-12-31"), ~sim)
  simulated <- lapply(do.call(Map, c(cbind, lapply(runs, climate))), rowMeans)
  observed <- climate(record)
  expect_relative(simulated$daily, observed$daily, 0.02)
  expect_relative(simulated$sd, observed$sd, 0.1)
  expect_relative(simulated$dry, observed$dry, 0.05)
  testthat::expect_lt(max(abs(simulated$wet - observed$wet)), 0.02)
  expect_relative(summary(generator)$table$sd, simulated$sd, 0.04)
  glance(generator)$spread
}

test_that("the generator reproduces the shipped century", {
  expect_gt(expect_like_record(fort_collins), 0)
})

test_that("the slow factor is there only where the record calls for it", {
  spread <- function(file) expect_like_record(quietly(read_rain(real_data("rain", file), "mm")))
  expect_gt(spread("christchurch.csv"), 0)
  expect_equal(c(spread("new_york.csv"), spread("ottawa.csv")), c(0, 0))
})

test_that("amounts are recovered, and drawn from their law", {
  withr::local_seed(34)
  dates <- as.Date("1950-01-01") + 0:39999
  fit <- function(excess, ...) {
    fit_rain(
      data.frame(date = dates, mm = (1 + excess) * stats::rbinom(40000, 1, 0.5)),
      1,
      season = "none",
      variation = FALSE,
      ...
    )
  }
  excess <- function(generator) with(simulate(generator), mm[mm > 0] - 1)
  for (shape in c(0.6, 3)) {
    generator <- fit(stats::rgamma(40000, shape, scale = 5), amounts = "gamma")
    law <- tidy(generator)[1, ]
    expect_relative(c(law$shape, law$scale), c(shape, 5), 0.04)
    expect_gt(
      suppressWarnings(stats::ks.test(
        excess(generator),
        "pgamma",
        law$shape,
        scale = law$scale
      ))$p.value,
      0.001
    )
  }
  generator <- fit(
    stats::rexp(40000) * sample(c(1, 10), 40000, TRUE, c(0.3, 0.7)),
    amounts = "mixed_exponential"
  )
  expect_relative(unlist(tidy(generator)[1, c("weight", "scale", "scale2")]), c(0.3, 1, 10), 0.1)
  expect_equal(glance(generator)$order, 0)
})

test_that("a short desert record gives a sound model, beside another station", {
  desert <- transform(fort_collins[1:1461, ], station = "desert")
  desert$mm[as.POSIXlt(desert$date)$mon %in% 5:8] <- 0
  for (season in c("month", "smooth")) {
    generator <- fit_rain(rbind(desert, fort_collins[1:1461, ]), season = season)
    rain <- simulate(generator, 200, seed = 1, start = "2024-01-01", end = "2024-12-31")
    expect_equal(nrow(rain), 200 * 2 * 366)
    own <- rain[rain$station == "desert", ]
    expect_lt(mean(own$mm[as.POSIXlt(own$date)$mon == 6] > 0), 0.01)
    expect_relative(mean(own$mm), mean(desert$mm), 0.15)
    expect_identical(with_threads(1, simulate(generator, 200, 1, "2024-01-01", "2024-12-31")), rain)
  }
  expect_equal(glance(fit_rain(fort_collins[1:730, ]))$order, 1)
  expect_refusal(fit_rain(fort_collins[1:200, ]), "under a week")
})

test_that("spells are censored at gaps and ends, and the model gives their law", {
  spells <- quietly(spell_lengths(c("a", "b", "b", "a", "a", "b", NA, "b"), time = c(1:4, 6:9)))
  expect_equal(
    spells[c("start", "length", "censored")],
    data.frame(start = c(1, 2, 4, 6, 7, 9), length = c(1, 2, 1, 1, 1, 1), censored = 1:6 != 2)
  )
  expect_equal(spell_distribution(toy(), "dry", 5)$probability, stats::dgeom(0:4, 0.1))
  passing <- markov_chain(by_rows(0.5, 0.25, 0.25, 0, 1, 0, 0, 0, 1))
  expect_equal(spell_distribution(passing, max_length = 3)$probability, c(0.5^(1:3), rep(0, 6)))
  expect_equal(
    spell_distribution(quietly(fit_chain(c("a", "a", "b"))), max_length = 2)$probability,
    c(0.5, 0.25, NA, NA)
  )
  generator <- fit_rain(fort_collins, order = 2)
  drawn <- spell_lengths(wet_days(
    simulate(generator, seed = 1, start = "2001-01-01", end = "3999-12-31")$mm
  ))
  wet <- drawn$length[drawn$state == "wet"]
  expect_equal(
    spell_distribution(generator, "wet", 5)$probability,
    tabulate(wet, 5) / length(wet),
    tolerance = 0.02
  )
})

test_that("validation reports the record's own statistics", {
  record <- fort_collins[1:3652, ]
  checks <- validate_rain(fit_rain(record), record, nsim = 30, seed = 1)
  observed <- stats::setNames(checks$observed, checks$statistic)
  expect_equal(
    unname(observed[c("annual total, SD (mm)", "largest day (mm)")]),
    c(climate(record)$sd, max(record$mm))
  )
  expect_equal(observed[[1]], 31 * climate(record)$wet[[1]])
  expect_gt(mean(checks$inside), 0.8)
  withr::local_pdf(NULL)
  expect_silent(plot(checks))
})

test_that("a year with many missing days says nothing of the annual variance", {
  rain <- fort_collins[fort_collins$date < "1930-01-01", ]
  spread <- function(rain) glance(fit_rain(rain, order = 1, amounts = "gamma"))$spread
  # Taken as dry, five lost years would raise the spread by far more.
  lost <- rain$date >= "1910-01-01" & rain$date < "1915-01-01"
  expect_relative(spread(rain[!lost, ]), spread(rain), 0.2)
})

test_that("scattered missing days keep the variation between years", {
  spread <- function(rain) glance(fit_rain(rain, order = 1, amounts = "gamma"))$spread
  holed <- fort_collins
  holed$mm[withr::with_seed(1, runif(nrow(holed))) < 0.1] <- NA
  expect_relative(spread(holed), spread(fort_collins), 0.25)
})

test_that("years left out do not shorten the memory of the slow factor", {
  generator <- fit_rain(fort_collins, order = 1, amounts = "gamma")
  generator$stations[[1]][c("spread", "persistence")] <- list(0.3, 0.93)
  rain <- simulate(generator, seed = 1, start = "2001-01-01", end = "3000-12-31")[c("date", "mm")]
  rain$mm[withr::with_seed(1, sample(nrow(rain), 700))] <- NA
  expect_gte(glance(fit_rain(rain, order = 1, amounts = "gamma"))$persistence, 0.9)
})

test_that("a blank station is refused", {
  rain <- fort_collins[1:800, ]
  rain$station <- replace(rep("s", 800), 3, "")
  expect_refusal(fit_rain(rain), "`station` is missing in row 3")
})

test_that("a log that leaves out its dry days is refused", {
  kept <- fort_collins$mm > 0 | format(fort_collins$date, "%d") == "01"
  expect_refusal(fit_rain(fort_collins[kept, ]), "have no row")
})

test_that("the report names the stations that there are", {
  skip_if_not_installed("knitr")
  template <- system.file("rmarkdown/templates/rain-report/skeleton", package = "fastmarkov")
  code <- withr::local_tempfile()
  knitr::purl(file.path(template, "skeleton.Rmd"), code, quiet = TRUE, documentation = 0)
  steps <- parse(code)
  withr::local_preserve_seed()
  withr::defer(knitr::opts_chunk$restore())
  report <- new.env()
  eval(steps[1], report)
  report$params$station <- "Kew"
  expect_error(eval(steps[-1], report), fort_collins$station[1], fixed = TRUE)
})

test_that("records that would give a false climate are refused", {
  days <- fort_collins[1:7300, c("date", "mm")]
  expect_refusal(fit_rain(days[days$mm > 0, ], threshold = 1), "have no row")
  expect_refusal(fit_rain(transform(days, mm = replace(mm, mm == 0, NA)), 1), "make them 0")
  month <- as.POSIXlt(days$date)$mon + 1
  expect_refusal(fit_rain(days[month != 5 | days$date == "1905-05-01", ]), "\"quarter\"")
  expect_refusal(fit_rain(days[month > 3, ]), "\"none\"")
  expect_refusal(fit_rain(data.frame(date = "1981-02-29", mm = 0)), "`date` has")
})

test_that("a few spells among gaps do not multiply a desert's rain", {
  mm <- numeric(1095)
  mm[c(32:37, 397:400, 763:764)] <- 5
  mm[c(38, 401, 765)] <- NA
  record <- data.frame(date = as.Date("2001-01-01") + 0:1094, mm)
  expect_message(generator <- fit_rain(record), "Order 0 is used")
  expect_equal(summary(generator)$table$wet_days, 4, tolerance = 0.05)
  record$mm[which(mm > 0)[-c(6, 10, 12)]] <- 0
  expect_refusal(fit_rain(record, order = 1, season = "smooth"), "`order = 0`")
})

test_that("drizzle with gaps is fitted, and so is a winter with no long stretches", {
  days <- fort_collins[1:7300, c("date", "mm")]
  weekday <- as.POSIXlt(days$date)$wday
  drizzly <- transform(days, mm = replace(mm + 0.001, weekday < 2, NA))
  expect_s3_class(fit_rain(drizzly, threshold = 1), "rain_generator")
  days$mm[as.POSIXlt(days$date)$mon < 3 & weekday > 2] <- NA
  generator <- fit_rain(days, order = 3, season = "smooth")
  rain <- simulate(generator, 50, seed = 1, start = "2030-02", end = "2030-02")
  expect_true(all(tapply(rain$mm > 0, rain$sim, mean) < 0.8) && mean(rain$mm > 0) > 0.1)
})

test_that("a monsoon that is never dry begins on time", {
  date <- as.Date("2001-01-01") + 0:1094
  monsoon <- format(date, "%m-%d") >= "05-31" & format(date, "%m-%d") <= "08-31"
  withr::local_seed(1)
  record <- data.frame(date, mm = (monsoon | runif(1095) < 0.03) * rexp(1095))
  for (order in 1:2) {
    rain <- simulate(fit_rain(record, order = order), 200, start = "2030-06", end = "2030-06")
    expect_equal(nrow(rain), 200 * 30)
    expect_gt(mean(rain$mm > 0), 0.97)
  }
})

test_that("an amount that only rounding puts over the threshold is dry", {
  expect_equal(as.character(wet_days(c(3 * 0.1, 0.3 + 1e-8, 0.3001), 0.3)), c("dry", "dry", "wet"))
  tenths <- round(10 * fort_collins$mm[1:7300])
  fit <- function(mm) tidy(fit_rain(data.frame(date = fort_collins$date[1:7300], mm), 0.3))
  expect_equal(fit(tenths * 0.1), fit(tenths / 10), tolerance = 1e-6)
})

test_that("the slow factor stretches only the rain above the threshold", {
  generator <- fit_rain(fort_collins, threshold = 10)
  years <- simulate(generator, 5000, seed = 1, start = "2001-01-01", end = "2001-12-31")
  expect_relative(summary(generator)$table$sd, stats::sd(rowsum(years$mm, years$sim)), 0.025)
})

test_that("the first day is as wet as any, even where spells last for weeks", {
  slow <- markov_chain(rbind(c(0.99, 0.01), c(0.01, 0.99)), c("dry", "wet"))
  wet <- simulate(slow, seed = 1, steps = 19999)[[1]] == "wet"
  record <- data.frame(date = as.Date("1950-01-01") + 1:20000, mm = wet * rep(1:8, 2500))
  generator <- quietly(fit_rain(record, order = 1, season = "none"))
  first <- simulate(generator, 1e4, seed = 1, start = "2030-01-01", end = "2030-01-01")
  expect_lt(abs(mean(first$mm > 0) - mean(wet)), 0.02)
})
