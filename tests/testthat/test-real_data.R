test_that("Christchurch gives its published and by-date figures", {
  rain <- utils::read.csv(real_data("rain", "christchurch.csv"), header = FALSE)
  fit <- fit_chain(wet_days(rain$V2))
  expect_cells(as_transition_counts(fit), 12334, 4094, 4094, 4521)
  expect_equal(sprintf("%.15f", diag(as.matrix(fit))), c("0.750791331872413", "0.524782356355194"))
  expect_equal(sprintf("%.10f", logLik(fit)), "-15184.6089012140")
  notes <- capture_messages(dated <- fit_chain(rain, state = wet_days(V2), time = V1))
  expect_match(paste(notes, collapse = ""), "105 repeated rows.*88 gaps")
  expect_cells(as_transition_counts(dated), 12278, 4041, 4094, 4437)
  expect_equal(sprintf("%.7f", logLik(dated)), "-15040.2714665")
  monthly <- quietly(count_transitions(rain, state = wet_days(V2), time = V1, season = "month"))
  expect_cells(monthly[["Jan"]], 1130, 345, 355, 293)
})

test_that("Vancouver gives its published probabilities and a wet winter", {
  rain <- utils::read.csv(real_data("rain", "vancouver.csv"))
  days <- as.matrix(rain[-1])
  fit <- fit_chain(days)
  expect_cells(as_transition_counts(fit), 12617, 4200, 4163, 7613)
  found <- c(
    coef(fit_chain(days, order = 0))[2],
    initial_distribution(fit)[2],
    as.matrix(fit)[2:1, 2]
  )
  expect_equal(round(unname(found), 2), c(0.41, 0.37, 0.65, 0.25))
  expect_equal(which.min(select_order(days, max_order = 1)$BIC), 2)
  wet <- vapply(
    fit_chain(days, by = rain$month),
    function(month) stationary_distribution(month)[[2]],
    0
  )
  expect_gt(min(wet[c("11", "12", "1")]), 2 * max(wet[c("7", "8")]))
})

test_that("New York and Ottawa give their counts", {
  count <- function(file) {
    quietly(count_transitions(
      utils::read.csv(real_data("rain", file)),
      state = wet_days(prcp_mm),
      time = date
    ))
  }
  expect_cells(count("new_york.csv"), 15505, 6108, 6108, 5150)
  expect_cells(count("ottawa.csv"), 19356, 9725, 9725, 9456)
})

test_that("genomes and clickstreams give their counts", {
  genome <- function(file) paste(readLines(real_data("sequences", file))[-1], collapse = "")
  expect_cells(
    count_transitions(genome("dengue.fasta"), split = ""),
    1108,
    720,
    890,
    708,
    901,
    523,
    261,
    555,
    976,
    500,
    787,
    507,
    440,
    497,
    832,
    529
  )
  expect_equal(
    as.matrix(count_transitions(genome("ecoli536.fasta.gz"), split = "", order = 5))[
      "G,A,A,T,T",
      "C"
    ],
    728
  )
  msnbc <- as.matrix(count_transitions(
    readLines(real_data("sequences", "msnbc323.txt")),
    split = " "
  ))
  expect_equal(c(sum(msnbc), msnbc["1", "1"], msnbc["1", "2"]), c(27057, 659, 688))
  paths <- readLines(real_data("sequences", "wikispeedia_paths.txt"))
  expect_message(fit <- fit_chain(paths, split = ";"), "51 states")
  cells <- as.data.frame(as_transition_counts(fit))
  expect_equal(c(length(state_labels(fit)), sum(cells$n), nrow(cells)), c(4062, 104420, 34231))
  expect_s4_class(transition_matrix(fit), "dgCMatrix")
})

test_that("the rating matrix gives its five-year defaults", {
  chain <- quietly(markov_chain(utils::read.csv(real_data("matrices", "ratings_jlt.csv"))))
  expect_equal(
    round(unname(transition_matrix(chain, 5)[, 8]), 8),
    c(0.00137692, 0.00430599, 0.01301668, 0.04474588, 0.15339725, 0.31426727, 0.62487257, 1)
  )
  expect_lt(attr(quietly(rescale_chain(chain, 1 / 12)), "error"), 1e-3)
})
