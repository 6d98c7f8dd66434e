# The likelihood of two states, and the estimate as data grow.

plot_likelihood <- function(fit, path = NULL, ...) {
  check_no_plot_dots(...)
  first_fit(fit)
  if (length(fit$states) != 2L || fit$order != 1L) {
    abort("The likelihood plot needs two states and order 1.")
  }
  check_all_known(fit)
  n <- as.matrix(fit$counts)
  best <- diag(as.matrix(fit))
  row_likelihood <- function(p, i) {
    stay <- n[i, i] / sum(n[i, ])
    term <- function(count, ratio) if (count > 0) count * log(ratio) else 0 * p
    term(n[i, i], p / stay) + term(n[i, 3L - i], (1 - p) / (1 - stay))
  }
  # The grid is finest near the estimate, where the contours crowd.
  axis <- function(i) {
    p <- c(0:100 / 100, best[i] + seq(-4, 4, by = 0.2) / sqrt(4 * sum(n[i, ]) + 1))
    sort(unique(round(pmin(pmax(p, 1e-4), 1 - 1e-4), 9L)))
  }
  grid <- expand.grid(x = axis(1L), y = axis(2L))
  grid$drop <- -row_likelihood(grid$x, 1L) - row_likelihood(grid$y, 2L)
  levels <- c(3, 10^(1:15))
  levels <- utils::tail(levels[levels < max(grid$drop, 4)], 6L)
  labels <- plot_labels(fit$states)
  ggplot2::ggplot(grid, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_contour_filled(ggplot2::aes(z = .data$drop), breaks = c(-1, levels, Inf)) +
    ggplot2::scale_fill_manual(
      "log-likelihood\nbelow its maximum",
      drop = FALSE,
      labels = c(paste("under", big(levels)), "more"),
      values = grDevices::colorRampPalette(c("#2B7FB3", "#F4F8FB"))(length(levels) + 1L)
    ) +
    list(
      if (!is.null(path)) {
        ggplot2::geom_path(
          data = staying_path(path, fit$states),
          colour = state_colours[6L],
          na.rm = TRUE
        )
      }
    ) +
    ggplot2::annotate("point", best[1L], best[2L], shape = 3, size = 3) +
    ggplot2::coord_fixed(xlim = 0:1, ylim = 0:1, expand = FALSE) +
    ggplot2::labs(
      x = paste0("P(", labels[1L], " to ", labels[1L], ")"),
      y = paste0("P(", labels[2L], " to ", labels[2L], ")")
    ) +
    plot_theme() +
    caption(paste0("The cross is the estimate, (", paste(round(best, 3L), collapse = ", "), ")."))
}

staying_path <- function(path, states) {
  if (!inherits(path, "estimate_path")) {
    abort("`path` must come from `estimate_path()`.")
  }
  staying <- function(i) {
    rows <- path[path$from == states[i], ]
    stays <- rows$to == states[i]
    if (any(stays)) rows$estimate[stays] else 1 - rows$estimate
  }
  if (!all(states %in% path$from)) {
    abort("`path` must have the fit's two states.")
  }
  data.frame(x = staying(1L), y = staying(2L))
}

#' @rdname plots
#' @method autoplot estimate_path
#' @exportS3Method ggplot2::autoplot estimate_path
autoplot.estimate_path <- function(object, ...) {
  check_no_plot_dots(...)
  check_intact(
    all(c("from", "to", "count", "estimate", "observations") %in% names(object)) &&
      nrow(object) > 0L
  )
  is_last <- object$observations == max(object$observations)
  cells <- main_transitions(as.data.frame(object), object$count * is_last, 8L)
  ggplot2::ggplot(
    cells,
    ggplot2::aes(.data$observations, .data$estimate, colour = .data$transition)
  ) +
    list(
      if (!all(is_last)) ggplot2::geom_line(na.rm = TRUE),
      ggplot2::geom_point(
        data = cells[cells$observations == max(cells$observations), ],
        na.rm = TRUE
      )
    ) +
    transition_colours() +
    ggplot2::scale_x_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::ylim(0, NA) +
    plot_theme() +
    caption(attr(cells, "note"))
}
