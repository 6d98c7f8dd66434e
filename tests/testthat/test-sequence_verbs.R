test_that("base verbs see sequences, not their fields", {
  paths <- simulate(toy(), 9, seed = 1, steps = 2)
  labels <- as.vector(t(as.matrix(paths)))
  expect_identical(as.character(paths), labels)
  expect_identical(unlist(paths), factor(labels, c("dry", "wet")))
  expect_identical(paths == "wet", labels == "wet")
  expect_identical("wet" != paths, labels != "wet")
  expect_identical(as.matrix(unique(paths)), unique(as.matrix(paths)))
  expect_identical(as_state_sequences(c(1e5, 2)) == 1e5, c(TRUE, FALSE))
  expect_refusal(paths + paths, "c()")
  expect_refusal(fit_chain(list(paths, paths)), "c()")
})

test_that("pooled sequences count as the sum of their parts", {
  first <- as_state_sequences(list(u = c("b", "c", "b")))
  pooled <- c(first, list(u = c("a", "b"), v = "c"), NULL)
  expect_identical(names(pooled), c("u", "u.1", "v"))
  expect_identical(state_labels(pooled), c("a", "b", "c"))
  expect_equal(named_counts(count_transitions(pooled)), list("a>b" = 1, "b>c" = 1, "c>b" = 1))

  dates <- as.Date("2024-01-29") + c(0:3, 6:7)
  dated <- quietly(as_state_sequences(c(1, 2, 2, 1, 1, 2), time = dates))
  monthly <- function(x) count_transitions(x, season = "month")
  expect_equal(tidy(monthly(c(dated, dated))), tidy(monthly(dated) + monthly(dated)))
  expect_refusal(c(dated, first), "time")
})

test_that("missing values, matches and repeats are those of the observations", {
  x <- as_state_sequences(list(c("a", NA, "b"), c("b", "a")))
  expect_identical(is.na(x), c(FALSE, TRUE, FALSE, FALSE, FALSE))
  expect_true(anyNA(x))
  expect_false(anyNA(x[2]))
  expect_identical(x %in% "b", c(FALSE, FALSE, TRUE, TRUE, FALSE))
  expect_identical(as.list(rep(x, each = 2)), rep(as.list(x), each = 2))
  expect_identical(duplicated(rep(x, 2)), c(FALSE, FALSE, TRUE, TRUE))
  gapped <- quietly(as_state_sequences(
    rep(c(1, 2, 1), 3),
    id = rep(1:3, each = 3),
    time = c(1, 2, 3, 1, 2, 4, 5, 6, 7)
  ))
  expect_identical(names(unique(gapped)), c("1", "2"))
})

test_that("pooling compares steps as they were meant", {
  tenths <- function(from) as_state_sequences(c(1, 2, 1), time = from + 0:2 / 10)
  expect_equal(nobs(fit_chain(c(tenths(0), tenths(7), as_state_sequences(1, time = 3)))), 4)
  waits <- function(units) as_state_sequences(1:3, time = as.difftime(1:3, units = units))
  expect_refusal(c(waits("days"), waits("hours")), "unit")
})

test_that("sequences can be renamed, but not overwritten", {
  x <- as_state_sequences(list(c("a", "b"), c("b", "a")))
  expect_identical(c(anyDuplicated(x), anyDuplicated(rep(x, 2))), c(0L, 3L))
  names(x) <- c("u", "v")
  expect_identical(as.character(x[["v"]]), c("b", "a"))
  expect_identical(names(rep(x, 2)), c("u", "v", "u.1", "v.1"))
  expect_null(names(unname(x)))
  expect_refusal(names(x) <- "u", "names")
  expect_refusal(x[1] <- x[2], "in place")
  expect_refusal(rep(x, -1), "times")
})

test_that("repeats are those that base R finds in a list", {
  withr::local_seed(1)
  plain <- lapply(sample(0:6, 3000, TRUE), function(n) sample(c("a", "b", "c", NA), n, TRUE))
  x <- as_state_sequences(plain)
  for (from_last in c(FALSE, TRUE)) {
    expect_identical(duplicated(x, fromLast = from_last), duplicated(plain, fromLast = from_last))
    expect_identical(
      anyDuplicated(x, fromLast = from_last),
      anyDuplicated(plain, fromLast = from_last)
    )
  }
  expect_identical(lapply(as.list(unique(x)), as.character), unique(plain))
  expect_refusal(duplicated(x, incomparables = NA), "incomparables")
})

test_that("a subset keeps its times, with their class and zone", {
  time <- as.POSIXct("2024-03-01", "Europe/Paris") + 3600 * c(0, 1, 0, 1, 3)
  x <- quietly(as_state_sequences(c(1, 2, 2, 1, 1), id = c(1, 1, 2, 2, 2), time = time))
  expect_identical(as.data.frame(x[2:1])$time, time[c(3:5, 1:2)])
  expect_equal(nobs(fit_chain(x[c(2, 2, 1)])), 3)
})

test_that("sequences are found by the names that they show", {
  for (id in list(c(5L, 1e5L), c(0.1 + 0.2, 1e5), factor(c("u", "v"), c("z", "u", "v")))) {
    x <- as_state_sequences(c("a", "b"), id = id)
    expect_identical(as.character(x[rev(names(x))]), c("b", "a"))
    expect_refusal(x["1e5"], "no such")
    expect_refusal(x["z"], "no such")
  }
})

test_that("purrr and tibbles see the sequences, not the fields that hold them", {
  skip_if_not_installed("purrr")
  skip_if_not_installed("vctrs")
  paths <- simulate(random_chain(3), 50, seed = 1, steps = 4)
  for (x in list(paths, stats::setNames(paths, paste0("p", 1:50)))) {
    expect_identical(purrr::map(x, as.integer), lapply(x, as.integer))
    expect_identical(vctrs::vec_slice(x, 50:20), as.list(x)[50:20])
  }
})
