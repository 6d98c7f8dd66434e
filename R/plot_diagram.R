# The flow diagram. Everything is drawn in data units, so arrows meet their circles at any size.

plot_diagram <- function(chain, layout = NULL, ..., seed = 1) {
  check_no_plot_dots(...)
  part <- diagram_part(chain)
  n <- length(part$labels)
  place <- diagram_layout(part, layout, seed)
  apart <- if (n > 1L) min(stats::dist(cbind(Re(place), Im(place)))) else 1
  if (apart == 0) {
    abort("`layout` puts two states in one place.")
  }
  radius <- min(if (n <= 6L) 0.25 else 0.17, 0.29 * apart)
  outward <- if (n > 1L) {
    ifelse(Mod(place - mean(place)) > 1e-6, exp(1i * Arg(place - mean(place))), 1i)
  } else {
    1i
  }
  text_size <- if (n <= 4L) {
    3.8
  } else if (n <= 12L) {
    3
  } else {
    2.4
  }
  moves <- part$moves[part$moves$from != part$moves$to, ]
  loops <- part$moves[part$moves$from == part$moves$to, ]
  curves <- Map(
    function(i, j) {
      arrow_curve(place[i], place[j], radius, any(moves$from == j & moves$to == i), place[-c(i, j)])
    },
    moves$from,
    moves$to
  )
  # The width of a character in data units, on a plot about four inches high.
  char <- text_size * if (n <= 2L) 0.013 else 0.0175
  labels <- plot_labels(part$labels)
  inside <- max(nchar(labels, "width")) * char <= 1.9 * radius
  loop_text <- probability_text(loops$p)
  # Where there is room, an outside name and a loop share the outer side; else the name lies beyond.
  beside <- seq_len(n) %in% loops$from & !inside & n <= 10L
  turn <- beside * ifelse(Re(outward) * Im(outward) > 0, -1, 1)
  loop_way <- (outward * exp(-0.85i * turn))[loops$from]
  name_way <- outward * exp(0.65i * turn)
  reach <- function(way, width) abs(Re(way)) * width * char / 2 + abs(Im(way)) * char + char / 2
  rings <- Map(loop_curve, place[loops$from], loop_way, radius)
  loop_at <- place[loops$from] + loop_way * (2.35 * radius + reach(loop_way, nchar(loop_text)))
  clear <- replace(
    rep(radius, n),
    loops$from,
    2.35 * radius + 2 * reach(loop_way, nchar(loop_text))
  )
  name_at <- place +
    (!inside) *
      name_way *
      (ifelse(beside, radius, clear) + reach(name_way, 1.1 * nchar(labels, "width")))
  move_at <- label_places(curves, place, radius, char)
  half <- complex(real = 0.6 * char * c(nchar(labels, "width"), nchar(loop_text)), imaginary = char)
  frame <- c(c(name_at, loop_at) + half, c(name_at, loop_at) - half)
  lines <- curve_frame(c(curves, rings), p = c(moves$p, loops$p))
  discs <- curve_frame(lapply(place, `+`, radius * exp(2i * pi * 0:48 / 48)), kind = part$kind)
  text <- function(at, label) data.frame(x = Re(at), y = Im(at), label = label)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_blank(data = text(frame, "")) +
    ggplot2::geom_path(
      ggplot2::aes(group = .data$curve, linewidth = .data$p),
      lines,
      colour = "grey35",
      arrow = ggplot2::arrow(20, ggplot2::unit(0.55 * text_size, "mm"), type = "closed")
    ) +
    ggplot2::geom_polygon(
      ggplot2::aes(group = .data$curve, fill = .data$kind),
      discs,
      colour = "grey20"
    ) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label),
      text(move_at, probability_text(moves$p)),
      size = text_size,
      colour = "white",
      label.padding = ggplot2::unit(0.08, "lines")
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label),
      text(c(move_at, loop_at), c(probability_text(moves$p), loop_text)),
      size = text_size
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label),
      text(name_at, labels),
      size = text_size,
      fontface = "bold"
    ) +
    ggplot2::scale_linewidth(range = c(0.25, 0.9), limits = 0:1, guide = "none") +
    ggplot2::scale_fill_manual(
      NULL,
      values = part$fills,
      guide = if (nlevels(part$kind) > 1L) "legend" else "none"
    ) +
    ggplot2::coord_fixed(clip = "off") +
    plot_theme() +
    bare_panel() +
    caption(part$notes)
}

# Scales, so that a theme added later does not bring the axes back.
bare_panel <- function(margin = 0.05) {
  list(
    ggplot2::scale_x_continuous(NULL, breaks = NULL, expand = ggplot2::expansion(margin)),
    ggplot2::scale_y_continuous(NULL, breaks = NULL, expand = ggplot2::expansion(margin))
  )
}

# Curves, each a vector of points in the complex plane, with a value of `...` for each.
curve_frame <- function(curves, ...) {
  points <- as.complex(unlist(curves))
  new_data_frame(c(
    list(x = Re(points), y = Im(points), curve = rep(seq_along(curves), lengths(curves))),
    lapply(list(...), rep, lengths(curves))
  ))
}

# The states and arrows that can be read, their classes, and notes on the rest.
diagram_part <- function(chain) {
  graph <- chain_graph(chain)
  nodes <- listed_nodes(chain)
  total <- length(nodes)
  if (total > 25L) {
    nodes <- busiest_connected(chain, graph, nodes, 14L)
  }
  classes <- cpp_classes(graph, FALSE)
  nodes <- nodes[order(classes$class[nodes], nodes)]
  rows <- rows_without_hubs(graph, nodes)
  moves <- data.frame(from = row_of_entries(rows), to = match(rows$to + 1L, nodes), p = rows$value)
  moves <- moves[!is.na(moves$to), ]
  moves <- moves[order(moves$from == moves$to, -moves$p), ]
  between <- moves$from != moves$to
  # Each state's likeliest exit is kept first.
  rank <- order(order(!between, duplicated(moves$from)))
  hidden <- between &
    rank >
      max(
        if (length(nodes) <= 6L) 30L else 20L,
        if (sum(between) <= 2L * length(nodes)) sum(between),
        length(nodes)
      )
  c(
    class_fills(chain, classes, nodes),
    list(
      labels = node_labels(chain, nodes),
      moves = moves[!hidden, ],
      notes = c(
        left_out(length(nodes), total, "states: the busiest, and those most strongly linked to it"),
        if (any(hidden)) {
          paste0(
            "Not shown: ",
            counted(sum(hidden), "arrow"),
            " among these states, of probability ",
            probability_text(max(moves$p[hidden])),
            " or less."
          )
        }
      )
    )
  )
}

class_fills <- function(chain, classes, nodes) {
  class <- classes$class[nodes]
  closed <- unique(class[classes$closed[class]])
  kind <- if (length(closed) %in% 2:6) {
    paste("closed class", match(class, closed))
  } else {
    rep("closed class", length(class))
  }
  kind[!classes$closed[class]] <- "transient"
  kind[nodes %in% chain$unknown] <- "never left"
  kind <- factor(kind)
  tints <- c("#A9D8F3", "#F6D38A", "#92D9C3", "#E8C0D6", "#F7F1A0", "#EDB48C")
  fills <- c(
    named(tints, paste("closed class", 1:6)),
    "closed class" = tints[1L],
    transient = "white",
    "never left" = "grey75"
  )
  list(kind = kind, fills = fills[levels(kind)])
}

# How much each node is used: a fit's counts, or else the time spent there in 20 steps.
node_traffic <- function(chain, graph) {
  if (!is.null(chain$sizes) && chain$order > 0L) {
    return(chain$sizes)
  }
  mass <- start_distribution(chain, NULL)
  graph$rows <- replace_rows(graph$rows, chain$unknown, unit_rows(chain$unknown))
  nodes <- seq_len(graph$nodes)
  steps <- c(0, 1, 2, 5, 10, 19)
  colSums(forecast(list(chain), list(graph), NULL, vector_as_row(mass), steps, nodes, graph$nodes))
}

busiest_connected <- function(chain, graph, nodes, count) {
  traffic <- pad_for_hub(graph, node_traffic(chain, graph))
  reverse <- cpp_transpose(graph$rows, length(traffic))
  link <- 1e-9 * traffic
  chosen <- integer()
  while (length(chosen) < count) {
    nodes <- nodes[!nodes %in% chosen]
    best <- nodes[which.max(link[nodes])]
    out <- take_rows(graph$rows, best)
    into <- take_rows(reverse, best)
    link[out$to + 1L] <- link[out$to + 1L] + (traffic[best] + 1e-12) * out$value
    link[into$to + 1L] <- link[into$to + 1L] + traffic[into$to + 1L] * into$value
    chosen <- c(chosen, best)
  }
  chosen
}

# Places as complex numbers, within the unit circle.
diagram_layout <- function(part, layout, seed, default = NULL) {
  n <- length(part$labels)
  graph <- igraph::add_edges(
    igraph::make_empty_graph(n),
    as.vector(rbind(part$moves$from, part$moves$to))
  )
  chosen <- layout %||% default %||% igraph::layout_in_circle
  xy <- if (is.function(chosen)) with_seed(seed, chosen(graph)) else chosen
  if (is.matrix(xy) && all(part$labels %in% rownames(xy))) {
    xy <- xy[part$labels, , drop = FALSE]
  }
  if (!is.matrix(xy) || !is.numeric(xy) || nrow(xy) != n || ncol(xy) < 2L || !all(is.finite(xy))) {
    abort(
      "`layout` must be an igraph layout function, or two coordinates for each of the ",
      big(n),
      " states shown."
    )
  }
  place <- complex(real = xy[, 1L], imaginary = xy[, 2L])
  # The circle is turned to read clockwise, from the left or the top.
  if (is.null(layout %||% default)) {
    place <- Conj(place) *
      if (n == 2L) {
        -1
      } else if (n == 4L) {
        (1i - 1)
      } else {
        1i
      }
  }
  place <- place - mean(place)
  place / max(Mod(place), 1e-9)
}

# An arc bent to its left if it has an opposite. If a state is in the way it bends further, towards
# the middle of the picture first, since loops and names lie outside.
arrow_curve <- function(from, to, radius, opposed, others) {
  t <- seq(0, 1, length.out = 81L)
  left <- 1i * (to - from) / Mod(to - from)
  inward <- if (Re(Conj(left) * (from + to)) <= 0) 1 else -1
  own <- if (opposed) {
    0.2 * min(max(Mod(to - from), 3.6 * radius), 1.4 + 4 * radius * (radius > 0.2))
  } else {
    0
  }
  for (offset in own + inward * c(0, 1:6, -(1:6)) * 0.12) {
    curve <- (1 - t)^2 * from + 2 * t * (1 - t) * ((from + to) / 2 + left * offset) + t^2 * to
    if (all(Mod(outer(curve, others, "-")) > 1.3 * radius)) break
  }
  curve[Mod(curve - from) > radius & Mod(curve - to) > 1.08 * radius]
}

loop_curve <- function(centre, outward, radius) {
  ring <- centre + outward * radius * (1.5 - 0.7 * exp(-2i * pi * 0:60 / 60))
  ring[Mod(ring - centre) > 1.03 * radius]
}

# Each label goes where its arrow is furthest from other arrows and from the labels so far.
label_places <- function(curves, states, radius, char) {
  placed <- complex()
  for (i in seq_along(curves)) {
    share <- seq(0.2, 0.75, by = 0.025)
    options <- curves[[i]][pmax(1L, round(share * length(curves[[i]])))]
    room <- function(others, enough) {
      gaps <- outer(options, c(others, 99), "-")
      gaps <- matrix(pmax.int(abs(Re(gaps)) / 2, abs(Im(gaps))), length(options))
      pmin(gaps[cbind(seq_along(options), max.col(-gaps, "first"))] / char, enough)
    }
    score <- 4 *
      room(placed, 2.4) +
      room(unlist(curves[-i], use.names = FALSE), 1.2) +
      4 * room(states, radius / char + 1) -
      abs(share - 0.5) / 2
    placed[i] <- options[which.max(score)]
  }
  placed
}
