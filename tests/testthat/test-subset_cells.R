test_that("cells by label are those of the matrix", {
  withr::local_seed(1)
  x <- c(sample(c("a", "b", "c"), 200, TRUE), "d")
  objects <- quietly(list(
    fit_chain(x),
    fit_chain(x, order = 2, prior = 1),
    fit_chain(x, order = 0),
    count_transitions(x),
    count_transitions(x, order = 2)
  ))
  for (object in objects) {
    whole <- as.matrix(object)
    rows <- rownames(whole)[c(nrow(whole), 1, 1)]
    expect_equal(object[rownames(whole), ], whole)
    expect_equal(object[rows, c("d", "a", "a")], whole[rows, c("d", "a", "a")])
    expect_equal(object[rows[2], ], whole[rows[2], ])
    expect_equal(object[, "b", drop = FALSE], whole[, "b", drop = FALSE])
    expect_equal(object[rows[2], "c"], whole[rows[2], "c"])
    expect_equal(dim(object[character(), character()]), c(0, 0))
    expect_refusal(object["z", "a"], "z")
    expect_refusal(object["a"], "comma")
    expect_refusal(object["a", "b"] <- 0.5, "as.matrix")
  }
})

test_that("numbers are labels, and a huge chain is not made dense", {
  chain <- gamblers_ruin_chain(1e5, 0.4)
  expect_equal(chain[10, 9:11], c("9" = 0.6, "10" = 0, "11" = 0.4))
  expect_equal(sum(chain[, 1e5]), 1.4)
  expect_refusal(chain[, 0:1e5], "GB")
})
