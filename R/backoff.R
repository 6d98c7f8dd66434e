# The counts behind each node of a fit: `rows`, and above order 1 the `contexts`.
# Every suffix of a context is a node too, with all the counts that end in it.
node_counts <- function(counts) {
  if (counts$order <= 1L) {
    return(list(rows = count_table(counts)$rows))
  }
  states <- counts$states
  base <- symbol_base(states)
  early <- subset_entries(cell_entries(counts$margins), counts$margins$to >= 0L)
  # How many states each early context holds, not counting a start symbol.
  known <- findInterval(early$context, 2 * base^(seq_len(counts$order) - 1))
  levels <- vector("list", counts$order)
  levels[[counts$order]] <- counts$cells
  for (size in rev(seq_len(counts$order - 1L))) {
    own <- subset_entries(early, known == size)
    own$context <- context_suffix(own$context, states, size)
    longer <- shorten_contexts(levels[[size + 1L]], states, size)
    levels[[size]] <- collect_entries(bind_entries(list(longer, own)), states, size)
  }
  first <- levels[[1L]]
  levels[[1L]] <- c(
    spread_rows(first, first$context - 1, length(states)),
    list(context = seq_along(states) + 1)
  )
  table <- list(rows = bind_rows(levels), contexts = unlist(lapply(levels, .subset2, "context")))
  if (length(counts$absorbing) == 0L) {
    return(table)
  }
  # An absorbing state needs no history.
  kept <- which(
    table$contexts < base | !states[last_state(table$contexts, states)] %in% counts$absorbing
  )
  list(rows = take_rows(table$rows, kept), contexts = table$contexts[kept])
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
    bind_rows(lapply_with_progress(parts, function(part) {
      own <- node_counts(part)
      take_rows(own$rows, longest_suffix(shared$contexts, own$contexts, part$states, part$order))
    }))
  }
  if (pool) {
    empty <- empty_rows(rows)
    rows <- replace_rows(rows, empty, take_rows(shared$rows, (empty - 1L) %% n + 1L))
  }
  list(rows = rows, contexts = shared$contexts)
}
