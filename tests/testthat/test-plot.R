built <- function(...) ggplot2::ggplot_build(ggplot2::autoplot(...))
texts <- function(picture) unlist(lapply(picture$data, function(layer) as.character(layer$label)))

test_that("every plot draws without a warning, at every size", {
  withr::local_seed(33)
  withr::local_pdf(NULL)
  withr::local_options(lifecycle_verbosity = "warning")
  draws <- function(...) expect_s3_class(expect_silent(plot(...)), "ggplot")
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
