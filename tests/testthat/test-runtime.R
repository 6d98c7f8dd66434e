test_that("forked workers run after a threaded call", {
  skip_on_os("windows")
  x <- rep_len(c(1L, 2L, 2L), 1e6)
  counts <- count_transitions(x)
  expect_equal(
    parallel::mclapply(1:2, function(i) count_transitions(x), mc.cores = 2),
    list(counts, counts)
  )
})

test_that("the memory limit refuses work at once", {
  withr::local_options(fastmarkov.max_gb = 0.001)
  expect_refusal(passage_times(random_chain(1000, 2)), "fastmarkov.max_gb")
  expect_refusal(with_threads("two", count_transitions(1:3)), "fastmarkov.threads")
})

test_that("a simulation's station column is an ordinary character vector", {
  days <- fort_collins[1:800, ]
  generator <- fit_rain(rbind(days, transform(days, station = "b")), season = "none")
  station <- simulate(generator, 2, start = "2020-01-01", end = "2020-01-02")$station
  expected <- rep(rep(c("Fort Collins", "b"), each = 2), 2)
  expect_identical(station, expected)
  expect_identical(unserialize(serialize(station, NULL)), expected)
  expect_identical(replace(station, 2, "z"), replace(expected, 2, "z"))
  expect_identical(sort(station, method = "radix"), sort(expected, method = "radix"))
})
