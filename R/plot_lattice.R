#' @rdname plots
#' @method autoplot lattice_walk
#' @exportS3Method ggplot2::autoplot lattice_walk
autoplot.lattice_walk <- function(object, ...) {
  check_no_plot_dots(...)
  axes <- setdiff(names(object), c("sim", "step"))
  check_intact(length(axes) > 0L && length(axes) == ncol(object) - 2L && nrow(object) > 0L)
  sims <- unique(object$sim)
  kept <- utils::head(sims, if (length(axes) == 1L) 100L else 8L)
  stride <- ceiling(sum(object$sim %in% kept) / 1e5)
  points <- as.data.frame(object)[object$sim %in% kept & object$step %% stride == 0, ]
  at <- if (length(axes) == 1L) {
    complex(real = points$step, imaginary = points[[axes]])
  } else {
    project(points[utils::head(axes, 3L)])
  }
  lines <- data.frame(
    x = Re(at),
    y = Im(at),
    sim = points$sim,
    colour = factor((match(points$sim, kept) - 1L) %% 8L)
  )
  picture <- ggplot2::ggplot(lines, ggplot2::aes(.data$x, .data$y)) +
    list(if (length(axes) >= 3L) box_layers(points[axes[1:3]])) +
    list(
      if (anyDuplicated(lines$sim) > 0L) {
        ggplot2::geom_path(
          ggplot2::aes(group = .data$sim, colour = .data$colour),
          linewidth = 0.35,
          alpha = if (length(kept) > 8L) 0.5 else 0.9
        )
      } else {
        ggplot2::geom_point(ggplot2::aes(colour = .data$colour))
      },
      if (length(axes) >= 3L) bare_panel() else whole_axes()
    ) +
    ggplot2::scale_colour_manual(values = state_colours[c(2L, 1L, 3:8)], guide = "none") +
    plot_theme() +
    caption(
      if (length(axes) > 1L) "The dot is the origin; each ring is where a walk ends.",
      left_out(length(kept), length(sims), "walks", "the first "),
      left_out(min(3L, length(axes)), length(axes), "dimensions", "the first "),
      if (stride > 1) paste0("One point in ", big(stride), " is drawn.")
    )
  if (length(axes) == 1L) {
    return(picture + ggplot2::labs(x = "step", y = axes))
  }
  picture +
    ggplot2::geom_point(
      data = lines[!duplicated(lines$sim, fromLast = TRUE), ],
      shape = 21,
      fill = "white",
      size = 2.2
    ) +
    ggplot2::annotate("point", 0, 0, size = 2) +
    ggplot2::coord_fixed(clip = "off")
}

whole_axes <- function() {
  list(
    ggplot2::scale_x_continuous(breaks = whole_breaks),
    ggplot2::scale_y_continuous(breaks = whole_breaks)
  )
}

# Two or three coordinates as points of the page.
project <- function(coordinates) {
  drop(
    as.matrix(coordinates) %*%
      if (ncol(coordinates) == 2L) c(1, 1i) else c(0.9 - 0.2i, 0.45 + 0.38i, 0.92i)
  )
}

box_layers <- function(coordinates) {
  limits <- lapply(coordinates, range)
  corners <- project(expand.grid(limits))
  pairs <- which(
    as.matrix(stats::dist(expand.grid(0:1, 0:1, 0:1))) == 1 & upper.tri(diag(8L)),
    arr.ind = TRUE
  )
  middle <- (corners[c(1L, 2L, 1L)] + corners[c(2L, 4L, 5L)]) / 2
  list(
    ggplot2::geom_path(
      ggplot2::aes(group = .data$curve),
      curve_frame(Map(c, corners[pairs[, 1L]], corners[pairs[, 2L]])),
      colour = "grey80"
    ),
    ggplot2::annotate(
      "text",
      Re(middle),
      Im(middle),
      hjust = c(0.9, -0.1, 1.1),
      vjust = c(1.8, 1, 0.5),
      size = 3,
      label = paste0(names(limits), ": ", vapply(limits, paste, "", collapse = " to "))
    )
  )
}
