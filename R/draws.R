# Random transition tables: matrices with a row for each entry of `rows` and a column for each draw.

# Splits the draws so that a batch holds about a million numbers.
batch_sizes <- function(draws, cells) {
  size <- max(1, floor(1e6 / max(1, cells)))
  c(rep(size, draws %/% size), if (draws %% size > 0) draws %% size)
}

# A function that gives one more draw of a fit, set or schedule each time it is called.
model_drawer <- function(fit, draws, method) {
  chains <- member_chains(fit)
  if (!is.null(chains[[1L]]$errors)) {
    abort("A smooth season has no rows of counts to draw. Use `method = \"sequences\"`.")
  }
  each <- lapply(chains, function(chain) explicit_rows(chain, if (chain$order == 0L) 1L))
  heights <- vapply(each, row_count, 0L)
  rows <- bind_rows(each)
  sizes <- gather_field(chains, "sizes")
  per_batch <- batch_sizes(draws, 10 * length(rows$to))[1L]
  batch <- NULL
  used <- per_batch
  function() {
    if (used == per_batch) {
      batch <<- cpp_draw_tables(rows, sizes, per_batch, method == "posterior")
      used <<- 0L
    }
    used <<- used + 1L
    rows$value <- batch[, used]
    drawn <- with_rows(chains, split_rows(row_shares(drop_zeros(rows)), heights))
    if (is_member(fit)) drawn[[1L]] else with_members(fit, drawn, new_set_or_schedule)
  }
}

# The `chains` with other `rows`, of which a chain of order 0 has one.
with_rows <- function(chains, rows) {
  for (i in which(gather_field(chains, "order") == 0L)) {
    k <- length(chains[[i]]$states)
    rows[[i]] <- if (has_hub(chains[[i]])) {
      bind_rows(list(unit_rows(rep(k + 1L, k)), rows[[i]]))
    } else {
      take_rows(rows[[i]], rep(1L, k))
    }
  }
  with_fields(chains, rows = rows, unknown = cpp_empty_rows(rows))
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
