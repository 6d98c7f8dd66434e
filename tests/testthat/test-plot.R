built <- function(...) ggplot2::ggplot_build(ggplot2::autoplot(...))
draws <- function(...) {
  withr::local_pdf(NULL)
  testthat::expect_s3_class(testthat::expect_silent(plot(...)), "ggplot")
}
texts <- function(picture) unlist(lapply(picture$data, function(layer) as.character(layer$label)))

test_that("every plot draws without a warning, at every size", {
  skip_on_cran()
  withr::local_seed(33)
  withr::local_options(lifecycle_verbosity = "warning")
  for (k in c(1, 2, 3, 20, 2000)) {
    chain <- random_chain(k, min(k, 3))
    path <- simulate(chain, 3, steps = 300)
    for (type in c("diagram", "heatmap", "forecast", if (k %in% 2:3) "simplex")) {
      draws(chain, type)
    }
    if (k %in% c(3, 2000)) {
      draws(chain, "visits", path = path)
      draws(path, model = path)
      draws(quietly(fit_chain(path)), "intervals")
    }
  }
  wet <- wet_days(fort_collins$mm)
  path <- estimate_path(wet, points = 50)
  draws(path)
  draws(fit_chain(wet), "likelihood", path = path)
  draws(fit_chain(wet, order = 2))
  draws(count_transitions(wet))
  draws(fit_chain(wet, time = fort_collins$date, season = "smooth"))
  draws(fit_chain(wet, by = quarters(fort_collins$date)))
  draws(fit_chain(wet, by = quarters(fort_collins$date)), "intervals")
  for (dim in 1:4) {
    draws(lattice_walk(50, dim, 2))
  }
})

test_that("a diagram labels every arrow, keeps labels as text, and says what it left out", {
  chain <- markov_chain(by_rows(0.9, 0.1, 0.25, 0.75), c("x^2", "{y}"))
  expect_setequal(texts(built(chain)), c("x^2", "{y}", "0.9", "0.1", "0.25", "0.75"))
  expect_match(ggplot2::autoplot(random_chain(100, 3, seed = 1))$labels$caption, "14 of 100 states")
  expect_length(unique(built(journeys())$data[[3]]$fill), 3)
})

test_that("a picture says only what is true of its object", {
  expect_true(">0.99" %in% texts(built(markov_chain(by_rows(0.996, 0.004, 0, 1)))))

  swap <- rbind(c(0.2, 0.8), c(0.8, 0.2))
  shifts <- markov_schedule(list(a = diag(2), b = swap, c = diag(2), d = swap))
  lines <- ggplot2::autoplot(shifts)$data
  expect_equal(lines$estimate[lines$transition == "2 to 1"], c(0, 0.8, 0, 0.8))

  x <- withr::with_seed(1, sample(5, 3000, TRUE, c(90, 4, 3, 2, 1)))
  uses <- sort(table(paste(x[-3000], "to", x[-1])), decreasing = TRUE)
  expect_setequal(levels(ggplot2::autoplot(estimate_path(x))$data$transition), names(uses)[1:8])

  parts <- list(x = c("b", "b", "a", "b"), y = c("a", "a", "b", "b", "b"))
  counts <- count_transitions(parts, by = names(parts), order = 2)
  tiles <- ggplot2::autoplot(counts)$data
  expect_equal(levels(tiles$from), rownames(as.matrix(counts)))
  expect_equal(as.vector(tapply(tiles$value, tiles[c("from", "to")], sum)), c(as.matrix(counts)))
  draws(quietly(fit_chain(counts)))

  pages <- sprintf("/products/%s/reviews", c("shoes", "hats"))
  shown <- levels(ggplot2::autoplot(markov_chain(swap, pages), "heatmap")$data$to)
  expect_true(all(mapply(grepl, c("sh", "ha"), shown)))
  expect_match(
    ggplot2::autoplot(markov_chain(swap), "simplex", steps = 2000)$labels$caption,
    "not every step"
  )
  draws(estimate_path(c("a", "b"), points = 1))
  draws(lattice_walk(0, 2))
})
