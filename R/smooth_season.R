# A smooth yearly cycle: each row's log-odds are a few harmonics of the day of the year.

harmonic_basis <- function(harmonics) {
  angle <- outer(2 * pi * (seq_len(366L) - 0.5) / 366, seq_len(harmonics))
  cbind(1, cos(angle), sin(angle))
}

# The precision of the normal prior on each harmonic's coefficient.
harmonic_ridge <- 0.01

estimate_smooth <- function(counts, settings) {
  parts <- count_parts(counts)
  pooled <- pool_parts(parts)
  if (!identical(settings$prior, 0)) {
    abort("`season = \"smooth\"` takes no `prior`.")
  }
  base <- estimate(pooled, settings)
  rows <- explicit_rows(base, if (base$order == 0L) 1L)
  check_memory(366 * 60 * length(rows$to), "A chain for each day of the year")
  if (max(row_degrees(rows)) > 100L) {
    abort("`season = \"smooth\"` takes rows with at most 100 possible moves.")
  }
  daily <- daily_counts(parts, base, rows)
  basis <- harmonic_basis(settings$harmonics)
  chances <- matrix(rows$value, 366L, length(rows$to), byrow = TRUE)
  errors <- 0 * chances
  for (row in which(row_degrees(rows) > 1L & base$sizes > 0)) {
    entries <- (rows$start[row] + 1L):rows$start[row + 1L]
    curve <- fit_log_odds(daily[, entries], basis)
    chances[, entries] <- curve$chances
    errors[, entries] <- curve$errors * sqrt(pooled$lag)
  }
  # At order 0 the one row serves every state.
  copies <- if (base$order == 0L) length(base$states) else 1L
  by_day <- function(x) {
    cpp_columns(rep.int(x, copies), 366L, TRUE, NULL)
  }
  base["errors"] <- list(NULL)
  members <- with_fields(
    list(base),
    rows = with_fields(list(bind_rows(rep(list(rows), copies))), value = by_day(chances)),
    counts = parts,
    errors = by_day(errors)
  )
  unobserved <- in_long_gaps(part_totals(parts) > 0, 183 / settings$harmonics)
  if (any(unobserved)) {
    is_blank <- settings$unseen == "unknown"
    flat <- if (is_blank) without_estimates(base) else base
    flat$errors <- rep(if (is_blank) 0 else NA_real_, length(flat$rows$to))
    members[unobserved] <- with_fields(list(flat), counts = parts[unobserved])
  }
  schedule <- new_markov_schedule(members, names(counts), attr(counts, "rule"))
  attr(schedule, "df") <- free_parameters(pooled) * ncol(basis)
  schedule
}

# Flags the days in a stretch of over `most` with nothing `seen`, where a curve could do anything.
in_long_gaps <- function(seen, most) {
  stretch <- cumsum(seen) %% max(1L, sum(seen)) + 1L
  !seen & tabulate(stretch)[stretch] > most + 1
}

# The fit with no rows but those of its absorbing states.
without_estimates <- function(fit) {
  kept <- which(fit$states[node_states(fit)] %in% fit$counts$absorbing)
  fit$rows <- spread_rows(take_rows(fit$rows, kept), kept, node_count(fit))
  fit$unknown <- empty_rows(fit$rows)
  fit$sizes[] <- 0
  fit
}

# A matrix of days by the entries of `rows`. A move counts for its context and each suffix of it.
daily_counts <- function(parts, base, rows) {
  states <- base$states
  fields <- c("cells", if (base$order > 1L) "margins")
  moves <- bind_entries(lapply(fields, function(field) cell_entries(stack_cells(parts, field))))
  moves <- subset_entries(moves, moves$to > 0L)
  keys <- base$contexts %||% if (base$order == 0L) 0 else seq_along(states) + 1
  cell_keys <- (row_of_entries(rows) - 1) * length(states) + rows$to + 1
  total <- numeric(366 * length(rows$to))
  for (size in seq_len(key_depth(base$order))) {
    context <- context_suffix(moves$context, states, size)
    entry <- match((match(context, keys) - 1) * length(states) + moves$to, cell_keys)
    found <- !is.na(entry) & (size == 1L | context >= symbol_base(states)^(size - 1L))
    total <- total +
      sum_by(moves$value[found], (entry[found] - 1L) * 366L + moves$part[found], length(total))
  }
  daily <- matrix(total, 366L)
  # See with_prefixes().
  row <- row_of_entries(rows)
  counted <- replace(sum_by(colSums(daily), row, length(keys)) > 0, seq_along(states), TRUE)
  copied <- which(!counted[row] & base$sizes[row] > 0)
  if (length(copied) > 0L) {
    source <- which(counted)[longest_suffix(keys[row[copied]], keys[counted], states, base$order)]
    daily[, copied] <- daily[, copied - rows$start[row[copied]] + rows$start[source]]
  }
  daily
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
  objective <- function(beta, p) sum(counts * log(p)) - sum(ridge * beta^2) / 2
  outcome <- rep(seq_len(m), each = ncol(basis))
  term <- rep(seq_len(ncol(basis)), m)
  design <- basis[, term]
  same_outcome <- outer(outcome, outcome, "==")
  beta <- (ridge == 0) * log(colSums(counts)[outcome] / sum(counts[, m + 1L]))
  p <- chances_at(beta)
  for (round in 1:100) {
    weighted <- design * p[, outcome]
    information <- crossprod(basis * sizes, weighted)[term, ] *
      same_outcome -
      crossprod(weighted * sqrt(sizes)) +
      diag(ridge + 1e-12)
    change <- solve(
      information,
      colSums(design * (counts - sizes * p)[, outcome]) - ridge * beta,
      tol = 0
    )
    # Only a step that overshoots by more than rounding is cut.
    least <- objective(beta, p) * (1 + 1e-14)
    repeat {
      p <- chances_at(beta + change)
      if (max(abs(change)) <= 1e-9 || objective(beta + change, p) >= least) {
        break
      }
      change <- change / 2
    }
    beta <- beta + change
    if (max(abs(change)) <= 1e-9) break
  }
  covariance <- solve(information, tol = 0)
  # The slope of log p[, j] is its own outcome's terms less `weighted`, whose product is made once.
  shared <- weighted %*% covariance
  variance <- function(j) {
    own <- which(outcome == j)
    slope <- -weighted
    slope[, own] <- design[, own] + slope[, own]
    rowSums((design[, own, drop = FALSE] %*% covariance[own, , drop = FALSE] - shared) * slope)
  }
  errors <- p * sqrt(pmax(0, vapply(seq_len(m + 1L), variance, sizes)))
  list(chances = p, errors = errors)
}
