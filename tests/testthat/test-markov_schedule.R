test_that("each step uses its own matrix", {
  steps <- list(by_rows(0, 1, 0, 1), by_rows(0, 1, 1, 0), by_rows(1, 0, 0, 1))
  schedule <- markov_schedule(steps)
  path <- simulate(schedule, steps = 3, from = "a")
  expect_equal(as.character(path[[1]]), c("a", "b", "a", "a"))
  refit <- quietly(fit_chain(path, season = "step"))
  for (i in 1:3) {
    expect_equal(as.matrix(refit[[i]])[c(1, 2, 1)[i], ], steps[[i]][c(1, 2, 1)[i], ])
  }
  expect_equal(simulate(refit, steps = 3), path)
  expect_refusal(simulate(refit, steps = 3, from = "b"), "season \"1\"")
  expect_equal(log_probability(schedule, list(c("a", "b", "a"), c("a", "b", "b"))), c(0, -Inf))
  expect_equal(predict(schedule, list("a", c("a", "b"), c("a", NA)))$a, c(0, 1, 1))
  expect_refusal(stationary_distribution(schedule), "schedule")
})

test_that("a calendar schedule follows the destination's month", {
  months <- lapply(1:12 / 13, function(p) by_rows(1 - p, p, 1 - p, p))
  schedule <- markov_schedule(months, "month")
  expect_equal(
    unname(state_probabilities(schedule, 1:2, "a", start = "2023-12-30")[, "b"]),
    c(12, 1) / 13
  )
  expect_equal(predict(schedule, "a", time = as.Date("2024-02-28"), steps = 1:2)$b, c(2, 3) / 13)
  expect_equal(
    periodic_distribution(schedule)[c("01-31", "02-01"), "b"],
    c("01-31" = 1, "02-01" = 2) / 13
  )
  years <- simulate(schedule, 300, seed = 1, steps = 730, start = "2023-01-01")
  expect_equal(max(as.data.frame(years)$time), as.Date("2024-12-31"))
  fit <- fit_chain(years, season = "month")
  expect_equal(
    vapply(fit, function(x) as.matrix(x)["a", "b"], 0),
    stats::setNames(1:12 / 13, month.abb),
    tolerance = 0.03
  )
  expect_equal(sum(log_probability(fit, years)), as.double(logLik(fit)))
  expect_gt(test_fit(years, schedule)$p.value, 0.001)
  expect_output(print(fit), "Dec")
})

test_that("the periodic law is where a long forecast ends up", {
  fit <- fit_chain(fort_collins, state = wet_days(mm), time = date, season = "month", order = 2)
  expect_equal(
    unname(periodic_distribution(fit)),
    unname(state_probabilities(fit, 365:729, "dry", start = "2001-01-01"))
  )
})

test_that("a smooth season is the logistic regression on harmonics", {
  wet <- fort_collins$mm > 0
  fit <- fit_chain(wet, time = fort_collins$date, season = "smooth", harmonics = 2)
  day <- match(format(fort_collins$date, "%m-%d"), names(fit))
  angle <- 2 * pi * (day[-1] - 0.5) / 366
  models <- lapply(c(FALSE, TRUE), function(before) {
    stats::glm(
      wet[-1] ~ cos(angle) + sin(angle) + cos(2 * angle) + sin(2 * angle),
      stats::binomial,
      subset = wet[-length(wet)] == before
    )
  })
  expect_equal(AIC(fit), AIC(models[[1]]) + AIC(models[[2]]), tolerance = 1e-7)
  theirs <- stats::predict(
    models[[1]],
    data.frame(angle = 2 * pi * 99.5 / 366),
    "response",
    se.fit = TRUE
  )
  expect_equal(
    unlist(tidy(fit[[100]])[2, c("estimate", "std.error")]),
    c(theirs$fit, theirs$se.fit),
    tolerance = 1e-3,
    ignore_attr = TRUE
  )
  for (order in c(0, 2)) {
    fit <- fit_chain(wet, time = fort_collins$date, season = "smooth", order = order)
    expect_equal(log_probability(fit, wet, time = fort_collins$date), as.double(logLik(fit)))
  }
})

test_that("seasons may come from a column, and sit inside groups", {
  data <- data.frame(
    s = c("a", "b", "b", "a", "a", "b"),
    shift = c("x", "x", "y", "y", "x", "x"),
    site = rep(1:2, each = 3)
  )
  fit <- fit_chain(data, state = s, season = shift, prior = 1)
  expect_equal(log_probability(fit, data, state = s, season = shift), as.double(logLik(fit)))
  expect_equal(state_probabilities(fit, 1, "a", season = "x")[1, ], c(a = 0.4, b = 0.6))
  both <- fit_chain(data, state = s, id = site, by = site, season = shift, prior = 1)
  expect_equal(names(tidy(both))[1:2], c("group", "season"))
  expect_equal(nobs(both), 4)
})

test_that("a schedule's reward is the discounted sum over its forecasts", {
  withr::local_seed(46)
  ages <- markov_schedule(replicate(7, random_matrix(3), simplify = FALSE))
  reward <- c(1, 0.6, -2)
  from <- function(state) sum(0.97^(0:20) * state_probabilities(ages, 0:20, state) %*% reward)
  expect_equal(unname(expected_reward(ages, reward, 20, 0.97)), vapply(1:3, from, 0))
  expect_refusal(expected_reward(ages, reward, discount = 0.9), "steps")
  expect_equal(unname(expected_reward(ages, reward, 3, discount = 0)), unname(reward))
  expect_refusal(expected_reward(ages, reward, 3, start = "2020-01-01"), "no dates")
})

test_that("every matrix of a schedule is read as it would be alone", {
  first <- by_rows(0.9, 0.1, 0.5, 0.5)
  others <- list(by_rows(0, 1, 0.3, 0.7), 100 * first, first[2:1, 2:1], unname(first))
  for (states in list(c("a", "b"), c("b", "a"))) {
    schedule <- quietly(markov_schedule(c(list(first), others), states = states))
    for (i in seq_along(others)) {
      alone <- quietly(markov_chain(others[[i]], states))
      expect_equal(as.matrix(schedule[[i + 1]]), as.matrix(alone))
    }
  }
  expect_refusal(markov_schedule(list(first, by_rows(1.5, -0.5, 0, 1))), "negative")
})

test_that("a calendar with a season taken out is refused", {
  months <- markov_schedule(rep(list(toy()), 12), season = "month")
  months$Jan <- NULL
  expect_refusal(state_probabilities(months, 1, start = "2020-06-10"), "damaged")
})

test_that("seasons are matched by name, however they are spelled or sorted", {
  moving <- function(a) markov_chain(by_rows(1 - a, a, 0.5, 0.5), c("a", "b"))
  chains <- lapply(1:12 / 20, moving)
  wanted <- markov_schedule(chains, "month")
  for (labels in list(
    month.name,
    tolower(month.abb),
    1:12,
    paste0("2024-", 1:12),
    paste0(month.abb, "_market")
  )) {
    named <- stats::setNames(chains, labels)
    expect_equal(markov_schedule(named[order(names(named))], "month"), wanted)
  }
  expect_named(
    markov_schedule(stats::setNames(chains[1:4], paste0("seq", 1:4))),
    paste0("seq", 1:4)
  )
  seasons <- stats::setNames(chains[1:4], c("autumn", "spring", "summer", "winter"))
  expect_refusal(markov_schedule(seasons, "quarter"), "unname")

  shifts <- markov_schedule(list(night = moving(0.1), day = moving(0.9)))
  x <- simulate(shifts, seed = 1, steps = 2000)[[1]]
  shift <- rep_len(c("day", "night"), 2001)
  expect_equal(test_fit(x, shifts, season = shift)$parameter, c(df = 4))
  expect_gt(test_fit(x, shifts, season = shift)$p.value, 0.001)
  expect_refusal(test_fit(count_transitions(x), shifts), "season =")
})

test_that("a schedule keeps its step, and some of its chains are a set", {
  chains <- lapply(1:4 / 10, function(a) rbind(c(1 - a, a), 0.5))
  quarterly <- markov_schedule(chains, "quarter", step = "quarter")
  expect_equal(markov_schedule(quarterly), quarterly)
  dates <- as.Date(c("2024-01-01", "2024-04-01"))
  expect_equal(predict(quarterly, c(1, 1), time = dates)[["2"]], 0.3)
  expect_refusal(predict(markov_schedule(chains, "quarter"), c(1, 1), time = dates), "step =")

  counts <- count_transitions(fort_collins, state = mm > 0, time = date, season = "month")
  fit <- fit_chain(counts)
  expect_s3_class(fit[c("Jul", "Jan")], "markov_set")
  expect_equal(tidy(fit[c("Jul", "Jan")]), tidy(fit_chain(counts[c(7, 1)])))
  expect_equal(nobs(rev(fit)), nobs(fit))
  expect_identical(fit[], fit)
  expect_identical(fit[1:2, drop = FALSE], fit[1:2])
  expect_length(fit[NULL], 0)
  expect_refusal(fit["Jam"], "no such")
  expect_refusal(fit["FALSE", "TRUE"], "one index")
})

test_that("birth and death chances are matched by name", {
  up <- c(lo = 0.5, mid = 0.1, hi = 0)
  expect_equal(birth_death_chain(names(up), rev(up), 0), birth_death_chain(names(up), up, 0))
})

test_that("a lagged schedule moves its calendar by the lag", {
  days <- fort_collins[1:3000, ]
  weekly <- fit_chain(days, state = wet_days(mm), time = date, season = "month", lag = 7)
  dates <- as.Date("2001-01-01") + 7 * 0:17
  expect_equal(as.data.frame(simulate(weekly, steps = 17, start = dates[1]))$time, dates)
  matrices <- lapply(as.POSIXlt(dates[-1])$mon + 1, function(month) as.matrix(weekly[[month]]))
  expect_equal(
    c(state_probabilities(weekly, 17, "dry", dates[1])),
    c(Reduce(`%*%`, matrices)["dry", ]),
    ignore_attr = TRUE
  )
})

test_that("the long run of a wide calendar is proved, and is where years of steps lead", {
  months <- markov_schedule(lapply(1:12, function(i) random_chain(300, 4, seed = i)), "month")
  cycle <- periodic_distribution(months)
  expect_lt(attr(cycle, "error_bound"), 1e-8)
  stepped <- state_probabilities(months, 365:729, 1, as.Date("2001-01-01"))
  expect_equal(c(cycle), c(stepped), tolerance = 1e-9)
})

test_that("a part of a year has no long run, and a sum of years starts at the earlier", {
  count <- function(rows) {
    count_transitions(fort_collins[rows, ], state = wet_days(mm), time = date, season = "month")
  }
  expect_refusal(periodic_distribution(quietly(fit_chain(count(100:280)))), "Jan")
  path <- simulate(fit_chain(count(2001:4000) + count(1:2000)), steps = 1)
  expect_equal(as.data.frame(path)$time[1], fort_collins$date[1])
})

test_that("a schedule of fits keeps their lag and their step", {
  days <- fort_collins[1:4000, ]
  by_month <- function(days, ...) {
    quietly(fit_chain(days, state = wet_days(mm), time = date, by = as.POSIXlt(date)$mon + 1, ...))
  }
  lagged <- by_month(days, lag = 7)
  for (season in c("step", "month")) {
    schedule <- markov_schedule(lagged, season)
    expect_refusal(log_probability(schedule, days, state = wet_days(mm), time = date), "lag = 7")
    expect_refusal(fill_gaps(schedule, c("dry", NA, "wet")), "lag = 7")
  }
  in_turn <- markov_schedule(lagged, "step")
  two_steps <- (as.matrix(lagged[[1]]) %*% as.matrix(lagged[[2]]))["dry", ]
  expect_equal(c(state_probabilities(in_turn, 2, "dry")), two_steps, ignore_attr = TRUE)
  expect_equal(unlist(predict(in_turn, "dry", 2)[-(1:2)]), two_steps)
  expect_refusal(predict(in_turn, c("dry", "dry")), "`start =`")
  expect_equal(nrow(periodic_distribution(in_turn)), 12)

  weekly <- by_month(days[c(TRUE, rep(FALSE, 6)), ])
  for (fits in list(lagged, weekly)) {
    schedule <- markov_schedule(fits, "month")
    path <- as.data.frame(simulate(schedule, steps = 2, start = "2001-01-01"))
    expect_equal(as.double(diff(path$time)), c(7, 7))
    expect_equal(nrow(periodic_distribution(schedule)), 52)
  }
  mixed <- c(as.list(weekly)[1:6], as.list(by_month(days))[7:12])
  expect_refusal(markov_schedule(mixed, "month"), "Give `step =`")
  alike <- markov_schedule(c(as.list(weekly)[1:6], as.list(lagged)[7:12]), "month")
  expect_equal(nrow(periodic_distribution(alike)), 52)
  hours <- data.frame(at = .POSIXct(21600 * 0:1459, "UTC"), s = days$mm[1:1460] > 0)
  hourly <- quietly(fit_chain(hours, state = s, time = at, by = as.POSIXlt(at)$mon + 1, prior = 1))
  joined <- markov_schedule(hourly, "month")
  expect_equal(log_probability(joined, hours, state = s, time = at), c(logLik(hourly)))
  expect_equal(nrow(periodic_distribution(joined)), 1460)
  path <- as.data.frame(simulate(joined, steps = 1, start = "2001-01-01"))
  expect_equal(diff(as.double(path$time)), 21600)
  expect_refusal(simulate(joined, steps = 1), "`start`")
  typed <- markov_schedule(lapply(weekly, as.matrix), "month", step = "week")
  expect_refusal(log_probability(typed, days, state = wet_days(mm), time = date), "one week")
})

test_that("a cycle that is stepped agrees with the solver, and is not trusted if it mixes slowly", {
  skip_on_cran()
  withr::local_seed(4)
  for (trial in 1:24) {
    k <- sample(c(40, 90), 1)
    size <- sample(c(15, 40), 1)
    link <- sample(c(0.3, 1e-3, 1e-13), 1)
    p <- lapply(seq_len(size), function(i) {
      side <- seq_len(k) %% 2
      weights <- matrix(rexp(k^2), k) * ifelse(outer(side, side, "=="), 1, link)
      # State 1 is left for good, and state 2 is very rare.
      weights[-1, 1] <- 0
      weights[, 2] <- weights[, 2] * 1e-30
      proportions(weights, 1)
    })
    law <- stationary_distribution(markov_chain(Reduce(`%*%`, p)))
    expected <- do.call(rbind, Reduce(`%*%`, p, law, accumulate = TRUE)[-1])
    cycle <- periodic_distribution(markov_schedule(p))
    expect_true(all(cycle[, 1] == 0))
    expect_lt(max(abs(cycle[, -1] / expected[, -1] - 1)), 1e-9)
  }
  apart <- as.matrix(Matrix::bdiag(rep(list(matrix(1 / 20, 20, 20)), 2)))
  expect_refusal(periodic_distribution(markov_schedule(rep(list(apart), 20))), "its start")
})

test_that("a history says how far a schedule of steps has gone", {
  x <- list(c("a", "a", "a", "a"), c("a", "b", "b", "b"), c("b", "a", "b", "a"))
  fit <- fit_chain(x, order = 2, season = "step")
  expect_equal(c(state_probabilities(fit, 1, c("a", "b"))), c(0, 1))
  expect_equal(as.character(simulate(fit, steps = 1, from = c("a", "b"))), c("b", "b"))
  expect_equal(as.character(most_likely_path(fit, 1, c("a", "b"))), c("b", "b"))
  expect_refusal(simulate(fit, steps = 1, from = list("a", c("a", "b"))), "`start =`")
})

test_that("seasons from a column give no spells, and counts no schedule", {
  x <- rep(c("a", "b", "b"), 4)
  expect_refusal(spell_distribution(fit_chain(x, season = rep(1:2, each = 6))), "from a column")
  grouped <- count_transitions(x, by = rep(1:2, each = 6))
  expect_refusal(markov_schedule(list(grouped, grouped)), "a set of chains")
})

test_that("a schedule of ages does not come round again, and may be an array", {
  by_age <- lapply(c("60" = 0.1, "61" = 0.2), function(q) rbind(c(1 - q, q), 0:1))
  schedule <- markov_schedule(by_age)
  expect_equal(state_probabilities(schedule, 2, "1")[, "1"], 0.9 * 0.8)
  expect_refusal(state_probabilities(schedule, 3, "1"), "has 2 steps")
  expect_refusal(periodic_distribution(schedule), "no cycle")
  expect_equal(state_probabilities(markov_schedule(by_age, "step"), 3, "1")[, "1"], 0.9 * 0.8 * 0.9)
  expect_equal(markov_schedule(simplify2array(by_age)), schedule)
  unnamed <- markov_schedule(unname(by_age))
  expect_equal(markov_schedule(unnamed), unnamed)
  from_birth <- markov_schedule(stats::setNames(by_age, 0:1))
  expect_refusal(state_probabilities(from_birth, 3, "1"), "has 2 steps")
})

test_that("a smooth season invents no winter from summers", {
  summers <- fort_collins[as.POSIXlt(fort_collins$date)$mon %in% 4:7, ]
  fit <- function(...) {
    quietly(fit_chain(summers, state = wet_days(mm), time = date, season = "smooth", ...))
  }
  for (order in 0:2) {
    smooth <- fit(order = order)
    expect_true(all(is.na(as.matrix(smooth[["01-15"]]))))
    expect_false(anyNA(as.matrix(smooth[["06-15"]])))
    expect_true(all(is.na(tidy(smooth)$estimate[tidy(smooth)$season == "09-01"])))
    expect_true(is.finite(logLik(smooth)))
    expect_length(simulate(smooth, steps = 30, start = "2030-06-01"), 1)
    expect_refusal(simulate(smooth, steps = 30, start = "2030-08-15"), "09-01")
  }
  lives <- list(state = c(rep(c("a", "a", "b"), 30), "dead"), time = as.Date("2001-05-01") + 0:90)
  mortal <- quietly(fit_chain(
    lives$state,
    time = lives$time,
    season = "smooth",
    absorbing = "dead"
  ))
  expect_equal(unname(as.matrix(mortal[["01-15"]])[, "dead"]), c(NA, NA, 1))
  pooled <- quietly(fit_chain(summers, state = wet_days(mm), time = date))
  expect_equal(as.matrix(fit(unseen = "pool")[["01-15"]]), as.matrix(pooled))
})

test_that("a sticky cycle has the long run of the chain on pairs of step and state", {
  withr::local_seed(5)
  for (rate in c(1e-3, 1e-20, 1e-200)) {
    own <- replicate(3, diag(1 - rate, 4) + rate * random_matrix(4), simplify = FALSE)
    p <- own[rep(1:3, c(5, 1, 2))]
    pairs <- matrix(0, 32, 32)
    for (t in 1:8) {
      pairs[4 * ((t - 2) %% 8) + 1:4, 4 * (t - 1) + 1:4] <- p[[t]]
    }
    expected <- 8 * stationary_distribution(markov_chain(pairs))
    expect_relative(as.vector(t(periodic_distribution(markov_schedule(p)))), unname(expected))
  }
})

test_that("a year of sticky months comes back to where it began", {
  withr::local_seed(6)
  months <- replicate(12, diag(1 - 1e-4, 120) + 1e-4 * random_matrix(120), simplify = FALSE)
  year <- unname(periodic_distribution(markov_schedule(months, "month")))
  days <- unname(months[as.POSIXlt(.Date(0:364))$mon + 1])
  for (day in c(1, 31, 200, 365)) {
    expect_relative(drop(year[(day - 2) %% 365 + 1, ] %*% days[[day]]), year[day, ])
  }
  expect_equal(rowSums(year), rep(1, 365))
})

test_that("the cycle of data at the end of each month or quarter stays on those days", {
  withr::local_seed(1)
  ends <- seq(as.Date("1801-02-01"), by = "month", length.out = 2400) - 1
  chance <- stats::plogis(3 * sin(2 * pi * (1:12) / 12))
  wet <- runif(2400) < chance
  smooth <- fit_chain(wet, time = ends, season = "smooth")
  expect_lt(max(abs(periodic_distribution(smooth)[, "TRUE"] - chance)), 0.1)
  quarters <- seq(3, 2400, 3)
  sparse <- quietly(fit_chain(wet[quarters], time = ends[quarters], season = "month"))
  expect_lt(max(abs(periodic_distribution(sparse)[, "TRUE"] - chance[1:4 * 3])), 0.1)
})

test_that("a smooth season's table has every context on every day", {
  decade <- fort_collins[fort_collins$date >= "1990-01-01", ]
  smooth <- fit_chain(decade, state = wet_days(mm), time = date, season = "smooth", order = 2)
  table <- tidy(smooth)
  expect_equal(nrow(table), 366 * 8)
  expect_equal(sum(table$n), nobs(smooth))
  expect_equal(table$estimate[table$season == "01-05"], c(t(as.matrix(smooth[["01-05"]]))))
})

test_that("a column's seasons cycle as they did in the data, whatever their labels", {
  withr::local_seed(21)
  shifts <- c("morning", "noon", "evening", "night")
  log <- data.frame(state = sample(c("a", "b"), 400, TRUE), shift = shifts)
  count <- function(rows) count_transitions(log[rows, ], state = state, season = shift)
  for (counts in list(count(1:400), count(1:2) + count(2:3) + count(3:400))) {
    fit <- fit_chain(counts)
    late <- state_probabilities(fit, 97:100, "a", season = rep(shifts, 25))
    expect_equal(c(periodic_distribution(fit)[shifts, ]), c(late))
    expect_equal(c(periodic_distribution(markov_schedule(fit))[shifts, ]), c(late))
  }
  backwards <- fit_chain(count(1:400) + count(400:1))
  expect_refusal(periodic_distribution(backwards), "in turn")

  day <- rep(c("light", "dark"), c(3, 2))
  fit <- fit_chain(log$state, season = rep(day, 80))
  expect_refusal(periodic_distribution(fit), "in turn")
  late <- state_probabilities(fit, 96:100, "a", season = rep(day, 20))
  expect_equal(c(periodic_distribution(fit, day)), c(late))
  expect_refusal(periodic_distribution(fit, "dusk"), "dusk")
  expect_refusal(periodic_distribution(fit, character()), "empty")
  expect_refusal(periodic_distribution(markov_schedule(fit), day), "from a column")
})

test_that("a new step keeps the sessions of a schedule's fits", {
  visits <- data.frame(page = c("a", "b"), day = as.Date("2024-01-01") + c(0:3, 40:43))
  fit <- fit_chain(visits, state = page, time = day, step = "day", max_gap = 5)
  schedule <- markov_schedule(rep(list(fit), 12), "month", step = "day")
  expect_length(log_probability(schedule, visits, state = page, time = day), 2)
})
