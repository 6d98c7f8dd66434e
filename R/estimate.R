# From counts to the rows of a fit, a set or a schedule.

estimate <- function(counts, settings, pooled = pool_counts(counts)) {
  if (is_member(counts)) {
    parts <- list(counts)
    return(estimate_chains(parts, node_counts(counts), estimate_initials(parts), settings)[[1L]])
  }
  if (is_smooth(counts)) {
    return(estimate_smooth(counts, settings))
  }
  if (is_fitted_apart(counts, settings, pooled)) {
    members <- lapply_with_progress(counts, function(group) estimate(group, settings))
    return(new_markov_set(members, names(counts)))
  }
  parts <- count_parts(counts)
  shared <- node_counts(pooled)
  size <- max(row_count(shared$rows), length(pooled$states))
  check_memory(60 * length(parts) * size, "A chain for each group")
  # The chains of a schedule all start as the whole of it does.
  initial <- if (is_nested(counts)) {
    rep.int(estimate_initials(lapply(counts, pool_counts)), lengths(unclass(counts)))
  } else {
    estimate_initials(if (is.null(attr(counts, "rule"))) parts else list(pooled))
  }
  table <- on_shared_nodes(parts, shared, settings$unseen == "pool")
  with_members(counts, estimate_chains(parts, table, initial, settings), new_set_or_schedule)
}

# Groups are fitted at once on the contexts of all, unless these are many.
is_fitted_apart <- function(counts, settings, pooled) {
  if (is_nested(counts) && any(vapply(counts, is_smooth, NA))) {
    return(TRUE)
  }
  if (pooled$order <= 1L || settings$unseen == "pool" || !is.null(attr(counts, "rule"))) {
    return(FALSE)
  }
  length(pooled$cells$context) > 1000L
}

# A fit for each of `parts`, from a `table` that has the counts by node of each in turn.
estimate_chains <- function(parts, table, initial, settings) {
  counts <- parts[[1L]]
  m <- length(parts)
  n <- row_count(table$rows) %/% m
  weights <- add_prior(table, counts, settings$prior, m)
  sizes <- cpp_row_sums(weights$rows)
  if (counts$lag > 1) {
    # Lagged pairs overlap. All of them say at least as much as one in `lag`, which do not.
    sizes <- sizes - cpp_row_sums(table$rows) * (1 - 1 / counts$lag)
  }
  fixed <- rep((seq_len(m) - 1L) * n, each = length(counts$absorbing)) +
    match(counts$absorbing, counts$states)
  if (settings$unseen == "absorb") {
    fixed <- union(fixed, which(sizes == 0))
  }
  stays <- (fixed - 1L) %% n + 1L
  if (!is.null(table$contexts)) {
    stays <- last_state(table$contexts[stays], counts$states)
  }
  rows <- replace_rows(row_shares(weights$rows), fixed, unit_rows(stays))
  sizes[fixed] <- 0
  rows <- if (!is.null(weights$hub) || settings$unseen == "restart" || counts$order == 0L) {
    split_with_hubs(rows, weights$hub, rep_len(initial, m), counts$order, settings$unseen)
  } else {
    split_rows(rows, rep.int(n, m))
  }
  # `sizes` is the weight of evidence in each row, prior included; 0 for a row that was declared.
  evidence <- list(counts = NULL, prior = settings$prior, unseen = settings$unseen, sizes = NULL)
  fit <- c(new_chain(counts$states, rows[[1L]], NULL, counts$order, table$contexts), evidence)
  class(fit) <- c("markov_fit", "markov_chain")
  cells <- as.double(n) * length(counts$states)
  with_fields(
    list(fit),
    rows = rows,
    initial = initial,
    sparse = as.list(if (cells > 1e6) lengths(lapply(rows, .subset2, "to")) < cells / 4 else FALSE),
    unknown = cpp_empty_rows(rows),
    counts = parts,
    sizes = cpp_columns(sizes, m, FALSE, NULL)
  )
}

# A list of the distributions of first states.
estimate_initials <- function(parts) {
  first <- if (parts[[1L]]$order == 0L) counts_after(parts, "cells", 0) else first_counts(parts)
  k <- length(parts[[1L]]$states)
  m <- length(parts)
  for (i in which(.colSums(first, k, m) == 0)) {
    seen <- occurring(parts[[i]])
    first[(i - 1) * k + seq_len(k)] <- seen | !any(seen)
  }
  cpp_columns(first / rep(.colSums(first, k, m), each = k), m, FALSE, NULL)
}

# `table` has the nodes of each of `copies` chains in turn.
add_prior <- function(table, counts, prior, copies) {
  rows <- table$rows
  if (identical(prior, 0)) {
    return(list(rows = rows))
  }
  states <- counts$states
  k <- length(states)
  n <- row_count(rows) %/% copies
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
  extra <- bind_rows(rep(list(keep_entries(extra, possible)), copies))
  list(hub = hub, rows = add_rows(rows, extra))
}
