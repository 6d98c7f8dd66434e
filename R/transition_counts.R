# `cells` holds the moves whose whole context is known. `margins` holds the rest: first states,
# moves early in a sequence or after a break, and each sequence's ending.
new_transition_counts <- function(states, order, cells, margins, lag = 1, typed = FALSE) {
  counts <- list(
    format = format_version,
    states = states,
    order = order,
    lag = lag,
    cells = cells,
    margins = margins,
    absorbing = character(),
    opening = character(),
    closing = character(),
    step = character(),
    censored = FALSE,
    typed = typed
  )
  class(counts) <- "transition_counts"
  counts
}

check_counts <- function(counts) {
  cpp_check_counts(counts)
  counts
}

# The counts `parts` with new entries, sorted into cells and margins.
with_entries <- function(parts, entries, states = parts[[1L]]$states, order = parts[[1L]]$order) {
  complete <- entries$to > 0L &
    if (order == 0L) {
      entries$context == 0
    } else {
      entries$context >= 2 * symbol_base(states)^(order - 1L)
    }
  collect <- function(keep) {
    collect_parts(subset_entries(entries, keep), states, order, length(parts))
  }
  with_fields(
    parts,
    cells = collect(complete),
    margins = collect(!complete),
    states = list(states),
    order = list(order)
  )
}

# What counting at a lower order would have given.
lower_order <- function(parts, order) {
  counts <- parts[[1L]]
  if (order == counts$order) {
    return(parts)
  }
  if (order > counts$order) {
    abort(
      "These counts are of order ",
      counts$order,
      ". Count the sequences at `order = ",
      order,
      "`."
    )
  }
  entries <- bind_entries(lapply(c("cells", "margins"), function(field) {
    shorten_contexts(stack_cells(parts, field), counts$states, key_depth(order))
  }))
  if (order == 0L) {
    boundary <- subset_entries(entries, entries$context == 1 | entries$to == 0L)
    moves <- subset_entries(entries, entries$to > 0L)
    moves$context[] <- 0
    entries <- bind_entries(list(boundary, moves))
  }
  with_entries(parts, entries, order = order)
}

# For each of `parts` in turn, the count of each state after `context` in its `field`.
counts_after <- function(parts, field, context) {
  cells <- stack_cells(parts, field)
  entries <- cell_entries(take_cells(cells, which(cells$context == context)))
  k <- as.double(length(parts[[1L]]$states))
  sum_by(entries$value, ((entries$part %||% 1L) - 1L) * k + entries$to, k * length(parts))
}

first_counts <- function(parts) {
  counts_after(parts, "margins", 1)
}

last_counts <- function(counts) {
  endings <- subset_entries(cell_entries(counts$margins), counts$margins$to < 0L)
  sum_by(endings$value, last_state(endings$context, counts$states), length(counts$states))
}

occurring <- function(counts) {
  seen <- c(
    counts$cells$to + 1L,
    counts$margins$to + 1L,
    last_state(counts$cells$context, counts$states)
  )
  tabulate(seen, length(counts$states)) > 0L
}

# The counts as a matrix: up to order 1 every row, above it the contexts seen.
count_table <- function(counts) {
  cells <- counts$cells
  if (counts$order > 1L) {
    return(list(rows = cells, keys = cells$context))
  }
  keys <- if (counts$order == 0L) 0 else seq_along(counts$states) + 1
  list(rows = spread_rows(cells, cells$context - keys[1L] + 1, length(keys)), keys = keys)
}

#' @export
as.matrix.transition_counts <- function(x, ...) {
  table <- count_table(check_counts(x))
  dense <- cpp_rows_to_dense(table$rows, length(x$states))
  dimnames(dense) <- list(context_labels(table$keys, x$states, x$order), x$states)
  dense
}

#' @export
as.data.frame.transition_counts <- function(x, ...) {
  check_counts(x)
  new_data_frame(cell_frame(x$cells, x))
}

cell_frame <- function(cells, counts) {
  list(
    from = rep.int(context_labels(cells$context, counts$states, counts$order), row_degrees(cells)),
    to = cpp_labels_at(counts$states, cells$to, 0L),
    n = cells$value
  )
}

#' @export
tidy.transition_counts <- function(x, ...) {
  as.data.frame(x)
}

describe_counts <- function(counts, total = sum(counts$cells$value)) {
  paste0(
    counted(total, if (counts$order == 0L) "observation" else "transition"),
    " among ",
    counted(length(counts$states), "state"),
    if (counts$order != 1L) paste0(", order ", counts$order),
    if (counts$lag != 1) paste0(", lag ", counts$lag)
  )
}

#' @export
print.transition_counts <- function(x, ...) {
  table <- count_table(check_counts(x))
  cat("<transition_counts> ", describe_counts(x), "\n", sep = "")
  shown <- seq_len(min(length(table$keys), corner_size[1L]))
  print_corner(
    take_rows(table$rows, shown),
    context_labels(table$keys[shown], x$states, x$order),
    x$states,
    length(table$keys)
  )
  invisible(x)
}

#' @export
summary.transition_counts <- function(object, ...) {
  cells <- check_counts(object)$cells
  k <- length(object$states)
  left <- if (object$order > 0L) {
    sum_by(cpp_row_sums(cells), last_state(cells$context, object$states), k)
  }
  new_summary(
    paste0(describe_counts(object), ", in ", counted(length(cells$value), "cell"), "."),
    new_data_frame(list(
      state = object$states,
      first = first_counts(list(object)),
      left = left,
      entered = sum_by(cells$value, cells$to + 1L, k),
      last = last_counts(object)
    ))
  )
}
