# Forecasts, sequences and walks.

# Enough steps to see the forecast settle, up to 200.
forecast_to_plot <- function(chain, steps, from) {
  if (!is.null(steps)) {
    steps <- check_steps(steps, several = TRUE)
    if (length(steps) == 1L) {
      # Most changes come early.
      steps <- unique(c(0:min(steps, 250), round(seq(min(steps, 250), steps, length.out = 250))))
    }
    return(state_probabilities(chain, steps, from))
  }
  ahead <- state_probabilities(chain, 0:if (length(chain$states) > 1e4) 30 else 200, from)
  distance <- colSums(abs(t(ahead) - ahead[nrow(ahead), ]))
  cycles <- sum(abs(ahead[nrow(ahead), ] - ahead[nrow(ahead) - 1L, ])) > 0.1
  ahead[
    seq_len(if (cycles) 21L else min(nrow(ahead), max(9L, which(distance > 0.005) + 3L))),
    ,
    drop = FALSE
  ]
}

plot_forecast <- function(chain, steps = NULL, from = NULL, ...) {
  check_no_plot_dots(...)
  from <- from %||% chain$states[which.max(chain$initial)]
  ahead <- forecast_to_plot(chain, steps, from)
  kept <- sort(utils::head(order(-colSums(ahead)), 8L))
  state <- plot_factor(chain$states[kept])
  lines <- data.frame(
    step = as.double(rownames(ahead)),
    state = rep(state, each = nrow(ahead)),
    p = as.vector(ahead[, kept])
  )
  limit <- data.frame(state = state, p = limiting_distribution(chain, from)[kept])
  ggplot2::ggplot(lines, ggplot2::aes(.data$step, .data$p, colour = .data$state)) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$p, colour = .data$state),
      limit,
      linetype = "dashed"
    ) +
    list(
      if (nrow(ahead) > 1L) ggplot2::geom_line(),
      if (nrow(ahead) <= 40L) ggplot2::geom_point()
    ) +
    transition_colours() +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_y_continuous("probability", limits = c(0, NA)) +
    plot_theme() +
    caption(
      "Dashed lines are the long-run shares.",
      left_out(length(kept), ncol(ahead), "states, the likeliest")
    )
}

plot_simplex <- function(chain, steps = NULL, from = NULL, ...) {
  check_no_plot_dots(...)
  k <- length(chain$states)
  if (!k %in% 2:3) {
    abort("The simplex plot needs two or three states, not ", big(k), ".")
  }
  corners <- if (k == 2L) c(1, 1i) else c(0, 1, exp(1i * pi / 3))
  starts <- if (is.null(from)) as.list(chain$states) else list(from)
  ahead <- lapply(starts, forecast_to_plot, chain = chain, steps = steps)
  skips <- any(abs(diff(as.double(rownames(ahead[[1L]])))) > 1)
  paths <- curve_frame(
    lapply(ahead, function(laws) drop(laws %*% corners)),
    start = plot_factor(if (is.null(from)) chain$states else "start")
  )
  limits <- curve_frame(lapply(starts, function(start) {
    sum(limiting_distribution(chain, start) * corners)
  }))
  labels <- plot_labels(chain$states)
  picture <- ggplot2::ggplot(paths, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_path(data = curve_frame(list(corners[c(seq_len(k), 1L)])), colour = "grey70") +
    ggplot2::geom_path(ggplot2::aes(colour = .data$start)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$start)) +
    ggplot2::geom_point(data = limits, shape = 3, size = 4) +
    ggplot2::scale_colour_manual(
      "from",
      values = state_colours,
      guide = if (is.null(from)) "legend" else "none"
    ) +
    ggplot2::coord_fixed(clip = "off") +
    plot_theme() +
    caption(
      if (skips) "Each dot is a step, but not every step is drawn." else "Each dot is one step.",
      "The cross is the long run."
    )
  if (k == 2L) {
    return(
      picture + ggplot2::labs(x = paste0("P(", labels[1L], ")"), y = paste0("P(", labels[2L], ")"))
    )
  }
  picture +
    bare_panel() +
    ggplot2::annotate(
      "text",
      Re(corners),
      Im(corners) + c(-0.05, -0.05, 0.05),
      label = labels,
      hjust = c(0, 1, 0.5),
      fontface = "bold"
    )
}

plot_visits <- function(chain, path = NULL, layout = NULL, ..., seed = 1) {
  check_no_plot_dots(...)
  check_first_order(chain, "plot")
  if (is.null(path)) {
    abort("`path` is needed: the sequences to draw, as from `simulate()`.")
  }
  visits <- tabulate(view_for_model(chain, path, arg = "path")$codes, length(chain$states))
  nodes <- sort(utils::head(order(-visits), 400L))
  rows <- sub_rows(chain$rows, nodes)
  moves <- data.frame(from = row_of_entries(rows), to = rows$to + 1L, p = rows$value)
  moves <- moves[moves$from != moves$to, ]
  edges <- nrow(moves)
  moves <- utils::head(moves[order(-moves$p), ], 2000L)
  place <- diagram_layout(
    list(labels = chain$states[nodes], moves = moves),
    layout,
    seed,
    igraph::layout_with_kk
  )
  points <- data.frame(
    x = Re(place),
    y = Im(place),
    visits = visits[nodes],
    label = plot_labels(chain$states[nodes])
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_path(
      ggplot2::aes(group = .data$curve),
      curve_frame(Map(c, place[moves$from], place[moves$to])),
      colour = "grey80",
      linewidth = 0.3
    ) +
    ggplot2::geom_point(shape = 1, size = 1, colour = "grey50") +
    ggplot2::geom_point(
      ggplot2::aes(size = .data$visits),
      points[points$visits > 0L, ],
      colour = state_colours[2L],
      alpha = 0.75
    ) +
    list(
      if (length(nodes) <= 40L) {
        ggplot2::geom_text(
          ggplot2::aes(label = .data$label),
          vjust = -1.5,
          size = 3,
          check_overlap = TRUE
        )
      }
    ) +
    ggplot2::scale_size_area(max_size = if (length(nodes) <= 60L) 7 else 3, breaks = whole_breaks) +
    ggplot2::coord_fixed(clip = "off") +
    plot_theme() +
    bare_panel(0.12) +
    caption(
      left_out(length(nodes), length(visits), "states, those most visited"),
      left_out(nrow(moves), edges, "edges among them, the likeliest")
    )
}

#' @rdname plots
#' @method autoplot state_sequences
#' @exportS3Method ggplot2::autoplot state_sequences
autoplot.state_sequences <- function(object, ..., title = "data") {
  if (...length() > 0L && !all(nzchar(...names() %||% ""))) {
    abort("Name each further set of sequences, as in `model = paths`.")
  }
  if (any(c("main", "sub", "xlab", "ylab", "col", "type", "xlim", "ylim") %in% ...names())) {
    abort("This is a ggplot, so set titles and scales by adding to it, as in `+ labs()`.")
  }
  panels <- named(
    lapply(list(object, ...), as_state_sequences),
    c(check_label(title, "title"), ...names())
  )
  rasters <- lapply(panels, raster_cells)
  cells <- stack_frames(lapply(rasters, .subset2, "cells"), "panel")
  if (nrow(cells) == 0L) {
    abort("There is no state to draw.")
  }
  cells$panel <- plot_factor(cells$panel, names(panels), 40L)
  states <- intersect(unlist(lapply(panels, state_labels)), cells$state)
  common <- states[sort(utils::head(
    order(-tabulate(match(cells$state, states))),
    if (length(states) > 8L) 7L else 8L
  ))]
  levels <- make.unique(c(plot_labels(common), if (length(states) > 8L) "(other)"))
  cells$state <- new_factor(match(cells$state, common, length(levels)), levels)
  ids <- if (length(panels) == 1L) rasters[[1L]]$ids
  ticks <- if (length(ids) > 0L) match(thinned(ids), ids)
  ggplot2::ggplot(cells, ggplot2::aes(.data$position, .data$row, fill = .data$state)) +
    ggplot2::geom_tile(width = 1, height = if (max(cells$row) <= 40L) 0.85 else 1) +
    ggplot2::scale_fill_manual(NULL, values = state_colours) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_y_reverse(NULL, breaks = ticks, labels = ids[ticks]) +
    list(if (length(panels) > 1L) ggplot2::facet_wrap("panel", nrow = 1L)) +
    plot_theme() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    caption(unique(unlist(lapply(rasters, .subset2, "note"))))
}

raster_cells <- function(x) {
  shown <- mark_gaps(check_sequences(x[seq_len(min(length(x), 60L))]))
  sizes <- increments(shown$ends)
  drawn <- pmin(sizes, 366)
  position <- sequence(drawn)
  codes <- shown$codes[rep.int(shown$ends - sizes, drawn) + position]
  cells <- list(
    row = rep.int(seq_along(sizes), drawn),
    position = position,
    state = shown$states[codes]
  )
  list(
    cells = new_data_frame(lapply(cells, `[`, !is.na(codes))),
    ids = plot_labels(sequence_names(shown) %||% as.character(seq_along(sizes))),
    note = c(
      left_out(length(sizes), length(x), "sequences", "the first "),
      left_out(max(0, drawn), max(0, sizes), "positions", "the first ")
    )
  )
}
