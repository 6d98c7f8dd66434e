# From counts to the rows of a fit, a set or a schedule.

estimate <- function(counts, settings, pooled = pool_counts(counts)) {
  if (!inherits(counts, "grouped_counts")) {
    return(estimate_chain(counts, settings))
  }
  estimate_groups(counts, settings, node_counts(pooled))
}

# `shared` holds the pooled counts by node, so that every member has the same nodes.
estimate_groups <- function(counts, settings, shared, initial = NULL) {
  if (!inherits(counts, "grouped_counts")) {
    return(estimate_chain(counts, settings, shared, initial))
  }
  rule <- attr(counts, "rule")
  if (is.null(rule)) {
    members <- lapply_with_progress(counts, function(part) estimate_groups(part, settings, shared))
    return(new_markov_set(members, names(counts)))
  }
  if (rule$season == "smooth") {
    return(estimate_smooth(counts, settings))
  }
  initial <- estimate_initial(pool_counts(counts))
  new_markov_schedule(
    lapply(counts, estimate_groups, settings, shared, initial),
    names(counts),
    rule
  )
}

estimate_chain <- function(counts, settings, shared = NULL, initial = NULL) {
  states <- counts$states
  table <- node_counts(counts)
  if (!is.null(shared)) {
    table <- on_shared_nodes(table, shared, counts, settings$unseen == "pool")
  }
  initial <- initial %||% estimate_initial(counts)
  weights <- add_prior(table, counts, settings$prior)
  sizes <- cpp_row_sums(weights$rows)
  fixed <- match(counts$absorbing, states)
  if (settings$unseen == "absorb") {
    fixed <- union(fixed, which(sizes == 0))
  }
  rows <- replace_rows(row_shares(weights$rows), fixed, unit_rows(fixed))
  sizes[fixed] <- 0
  hub <- weights$hub
  if (settings$unseen == "restart" && is.null(hub)) {
    empty <- which(row_degrees(rows) == 0L)
    rows <- replace_rows(rows, empty, unit_rows(rep(length(states) + 1L, length(empty))))
    if (length(empty) > 0L) hub <- vector_as_row(initial)
  }
  if (counts$order == 0L && length(rows$to) > 0L) {
    # Every state jumps to the one row.
    hub <- if (is.null(hub)) rows else vector_as_row(independent_law(rows, hub, length(states)))
    rows <- unit_rows(rep(length(states) + 1L, length(states)))
  } else if (counts$order == 0L) {
    rows <- take_rows(rows, rep(NA_integer_, length(states)))
  }
  if (!is.null(hub)) {
    rows <- bind_rows(list(rows, hub))
  }
  cells <- as.double(row_count(table$rows)) * length(states)
  sparse <- cells > 1e6 && length(rows$to) < cells / 4
  as_fit(
    new_chain(states, rows, initial, counts$order, table$contexts, sparse),
    counts,
    settings,
    sizes
  )
}

independent_law <- function(row, hub, k) {
  mass <- vector_times(1, row, k + 1L)
  mass[seq_len(k)] + vector_times(mass[k + 1L], hub, k)
}

# `sizes` is the weight of evidence in each row, prior included; 0 for a row that was declared.
as_fit <- function(chain, counts, settings, sizes) {
  chain[c("counts", "prior", "unseen", "sizes")] <- list(
    counts,
    settings$prior,
    settings$unseen,
    sizes
  )
  class(chain) <- c("markov_fit", "markov_chain")
  chain
}

estimate_initial <- function(counts) {
  first <- if (counts$order == 0L) {
    vector_times(1, count_table(counts)$rows, length(counts$states))
  } else {
    first_counts(counts)
  }
  if (sum(first) == 0) {
    first <- as.double(occurring(counts))
  }
  if (sum(first) == 0) {
    first[] <- 1
  }
  first / sum(first)
}

add_prior <- function(table, counts, prior) {
  rows <- table$rows
  if (identical(prior, 0)) {
    return(list(rows = rows))
  }
  states <- counts$states
  k <- length(states)
  n <- row_count(rows)
  opening <- match(counts$opening, states)
  hub <- NULL
  if (is.list(prior)) {
    if (counts$order == 0L) {
      abort("At `order = 0`, `prior` must be one number.")
    }
    extra <- take_rows(
      prior,
      if (is.null(table$contexts)) seq_len(k) else last_state(table$contexts, states)
    )
  } else {
    allowed <- vector_as_row(!seq_len(k) %in% opening)
    hub <- row_shares(allowed)
    extra <- unit_rows(rep(k + 1L, n))
    extra$value[] <- prior * length(allowed$to)
    allowed$value[] <- prior
    extra <- replace_rows(extra, opening, allowed)
  }
  from <- row_of_entries(extra)
  to <- extra$to + 1L
  possible <- !to %in% opening & !(from %in% opening & to %in% match(counts$closing, states))
  list(
    hub = hub,
    rows = rows_from_entries(
      c(row_of_entries(rows), from[possible]),
      c(rows$to + 1L, to[possible]),
      c(rows$value, extra$value[possible]),
      n,
      k + 1L
    )
  )
}
