# The counts behind each node of a fit: `rows`, and above order 1 the `contexts`.
# Every suffix of a context is a node too, with all the counts that end in it.
node_counts <- function(counts) {
  if (counts$order <= 1L) {
    return(list(rows = count_table(counts)$rows))
  }
  states <- counts$states
  levels <- context_levels(list(counts))
  first <- levels[[1L]]
  levels[[1L]] <- c(
    spread_rows(first, first$context - 1, length(states)),
    list(context = seq_along(states) + 1)
  )
  table <- with_prefixes(bind_rows(levels), lapply(levels, .subset2, "context"), states)
  if (length(counts$absorbing) == 0L) {
    return(table)
  }
  # An absorbing state needs no history, so it can only be the first of a context.
  kept <- TRUE
  is_free <- c(TRUE, !states %in% counts$absorbing)
  rest <- table$contexts
  for (place in seq_len(counts$order - 1L)) {
    kept <- kept & (rest < symbol_base(states) | is_free[pmax(0L, last_state(rest, states)) + 1L])
    rest <- floor(rest / symbol_base(states))
  }
  kept <- which(kept)
  list(rows = take_rows(table$rows, kept), contexts = table$contexts[kept])
}

# A chain reaches a context only by way of its prefixes, which a pruned table or a zero weight can
# leave out. They get the row of their longest suffix. `keys` has the contexts of each length.
with_prefixes <- function(rows, keys, states) {
  counted <- unlist(keys)
  for (size in rev(seq_along(keys)[-(1:2)])) {
    shorter <- keys[[size - 1L]]
    prefixes <- floor(keys[[size]] / symbol_base(states))
    absent <- prefixes != c(0, shorter)[findInterval(prefixes, shorter) + 1L]
    if (any(absent)) {
      keys[[size - 1L]] <- sort(c(shorter, unique(prefixes[absent])))
    }
  }
  if (sum(lengths(keys)) == length(counted)) {
    return(list(rows = rows, contexts = counted))
  }
  contexts <- unlist(keys)
  sources <- longest_suffix(contexts, counted, states, length(keys))
  list(rows = take_rows(rows, sources), contexts = contexts)
}

# For each length of context from 1 up, the stacked cells of all the counts that end in one so long.
context_levels <- function(parts) {
  states <- parts[[1L]]$states
  order <- parts[[1L]]$order
  early <- cell_entries(stack_cells(parts, "margins"))
  # How many states each early context holds, not counting a start symbol.
  known <- findInterval(early$context, 2 * symbol_base(states)^(seq_len(order) - 1))
  levels <- vector("list", order)
  levels[[order]] <- stack_cells(parts)
  for (size in rev(seq_len(order - 1L))) {
    own <- subset_entries(early, which(known == size & early$to > 0L))
    own$context <- context_suffix(own$context, states, size)
    longer <- shorten_contexts(levels[[size + 1L]], states, size)
    levels[[size]] <- collect_entries(bind_entries(list(longer, own)), states, size, length(parts))
  }
  levels
}

# For each key, the place of its longest suffix among `contexts`.
longest_suffix <- function(keys, contexts, states, order) {
  cpp_longest_suffix(keys, contexts, length(states), order)
}

# The counts of each of `parts` in turn, on the nodes of all. With `pool`, empty rows take the
# shared ones.
on_shared_nodes <- function(parts, shared, pool) {
  counts <- parts[[1L]]
  n <- row_count(shared$rows)
  rows <- if (counts$order <= 1L) {
    cells <- stack_cells(parts)
    node <- if (counts$order == 0L) 1 else cells$context - 1
    spread_rows(cells, (row_parts(cells) - 1) * n + node, n * length(parts))
  } else {
    backed_off_rows(parts, shared$contexts)
  }
  if (pool) {
    empty <- empty_rows(rows)
    rows <- replace_rows(rows, empty, take_rows(shared$rows, (empty - 1L) %% n + 1L))
  }
  list(rows = rows, contexts = shared$contexts)
}

# For each of `parts` in turn, its counts after the longest suffix of each context that it has seen.
backed_off_rows <- function(parts, contexts) {
  states <- parts[[1L]]$states
  levels <- context_levels(parts)
  source <- matrix(NA_integer_, length(contexts), length(parts))
  sizes <- findInterval(contexts, symbol_base(states)^(seq_along(levels) - 1))
  before <- 0L
  for (size in seq_along(levels)) {
    if (size > 1L) {
      at <- which(sizes == size)
      source[at, ] <- source[match(context_suffix(contexts[at], states, size - 1L), contexts), ]
    }
    cells <- levels[[size]]
    place <- (row_parts(cells) - 1) * length(contexts) + match(cells$context, contexts)
    kept <- which(!is.na(place))
    source[place[kept]] <- before + kept
    before <- before + length(place)
  }
  take_rows(bind_rows(levels), source)
}

# A group's fit without the contexts that only other groups have seen, which it backs off from.
on_own_contexts <- function(chain) {
  if (chain$order <= 1L || is.null(chain$counts) || identical(chain$unseen, "pool")) {
    return(chain)
  }
  check_steppable(chain)
  nodes <- which(chain$contexts %in% node_counts(check_counts(chain$counts))$contexts)
  if (length(nodes) < node_count(chain)) on_nodes(chain, nodes) else chain
}
