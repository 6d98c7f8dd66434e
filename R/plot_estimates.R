# Heat maps, intervals and seasons.

plot_heatmap <- function(x, ...) {
  check_no_plot_dots(...)
  grouped <- !inherits(x, c("markov_chain", "transition_counts"))
  members <- if (grouped) utils::head(as.list(unclass(x)), 12L) else list(x = x)
  tiles <- lapply(members, function(member) heat_tiles(pool_counts(member)))
  first <- tiles[[1L]]
  cells <- stack_frames(lapply(tiles, .subset2, "cells"), "group")
  cells$group <- plot_factor(cells$group)
  is_counts <- inherits(members[[1L]], c("transition_counts", "grouped_counts"))
  top <- if (is_counts || nlevels(cells$to) > 8L) max(cells$value, 0, na.rm = TRUE) else 1
  across <- ceiling(sqrt(length(members))) * nlevels(cells$to)
  picture <- ggplot2::ggplot(cells, ggplot2::aes(.data$to, .data$from, fill = .data$value)) +
    ggplot2::geom_tile(colour = if (across <= 30L) "white" else NA) +
    ggplot2::scale_fill_gradient(
      if (is_counts) "count" else "probability",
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
    ggplot2::scale_y_discrete(limits = rev, breaks = thinned) +
    plot_theme() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    caption(
      first$note,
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

# Past 100 rows or columns, neighbours share a tile.
heat_tiles <- function(x) {
  k <- length(x$states)
  if (inherits(x, "transition_counts")) {
    table <- count_table(x)
    rows <- table$rows
    label <- function(at) context_labels(table$keys[at], x$states, x$order)
  } else {
    nodes <- listed_nodes(x)
    rows <- take_rows(x$rows, nodes)
    label <- function(at) node_labels(x, nodes[at])
  }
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
        sum(down == 1),
        " rows and ",
        sum(across == 1),
        " columns, and is named after its first."
      )
    }
  )
}

# The `most` transitions of a tidy table that have the largest total `weight`.
main_transitions <- function(cells, weight, most) {
  if (nrow(cells) == 0L) {
    abort("There is no estimated transition to show.")
  }
  code <- pair_codes(match(cells$from, unique(cells$from)), match(cells$to, unique(cells$to)))
  kept <- utils::head(order(-sum_by(replace(weight, is.na(weight), 0), code, max(code))), most)
  cells <- cells[code %in% kept, ]
  cells$transition <- transition_factor(cells$from, cells$to)
  structure(cells, note = left_out(length(kept), max(code), "transitions, those most used"))
}

plot_intervals <- function(x, level = 0.95, ...) {
  check_no_plot_dots(...)
  first_fit(x)
  cells <- tidy(x, conf.int = TRUE, conf.level = check_level(level))
  grouped <- inherits(x, "markov_set")
  # A declared row, or a move into the start, has no interval to show.
  cells <- cells[cells$conf.high > cells$conf.low | all(cells$conf.high == cells$conf.low), ]
  cells <- main_transitions(cells, cells$n, if (grouped) 9L else 25L)
  note <- attr(cells, "note")
  if (grouped) {
    cells <- cells[cells$group %in% utils::head(names(x), 12L), ]
  }
  cells$row <- if (grouped) plot_factor(cells$group) else cells$transition
  picture <- ggplot2::ggplot(cells, ggplot2::aes(y = .data$row)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high),
      colour = state_colours[2L]
    ) +
    ggplot2::geom_point(ggplot2::aes(.data$estimate), colour = state_colours[2L], na.rm = TRUE) +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::labs(x = paste0("probability, with ", 100 * level, "% interval"), y = NULL) +
    plot_theme() +
    caption(note, if (grouped) left_out(min(12L, length(x)), length(x), "groups", "the first "))
  if (grouped) {
    picture +
      ggplot2::facet_wrap("transition", scales = "free_x") +
      ggplot2::theme(panel.spacing.x = ggplot2::unit(1.5, "lines"))
  } else {
    picture
  }
}

transition_colours <- function(aesthetics = "colour") {
  ggplot2::scale_colour_manual(NULL, values = state_colours, aesthetics = aesthetics)
}

plot_seasons <- function(x, level = 0.95, ...) {
  check_no_plot_dots(...)
  grouped <- inherits(x, "markov_set")
  shown <- if (grouped) {
    new_markov_set(utils::head(as.list(x), 12L), utils::head(names(x), 12L))
  } else {
    x
  }
  first <- first_chain(shown)
  fitted <- inherits(first, "markov_fit")
  cells <- if (fitted) {
    tidy(shown, conf.int = TRUE, conf.level = check_level(level))
  } else {
    tidy(shown)
  }
  cells$estimate <- cells$estimate %||% cells$probability
  # With two states, the chance of one says it all.
  if (length(first$states) == 2L && fitted) {
    cells <- cells[cells$to == first$states[2L], ]
  }
  cells <- main_transitions(cells, if (fitted) cells$n else cells$estimate, 8L)
  seasons <- names(if (grouped) x[[1L]] else x)
  cells$at <- match(cells$season, seasons)
  smooth <- identical(seasons, calendar_seasons$smooth)
  ticks <- if (smooth) day_of_year(1:12, 1L) else match(thinned(seasons), seasons)
  if (grouped) {
    cells$group <- plot_factor(cells$group)
  }
  ggplot2::ggplot(cells, ggplot2::aes(.data$at, .data$estimate, colour = .data$transition)) +
    list(
      if (fitted) {
        ggplot2::geom_ribbon(
          ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high, fill = .data$transition),
          alpha = 0.18,
          colour = NA
        )
      },
      if (length(seasons) > 1L) ggplot2::geom_line(na.rm = TRUE),
      if (length(seasons) <= 30L) ggplot2::geom_point(na.rm = TRUE),
      if (grouped) ggplot2::facet_wrap("group")
    ) +
    transition_colours(c("colour", if (fitted) "fill")) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = ticks,
      labels = if (smooth) month.abb else plot_labels(seasons[ticks]),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_continuous("probability", limits = c(0, NA)) +
    plot_theme() +
    caption(
      if (fitted) paste0("Bands are ", 100 * level, "% intervals."),
      attr(cells, "note"),
      if (grouped) left_out(length(shown), length(x), "groups", "the first ")
    )
}
