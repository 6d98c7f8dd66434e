# Estimates with their intervals, side by side or through the seasons.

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

# A table may list only the moves that happen, and a line would pass over the seasons of the rest.
# They are 0 where the row is `known`.
with_zeros <- function(cells, known) {
  panel <- intersect(c("group", "season"), names(cells))
  grid <- merge(unique(known[panel]), unique(cells[c("from", "to", "transition")]), by = NULL)
  place <- function(table, keys) {
    code <- function(key) in_order_met(c(grid[[key]], table[[key]]))$codes
    codes <- Reduce(pair_codes, lapply(keys, code))
    match(utils::head(codes, nrow(grid)), utils::tail(codes, nrow(table)))
  }
  own <- place(cells, c(panel, "from", "to"))
  unlisted <- 0 * known$estimate[place(known, c(panel, "from"))]
  grid$estimate <- ifelse(is.na(own), unlisted, cells$estimate[own])
  grid$conf.low <- cells$conf.low[own]
  grid$conf.high <- cells$conf.high[own]
  grid
}

plot_seasons <- function(x, ..., level = 0.95) {
  if (...length() > 0L && c(...names(), "")[1L] %in% c("", "type")) {
    abort("A schedule has one picture, so it takes no `type`. For a season's own, use `[[`.")
  }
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
  known <- cells
  # With two states, the chance of one says it all.
  if (length(first$states) == 2L && fitted) {
    cells <- cells[cells$to == first$states[2L], ]
  }
  cells <- main_transitions(cells, if (fitted) cells$n else cells$estimate, 8L)
  note <- attr(cells, "note")
  cells <- with_zeros(cells, known)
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
          colour = NA,
          na.rm = TRUE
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
      note,
      if (grouped) left_out(length(shown), length(x), "groups", "the first ")
    )
}
