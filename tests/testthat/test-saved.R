test_that("objects saved in every format give today's answers", {
  files <- list.files(test_path("saved"), full.names = TRUE)
  expect_true(sprintf("format-%d.rds", toy()$format) %in% basename(files))
  answers <- function(x) {
    list(
      as.data.frame(x$sequences),
      as.matrix(x$counts + x$counts),
      as.data.frame(x$grouped_counts),
      passage_times(x$chain),
      stationary_distribution(x$walk),
      tidy(x$fit, conf.int = TRUE),
      stationary_distribution(x$fit),
      glance(x$set),
      periodic_distribution(x$schedule),
      summary(x$generator)$table,
      simulate(x$generator, seed = 1, end = "1900-03-01")
    )
  }
  for (file in files) {
    expect_equal(answers(readRDS(file)), answers(objects_to_save()))
  }
})

test_that("an object from a later version is refused", {
  chain <- toy()
  chain$format <- chain$format + 1L
  expect_refusal(stationary_distribution(chain), "later version")
})
