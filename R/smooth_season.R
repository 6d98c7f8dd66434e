# A smooth yearly cycle: each row's log-odds are a few harmonics of the day of the year.

harmonic_basis <- function(harmonics) {
  angle <- outer(2 * pi * (seq_len(366L) - 0.5) / 366, seq_len(harmonics))
  cbind(1, cos(angle), sin(angle))
}

# The precision of the normal prior on each harmonic's coefficient.
harmonic_ridge <- 0.01

estimate_smooth <- function(counts, settings) {
  pooled <- pool_counts(counts)
  if (!identical(settings$prior, 0)) {
    abort("`season = \"smooth\"` takes no `prior`.")
  }
  base <- estimate(pooled, settings)
  rows <- explicit_rows(base, if (base$order == 0L) 1L)
  check_memory(366 * 60 * length(rows$to), "A chain for each day of the year")
  if (max(row_degrees(rows)) > 100L) {
    abort("`season = \"smooth\"` takes rows with at most 100 possible moves.")
  }
  daily <- daily_counts(counts, base, rows)
  basis <- harmonic_basis(settings$harmonics)
  chances <- matrix(rows$value, 366L, length(rows$to), byrow = TRUE)
  errors <- 0 * chances
  for (row in which(row_degrees(rows) > 1L & base$sizes > 0)) {
    entries <- (rows$start[row] + 1L):rows$start[row + 1L]
    curve <- fit_log_odds(daily[, entries], basis)
    chances[, entries] <- curve$chances
    errors[, entries] <- curve$errors
  }
  # At order 0 the one row serves every state.
  copies <- if (base$order == 0L) length(base$states) else 1L
  base$rows <- bind_rows(rep(list(rows), copies))
  members <- lapply(seq_len(366L), function(day) {
    base$rows$value <- rep(chances[day, ], copies)
    base[c("counts", "errors")] <- list(.subset2(counts, day), rep(errors[day, ], copies))
    base
  })
  schedule <- new_markov_schedule(members, names(counts), attr(counts, "rule"))
  attr(schedule, "df") <- free_parameters(pooled) * ncol(basis)
  schedule
}

# A matrix of days by the entries of `rows`. A move counts for its context and each suffix of it.
daily_counts <- function(counts, base, rows) {
  states <- base$states
  parts <- lapply(unname(unclass(counts)), function(part) {
    if (base$order <= 1L) {
      cell_entries(part$cells)
    } else {
      bind_entries(lapply(part[c("cells", "margins")], cell_entries))
    }
  })
  moves <- c(
    bind_entries(parts),
    list(day = rep(seq_along(parts), vapply(parts, function(part) length(part$to), 0L)))
  )
  moves <- subset_entries(moves, moves$to > 0L)
  keys <- base$contexts %||% if (base$order == 0L) 0 else seq_along(states) + 1
  cell_keys <- (row_of_entries(rows) - 1) * length(states) + rows$to + 1
  total <- numeric(366 * length(rows$to))
  for (size in seq_len(key_depth(base$order))) {
    context <- context_suffix(moves$context, states, size)
    entry <- match((match(context, keys) - 1) * length(states) + moves$to, cell_keys)
    found <- !is.na(entry) & (size == 1L | context >= symbol_base(states)^(size - 1L))
    total <- total +
      sum_by(moves$value[found], (entry[found] - 1L) * 366L + moves$day[found], length(total))
  }
  matrix(total, 366L)
}

# Multinomial logistic regression by Newton's method, against the last column.
fit_log_odds <- function(counts, basis) {
  m <- ncol(counts) - 1L
  sizes <- rowSums(counts)
  ridge <- rep(c(0, rep(harmonic_ridge, ncol(basis) - 1L)), m)
  chances_at <- function(beta) {
    odds <- cbind(basis %*% matrix(beta, ncol = m), 0)
    odds <- exp(odds - odds[cbind(seq_len(nrow(odds)), max.col(odds, "first"))]) + 1e-300
    odds / rowSums(odds)
  }
  objective <- function(beta) sum(counts * log(chances_at(beta))) - sum(ridge * beta^2) / 2
  outcome <- rep(seq_len(m), each = ncol(basis))
  design <- basis[, rep(seq_len(ncol(basis)), m)]
  beta <- (ridge == 0) * log(colSums(counts)[outcome] / sum(counts[, m + 1L]))
  for (round in 1:100) {
    p <- chances_at(beta)
    weighted <- design * p[, outcome]
    information <- crossprod(design * sizes, weighted) *
      outer(outcome, outcome, "==") -
      crossprod(weighted * sizes, weighted) +
      diag(ridge + 1e-12)
    change <- solve(
      information,
      colSums(design * (counts - sizes * p)[, outcome]) - ridge * beta,
      tol = 0
    )
    while (max(abs(change)) > 1e-9 && objective(beta + change) < objective(beta)) {
      change <- change / 2
    }
    beta <- beta + change
    if (max(abs(change)) <= 1e-9) break
  }
  covariance <- solve(information, tol = 0)
  errors <- vapply(
    seq_len(m + 1L),
    function(j) {
      slope <- p[, j] * (design * rep(outcome == j, each = nrow(design)) - weighted)
      sqrt(pmax(0, rowSums((slope %*% covariance) * slope)))
    },
    sizes
  )
  list(chances = chances_at(beta), errors = errors)
}
