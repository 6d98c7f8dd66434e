#' Pictures of chains, sequences and walks
#'
#' `ggplot2::autoplot()` returns a plot that you can add to, and `plot()` draws it. Colours are safe
#' for colour-blind readers. When there is too much to read, a plot shows the part that matters most
#' and its caption says what it left out.
#'
#' | Object | `type` | Picture |
#' | --- | --- | --- |
#' | Chain | `"diagram"` (default) | States and labelled arrows, with closed classes marked |
#' | | `"heatmap"` | The transition matrix |
#' | | `"forecast"` | State probabilities by step, and their long-run values |
#' | | `"simplex"` | The same as a path in the simplex, for two or three states |
#' | | `"visits"` | How often `path` visits each vertex of the chain's graph |
#' | Fit | `"intervals"` | Estimates with confidence intervals |
#' | | `"likelihood"` | For two states, the log-likelihood over the two chances of staying |
#' | Set | `"heatmap"` (default), `"intervals"` | The groups side by side |
#' | Schedule, set of schedules, rain generator | | Each probability through the year |
#' | Counts | | A heat map |
#' | Sequences | | A raster, with a row for each sequence |
#' | [estimate_path()] | | The estimates as the data grow |
#' | [lattice_walk()] | | The walks, in one, two or three dimensions |
#'
#' @param object,x The object.
#' @param type See the table.
#' @param ... For a chain, by `type`:
#'   * `"diagram"`, `"visits"`: `layout`, an igraph layout function or a matrix of coordinates; and
#'     `seed` for a random layout, 1 by default so that a picture repeats.
#'   * `"forecast"`, `"simplex"`: `steps` and `from`, as in [state_probabilities()].
#'   * `"visits"`: `path`, sequences from [simulate()][simulate.markov_chain].
#'   * `"intervals"`, and a fitted schedule: `level`.
#'   * `"likelihood"`: `path`, an [estimate_path()] to draw over it.
#'
#'   For sequences, more sequences to draw beside them, named by their titles.
#' @param title For sequences, the title of the first panel when there are several.
#' @return A ggplot; invisibly for `plot()`.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' plot(weather)
#' @name plots
NULL

utils::globalVariables(".data")

#' @rdname plots
#' @method autoplot markov_chain
#' @exportS3Method ggplot2::autoplot markov_chain
autoplot.markov_chain <- function(object, type = "diagram", ...) {
  draw <- list(
    diagram = plot_diagram,
    heatmap = plot_heatmap,
    forecast = plot_forecast,
    simplex = plot_simplex,
    visits = plot_visits,
    intervals = plot_intervals,
    likelihood = plot_likelihood
  )
  check_chain(object, "object")
  if (missing(type) && !is_steppable(object)) {
    type <- "heatmap"
  }
  draw[[check_choice(type, "type", names(draw))]](object, ...)
}

#' @rdname plots
#' @method autoplot markov_set
#' @exportS3Method ggplot2::autoplot markov_set
autoplot.markov_set <- function(object, type = "heatmap", ...) {
  if (inherits(check_collection(object)[[1L]], "markov_schedule")) {
    if (!missing(type)) {
      abort("A set of schedules has one picture, so it takes no `type`.")
    }
    return(plot_seasons(object, ...))
  }
  if (check_choice(type, "type", c("heatmap", "intervals")) == "heatmap") {
    plot_heatmap(object, ...)
  } else {
    plot_intervals(object, ...)
  }
}

#' @rdname plots
#' @method autoplot markov_schedule
#' @exportS3Method ggplot2::autoplot markov_schedule
autoplot.markov_schedule <- function(object, ...) {
  plot_seasons(check_collection(object), ...)
}

#' @rdname plots
#' @method autoplot transition_counts
#' @exportS3Method ggplot2::autoplot transition_counts
autoplot.transition_counts <- function(object, ...) {
  plot_heatmap(as_transition_counts(object), ...)
}

#' @method autoplot grouped_counts
#' @exportS3Method ggplot2::autoplot grouped_counts
autoplot.grouped_counts <- autoplot.transition_counts

#' @rdname plots
#' @export
plot.markov_chain <- function(x, ...) {
  picture <- ggplot2::autoplot(x, ...)
  print(picture)
  invisible(picture)
}

#' @export
plot.markov_set <- plot.markov_chain

#' @export
plot.markov_schedule <- plot.markov_chain

#' @export
plot.transition_counts <- plot.markov_chain

#' @export
plot.grouped_counts <- plot.markov_chain

#' @export
plot.state_sequences <- plot.markov_chain

#' @export
plot.estimate_path <- plot.markov_chain

#' @export
plot.lattice_walk <- plot.markov_chain

#' @export
plot.rain_generator <- plot.markov_chain

#' @export
plot.rain_validation <- plot.markov_chain
