transitions <- function(time, ..., x = rep("a", length(time))) {
  sum(as.matrix(quietly(count_transitions(x, time = time, ...))))
}

test_that("gaps break transitions and are reported once", {
  day <- as.Date("2021-12-30") + c(0:3, 7:9)
  expect_message(count_transitions(rep("a", 7), time = day), "1 gap")
  for (time in list(
    day,
    format(day),
    as.numeric(format(day, "%Y%m%d")),
    factor(day),
    as.POSIXct(day)
  )) {
    expect_equal(transitions(rev(time)), 5)
  }
  expect_equal(transitions(day, lag = 2), 3)
  expect_equal(dim(as.matrix(quietly(as_state_sequences(rep("a", 7), time = day)))), c(1, 10))
})

test_that("calendar steps are inferred", {
  days <- as.Date("2024-01-01") + 0:27
  business <- days[as.POSIXlt(days)$wday %in% 1:5]
  expect_equal(transitions(business), 19)
  expect_equal(transitions(business, step = "day"), 16)
  for (by in c("week", "month", "quarter", "year")) {
    expect_equal(transitions(seq(as.Date("2020-01-01"), by = by, length.out = 14) - 1), 13)
  }
  expect_equal(transitions(c("2023-12", "2024-01")), 1)
  expect_equal(
    transitions(
      c("2024-01-01T10:30:00-01:30", "2024-01-01 14:00+01", "2024-01-01 14:00"),
      step = 3600
    ),
    2
  )
  expect_equal(transitions(c("2024-01-01T10:00:00Z", "2024-01-01T11:00:00Z")), 1)
  mornings <- as.POSIXct(paste(as.Date("2024-03-01") + 0:299, "00:30"), tz = "Europe/London")
  expect_equal(transitions(mornings), 299)
  expect_equal(transitions(mornings[1] + 3600 * 0:1000), 1000)
})

test_that("uneven times need a step", {
  expect_refusal(transitions(c(1, 2, 5, 11, 30)), "\"any\"")
  expect_refusal(transitions(c(10, 20, 30, 31, 40, 50)), "step =")
  expect_equal(transitions(c(1, 2, 5, 11, 30), step = "any"), 4)
  expect_refusal(transitions(c("01/02/2024", "02/02/2024")), "01/02/2024")
  expect_refusal(transitions(c(1, NA)), "row 2")
  expect_refusal(transitions(as.Date("2024-01-05") + 0:1, step = "weekday"), "2024-01-06")
})

test_that("repeats count once and conflicts are errors", {
  expect_message(
    counts <- count_transitions(c("a", NA, "b", "b", "a"), time = c(1, 2, 2, 2, 3)),
    "2 repeated"
  )
  expect_cells(counts, 0, 1, 1, 0)
  expect_refusal(transitions(c(1, 2, 2), x = c("a", "a", "b")), "two states")
  expect_refusal(transitions(c(1, 2, 2), by = c(1, 1, 2)), "`by`")
})

test_that("events keep every row, in order, and split into sessions", {
  log <- data.frame(
    user = "u",
    stamp = c(5, 1, 1, 100),
    serial = c(1, 9, 2, 1),
    page = c("c", "b", "a", "d")
  )
  pages <- function(...) lapply(as_state_sequences(log, state = page, id = user, ...), as.character)
  expect_equal(pages(time = stamp, step = "any"), list(u = c("b", "a", "c", "d")))
  expect_equal(
    pages(time = c(stamp, serial), max_gap = 30),
    list("u/1" = c("a", "b", "c"), "u/2" = "d")
  )
})

test_that("a long shuffled series is put in order", {
  withr::local_seed(2)
  x <- sample(3, 2e5, TRUE)
  shuffle <- sample(2e5)
  expect_equal(
    count_transitions(x[shuffle], time = shuffle - 1000.5),
    count_transitions(x, time = seq_along(x))
  )
})

test_that("ISO text is read as R reads it", {
  withr::local_seed(5)
  read <- function(text) {
    as.data.frame(as_state_sequences(seq_along(text), time = text, step = "any"))$time
  }
  times <- .POSIXct(sort(round(stats::runif(500, -4e9, 8e9))), "UTC")
  expect_equal(read(format(times, "%Y-%m-%dT%H:%M:%SZ")), times)
  local <- read(factor(format(times + 19800, "%Y/%m/%d %H:%M:%S +05:30")))
  expect_equal(as.double(local), as.double(times))
  expect_equal(format(local, "%F %R"), format(times + 19800, "%F %R"))
  expect_equal(read(format(times, " %Y-%m-%d")), as.Date(times))
  expect_equal(
    quietly(read(c("2024-2-9", "2024-02-09 7:05 UTC", "2024-02-09 07:05:01.25-01"))),
    as.POSIXct("2024-02-09", "UTC") + c(0, 25500, 29101.25)
  )
  expect_equal(read(c("2023-12", "2024-01")), as.Date(c("2023-12-01", "2024-01-01")))
  for (text in c("2023-02-29", "2024-01", "2024-01-01 25:00", "2024-01-01 10:00 CET", "1/2/2024")) {
    expect_refusal(read(c("2020-01-01", text)), text)
  }
  expect_refusal(read(c("2020-01-01", "")), "missing in row 2")
})

test_that("journeys are not cut short by a guessed step", {
  clicks <- data.frame(
    user = c(1, 1, 1, 2, 2, 3, 3),
    page = c("ad", "mail", "buy", "ad", "mail", "ad", "buy"),
    day = as.Date("2024-01-01") + c(0, 1, 5, 0, 1, 0, 1)
  )
  fit <- function(...) {
    fit_chain(
      clicks,
      state = page,
      id = user,
      time = day,
      start = "in",
      end = "lost",
      absorbing = "buy",
      ...
    )
  }
  expect_refusal(fit(), "1 journey reaches")
  expect_equal(hitting_probability(fit(step = "any"), "buy")[["in"]], 2 / 3)
  expect_equal(nobs(quietly(fit(step = "day"))), 7)

  journeys <- function(x) quietly(fit_chain(x, start = "in", end = "lost", absorbing = "buy"))
  read <- function(f, rows, ...) {
    quietly(f(clicks[rows, ], state = page, id = user, time = day, ...))
  }
  expect_refusal(journeys(read(count_transitions, 4:7) + read(count_transitions, 1:3)), "1 journey")
  expect_refusal(
    journeys(c(read(as_state_sequences, 4:7), read(as_state_sequences, 1:3))[-1]),
    "1 j"
  )
  expect_equal(nobs(journeys(read(count_transitions, 1:7, step = "day"))), 7)
})

test_that("a date counts as its day, whether stored whole, as an integer or with a fraction", {
  withr::local_seed(4)
  days <- -400:400
  state <- sample(c("a", "b"), length(days), TRUE)
  month <- month.abb[as.POSIXlt(.Date(days))$mon + 1]
  for (time in list(days, days + 0, days + stats::runif(length(days), 0, 0.9))) {
    counts <- count_transitions(state, time = .Date(time), step = "day", season = "month")
    for (name in month.abb) {
      into <- setdiff(which(month == name), 1)
      expected <- table(state[into - 1], state[into])
      expect_equal(as.vector(as.matrix(counts[[name]])), as.vector(expected))
    }
  }
})

test_that("close times fall on the local days that R gives, across changes of clock", {
  set.seed(34)
  for (zone in c("Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia")) {
    time <- .POSIXct(1.31e9 + 900.5 * 1:30000, zone)
    x <- sample(2, 30000, TRUE)
    found <- summary(count_transitions(x, time = time, step = "any", season = "smooth"))$table
    days <- table(factor(format(time[-1], "%m-%d"), found$season))
    expect_equal(found$n, as.vector(days))
  }
})

test_that("waves several months or years apart are one step, and a missed wave is a gap", {
  for (by in c("2 months", "6 months", "2 years", "3 years", "5 years")) {
    waves <- seq(as.Date("2001-01-01"), by = by, length.out = 9)
    for (step in list(NULL, by)) {
      read <- quietly(as_state_sequences(rep(1:2, 4), time = waves[-4], step = step))
      expect_equal(nobs(fit_chain(read)), 6)
      expect_equal(as.data.frame(fill_gaps(markov_chain(diag(0, 2) + 0.5), read))$time, waves)
    }
  }
  visits <- as.POSIXct(paste(as.Date("2024-01-01") + 14 * 0:25, "09:00"), "Europe/Paris")
  expect_equal(nobs(fit_chain(rep(1:2, 13), time = visits)), 25)
  # Nine weeks is not two months.
  expect_equal(nobs(fit_chain(rep(1:2, 20), time = as.Date("2001-01-01") + 63 * 1:40)), 39)
  expect_refusal(count_transitions(1:2, time = waves[1:2], step = "2 moons"), "6 months")
})

test_that("numbers that spell months run on from December to January", {
  months <- 100 * rep(2015:2016, each = 12) + 1:12
  expect_equal(nobs(fit_chain(rep(1:2, 12), time = months)), 23)
  expect_equal(nobs(fit_chain(rep(1:2, 4), time = months[3 * 1:8])), 7)
  expect_identical(as_state_sequences(1:200, time = 200001:200200)$time, 200001:200200)
  expect_identical(as_state_sequences(1:2, time = c(200001.25, 200002.25))$step, 1)
})

test_that("steps and pauses of spelled months are in months", {
  months <- 100 * rep(2015:2016, each = 12) + 1:12
  x <- rep(1:2, 12)
  expect_equal(nobs(fit_chain(x, time = months, step = 1)), 23)
  expect_equal(nobs(fit_chain(x[1:8], time = months[3 * 1:8], step = 3)), 7)
  expect_equal(nobs(fit_chain(x[1:20], time = 200001 + 100 * 0:19, step = 100)), 19)
  kept <- -c(3, 11:13)
  expect_equal(lengths(as_state_sequences(x[kept], time = months[kept], max_gap = 2)), c(9, 11))
  expect_length(as_state_sequences(x[kept], time = months[kept], max_gap = 4), 1)
  text <- sub("(....)", "\\1-", months)
  for (time in list(text, factor(text), I(months), stats::ts(months))) {
    expect_equal(nobs(fit_chain(x, time = time, max_gap = 1)), 23)
  }
  expect_refusal(fit_chain(x, time = months, step = 0.5), "step")
  years <- lapply(list(1:12, 13:24), function(at) as_state_sequences(x[at], time = months[at]))
  expect_equal(nobs(fit_chain(c(years[[1]], years[[2]]))), 22)
  expect_equal(nobs(fit_chain(x[1:5], time = months[1:5], step = "month")), 4)
})

test_that("text with offsets keeps the day that was written", {
  withr::local_seed(1)
  days <- as.Date("2023-01-02") + 0:600
  x <- sample(c("a", "b"), length(days), TRUE)
  count <- function(time, keep = TRUE) {
    as.data.frame(expect_silent(count_transitions(x[keep], time = time[keep], season = "month")))
  }
  for (zone in c(
    "Europe/Berlin",
    "Europe/London",
    "Asia/Kolkata",
    "Asia/Tokyo",
    "America/Denver"
  )) {
    text <- format(as.POSIXct(format(days), zone), "%Y-%m-%dT%H:%M:%S%z")
    expect_equal(count(text), count(days))
    weekdays <- format(days, "%u") < "6"
    expect_equal(count(factor(text), weekdays), count(days, weekdays))
  }
  autumn <- as.POSIXct("2023-10-29", "Europe/Berlin") + 3600 * 0:5
  expect_equal(nobs(fit_chain(x[1:6], time = format(autumn, "%F %T%z"))), 5)
  abroad <- c("2024-01-01 12:00+01:00", "2024-01-01 12:00-05:00", "2024-01-01 12:30+01:00")
  expect_message(paths <- as_state_sequences(1:3, time = abroad, step = "any"), "UTC")
  expect_equal(as.character(paths), c("1", "3", "2"))
})

test_that("ordered times have gaps if their levels are numbers or dates", {
  x <- c("a", "b", "a", "a", "b", "b")
  n <- function(time) nobs(quietly(fit_chain(x, time = time)))
  expect_equal(n(ordered(c(2018:2020, 2023:2025))), 4)
  expect_equal(n(ordered(as.Date("2020-01-01") + c(0:2, 9:11))), 4)
  expect_equal(n(ordered(month.abb[1:6], month.abb)), 5)
  months <- paste0("2020.", 7:12)
  expect_equal(n(ordered(months, months)), 5)
  expect_refusal(count_transitions(1:12, time = paste0("2020.", 1:12), step = "any"), "2020.10")
})

test_that("new data are read in the step of the fit", {
  x <- rep(c("a", "b"), 10)
  hour <- as.POSIXct("2024-01-01", "UTC") + 3600 * 1:20
  for (time in list(2001:2020, 5 * 1:20, hour, as.Date("2024-01-01") + 1:20)) {
    fit <- fit_chain(x, time = time)
    sparse <- time[c(1, 3, 5)]
    expect_equal(as.character(quietly(fill_gaps(fit, rep("a", 3), time = sparse))), x[1:5])
    expect_refusal(quietly(test_fit(rep("a", 3), fit, time = sparse)), "no transitions")
    expect_refusal(quietly(log_probability(fit, rep("a", 3), time = sparse)), "nothing to score")
    expect_refusal(
      count_transitions(x, time = time) + count_transitions(1:3, time = sparse),
      "step"
    )
  }
  fit <- fit_chain(x, time = 5 * 1:20)
  expect_refusal(log_probability(fit, rep("a", 3), time = 1:3), "step =")
  expect_equal(log_probability(fit, rep("a", 3), time = 1:3, step = 1), -Inf)
  expect_refusal(quietly(fill_gaps(fit, rep("a", 3), time = 1:3, step = 5)), "step =")
  fit <- fit_chain(x, time = as.Date("2024-01-01") + 14 * 1:20)
  expect_refusal(log_probability(fit, x, time = as.Date("2024-01-01") + 1:20), "step =")
})

test_that("counts add if their steps are as long, however they are spelled", {
  x <- rep(c("a", "b"), 4)
  total <- function(time, ...) {
    parts <- lapply(list(...), function(step) count_transitions(x, time = time, step = step))
    sum(as.matrix(Reduce(`+`, parts)))
  }
  day <- as.Date("2024-01-01")
  clock <- as.POSIXct("2024-01-01", "UTC")
  expect_equal(total(seq(day, by = "quarter", length.out = 8), "quarter", "3 months"), 14)
  expect_equal(total(seq(day, by = "year", length.out = 8), "year", "12 months"), 14)
  expect_equal(total(day + 14 * 1:8, NULL, "2 weeks", 14), 21)
  expect_equal(total(clock + 1:8 / 10, NULL, 0.1), 14)
  expect_refusal(
    count_transitions(x, time = day + 1:8) + count_transitions(x, time = clock + 3600 * 1:8),
    "step"
  )
  lone <- count_transitions(x, id = 1:8, time = 1:8)
  expect_equal(sum(as.matrix(lone + count_transitions(x, time = 5 * 1:8))), 7)
})

test_that("quarters are read as text, and asked about as numbers", {
  x <- rep(c("A", "B"), each = 4)
  year <- rep(2018:2019, each = 4)
  for (time in list(paste0(year, "Q", 1:4), paste0("Q", 1:4, " ", year))) {
    expect_equal(as.matrix(count_transitions(x, time = time)), as.matrix(count_transitions(x)))
    expect_message(count_transitions(x[-5], time = ordered(time, time)[-5]), "one quarter")
    expect_equal(sum(as.matrix(count_transitions(x, time = ordered(time, time), step = 1))), 7)
    expect_equal(sum(as.matrix(count_transitions(x[-5], time = time[-5], max_gap = 1))), 5)
  }
  for (time in list(100 * year + 1:4, 10 * year + 1:4, year + 1:4 / 10)) {
    expect_refusal(count_transitions(x, time = time), "may be years and quarters")
    expect_refusal(count_transitions(x, time = time, step = "quarter"), "2018Q4")
  }
  expect_message(count_transitions(x, time = 100 * year + 1:4, step = "month"), "1 gap")
  expect_message(count_transitions(x, time = c(2010, 2012:2018), step = "year"), "1 gap")
})

test_that("a fit reads new data in the sessions that it was made with", {
  clicks <- data.frame(
    user = rep(c("u", "v"), c(6, 3)),
    at = .POSIXct(c(0, 10, 20, 5000, 5010, 9000, 0, 10, 20), "UTC"),
    page = c("a", "b", "a", "a", "a", "b", "b", "b", "a")
  )
  read <- function(f, ...) f(..., state = page, id = user, time = at)
  counts <- read(count_transitions, clicks, max_gap = 1800)
  more <- counts + count_transitions(c("c", "c"))
  for (fit in list(fit_chain(counts), fit_chain(more))) {
    scores <- read(log_probability, fit, clicks)
    expect_equal(
      scores,
      c(`u/1` = log(1 / 2 * 2 / 3), `u/2` = log(1 / 2), `u/3` = 0, `v/1` = log(2 / 9))
    )
  }
  fit <- fit_chain(counts)
  expect_named(read(log_probability, fit, clicks, max_gap = Inf), c("u/1", "v/1"))
  expect_equal(unname(read(test_fit, clicks, fit, simulate = FALSE)$statistic), 0)

  # The last session of u is the one page b, so a is not part of its history.
  second <- read(fit_chain, clicks, max_gap = 1800, order = 2, prior = 1)
  ahead <- read(predict, second, clicks)
  expect_equal(ahead$id, c("u", "v"))
  expect_equal(ahead$a, predict(second, list("b", c("b", "a")))$a)
  expect_false(isTRUE(all.equal(ahead$a[1], predict(second, c("a", "b"))$a)))
})

test_that("a fit's sessions hold on another clock, beside its step, and through sequences", {
  visits <- data.frame(
    at = .Date(c(1:4, 6:8, 50:53)),
    page = c("a", "b", "a", "a", "b", "b", "a", "a", "b", "a", "b")
  )
  read <- function(f, ...) quietly(f(..., state = page, time = at))
  fit <- read(fit_chain, visits, step = "day", max_gap = 10)
  scores <- read(log_probability, fit, visits)
  expect_equal(sum(scores), as.double(logLik(fit)))
  expect_length(scores, 2)
  expect_equal(read(log_probability, fit, visits, max_gap = 10), scores)
  stamps <- transform(visits, at = .POSIXct(86400 * as.double(at), "UTC"))
  expect_equal(read(log_probability, fit, stamps), scores)
  hours <- fit_chain(visits$page, time = as.difftime(1:11, units = "hours"), max_gap = 1)
  expect_length(
    log_probability(hours, visits$page, time = as.difftime(60 * 1:11, units = "mins")),
    1
  )
  expect_refusal(read(log_probability, fit, transform(visits, at = as.double(at))), "max_gap")
  sequences <- read(as_state_sequences, visits, step = "day", max_gap = 10)
  expect_equal(read(log_probability, fit_chain(sequences), visits), scores)
  expect_equal(nrow(predict(fit, sequences)), 2)
})

test_that("`max_gap` means events where the fit's step does not apply", {
  fit <- fit_chain(c("a", "b", "a", "a", "b"), time = 1:5)
  x <- c("a", "b", "a", "b")
  scores <- log_probability(fit, x, time = .POSIXct(c(0, 10, 20, 50), "UTC"), max_gap = 100)
  expect_equal(unname(scores), 2 * log(2 / 3))
})

test_that("durations take steps of days and weeks", {
  since <- as.difftime(c(7, 14, 21, 35), units = "days")
  counts <- quietly(count_transitions(c("a", "b", "a", "b"), time = since, step = "week"))
  expect_equal(sum(as.matrix(counts)), 2)
})

test_that("a sum of seasons takes its step from the data, whichever chunk comes first", {
  withr::local_seed(6)
  rows <- function(time) data.frame(time, state = sample(c("a", "b"), length(time), TRUE))
  count <- function(data, ...) {
    count_transitions(data, state = state, time = time, season = "month", ...)
  }
  dates <- function(fit) as.data.frame(simulate(fit, steps = 9))$time
  months <- rows(seq(as.Date("2000-01-01"), by = "month", length.out = 400))
  for (small in list(months[1, ], months[0, ])) {
    expect_equal(dates(fit_chain(count(small) + count(months))), months$time[1:10])
  }
  expect_equal(
    dates(fit_chain(count(months[0, ], step = "month") + count(months))),
    months$time[1:10]
  )
  set <- fit_chain(
    count(months[1, ], by = rep("x", 1) == "x") + count(months, by = rep(FALSE, 400)),
    prior = 1
  )
  expect_equal(dates(set[["TRUE"]]), months$time[1:10])

  days <- as.Date("2020-01-01") + 0:999
  working <- rows(days[!format(days, "%u") %in% 6:7])
  fit <- fit_chain(count(working[1:3, ]) + count(working[-(1:2), ]))
  expect_equal(sum(log_probability(fit, working, state = state, time = time)), c(logLik(fit)))
  stocks <- cbind(working[rep(1:2, 9), ], id = rep(1:9, each = 2))
  expect_equal(dates(fit_chain(count(stocks, id = id) + count(working))), working$time[1:10])
  whole <- rows(days[1:30])
  fit <- fit_chain(count(working) + count(whole))
  expect_equal(dates(fit), days[1:10])
  expect_refusal(periodic_distribution(fit_chain(count(working, step = "any"))), "events")
})

test_that("a fit's step holds on another clock", {
  x <- c("a", "b", "a", "a", "b", "b")
  fit <- fit_chain(x, time = as.Date("2020-03-01") + 14 * 0:5)
  days <- as.Date("2020-03-01") + 14 * c(0:2, 4:6)
  score <- function(time) quietly(log_probability(fit, x, time = time))
  expect_equal(score(days), log(2 / 3 * 1 / 2 * 2 / 3 * 1 / 2))
  expect_equal(score(as.POSIXct(format(days), "Europe/London")), score(days))
  expect_equal(score(difftime(days, days[1], units = "weeks")), score(days))
  expect_refusal(score(.POSIXct(86400 * 0:5, "UTC")), "One step of the chain")
  hourly <- fit_chain(x, time = .POSIXct(3600 * 0:5, "UTC"))
  expect_refusal(log_probability(hourly, x, time = days), "nothing to score")
})

test_that("steps from the end of a short month keep to the ends of months", {
  withr::local_seed(7)
  ends <- seq(as.Date("2000-07-01"), by = "quarter", length.out = 300) - 1
  fit <- quietly(fit_chain(sample(2, 300, TRUE), time = ends, season = "smooth", harmonics = 3))
  expect_equal(as.data.frame(simulate(fit, steps = 20))$time, ends[1:21])
  expect_equal(rownames(periodic_distribution(fit)), c("03-31", "06-30", "09-30", "12-31"))

  bills <- seq(as.Date("2001-02-28"), by = "month", length.out = 200)
  fit <- fit_chain(sample(2, 200, TRUE), time = bills, season = "month")
  expect_equal(as.data.frame(simulate(fit, steps = 20))$time, bills[1:21])
  for (days in list(bills[1:9], seq(as.Date("2001-03-01"), by = "month", length.out = 9) - 1)) {
    filled <- quietly(fill_gaps(fit, rep(1:2, 4), time = days[-2]))
    expect_equal(as.data.frame(filled)$time, days)
  }
})
