# Giving many fits their hubs at once. See new_chain().

# A small chain is quicker with its hub written out in every row.
is_too_small_for_hub <- function(nodes, k) {
  as.double(nodes) * k <= 2500
}

# The stacked `rows` as a list with those of each chain, which has the prior's `hub`, or the one
# that a restart or order 0 needs.
split_with_hubs <- function(rows, hub, initial, order, unseen) {
  m <- length(initial)
  k <- length(initial[[1L]])
  n <- row_count(rows) %/% m
  hubs <- take_rows(hub %||% rows, rep.int(if (is.null(hub)) NA else 1L, m))
  if (unseen == "restart" && is.null(hub)) {
    empty <- empty_rows(rows)
    rows <- replace_rows(rows, empty, unit_rows(rep(k + 1L, length(empty))))
    needy <- unique((empty - 1L) %/% n + 1L)
    starts <- matrix(as.double(unlist(initial[needy])), ncol = k, byrow = TRUE)
    hubs <- spread_rows(rows_from_dense(starts), needy, m)
  }
  if (order == 0L) {
    # Every state jumps to the one row.
    hubs <- follow_jumps(rows, hubs, k)
    n <- k
    rows <- take_rows(unit_rows(k + 1L), rep(ifelse(row_degrees(hubs) > 0L, 1L, NA), each = n))
  }
  if (is_too_small_for_hub(n, k)) {
    return(split_rows(follow_jumps(rows, hubs, k), rep.int(n, m)))
  }
  has <- row_degrees(hubs) > 0L
  places <- rbind(matrix(seq_len(n * m), n), ifelse(has, n * m + seq_len(m), NA))
  split_rows(take_rows(bind_rows(list(rows, hubs)), places[!is.na(places)]), n + has)
}

# The stacked rows with each jump spread over its own chain's hub.
follow_jumps <- function(rows, hubs, k) {
  jumps <- which(rows$to == k)
  n <- row_count(rows) %/% row_count(hubs)
  rows$to[jumps] <- k + (row_of_entries(rows)[jumps] - 1L) %/% n
  cpp_sparse_product(rows, bind_rows(list(unit_rows(seq_len(k)), hubs)), k)
}
