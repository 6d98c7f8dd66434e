# A context is the last `order` symbols packed into a number, oldest first. A symbol is 0 for
# nothing known, 1 for the start of a sequence, and i + 1 for state i. See src/core/keys.h.

symbol_base <- function(states) {
  2^ceiling(log2(length(states) + 2))
}

# The number of symbols in a key. Order 0 keeps one, for its first and last states.
key_depth <- function(order) {
  max(1L, as.integer(order))
}

# A matrix with a row for each key, oldest symbol first.
context_symbols <- function(keys, states, depth) {
  base <- symbol_base(states)
  symbols <- matrix(0L, length(keys), depth)
  for (place in depth:1) {
    rest <- floor(keys / base)
    symbols[, place] <- as.integer(keys - rest * base)
    keys <- rest
  }
  symbols
}

context_keys <- function(symbols, states) {
  keys <- numeric(nrow(symbols))
  for (place in seq_len(ncol(symbols))) {
    keys <- keys * symbol_base(states) + symbols[, place]
  }
  keys
}

context_suffix <- function(keys, states, length) {
  modulo(keys, symbol_base(states)^length)
}

last_state <- function(keys, states) {
  as.integer(context_suffix(keys, states, 1L)) - 1L
}

context_labels <- function(keys, states, order) {
  if (order <= 1L) {
    return(if (order == 0L) rep("(any)", length(keys)) else states[keys - 1])
  }
  symbols <- context_symbols(keys, states, order)
  older <- rep(list(c("", "", paste0(states, ","))), order - 1L)
  codes <- lapply(seq_len(order), function(place) symbols[, place] + 1L)
  cpp_join_labels(c(older, list(c("(any)", "", states))), codes)
}

# The entries of the cells, with their contexts cut to the last `length` states.
shorten_contexts <- function(cells, states, length) {
  cells$context <- context_suffix(cells$context, states, length)
  cell_entries(cells)
}

# Cells on `states`, moved to `new_states`. `opening` replaces the start symbol.
# They stay sorted only if the states keep their order.
relabel_cells <- function(cells, states, new_states, order, opening = 1L) {
  place <- match(states, new_states)
  in_place <- identical(place, seq_along(states))
  if (
    in_place && opening == 1L && (order <= 1L || symbol_base(states) == symbol_base(new_states))
  ) {
    return(cells)
  }
  symbols <- context_symbols(cells$context, states, key_depth(order))
  symbols[] <- c(0L, opening, place + 1L)[symbols + 1L]
  cells$context <- context_keys(symbols, new_states)
  if (!in_place) {
    cells$to <- c(-1L, place - 1L)[cells$to + 2L]
  }
  cells
}

relabel_entries <- function(...) {
  cell_entries(relabel_cells(...))
}
