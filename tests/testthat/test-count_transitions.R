test_that("counts match a plain loop at every order and lag", {
  withr::local_seed(3)
  for (k in c(2, 7, 300)) {
    x <- lapply(c(0, 1, 2, 50, 5000), function(n) {
      sample(c(seq_len(k), NA), n, TRUE, c(rep(1, k), k / 20))
    })
    for (order in 1:3) {
      for (lag in c(1, 3)) {
        expect_equal(
          unlist(named_counts(count_transitions(x, order = order, lag = lag))),
          unlist(naive_counts(x, order, lag))
        )
      }
    }
  }
})

test_that("long vectors of every type agree with table(), on any number of threads", {
  withr::local_seed(4)
  for (k in c(3L, 200L, 50000L)) {
    # New states keep appearing, so the tables must grow.
    x <- as.integer(ceiling(stats::runif(3e5) * seq(1, k, length.out = 3e5)))
    pairs <- rle(sort(x[-3e5] * 1e5 + x[-1]))
    for (threads in c(1, 2)) {
      for (values in list(x, as.double(x), sprintf("%05d", x), factor(x))) {
        cells <- as.data.frame(with_threads(threads, count_transitions(values)))
        expect_true(identical(as.double(cells$from) * 1e5 + as.double(cells$to), pairs$values))
        expect_true(all(cells$n == pairs$lengths))
      }
    }
  }
})

test_that("tables with many cells agree with tabulate(), in groups and with weights", {
  withr::local_seed(4)
  n <- 4e5
  group <- sample(3, n, TRUE)
  weight <- sample(5, n, TRUE)
  # The first is tallied in an array, and the second in a sorted list.
  for (k in c(400L, 1500L)) {
    x <- sample(k, n, TRUE)
    pairs <- x[-n] + k * (x[-1] - 1L)
    counts <- count_transitions(x, by = group)
    for (g in 1:3) {
      expect_equal(as.vector(as.matrix(counts[[g]])), tabulate(pairs[group[-1] == g], k^2))
    }
    expect_equal(
      as.vector(as.matrix(count_transitions(x, weights = weight))),
      tabulate(rep(pairs, weight[-1]), k^2)
    )
  }
})

test_that("labels that threads meet apart, or both meet, are one state each", {
  withr::local_seed(2)
  x <- c(sample(paste0("w", 1:5e4), 3e5, TRUE), NA, "")
  sequences <- as_state_sequences(x)
  expect_equal(state_labels(sequences), sort(unique(x[1:3e5]), method = "radix"))
  expect_equal(as.character(sequences[[1]]), c(x[1:3e5], NA, NA))
})

test_that("a missing value breaks a row of a matrix", {
  expect_cells(count_transitions(rbind(c("x", "y", NA, "y"), c("y", "y", "x", "x"))), 1, 1, 1, 1)
})

test_that("weights and groups follow the destination", {
  expect_cells(count_transitions(c("a", "b", "a"), weights = c(9, 2, 0.5)), 0, 2, 0.5, 0)
  expect_cells(
    count_transitions(
      data.frame(p = c("a,b", "b,b"), n = 3:4),
      state = p,
      split = ",",
      weights = n
    ),
    0,
    3,
    0,
    4
  )
  by_month <- count_transitions(
    c("a", "b", "b"),
    time = as.Date("2020-12-30") + 0:2,
    season = "month"
  )
  expect_equal(
    as.data.frame(by_month),
    data.frame(season = c("Jan", "Dec"), from = c("b", "a"), to = "b", n = 1)
  )
  expect_refusal(count_transitions(1:3, weights = c(1, -1, 1)), "number 2")
  expect_refusal(count_transitions(1:3, by = c(1, NA, 1)), "row 2")
})

test_that("counts add by label", {
  x <- list(c("b", "c", "b", "b"), c("a", "c", "a", "d"))
  for (order in 0:2) {
    total <- count_transitions(x[1], order = order) + count_transitions(x[2], order = order)
    expect_equal(total, count_transitions(x, order = order))
  }
  grouped <- count_transitions(x[1], by = "g") + count_transitions(x, by = c("g", "h"))
  expect_equal(named_counts(grouped$g), naive_counts(x[c(1, 1)]))
  expect_equal(
    state_labels(count_transitions(c(1, 10)) + count_transitions(c(2, 10))),
    c("1", "2", "10")
  )
  expect_refusal(count_transitions(x) + count_transitions(x, lag = 2), "lag")
})

test_that("counts of a high order give every lower one", {
  x <- list(c(1, 2, 2, NA, 1, 1, 2, 1), 2, c(2, 1))
  for (order in 0:2) {
    expect_equal(
      count_transitions(count_transitions(x, order = 3), order = order),
      count_transitions(x, order = order)
    )
  }
})

test_that("start and end are as if they were in the data", {
  x <- list(c("x", "y", "buy"), c("x", NA, NA), c("y", "x"))
  padded <- list(c("start", "x", "y", "buy"), c("start", "x", "lost"), c("start", "y", "x", "lost"))
  for (order in 1:3) {
    counts <- count_transitions(x, order = order, start = "start", end = "lost", absorbing = "buy")
    expect_equal(named_counts(counts), naive_counts(padded, order))
  }
  expect_refusal(fit_chain(x, absorbing = "buy"), "end = NA")
  expect_refusal(fit_chain(count_transitions(x), absorbing = "buy"), "end = NA")
  expect_equal(hitting_probability(fit_chain(x, absorbing = "buy", end = NA), "buy")[["x"]], 1)
  expect_refusal(count_transitions(x, start = "x"), "already")
  expect_refusal(count_transitions(x, end = "lost", season = "step"), "themselves")
  expect_equal(
    test_fit(c("x > y > buy", "x", "y > buy", "x > buy"), journeys(), split = " > ")$p.value,
    1
  )
})

test_that("typed counts are read by name", {
  counts <- count_transitions(c("a", "b", "b", "c"), order = 2)
  expect_equal(as.matrix(as_transition_counts(as.data.frame(counts))), as.matrix(counts))
  expect_cells(count_transitions(table(c("a", "b"), c("b", "c"))), 0, 1, 0, 0, 0, 1, 0, 0, 0)
  expect_cells(as_transition_counts(by_rows(80, 20, 50, 50), sizes = c(b = 4, a = 10)), 8, 2, 2, 2)
  expect_refusal(as_transition_counts(by_rows(0.8, 0.2, 0.5, 0.5)), "sizes")
  pairs <- table(c("a", "a", "b"), c("a", "b", "a"))
  expect_refusal(fit_chain(proportions(pairs)), "probabilities")
  expect_refusal(fit_chain(stats::addmargins(pairs)), "totals")
  expect_equal(
    state_labels(as_transition_counts(data.frame(from = "Paris, FR", to = "Oslo"))),
    c("Oslo", "Paris, FR")
  )
  expect_output(print(counts), "a,b")
  expect_output(print(summary(counts)), "2 transitions")
})

test_that("typed counts keep their direction and their order in every form", {
  from <- c("a", "a", "b")
  to <- c("b", "c", "c")
  for (long in list(table(from, to), table(To = to, From = from))) {
    expect_cells(as_transition_counts(as.data.frame(long)), 0, 1, 1, 0, 0, 1, 0, 0, 0)
  }
  expected <- as.matrix(count_transitions(c(1, 2, 2, 1, 1, 2, 1, 2, 2, 2), order = 2))
  saved <- utils::capture.output(utils::write.csv(expected))
  long <- as.data.frame(as.table(expected))
  for (typed in list(utils::read.csv(text = saved), long)) {
    expect_equal(as.matrix(as_transition_counts(typed)), expected)
  }
  expect_refusal(as_transition_counts(t(expected)), "t(x)")
  expect_refusal(as_transition_counts(stats::addmargins(expected)), "totals")
  expect_refusal(as_transition_counts(stats::addmargins(table(from, to), 2)), "totals")
})

test_that("counts of any order come back from their tables, whatever their labels", {
  x <- cut(c(1, 2, 2, 1, 1, 2, 1, 2, 2, 2), 0:2)
  for (order in 0:3) {
    counts <- count_transitions(x, order = order)
    saved <- utils::read.csv(text = utils::capture.output(utils::write.csv(as.matrix(counts))))
    for (typed in c(list(as.matrix(counts), as.data.frame(counts)), if (order > 0) list(saved))) {
      expect_equal(as.matrix(as_transition_counts(typed)), as.matrix(counts))
    }
  }
  pairs <- table(from = x[-10], to = x[-1])
  expect_refusal(as_transition_counts(as.data.frame(stats::addmargins(pairs))), "totals")
  shouted <- stats::addmargins(pairs, FUN = list(TOTAL = sum), quiet = TRUE)
  expect_refusal(as_transition_counts(shouted), "totals")
  expect_refusal(as_transition_counts(100 * proportions(pairs + 1, 1)), "percentages")
})

test_that("dplyr's groups are never counted across", {
  skip_if_not_installed("dplyr")
  rows <- dplyr::group_by(data.frame(who = c(1, 1, 2, 2), s = c("a", "a", "b", "b")), who)
  expect_refusal(count_transitions(rows, state = s), "id =")
  expect_cells(count_transitions(rows, state = s, id = who), 1, 0, 0, 1)
  expect_message(count_transitions(dplyr::ungroup(rows), state = s, time = 1:4, by = who), "1 move")
})

test_that("hopeless sizes are refused", {
  expect_refusal(count_transitions(1:1000, order = 12), "highest order")
  expect_refusal(as.matrix(count_transitions(1:50000)), "20 GB")
})

test_that("groups that were counted differently are refused by name", {
  counts <- count_transitions(list(1:3, 3:1), by = c("u", "v"))
  counts$v <- count_transitions(counts$v, absorbing = 1)
  expect_refusal(fit_chain(counts), "differ in `absorbing`")
})

test_that("groups with seasons add, even if there is one season", {
  x <- list(c("a", "b"), c("b", "b"), c("b", "c"))
  count <- function(kept, copies = 1) {
    weights <- rep_len(copies, length(kept))
    count_transitions(x[kept], by = c("g", "h", "i")[kept], season = "step", weights = weights)
  }
  expect_equal(count(1:3) + count(1:3), count(1:3, 2))
  expect_equal(count(1:2) + count(2:3), count(1:3, c(1, 2, 1)))
  expect_refusal(count(1) + count_transitions(x[2], by = "h"), "same way")
})

test_that("tables of counts are not misread, however they were made", {
  from <- c("a", "a", "b", "c")
  to <- c("b", "d", "c", "b")
  expect_equal(count_transitions(stats::ftable(from, to)), count_transitions(table(from, to)))
  expect_refusal(count_transitions(rbind(A = c(A = 9, B = 8, D = 2), B = 1:3)), "table of counts")
  wide <- data.frame(to = c("a", "b"), a = c(90, 10), b = c(30, 70))
  expect_equal(as_transition_counts(wide)["a", ], c(a = 90, b = 10))
  names(wide)[1] <- "state"
  for (total in c("n", "Grand Total", "Row.total")) {
    expect_refusal(as_transition_counts(replace(wide, total, wide$a + wide$b)), "totals")
  }
  expect_equal(nobs(fit_chain(table(c("Y", "N"), c("N", "Y")))), 2)
  expect_refusal(as_transition_counts(replace(wide, "state", c("A", "B"))), "case")
  skip_if_not_installed("bit64")
  expect_equal(
    as_transition_counts(replace(wide, "a", list(bit64::as.integer64(wide$a)))),
    as_transition_counts(wide)
  )
})

test_that("ids are not taken for states, nor split by stray spaces", {
  wide <- cbind(id = 11:16, day1 = 0:1, day2 = 1, day3 = 0)
  expect_refusal(count_transitions(wide), "ids")
  expect_equal(nobs(fit_chain(wide[, -1])), 12)
  for (twin in c("u ", "u\r", "\tu", "u\u00a0")) {
    for (labels in list(c("u", twin, "u"), factor(c("u", twin, "u")))) {
      expect_refusal(count_transitions(labels), "spaces")
      expect_refusal(count_transitions(1:3, id = labels), "spaces")
      expect_refusal(count_transitions(1:3, by = labels), "spaces")
    }
  }
  expect_equal(nobs(fit_chain(factor(c("u", "u"), c("u", "u ")), prior = 1)), 1)
})

test_that("tables are told from sequences and lists of moves by their whole shape", {
  counts <- function(text) as.matrix(as_transition_counts(utils::read.csv(text = text)))
  expect_equal(quietly(counts("to,1,2\n1,9,4\n2,1,6"))["1", "2"], 1)
  expect_equal(counts("to,a b,c\na b,9,4\nc,1,6")["a b", "c"], 1)
  turned <- t(utils::read.csv(text = "x,1,2\n1,9,4\n2,1,6", row.names = 1))
  expect_equal(as_transition_counts(turned)[1, 2], 1)
  expect_equal(counts("x,source,target\nsource,9,4\ntarget,1,6")["source", "target"], 4)
  answers <- matrix(c(8, 3, 4, 5, 2, 7, 6, 5), 4)
  dimnames(answers) <- list(c("Y,Y", "Y,N", "N,Y", "N,N"), c("Y", "N"))
  expect_equal(as_transition_counts(answers)["Y,N", "N"], 7)
  journeys <- cbind(entry = rep(letters[1:5], 40), step1 = "view", step2 = "cart")
  expect_equal(nobs(quietly(fit_chain(journeys))), 400)
})

test_that("the weights and groups of named sequences go by name", {
  paths <- list(u = c("a", "a"), v = c("a", "b"))
  count <- function(...) count_transitions(paths, ...)
  expect_equal(count(weights = c(v = 9, u = 1)), count(weights = c(1, 9)))
  expect_equal(count(by = c(v = "V", u = "U")), count(by = c("U", "V")))
  expect_equal(count(weights = c(x = 9, y = 1)), count(weights = c(9, 1)))
  expect_refusal(count(weights = c(v = 9, w = 1)), "unname")
  expect_equal(count(weights = cbind(c(v = 9, u = 1))), count(weights = c(1, 9)))
  expect_equal(count(weights = rbind(v = 8:9, u = 0:1)), count(weights = c(0, 1, 8, 9)))
  names(paths) <- 2:1
  expect_refusal(count(weights = c("1" = 1, "2" = 9)), "labels or places")
})

test_that("shares, totals and doubtful columns are not taken for counts", {
  n <- matrix(c(40, 20, 10, 30), 2, dimnames = rep(list(c("a", "b")), 2))
  moves <- as.data.frame(as_transition_counts(n))
  expect_refusal(as_transition_counts(proportions(n, 2)), "probabilities")
  expect_refusal(as_transition_counts(data.frame(n, row_total = rowSums(n))), "totals")
  expect_refusal(as_transition_counts(moves, sizes = c(a = 5, b = 5)), "sizes")
  expect_refusal(as_transition_counts(proportions(n, 1), sizes = c(a = 50)), "none for")
  expect_refusal(as_transition_counts(cbind(moves, count = 1)), "Which")
  expect_refusal(random_walk_chain(stats::addmargins(as.table(n))), "totals")
  expect_equal(as_transition_counts(cbind(from = c(1, 2, 2), to = c(2, 1, 2), n = 5:7))[2, 1], 6)
  expect_refusal(count_transitions(cbind(id = 1:2, t1 = 1:2, t2 = 2:1)), "ids")
})

test_that("a panel's weights and groups may be a matrix of its shape", {
  panel <- rbind(c("A", "A", "B"), c("B", "B", "A"))
  count <- function(...) count_transitions(panel, ...)
  expect_equal(count(weights = rbind(c(1, 1, 1), 100)), count(weights = c(1, 100)))
  expect_equal(count(by = row(panel)), count(by = 1:2))
  expect_refusal(count(weights = t(row(panel))), "a row for each sequence")
  expect_refusal(count_transitions(cbind(firm = rep(1:10, 2), y1 = 1:2, y2 = 1)), "ids")
})

test_that("a lag is refused where records stop on absorption, and hidden arrivals are reported", {
  stopped <- list(c("B", "D"), c("B", "B", "D"), rep("B", 5))
  expect_refusal(fit_chain(stopped, absorbing = "D", end = NA, lag = 4), "rescale_chain(fit, 4)")
  expect_refusal(fit_chain(stopped, unseen = "absorb", lag = 4), "stop soon after reaching")
  padded <- lapply(stopped, function(x) c(x, rep("D", 5 - length(x))))
  expect_equal(fit_chain(padded, absorbing = "D", end = NA, lag = 4)["B", "D"], 2 / 3)
  expect_message(
    count_transitions(list(c("B", NA, "D"), c("B", "D")), absorbing = "D"),
    "follows a missing value"
  )
  long <- lapply(2:9, function(n) c(rep("B", n), "D"))
  expect_refusal(count_transitions(long, absorbing = "D", lag = 2), "miss arrivals")
  full <- t(sapply(2:9, function(n) rep(c("B", "D"), c(n, 12 - n))))
  expect_no_message(count_transitions(full, absorbing = "D", lag = 2, weights = col(full)))
  mostly <- c(rep(stopped[1], 7), padded)
  expect_refusal(count_transitions(mostly, absorbing = "D", end = NA, lag = 4), "miss arrivals")
  late <- rbind(c("B", "B", "D"), c("B", "B", "B"), c("B", "B", "D"))
  expect_equal(fit_chain(late, absorbing = "D", end = NA, lag = 2)["B", "D"], 2 / 3)
})

test_that("a table of several groups' counts is not pooled unasked", {
  table <- as.data.frame(count_transitions(c(1, 2, 2, 1, 1, 2), by = rep(1:2, each = 3)))
  expect_refusal(as_transition_counts(table), "each `group`")
  expect_equal(sum(as.matrix(as_transition_counts(table[-1]))), 5)
})

test_that("likely slips in a log of journeys are pointed out", {
  clicks <- data.frame(ms = c(0, 5e3, 65e3), page = c("a", "b", "buy"))
  expect_message(count_transitions(clicks, state = page, time = ms, max_gap = 1800), "units")
  paths <- data.frame(path = c("a>buy>a", "a"), n = c(1, 99))
  expect_message(count_transitions(paths, state = path, split = ">"), "`weights =`")
  expect_message(
    fit_chain(
      paths,
      state = path,
      split = ">",
      weights = n,
      start = "in",
      end = "out",
      absorbing = "buy"
    ),
    "cut or split"
  )
})

test_that("a list of counts is summed as by `+`", {
  withr::local_seed(5)
  for (order in 0:2) {
    each <- lapply(2:7, function(k) {
      count_transitions(sample(sample(20, k), 30, TRUE), order = order)
    })
    expect_equal(as_transition_counts(each), Reduce(`+`, each))
    expect_equal(as_transition_counts(each[1]), each[[1]])
    expect_refusal(fit_chain(each), "must hold states")
  }
  expect_refusal(as_transition_counts(list(each[[1]], count_transitions(1:3))), "`order`")
})

test_that("chunks that lack a season add up to the whole, in its order", {
  x <- c("a", "b", "b", "a", "a", "a", "b", "b")
  id <- rep(1:2, each = 4)
  place <- c(1, 3, 1, 3, 1, 2, 1, 2)
  parts <- c("morning", "noon", "evening")
  for (season in list(place, factor(parts[place], parts))) {
    count <- function(rows) count_transitions(x[rows], id = id[rows], season = season[rows])
    expect_equal(count(1:4) + count(5:8), count(1:8))
  }
  one <- function(part) count_transitions(x, season = factor(rep(part, 8)))
  expect_named(one("morning") + one("noon") + one("evening"), parts)
})

test_that("a step given to an inner call settles the gaps in a journey", {
  visits <- data.frame(id = rep(1:2, each = 3), t = c(1, 2, 4, 1:3), s = c("a", "a", "buy"))
  journeys <- function(...) {
    quietly(count_transitions(
      count_transitions(visits, state = s, id = id, time = t, ...),
      start = "in",
      end = "out",
      absorbing = "buy"
    ))
  }
  expect_equal(as.matrix(journeys(step = 1))["a", "buy"], 1)
  expect_refusal(journeys(), "step")
})

test_that("a table's column of numbered labels is not counted, though a state is never entered", {
  wide <- data.frame(from = 1:3, `1` = c(0, 4, 0), `2` = c(5, 0, 6), check.names = FALSE)
  moves <- data.frame(from = c("1", "2", "3"), to = c("2", "1", "2"), n = c(5, 4, 6))
  expect_equal(as.data.frame(as_transition_counts(wide)), moves)
  expect_equal(as.data.frame(as_transition_counts(data.frame(wide))), moves)
  names(wide)[1] <- "new"
  expect_refusal(as_transition_counts(wide), "could label the rows")
})

test_that("counts that could pass for other shapes are refused", {
  moves <- data.frame(before = c(0, 0, 1), after = c(0, 1, 0), n = c(40, 10, 20))
  expect_refusal(as_transition_counts(moves), "name its first two columns")
  expect_refusal(fit_chain(rbind(c(30, 10), c(10, 30))), "as_transition_counts")
  expect_refusal(fit_chain(diag(7, 3) + 1), "as_transition_counts")
  expect_equal(nobs(fit_chain(10 * rbind(1:3, c(2, 3, 1), c(3, 1, 2)))), 6)
  expect_refusal(fit_chain("aabab", prior = 1), "split")
  expect_refusal(fit_chain(matrix(c("a", "b", "a")), prior = 1), "each row")
})

test_that("a name that is both a column and a variable naming another is refused", {
  days <- data.frame(state = c("dry", "wet", "dry"), mood = c("up", "up", "down"))
  masked <- function(state) state_labels(count_transitions(days, state = state))
  injected <- function(state) state_labels(count_transitions(days, state = {{ state }}))
  expect_refusal(masked("mood"), "could be the column")
  expect_refusal(masked(mood), "could be the column")
  expect_equal(masked("state"), c("dry", "wet"))
  expect_equal(injected("mood"), c("down", "up"))
})

test_that("a number that R abbreviates in a table is not a second state", {
  typed <- as_transition_counts(table(c(0, 1e5), c(1e5, 0)))
  expect_refusal(count_transitions(c(0, 1e5, 0)) + typed, "written in full")
  expect_equal(unname(hitting_time(fit_chain(typed), 1e5)), c(1, 0))
})

test_that("factors that lack some levels keep the order that they share", {
  grades <- list(factor(c("lo", "hi"), c("lo", "hi")), factor("mid", c("lo", "mid", "hi")))
  expect_equal(state_labels(count_transitions(grades)), c("lo", "mid", "hi"))
  expect_equal(
    state_labels(count_transitions(grades[1]) + count_transitions(grades[2])),
    c("lo", "mid", "hi")
  )
  numbers <- lapply(list(c(1, 10), c(2, 10), 3), factor)
  expect_equal(state_labels(count_transitions(numbers)), c("1", "2", "3", "10"))
})

test_that("a column is not matched by place to sequences whose rows were sorted", {
  rows <- data.frame(id = rep(c("z", "a"), each = 3), state = rep(c("x", "y"), each = 3))
  weight <- rep(c(10, 1), each = 3)
  read <- function(rows) as_state_sequences(rows, state = state, id = id)
  expect_refusal(count_transitions(read(rows), weights = weight), "either order")
  expect_equal(as.data.frame(count_transitions(read(rows), weights = c(z = 10, a = 1)))$n, c(20, 2))
})

test_that("independent waves of a panel are not pooled with the first", {
  panel <- cbind(rep("a", 9), "b", "a")
  expect_refusal(fit_chain(panel, order = 0, season = "step"), "col(x)")
  expect_equal(c(logLik(fit_chain(panel, order = 0, season = col(panel)))), 0)
})

test_that("a long vector is counted alike whether or not its start shows every state", {
  withr::local_seed(14)
  for (late in list(NULL, c(-7L, 500L, NA))) {
    x <- c(sample(c(1:40, NA), 6e5, TRUE), late, 3L, -2L[length(late) > 0])
    states <- sort(unique(x))
    k <- length(states)
    codes <- match(x, states)
    expected <- tabulate((codes[-1] - 1L) * k + codes[-length(x)], k^2)
    for (values in list(x, as.double(x), as.character(x))) {
      counts <- as.matrix(count_transitions(values))
      expect_equal(c(counts[paste(states), paste(states)]), expected)
    }
  }
})
