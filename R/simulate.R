#' Simulate paths
#'
#' Draws one long path or many, on threads. A seed gives the same paths at any thread count, and
#' the result goes straight back into [fit_chain()].
#'
#' @inheritParams state_probabilities
#' @param object A chain, a fit or a schedule.
#' @param nsim The number of paths.
#' @param seed If given, the seed for this call; R's random stream is left as it was.
#' @param steps The number of steps, so that a path has `steps + 1` states. It may be left out if
#'   `until` is sure to be reached.
#' @param from The first state, its distribution, or one label for each path. By default the initial
#'   distribution. Above order 1, a vector of labels is a history, whose last state begins the path,
#'   and a list gives one for each path.
#' @param until States at which a path stops.
#' @param start For a schedule that follows the calendar, the date of the first state. By default
#'   the first date of the data that it was fitted to. For a schedule of steps, the number already
#'   taken: by default those in the history `from`. The paths do not record it, so scoring or
#'   fitting them counts their steps from 1.
#' @param ... Not used.
#' @return [Sequences][as_state_sequences], with dates if the schedule has them.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' simulate(weather, nsim = 3, seed = 1, steps = 10, from = "dry")
#' fit_chain(simulate(weather, seed = 1, steps = 1e5))
#' lengths(simulate(weather, nsim = 5, seed = 1, from = "dry", until = "wet"))
#' @export
simulate.markov_chain <- function(
  object,
  nsim = 1,
  seed = NULL,
  steps,
  from = NULL,
  until = NULL,
  start = NULL,
  season = NULL,
  ...
) {
  check_no_dots(..., .hint = " A path has `steps`, and its first state is `from`.")
  chains <- model_chains(object, "object")
  first <- chains[[1L]]
  check_steppable(first)
  check_given(
    missing(steps) && is.null(until),
    "steps",
    " Name it: the second argument is the number of paths."
  )
  steps <- if (missing(steps)) {
    Inf
  } else {
    check_steps(steps, infinite = !is.null(until))
  }
  nodes <- path_starts(first, from, if (!missing(nsim)) check_whole(nsim, "nsim", min = 1))
  nsim <- if (missing(nsim)) max(1, length(nodes)) else nsim
  mass <- if (is.null(nodes)) start_distribution(first, from)
  check_memory(nsim * (8 + 4 * if (is.null(until)) steps + 1 else 1), "This simulation")
  start <- start %||% if (follows_calendar(object)) attr(object, "rule")$origin
  future <- future_phases(object, steps, start_after(object, from, start), season)
  stop <- if (!is.null(until)) {
    seq_along(first$states) %in% match_states(until, first$states, "until")
  }
  check_walkable(chains, future$phase, nodes %||% which(mass > 0), stop, steps)
  paths <- with_seed(seed, {
    cpp_simulate(chains, future$phase, nodes %||% cpp_draw_indices(mass, nsim), nsim, steps, stop)
  })
  paths$states <- first$states
  if (!is.null(future$time)) {
    paths[c("time", "step")] <- list(future$time[sequence_positions(paths)], future$step)
  }
  new_state_sequences(paths)
}

#' @export
simulate.markov_schedule <- simulate.markov_chain

# A node for each path or one for all; NULL if `from` is a distribution.
path_starts <- function(chain, from, nsim) {
  if (is.null(from)) {
    return(NULL)
  }
  if (is_distribution(from, chain)) {
    if (
      is.null(names(from)) &&
        identical(nsim, as.double(length(from))) &&
        all(as_labels(from, "from") %in% chain$states)
    ) {
      abort("`from` could be a distribution or a label for each path. Give it names, or give text.")
    }
    return(NULL)
  }
  nodes <- start_nodes(chain, from)
  if (!is.null(nsim) && !length(nodes) %in% c(1, nsim)) {
    abort("`from` has ", counted(length(nodes), "state"), ", but `nsim` is ", big(nsim), ".")
  }
  nodes
}

# Stops before simulating if a path could need an unknown row, or never end.
check_walkable <- function(chains, phase, sources, stop, steps) {
  first <- chains[[1L]]
  if (is.finite(steps) && length(gather_field(chains, "unknown")) == 0L) {
    return(invisible())
  }
  graph <- chain_graph(first)
  if (!is.null(stop)) {
    stop <- flag_states(first, graph, first$states[stop], "until")
  }
  if (!is.null(phase)) {
    mass <- vector_as_row(replace(numeric(graph$nodes), sources, 1))
    return(forecast(
      chains,
      chain_graphs(chains),
      phase,
      mass,
      steps,
      removed = if (!is.null(stop)) which(stop)
    ))
  }
  check_known(first, graph, sources, stop, steps)
  stuck <- if (steps == Inf) which(reached_from(graph, sources, stop) & !leading_to(graph, stop))
  if (length(stuck) > 0L) {
    abort(
      "From ",
      quoted(node_labels(first, stuck[1L])),
      " a path never reaches `until`. Give `steps =`."
    )
  }
}
