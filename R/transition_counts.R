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

# The same counts with new entries, sorted into cells and margins.
with_entries <- function(counts, entries, states = counts$states, order = counts$order) {
  complete <- entries$to > 0L &
    if (order == 0L) {
      entries$context == 0
    } else {
      entries$context >= 2 * symbol_base(states)^(order - 1L)
    }
  counts$cells <- collect_entries(subset_entries(entries, complete), states, order)
  counts$margins <- collect_entries(subset_entries(entries, !complete), states, order)
  counts$states <- states
  counts$order <- order
  counts
}

# What counting at a lower order would have given.
lower_order <- function(counts, order) {
  if (order == counts$order) {
    return(counts)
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
  entries <- bind_entries(lapply(
    counts[c("cells", "margins")],
    shorten_contexts,
    counts$states,
    key_depth(order)
  ))
  if (order == 0L) {
    boundary <- subset_entries(entries, entries$context == 1 | entries$to == 0L)
    moves <- subset_entries(entries, entries$to > 0L)
    moves$context[] <- 0
    entries <- bind_entries(list(boundary, moves))
  }
  with_entries(counts, entries, order = order)
}

first_counts <- function(counts) {
  margins <- counts$margins
  first <- numeric(length(counts$states))
  row <- match(1, margins$context[1:2])
  if (!is.na(row)) {
    entries <- seq.int(margins$start[row] + 1L, margins$start[row + 1L])
    first[margins$to[entries] + 1L] <- margins$value[entries]
  }
  first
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

# Labels that were sorted in every part, as numbers or as text, stay sorted in their sum.
in_shared_order <- function(states, each) {
  if (identical(states, each[[1L]])) {
    return(states)
  }
  numbers <- function(labels) suppressWarnings(as.double(labels))
  for (key in list(numbers, identity)) {
    rank <- function(labels) order(key(labels), method = "radix", na.last = NA)
    if (all(vapply(each, function(labels) identical(rank(labels), seq_along(labels)), NA))) {
      return(states[rank(states)])
    }
  }
  states
}

# Counts can be added only if they agree in these fields, named by their arguments.
addable_fields <- c(order = "order", lag = "lag", start = "opening", end = "closing")

are_alike <- function(parts, fields) {
  length(unique(lapply(parts, .subset, fields))) == 1L
}

# The fields in which a sum may differ from its parts, besides the counts themselves.
merged_fields <- c("states", "step", "absorbing", "censored", "typed")

add_counts <- function(parts) {
  total <- parts[[1L]]
  if (!are_alike(parts, c(addable_fields, merged_fields))) {
    total[merged_fields] <- merge_fields(parts)
    if (!are_alike(parts, "states")) {
      parts <- lapply(parts, function(part) {
        lapply(part[c("cells", "margins")], relabel_cells, part$states, total$states, part$order)
      })
    }
  } else if (length(parts) == 2L) {
    return(add_alike(total, parts[[2L]]))
  }
  for (field in c("cells", "margins")) {
    entries <- cell_entries(bind_cells(lapply(parts, .subset2, field)))
    total[[field]] <- collect_entries(entries, total$states, total$order)
  }
  total
}

add_alike <- function(a, b) {
  a$cells <- cpp_merge_cells(a$cells, b$cells)
  a$margins <- cpp_merge_cells(a$margins, b$margins)
  a
}

merge_fields <- function(parts) {
  differs <- !vapply(addable_fields, are_alike, NA, parts = parts)
  if (any(differs)) {
    abort("Counts made with a different `", names(which(differs))[1L], "` cannot be added.")
  }
  gather <- function(field) unique(gather_field(parts, field))
  list(
    in_shared_order(gather("states"), lapply(parts, .subset2, "states")),
    if (length(gather("step")) == 1L) gather("step") else character(),
    gather("absorbing"),
    any(gather("censored")),
    any(gather("typed"))
  )
}

#' @export
`+.transition_counts` <- function(e1, e2) {
  if (missing(e2) || !inherits(e1, "transition_counts") || !inherits(e2, "transition_counts")) {
    abort("Counts can only be added to counts. See `as_transition_counts()`.")
  }
  add_counts(list(check_counts(e1), check_counts(e2)))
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
    to = counts$states[cells$to + 1L],
    n = cells$value
  )
}

#' @export
tidy.transition_counts <- function(x, ...) {
  as.data.frame(x)
}

describe_counts <- function(counts) {
  paste0(
    counted(sum(counts$cells$value), if (counts$order == 0L) "observation" else "transition"),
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
      first = first_counts(object),
      left = left,
      entered = sum_by(cells$value, cells$to + 1L, k),
      last = last_counts(object)
    ))
  )
}
