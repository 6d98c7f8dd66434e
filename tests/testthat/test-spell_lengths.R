test_that("spells of long data are those of rle() on each unbroken stretch", {
  withr::local_seed(1)
  # Some spells are longer than the pieces that threads take, and some end where pieces do.
  sizes <- c(65536, 65536, 2e5, sample(9, 4e4, TRUE))
  state <- rep(c("a", "b", "a", sample(c("a", "b", NA), 4e4, TRUE)), sizes)
  n <- length(state)
  id <- cumsum(stats::runif(n) < 1e-5 | seq_len(n) == 131073)
  time <- cumsum(1 + (stats::runif(n) < 1e-3 & seq_len(n) > 3e5))
  stretch <- cumsum(c(TRUE, diff(id) > 0 | diff(time) > 1 | diff(is.na(state)) != 0))
  known <- !is.na(state)
  runs <- rle(paste(stretch, state)[known])
  first <- which(known)[cumsum(runs$lengths) - runs$lengths + 1]
  spells <- quietly(spell_lengths(state, id = id, time = time))
  expect_identical(spells$length, runs$lengths)
  expect_identical(spells$start, time[first])
  expect_identical(spells$id, id[first])
  expect_identical(
    spells$censored,
    !duplicated(stretch[first]) | !duplicated(stretch[first], fromLast = TRUE)
  )
})
