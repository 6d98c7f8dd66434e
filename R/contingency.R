# Test statistics on many two-way tables at once, and their p-values.

test_options <- function(statistic, simulate, draws) {
  list(
    pearson = check_choice(statistic, "statistic", c("G", "pearson")) == "pearson",
    simulate = if (!is.null(simulate)) check_flag(simulate, "simulate"),
    draws = as.integer(check_whole(draws, "draws", min = 1, max = 1e7))
  )
}

# Each cell's share of the statistic. Cells with no count add nothing in this form.
cell_statistic <- function(observed, expected, pearson) {
  ratio <- observed / expected
  observed * if (pearson) ratio - 1 else 2 * log(ratio + (observed == 0))
}

wants_simulation <- function(options, thin, counts, df) {
  whole <- cpp_all_whole(counts)
  if (isTRUE(options$simulate) && !whole) {
    abort("`simulate = TRUE` needs whole counts.")
  }
  df > 0 && (options$simulate %||% (thin && whole))
}

# Within each `stratum`, is the next state independent of `row`?
test_independence <- function(stratum, row, cells, options) {
  strata <- max(0L, stratum)
  if (strata == 0L) {
    abort("`x` has no transitions to test.")
  }
  margin <- function(values) {
    size <- max(values)
    # Where pairs are few, numbering them all is quicker than finding those that occur.
    are_few <- is.integer(values) &&
      min(values) > 0L &&
      as.double(strata) * size <= 2 * length(values)
    codes <- if (are_few) (stratum - 1L) * size + values else pair_codes(stratum, values)
    totals <- sum_by(cells$value, codes, max(codes))
    owner <- replace(integer(length(totals)), codes, stratum)
    list(
      at_cells = totals[codes],
      totals = totals[owner > 0L],
      owner = owner[owner > 0L],
      count = as.double(tabulate(owner, strata))
    )
  }
  rows <- margin(row)
  columns <- margin(cells$to)
  sizes <- sum_by(cells$value, stratum, strata)
  expected <- rows$at_cells * columns$at_cells / sizes[stratum]
  df <- (rows$count - 1) * (columns$count - 1)
  result <- list(
    statistic = sum(cell_statistic(cells$value, expected, options$pearson)),
    df = sum(df),
    pearson = options$pearson
  )
  # A cell that was never seen is taken as thin.
  full <- tabulate(stratum[expected >= 5], strata)
  area <- rows$count * columns$count * (df > 0)
  if (
    wants_simulation(options, sum((area - full)[df > 0]) > 0.2 * sum(area), cells$value, result$df)
  ) {
    # Tables with no thin cell follow the chi-squared law, unless simulation was asked for.
    drawn <- df > 0 & sizes <= .Machine$integer.max & (full < area | isTRUE(options$simulate))
    totals <- function(side) split(side$totals[drawn[side$owner]], side$owner[drawn[side$owner]])
    sides <- list(totals(rows), totals(columns))
    result <- with_null_draws(result, options, sum(sizes[drawn]), function(draws) {
      draw_statistics(sides[[1L]], sides[[2L]], draws, options$pearson) +
        stats::rchisq(draws, sum(df[!drawn]))
    })
  }
  result
}

# Over very many cells G is a sum of small parts, and so is normal: a few costly draws then give its
# mean and spread. Tied or lopsided draws show that a few parts rule it.
with_null_draws <- function(result, options, observations, draw) {
  few <- 100L
  large <- observations >= 1e5 && result$df >= 1e4
  if (large && is.null(options$simulate) && !options$pearson && options$draws > few) {
    result$draws <- draw(few)
    z <- (result$draws - mean(result$draws)) / stats::sd(result$draws)
    result$normal <- anyDuplicated(signif(z, 6L)) == 0L && abs(mean(z^3)) < 0.8
  }
  if (!isTRUE(result$normal)) {
    result$draws <- c(result$draws, draw(options$draws - length(result$draws)))
  }
  result
}

# Shuffling costs a table's total, and Patefield's method its number of cells.
draw_statistics <- function(rows, columns, draws, pearson) {
  area <- as.double(lengths(rows)) * lengths(columns)
  shuffled <- vapply(rows, sum, 0) <= 40 * area + 100
  total <- cpp_shuffle_tables(rows[shuffled], columns[shuffled], draws, pearson)
  for (i in which(!shuffled)) {
    expected <- as.vector(outer(rows[[i]], columns[[i]])) / sum(rows[[i]])
    total <- total +
      unlist(lapply(batch_sizes(draws, area[i]), function(size) {
        tables <- matrix(unlist(stats::r2dtable(size, rows[[i]], columns[[i]])), area[i])
        colSums(cell_statistic(tables, expected, pearson))
      }))
  }
  total
}

# Lagged pairs overlap, so they count as one in `lag`.
as_htest <- function(result, method, data, lag) {
  statistic <- max(0, result$statistic) / lag
  draws <- length(result$draws)
  p_value <- if (isTRUE(result$normal)) {
    # Student's law allows for the error in the mean and the spread.
    z <- (statistic - mean(result$draws)) / stats::sd(result$draws)
    stats::pt(z / sqrt(1 + 1 / draws), draws - 1, lower.tail = FALSE)
  } else if (draws > 0L) {
    (1 + sum(result$draws >= statistic * (1 - 1e-9) - 1e-9)) / (1 + draws)
  } else if (result$df == 0) {
    as.double(is.finite(statistic))
  } else {
    stats::pchisq(statistic, result$df, lower.tail = FALSE)
  }
  structure(
    list(
      statistic = named(statistic, if (result$pearson) "X-squared" else "G"),
      parameter = c(df = result$df),
      p.value = p_value,
      data.name = if (is.language(data)) shorten(deparse(data, nlines = 1L), 60L) else "x",
      method = paste0(
        if (result$pearson) "Pearson " else "Likelihood-ratio ",
        method,
        if (lag > 1) paste0(", with the statistic divided by the lag of ", big(lag)),
        if (isTRUE(result$normal)) {
          paste0(", with a p-value from a normal law fitted to ", draws, " simulated draws")
        } else if (draws > 0L) {
          paste0(", with a p-value simulated from ", big(draws), " draws")
        }
      )
    ),
    class = "htest"
  )
}
