#' @rdname validate_rain
#' @param object The result of `validate_rain()`.
#' @param station The station to draw. The first by default.
#' @param ... Not used.
#' @method autoplot rain_validation
#' @exportS3Method ggplot2::autoplot rain_validation
autoplot.rain_validation <- function(object, station = object$station[1L], ...) {
  check_no_dots(...)
  check_intact(all(
    c("station", "statistic", "month", "observed", "simulated", "low", "high", "inside") %in%
      names(object)
  ))
  stations <- unique(object$station)
  rows <- as.data.frame(object)[
    object$station == check_choice(station, "station", stations) & is.finite(object$observed),
  ]
  yearly <- is.na(rows$month)
  # Statistics in different units share a panel as ratios to the simulated mean.
  values <- c("observed", "low", "high")
  rows[yearly, values] <- rows[yearly, values] / rows$simulated[yearly]
  panels <- c(
    "Wet days a month",
    "Total a month (mm)",
    "Spells and years, as a ratio\nto the simulated mean"
  )
  rows$panel <- factor(panels[ifelse(yearly, 3L, 1L + (rows$statistic != "wet days"))], panels)
  rows$row <- plot_factor(
    ifelse(yearly, sub(" [(]mm[)]", "", rows$statistic), rows$month),
    width = 40L
  )
  rows$verdict <- factor(ifelse(rows$inside %in% FALSE, "observed, outside", "observed, inside"))
  ggplot2::ggplot(rows, ggplot2::aes(y = .data$row)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$low, xmax = .data$high),
      colour = "#A9D8F3",
      linewidth = 3,
      na.rm = TRUE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(.data$observed, colour = .data$verdict, shape = .data$verdict),
      size = 2,
      na.rm = TRUE
    ) +
    ggplot2::scale_colour_manual(
      NULL,
      values = c("observed, inside" = "black", "observed, outside" = state_colours[6L])
    ) +
    ggplot2::scale_shape_manual(
      NULL,
      values = c("observed, inside" = 16, "observed, outside" = 17)
    ) +
    ggplot2::scale_x_continuous(NULL, n.breaks = 4L) +
    ggplot2::scale_y_discrete(NULL, limits = rev) +
    ggplot2::facet_wrap("panel", nrow = 1L, scales = "free") +
    ggplot2::labs(title = plot_labels(station, 60L)) +
    plot_theme() +
    ggplot2::theme(legend.position = "bottom", strip.clip = "off") +
    caption(
      "Bars are the simulated ranges.",
      left_out(1L, length(stations), "stations; choose with `station =`")
    )
}
