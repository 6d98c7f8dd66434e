plot_heatmap <- function(x, ...) {
  check_no_plot_dots(...)
  grouped <- !inherits(x, c("markov_chain", "transition_counts"))
  members <- if (grouped) utils::head(as.list(unclass(x)), 12L) else list(x = x)
  pooled <- lapply(members, pool_counts)
  tiles <- lapply(pooled, heat_tiles, sort(unique(unlist(lapply(pooled, row_keys)))))
  first <- tiles[[1L]]
  cells <- stack_frames(lapply(tiles, .subset2, "cells"), "group")
  cells$group <- plot_factor(cells$group)
  is_counts <- inherits(members[[1L]], c("transition_counts", "grouped_counts"))
  top <- if (is_counts || nlevels(cells$to) > 8L) max(cells$value, 0, na.rm = TRUE) else 1
  across <- ceiling(sqrt(length(members))) * nlevels(cells$to)
  picture <- ggplot2::ggplot(cells, ggplot2::aes(.data$to, .data$from, fill = .data$value)) +
    ggplot2::geom_tile(colour = if (across <= 30L) "white" else NA) +
    ggplot2::labs(fill = if (is_counts) "count" else "probability") +
    ggplot2::scale_fill_gradient(
      low = "#F4F8FB",
      high = "#00456E",
      limits = c(0, top),
      na.value = "grey70"
    ) +
    ggplot2::scale_x_discrete(
      breaks = thinned,
      guide = ggplot2::guide_axis(
        angle = if (across * max(nchar(levels(cells$to))) > 50L) 60 else 0
      )
    ) +
    ggplot2::scale_y_discrete(limits = rev, breaks = thinned(levels(cells$from))) +
    plot_theme() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    caption(
      first$note,
      if (inherits(members[[1L]], "grouped_counts")) "Each group's seasons are pooled.",
      if (grouped) left_out(length(members), length(x), "groups", "the first "),
      if (anyNA(cells$value)) "Grey rows are unknown."
    )
  if (across <= 12L && nlevels(cells$from) * ceiling(sqrt(length(members))) <= 20L) {
    cells <- cells[which(cells$value > 0), ]
    cells$text <- if (is_counts) big(signif(cells$value, 6L)) else probability_text(cells$value)
    picture <- picture +
      ggplot2::geom_text(
        ggplot2::aes(label = .data$text, colour = .data$value > 0.55 * top),
        cells,
        size = 3
      ) +
      ggplot2::scale_colour_manual(values = c("FALSE" = "black", "TRUE" = "white"), guide = "none")
  }
  if (grouped) picture + ggplot2::facet_wrap("group") else picture
}

thinned <- function(labels) {
  labels[seq(
    1L,
    length(labels),
    by = if (length(labels) <= 28L) 1L else ceiling(length(labels) / 12)
  )]
}

# The contexts of the rows that a table of `x` lists.
row_keys <- function(x) {
  if (inherits(x, "transition_counts")) {
    count_table(x)$keys
  } else {
    x$contexts[listed_nodes(x)] %||% (seq_along(x$states) + 1)
  }
}

# A row for each of `keys`, which all groups share. Past 100 rows or columns, neighbours share a
# tile.
heat_tiles <- function(x, keys) {
  k <- length(x$states)
  order <- x$order
  if (inherits(x, "transition_counts")) {
    table <- count_table(x)
    rows <- take_rows(table$rows, match(keys, table$keys))
  } else {
    rows <- take_rows(x$rows, context_nodes(x, keys))
    order <- max(1L, order)
  }
  label <- function(at) context_labels(keys[at], x$states, order)
  n <- row_count(rows)
  block <- function(size) ceiling(seq_len(size) / ceiling(size / 100))
  down <- block(n)
  across <- block(k)
  width <- max(across)
  tiles <- cpp_rows_to_dense(
    rows_from_entries(
      down[row_of_entries(rows)],
      c(across, width + 1)[rows$to + 1L],
      rows$value,
      max(down),
      width + 1
    ),
    width + 1
  )
  value <- tiles[, seq_len(width), drop = FALSE]
  if (inherits(x, "markov_chain")) {
    hub <- take_rows(x$rows, if (has_hub(x)) row_count(x$rows) else NA_integer_)
    value <- (value + outer(tiles[, width + 1], sum_by(hub$value, across[hub$to + 1L], width))) /
      rowSums(tiles)
  }
  list(
    cells = new_data_frame(list(
      from = new_factor(as.vector(row(value)), plot_labels(label(which(!duplicated(down))))),
      to = new_factor(as.vector(col(value)), plot_labels(x$states[!duplicated(across)])),
      value = as.vector(value)
    )),
    note = if (max(n, k) > 100L) {
      paste0(
        "Each tile merges up to ",
        counted(sum(down == 1), "row"),
        " and ",
        counted(sum(across == 1), "column"),
        ", and is named after its first."
      )
    }
  )
}
