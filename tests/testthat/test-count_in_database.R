for (engine in test_engines()) {
  test_that(paste("counts in", engine, "are those made in memory"), {
    # dbplyr takes over a minute to write these queries.
    skip_on_cran()
    skip_if_not_installed("dbplyr")
    if (engine == "sqlite") {
      skip_if_not_installed("RSQLite")
    }
    withr::local_seed(31)
    withr::local_timezone("UTC")
    upload <- open_engine(engine)
    expect_same <- function(table, data, ...) {
      theirs <- capture_messages(actual <- count_transitions(table, ...))
      ours <- capture_messages(expected <- count_transitions(data, ...))
      # An engine does not see which of a column's seasons follows which.
      if (!is.null(attr(expected, "rule"))) {
        attr(expected, "rule")$after <- NULL
      }
      expect_equal(actual, expected, tolerance = 0, ignore_attr = "tzone")
      expect_identical(theirs, ours)
    }
    for (clean in c(FALSE, TRUE)) {
      data <- messy_events(clean)
      table <- upload(data)
      same <- function(...) expect_same(table, data, ...)
      same(state = page, id = user, time = tick)
      same(state = "level", id = user, time = day, order = 3, weights = weight)
      same(state = page, id = user, time = stamp, order = 2, lag = 3, by = team)
      same(state = page, id = user, time = month, order = 0, season = "quarter")
      same(state = page, id = user, time = c(tick, serial), max_gap = 1, start = "in", end = "out")
      if (!clean) {
        same(
          state = page,
          id = c(user, team),
          time = day,
          step = "day",
          by = team,
          season = "smooth"
        )
        same(state = tick > 20, id = user, time = tick / 10, season = "step")
        same(state = page, id = user, time = tick, lag = 2, season = team)
        expect_refusal(
          count_transitions(table, state = page, id = user, time = tick, step = "any"),
          "serial"
        )
        expect_refusal(count_transitions(table, state = page, time = tick), "two states")
      }
    }
    expect_equal(
      test_order(table, state = page, id = user, time = day, simulate = FALSE)$p.value,
      test_order(data, state = page, id = user, time = day, simulate = FALSE)$p.value
    )
    expect_equal(
      select_order(table, state = page, id = user, time = day),
      select_order(data, state = page, id = user, time = day)
    )
    expect_match(
      as.character(count_query(table, state = page, id = user, time = tick)),
      "LAG(",
      fixed = TRUE
    )
    expect_refusal(count_transitions(table, state = page), "row order")
    expect_refusal(count_transitions(table, state = weight, id = user, time = tick), "0.5")
    expect_refusal(count_transitions(table, state = page, id = user, time = serial), "evenly")
    expect_refusal(
      count_transitions(table, state = page, id = user, time = day, step = "weekday"),
      "weekend"
    )
    expect_refusal(
      count_transitions(table, state = no_such_function(page), time = tick),
      "could not"
    )

    days <- as.Date("2023-12-20") + 0:27
    odd <- data.frame(
      sample(c("x", "y"), 20, TRUE),
      as.integer(format(days[as.POSIXlt(days)$wday %in% 1:5], "%Y%m%d"))
    )
    # Spark rewrites any character but letters, digits and underscores in a name.
    names(odd) <- if (engine == "spark") c("select", "from") else c("a \"b\"; --", "from")
    expect_same(upload(odd), odd, state = !!names(odd)[1], time = "from")

    waves <- seq(as.Date("2001-03-01"), by = "18 months", length.out = 12)[-5]
    panel <- data.frame(s = rep_len(c("x", "x", "y"), 11), waves)
    panel$month <- as.integer(format(waves, "%Y%m"))
    panel$text <- format(waves, "%Y-%m")
    table <- upload(panel)
    expect_same(table, panel, state = s, time = text, step = 18)
    expect_refusal(count_transitions(dplyr::group_by(table, s), state = s, time = month), "id =")
    expect_same(table, panel, state = s, time = waves, season = "step")
    expect_same(table, panel, state = s, time = month)
    expect_same(table, panel, state = s, time = month, step = 18, max_gap = 20)
    expect_same(table, panel, state = s, time = waves, step = "2 years")
  })
}

test_that("days follow the time zone that the rows come back in", {
  skip_if_not("postgres" %in% test_engines())
  withr::local_timezone("America/New_York")
  upload <- open_engine("postgres")
  data <- data.frame(
    at = as.POSIXct(paste(as.Date("2024-01-01") + 0:365, "23:30")),
    state = rep(1:3, 122)
  )
  counts <- function(x) {
    as.data.frame(count_transitions(x, state = state, time = at, season = "month"))
  }
  expect_equal(counts(upload(data)), counts(data))
})

test_that("SQLite's blanks are missing, and its offsets keep the day that was written", {
  skip_on_cran()
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  con <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
  withr::defer(DBI::dbDisconnect(con))
  DBI::dbExecute(con, "CREATE TABLE rain (t INTEGER, mm REAL)")
  DBI::dbExecute(con, "INSERT INTO rain VALUES (1, 0), (2, 2), (3, ''), (4, 0), (5, 2), (6, 'NA')")
  count <- function() count_transitions(dplyr::tbl(con, "rain"), state = mm > 0, time = t)
  expect_equal(as.data.frame(count()), data.frame(from = "FALSE", to = "TRUE", n = 2))
  rain <- dplyr::tbl(con, "rain")
  column <- "mm"
  expect_equal(count_transitions(rain, state = .data[[column]] > 0, time = t), count())
  slow <- fit_chain(c(FALSE, TRUE, FALSE), time = 5 * 1:3)
  expect_refusal(test_fit(rain, slow, state = mm > 0, time = t), "step =")
  DBI::dbExecute(con, "INSERT INTO rain VALUES (7, 'trace')")
  expect_refusal(count(), "numbers and text")

  days <- as.Date("2023-01-01") + 0:364
  text <- sub("00$", ":00", format(as.POSIXct(format(days), "Europe/Berlin"), "%FT%T%z"))
  table <- dplyr::copy_to(con, data.frame(s = 1:365 %% 2, at = text), "log")
  expect_equal(
    as.data.frame(count_transitions(table, state = s, time = at, season = "month")),
    as.data.frame(count_transitions(1:365 %% 2, time = days, season = "month"))
  )
})

test_that("SQLite's casts, quotients and blank ids do not change the counts", {
  skip_on_cran()
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  days <- as.Date("2024-01-01") + 0:3
  rows <- data.frame(s = c("a", "a", "b", "a"), at = format(days), w = 1:4, week = 7 * 1:4)
  table <- do.call(dbplyr::memdb_frame, rows)
  count <- function(x, ...) as.matrix(count_transitions(x, state = s, ...))
  expect_equal(count(table, time = at, weights = w / 8L), count(rows, time = at, weights = w / 8))
  expect_refusal(count(table, time = as.Date(at)), "year")
  quarters <- dbplyr::memdb_frame(s = "a", code = c(201802:201804, 201901), text = "2018Q1")
  expect_refusal(count(quarters, time = code), "may be years and quarters")
  expect_refusal(count(quarters, time = text), "must be numbers, dates")
  daily <- fit_chain(rows, state = s, time = at)
  for (x in list(rows, table)) {
    expect_refusal(test_fit(x, daily, state = s, time = week), "step =")
  }
  rows$at <- paste(days[c(1, 1:3)], c("17:00:00", rep("08:00:00", 3)))
  statistic <- function(x) quietly(test_fit(x, daily, state = s, time = at))$statistic
  expect_equal(statistic(do.call(dbplyr::memdb_frame, rows)), statistic(rows))

  con <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
  withr::defer(DBI::dbDisconnect(con))
  DBI::dbExecute(con, "CREATE TABLE log (id INTEGER, t INTEGER, s TEXT)")
  DBI::dbExecute(con, "INSERT INTO log VALUES (1, 1, 'a'), (1, 2, 'a'), ('A7', 1, 'a')")
  expect_equal(sum(count(dplyr::tbl(con, "log"), id = id, time = t)), 1)
  DBI::dbExecute(con, "INSERT INTO log VALUES ('', 1, 'a')")
  expect_refusal(count(dplyr::tbl(con, "log"), id = id, time = t), "missing")
})
