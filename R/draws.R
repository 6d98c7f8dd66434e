# Random transition tables: matrices with a row for each entry of `rows` and a column for each draw.

# Splits the draws so that a batch holds about a million numbers.
batch_sizes <- function(draws, cells) {
  size <- max(1, floor(1e6 / max(1, cells)))
  c(rep(size, draws %/% size), if (draws %% size > 0) draws %% size)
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
  batch <- NULL
  used <- 0L
  function() {
    if (used == NCOL(batch) || is.null(batch)) {
      batch <<- cpp_draw_tables(
        rows,
        fit$sizes,
        batch_sizes(draws, 10 * length(rows$to))[1L],
        method == "posterior"
      )
      used <<- 0L
    }
    used <<- used + 1L
    with_weights(fit, rows, batch[, used])
  }
}

# The chain with `rows` in proportion to new `weights`.
with_weights <- function(chain, rows, weights) {
  rows$value <- weights
  drawn <- row_shares(drop_zeros(rows))
  if (chain$order == 0L) {
    k <- length(chain$states)
    drawn <- if (has_hub(chain)) {
      bind_rows(list(unit_rows(rep(k + 1L, k)), drawn))
    } else {
      take_rows(drawn, rep(1L, k))
    }
  }
  if (!cpp_all_positive(weights)) {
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
      value = as.vector(cpp_draw_tables(rows, fit$sizes, size, method == "posterior"))
    )
    solved <- cpp_stationary(list(rows = row_shares(drop_zeros(all)), nodes = size * k), FALSE)
    owner <- replace(integer(length(solved$closed)), solved$class, rep(seq_len(size), each = k))
    mass <- matrix(solved$mass, k)
    mass[, tabulate(owner[solved$closed], size) != 1L] <- NA
    mass
  })
  do.call(cbind, laws)
}
