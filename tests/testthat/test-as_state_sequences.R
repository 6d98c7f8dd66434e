test_that("every shape gives the same counts", {
  withr::local_seed(1)
  wide <- matrix(sample(c("a", "b", "c", NA), 240, TRUE), 20)
  rows <- lapply(1:20, function(i) wide[i, ])
  long <- data.frame(who = rep(1:20, 12), day = rep(1:12, each = 20), s = as.vector(wide))[
    sample(240),
  ]
  column <- "s"
  expected <- naive_counts(rows)
  for (counts in list(
    count_transitions(wide),
    count_transitions(rows),
    count_transitions(lapply(rows, factor)),
    count_transitions(as_state_sequences(wide)),
    count_transitions(long, state = s, id = who, time = day),
    count_transitions(long, state = column, id = "who", time = "day"),
    count_transitions(long, state = s, id = c(who %% 2, paste(who)), time = day / 10),
    count_transitions(long$s, id = long$who * 1e9, time = as.Date("2020-02-25") + long$day),
    count_transitions(unlist(lapply(rows, c, NA))),
    count_transitions(apply(ifelse(is.na(wide), "", wide), 1, paste, collapse = ";"), split = ";")
  )) {
    expect_equal(named_counts(counts), expected)
  }
})

test_that("labels keep factor order, sort numbers as numbers and text by bytes", {
  labels <- function(x, ...) state_labels(count_transitions(x, ...))
  expect_equal(labels(factor(c("z", "a"), c("z", "m", "a"))), c("z", "m", "a"))
  expect_equal(labels(c(1e5, 9, -0, 0, 10, 1e15)), c("0", "9", "10", "100000", "1000000000000000"))
  expect_equal(labels(list(100000L, c(1e5, 2), NA)), c("2", "100000"))
  expect_equal(labels(c("b", "B", "NA", NA, "", "a")), c("B", "NA", "a", "b"))
  expect_equal(labels(c(TRUE, FALSE, NA)), c("FALSE", "TRUE"))
  expect_equal(labels(c("\u00e9", iconv("\u00e9", "UTF-8", "latin1"))), "\u00e9")
  expect_equal(labels("\u00e9a \u00e9", split = ""), c(" ", "a", "\u00e9"))
  expect_equal(labels("b  a \u00e9", split = " "), c("a", "b", "\u00e9"))
  expect_equal(labels("a >b> a", split = ">"), c("a", "b"))
  expect_equal(labels(factor("a", c("q", "a")), states = c("b", "a")), c("b", "a"))
  expect_equal(labels(addNA(factor(c("a", NA)))), "a")
})

test_that("ambiguous input is refused with its cause", {
  expect_refusal(fit_chain(c(0, 1.5, 0)), "1.5")
  expect_refusal(fit_chain(data.frame(id = 1, day = 1:3, s = "a")), "state =")
  expect_refusal(fit_chain(rbind(c(40, 10), c(20, 0))), "as_transition_counts()")
  expect_refusal(fit_chain(by_rows(1, 0, 0, 1)), "states =")
  expect_refusal(fit_chain(c("a > b", "b > a")), "split")
  expect_refusal(fit_chain("a > b>c", split = " > "), "still holds")
  expect_refusal(fit_chain(c("wet", "wet ", "dry")), "spaces")
  expect_refusal(fit_chain("ACGT"), "split")
  expect_refusal(fit_chain(c("a", "b"), states = "a"), "\"b\"")
  expect_refusal(fit_chain(data.frame(s = 1:3), state = s, time = date), "not a column")
  expect_refusal(fit_chain(1:3, oder = 2), "oder")
  expect_refusal(fit_chain(c("{1 + 1}", "b"), states = "b"), "{1 + 1}")
})

test_that("sequences convert and subset", {
  x <- as_state_sequences(list(u = c("a", "b", NA), v = "b"))
  expect_equal(lengths(x), c(u = 3L, v = 1L))
  expect_equal(x[["v"]], factor("b", c("a", "b")))
  expect_equal(as.matrix(x), rbind(u = c("a", "b", NA), v = c("b", NA, NA)))
  expect_equal(
    as.data.frame(x[2:1]),
    data.frame(id = c("v", "u", "u", "u"), time = c(1L, 1:3), state = factor(c("b", "a", "b", NA)))
  )
  expect_equal(lapply(x, length), list(u = 3L, v = 1L))
  expect_refusal(x[[3]], "no such sequence")
  expect_output(print(x), "u: a b <NA>")
  expect_output(print(summary(x)), "1 missing value")
})

test_that("text splits and sorts as base R's does", {
  withr::local_seed(8)
  word <- function(size) {
    paste(sample(c("a", "b", "\u00e9"), size, TRUE, c(20, 1, 1)), collapse = "")
  }
  words <- vapply(sample(30, 3000, TRUE), word, "")
  pieces <- unname(split(words, sample(400, 3000, TRUE)))
  for (separator in c(" ", "--", " > ")) {
    text <- vapply(pieces, paste, "", collapse = separator)
    sequences <- as_state_sequences(text, split = separator)
    expect_equal(lapply(as.list(sequences), as.character), pieces)
    expect_equal(state_labels(sequences), sort(unique(words), method = "radix"))
  }
  characters <- as.list(as_state_sequences(words, split = ""))
  expect_equal(lapply(characters, as.character), strsplit(words, ""))
  expect_equal(names(as_state_sequences(words, id = words)), sort(unique(words), method = "radix"))
  expect_equal(
    as.matrix(as_state_sequences(c("a,,b,", NA, ""), split = ",")),
    rbind(c("a", NA, "b"), NA, NA)
  )
})

test_that("tall and wide matrices of any type are read row by row", {
  withr::local_seed(8)
  for (shape in list(c(70001, 3), c(33, 5000), c(1, 7))) {
    x <- matrix(sample(c(1:9, NA), prod(shape), TRUE), shape[1])
    x[, shape[2]] <- 1L
    text <- matrix(as.character(x), shape[1])
    for (given in list(x, x + 0, text)) {
      expect_identical(unname(as.matrix(as_state_sequences(given))), text)
    }
  }
})

test_that("ids of several columns and sessions are named like plain text", {
  events <- data.frame(
    page = "a",
    site = c("x", "x/y", "x", "\u00e9"),
    user = c("y/z", "z", "y/z", "z"),
    t = c(1, 2, 50, 3)
  )
  both <- as_state_sequences(events, state = page, id = c(site, user))
  expect_identical(names(both), c("x/y/z", "x/y/z.1", "\u00e9/z"))
  visits <- as_state_sequences(events, state = page, id = site, time = t, max_gap = 9)
  expected <- c("x/1", "x/2", "x/y/1", "\u00e9/1")
  expect_identical(unserialize(serialize(names(visits), NULL)), expected)
  changed <- names(visits)
  changed[2] <- "other"
  expect_identical(changed, replace(expected, 2, "other"))
  expect_identical(names(visits)[4:3], expected[4:3])
})

test_that("factors with their own levels keep their labels, and a subset keeps its gaps", {
  set.seed(35)
  text <- replicate(40, sample(c(letters[1:6], NA), sample(0:5, 1), TRUE), simplify = FALSE)
  found <- as_state_sequences(c(lapply(text, factor), list(NA)))
  expect_identical(lapply(as.list(found), as.character), c(text, NA_character_))

  events <- data.frame(state = sample(3, 90, TRUE), id = rep(1:3, 30), t = rep(1:30, each = 3))
  read <- function(rows) quietly(as_state_sequences(rows, state = state, id = id, time = t))
  events <- events[-sample(90, 15), ]
  expect_identical(read(events)[2:3], read(events[events$id > 1, ]))
})

test_that("many ids are grouped and named alike, however they are stored", {
  withr::local_seed(31)
  serial <- sample(rep(sample(-5e4:5e4, 2e4), 2))
  state <- sample(letters[1:3], 4e4, TRUE)
  expected <- unname(split(state, serial))
  sorted <- sort(unique(serial))
  read <- function(id) as_state_sequences(state, id = id)
  for (id in list(serial, serial + 0.5, serial / 3, serial * 1e9, .Date(serial))) {
    expect_identical(as.matrix(read(id)), do.call(rbind, expected), ignore_attr = TRUE)
    expect_equal(read(id)$id, sort(unique(id)))
  }
  both <- as_state_sequences(state, id = c(serial > 0, serial * 1e9))
  expect_identical(names(both), sprintf("%s/%.0f", sorted > 0, sorted * 1e9))
  expect_refusal(read(replace(serial, 7, NA)), "row 7")
})

test_that("64-bit ids keep every digit", {
  skip_if_not_installed("bit64")
  ids <- c("-1", "0", "9", "9007199254740992", "9007199254740993", "9223372036854775807")
  id <- bit64::as.integer64(rep(rev(ids), 2))
  expect_identical(names(as_state_sequences(1:12, id = id)), ids)
  expect_identical(names(count_transitions(1:12, by = id)), ids)
  id[3] <- NA
  expect_refusal(as_state_sequences(1:12, id = id), "row 3")
})

test_that("text is split as people hold it", {
  words <- as_state_sequences("the cat\r\nthe\tdog ", split = " ")
  expect_equal(as.character(words), c("the", "cat", "the", "dog"))
  expect_equal(
    as_state_sequences(list(a = "ACG", b = "GG"), split = ""),
    as_state_sequences(c(a = "ACG", b = "GG"), split = "")
  )
  expect_refusal(count_transitions("a b", split = "\\s+"), "not a pattern")
  for (pattern in c("[[:space:]]+", "[ \\t]+")) {
    expect_refusal(count_transitions("a b", split = pattern), "not a pattern")
  }
  expect_refusal(count_transitions(c(">p1", "MKTAYIAKQR"), split = ""), "FASTA")
  expect_equal(state_labels(count_transitions(c("a", "b"), split = "[SEP]")), c("a", "b"))
  expect_length(as_state_sequences(c("> hello", "yes"), split = ""), 2)
  expect_refusal(count_transitions(c(">s1 x", "ACGT", "ACG"), split = ""), "FASTA")
  expect_refusal(count_transitions(">s1\nACGT\n", split = ""), "FASTA")
  expect_message(count_transitions("ACGTacg", split = ""), "toupper")
  expect_no_message(count_transitions("ACGT and cat", split = ""))
})

test_that("flags among numbers, labelled numbers and one-column series are plain values", {
  expected <- count_transitions(list(c(1, 0, 1), c(0, 0)))
  expect_equal(count_transitions(list(c(TRUE, FALSE, TRUE), c(0, 0))), expected)
  labelled <- function(x, ...) {
    structure(x, ..., class = c("haven_labelled", "vctrs_vctr", "double"))
  }
  # This loads vctrs, whose methods refuse to convert such a class.
  loadNamespace("ggplot2")
  survey <- list(
    labelled(c(1, 0, 1, 9), na_values = 9),
    labelled(c(0, 0, -1), na_range = c(-9, -1))
  )
  expect_equal(count_transitions(survey), expected)
  expect_equal(count_transitions(survey, weights = labelled(c(1, 1))), expected)
  expect_equal(count_transitions(ts(cbind(x = c(1, 0, 1)))), count_transitions(c(1, 0, 1)))
})

test_that("the vectors of a list may differ in type, and those all missing have no say", {
  read <- function(...) unname(lapply(as_state_sequences(list(...)), as.character))
  expect_equal(
    read(1:2, c(1e5, 2), NA_character_, TRUE),
    list(c("1", "2"), c("100000", "2"), NA_character_, "1")
  )
  expect_equal(read("a", 1e5, NA, NULL), list("a", "100000", NA_character_, character()))
  expect_equal(read(c(TRUE, FALSE), NA_real_), list(c("TRUE", "FALSE"), NA_character_))
  expect_equal(read(factor("b"), NA, array("a")), list("b", NA_character_, "a"))
  expect_equal(state_labels(as_state_sequences(list(10L, 9, I(8)))), c("8", "9", "10"))
})
