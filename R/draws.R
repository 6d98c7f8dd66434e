# Random transition tables: matrices with a row for each entry of `rows` and a column for each draw.

# Splits the draws so that a batch holds about a million numbers.
batch_sizes <- function(draws, cells) {
  size <- max(1, floor(1e6 / max(1, cells)))
  c(rep(size, draws %/% size), if (draws %% size > 0) draws %% size)
}

# Counts for rows of the given sizes, each entry a binomial of what its row has left.
draw_multinomial <- function(rows, sizes, draws) {
  degrees <- row_degrees(rows)
  counts <- matrix(0, length(rows$to), draws)
  left <- matrix(round(sizes), length(degrees), draws)
  rest <- rep(1, length(degrees))
  live <- seq_along(degrees)
  for (place in seq_len(max(degrees))) {
    live <- live[degrees[live] >= place]
    entries <- rows$start[live] + place
    chance <- ifelse(
      degrees[live] == place,
      1,
      pmin(1, rows$value[entries] / pmax(rest[live], 1e-300))
    )
    counts[entries, ] <- stats::rbinom(length(live) * draws, left[live, ], chance)
    left[live, ] <- left[live, ] - counts[entries, ]
    rest[live] <- rest[live] - rows$value[entries]
  }
  counts
}

# Weights in proportion to a draw of the fit's probabilities. A declared row keeps its own.
draw_weights <- function(rows, sizes, draws, method) {
  size <- rep.int(sizes, row_degrees(rows))
  weights <- if (method == "posterior") {
    matrix(stats::rgamma(length(size) * draws, size * rows$value), ncol = draws)
  } else {
    draw_multinomial(rows, pmax(sizes, 1), draws)
  }
  weights[size == 0, ] <- rows$value[size == 0]
  weights
}

# A function that gives one more draw of a fit, set or schedule each time it is called.
model_drawer <- function(fit, draws, method) {
  if (!inherits(fit, "markov_chain")) {
    drawers <- lapply(fit, model_drawer, draws, method)
    return(function() `attributes<-`(lapply(drawers, function(draw) draw()), attributes(fit)))
  }
  if (!is.null(fit$errors)) {
    abort("A smooth season has no rows of counts to draw. Use `method = \"sequences\"`.")
  }
  rows <- explicit_rows(fit, if (fit$order == 0L) 1L)
  chain <- new_chain(
    fit$states,
    explicit_rows(fit),
    fit$initial,
    fit$order,
    fit$contexts,
    fit$sparse
  )
  batch <- NULL
  used <- 0L
  function() {
    if (used == NCOL(batch) || is.null(batch)) {
      batch <<- draw_weights(rows, fit$sizes, batch_sizes(draws, 100 * length(rows$to))[1L], method)
      used <<- 0L
    }
    used <<- used + 1L
    with_weights(chain, rows, batch[, used])
  }
}

# The chain with `rows` in proportion to new `weights`.
with_weights <- function(chain, rows, weights) {
  rows$value <- weights
  drawn <- row_shares(if (all(weights > 0)) rows else keep_entries(rows, weights > 0))
  if (chain$order == 0L) {
    drawn <- take_rows(drawn, rep(1L, length(chain$states)))
  }
  if (!all(weights > 0)) {
    chain$unknown <- which(row_degrees(drawn) == 0L)
  }
  chain$rows <- drawn
  chain
}

# The stationary laws of many draws at once, as the classes of one block-diagonal chain.
# A column is NA where its law is not unique.
draw_stationary_laws <- function(fit, draws, method) {
  rows <- explicit_rows(fit)
  k <- length(fit$states)
  laws <- lapply(batch_sizes(draws, length(rows$to)), function(size) {
    all <- list(
      start = c(0L, cumsum(rep.int(row_degrees(rows), size))),
      to = rows$to + rep((seq_len(size) - 1L) * k, each = length(rows$to)),
      value = as.vector(draw_weights(rows, fit$sizes, size, method))
    )
    solved <- cpp_stationary(
      list(rows = row_shares(keep_entries(all, all$value > 0)), nodes = size * k),
      FALSE
    )
    owner <- replace(integer(length(solved$closed)), solved$class, rep(seq_len(size), each = k))
    mass <- matrix(solved$mass, k)
    mass[, tabulate(owner[solved$closed], size) != 1L] <- NA
    mass
  })
  do.call(cbind, laws)
}
