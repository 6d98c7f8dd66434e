#' How much each state matters for reaching a target
#'
#' A state's removal effect is the share of the chance of reaching `target` that is lost if every
#' path through that state fails. It is exact, not simulated: for state k it is
#' \eqn{N_{from,k} h_k / (N_{kk} h_{from})}, with N the fundamental matrix and h the chance of
#' reaching the target. At order 1 all states come from one factorisation. Above it the time is that
#' of states times transitions, so with thousands of states, name those of interest.
#'
#' @inheritParams transition_matrix
#' @inheritParams state_probabilities
#' @param target Labels of the states to reach.
#' @param states The states to remove, one at a time. By default all but the start, the target and
#'   closed classes without it, up to 20,000 of them (2,000 above order 1).
#' @return A data frame: `state`, `effect`, and `share`, the effect over the sum of those listed.
#' @references Anderl, E., Becker, I., von Wangenheim, F. and Schumann, J. H. (2016). Mapping the
#'   customer journey: lessons learned from graph-based online attribution modeling. *International
#'   Journal of Research in Marketing* 33(3), 457-474. \doi{10.1016/j.ijresmar.2016.03.001}
#' @examples
#' paths <- c("ad > mail > buy", "ad", "mail > buy", "ad > buy")
#' fit <- fit_chain(paths, split = " > ", start = "start", end = "lost", absorbing = "buy")
#' removal_effects(fit, target = "buy")
#' @export
removal_effects <- function(chain, from = NULL, target, states = NULL) {
  graph <- chain_graph(check_chain(chain))
  check_given(missing(target), "target", " Name it: the second argument is `from`.")
  target <- flag_states(chain, graph, target, "target")
  start <- pad_for_hub(graph, start_distribution(chain, from))
  check_known(chain, graph, which(start > 0), target)
  possible <- leading_to(graph, target)
  if (!any(possible[start > 0])) {
    abort("`target` cannot be reached from `from`, so nothing is there to lose.")
  }
  inside <- possible & !target & reached_from(graph, which(start > 0), target)
  removed <- if (is.null(states)) {
    removable_states(chain, graph, start, target, possible)
  } else {
    match_states(states, chain$states, "states")
  }
  if (any(target[removed])) {
    abort("`states` has the target ", quoted(chain$states[removed[target[removed]]]), ".")
  }
  effects <- if (chain$order > 1L) context_effects else state_effects
  found <- effects(graph, inside, target, start, removed, pad_for_hub(graph, node_states(chain)))
  effect <- pmin(found$effect, 1)
  result <- new_data_frame(list(
    state = chain$states[removed],
    effect = effect,
    share = if (any(effect > 0)) effect / sum(effect) else effect
  ))
  with_error_bound(result, 4 * found$error_bound)
}

removable_states <- function(chain, graph, start, target, possible) {
  kept <- target | (recurrent_nodes(graph) & !possible)
  if (sum(start > 0) == 1L) {
    kept[node_states(chain)[which(start > 0)]] <- TRUE
  }
  removed <- which(!kept[seq_along(chain$states)])
  limit <- if (chain$order > 1L) 2000L else 20000L
  if (length(removed) > limit) {
    abort(
      "There are ",
      big(length(removed)),
      " states to remove, over the limit of ",
      big(limit),
      ". Name some in `states =`."
    )
  }
  removed
}

state_effects <- function(graph, inside, target, start, removed, ...) {
  active <- removed[inside[removed]]
  solved <- solve_inside(
    graph,
    inside,
    times_vector(graph$rows, target),
    start,
    active,
    wide = TRUE
  )
  chance <- replace(solved$right, target, 1)
  power <- function(x) attr(x, "exponent")
  sources <- which(start > 0 & chance > 0)
  top <- max(power(chance)[sources])
  overall <- sum(start[sources] * from_wide(chance[sources], power(chance)[sources] - top))
  effect <- numeric(length(removed))
  if (length(active) > 0L) {
    effect[inside[removed]] <- from_wide(
      (solved$left[active] / solved$diagonal) * (chance[active] / overall),
      power(solved$left)[active] - power(solved$diagonal) + power(chance)[active] - top
    )
  }
  list(effect = effect, error_bound = solved$error_bound)
}

# A state is many contexts, so each has its own chance of entering one and then hitting. Those of a
# large chain are swept for together or, if its paths are long, solved for in turn.
context_effects <- function(graph, inside, target, start, removed, state_of) {
  may_sweep <- sum(inside) >= 600L && length(removed) > 2L
  whole <- solve_inside(graph, inside, times_vector(graph$rows, target), if (may_sweep) start)
  chance <- replace(whole$right, target, 1)
  distinct <- unique(removed)
  swept <- if (may_sweep) {
    nodes <- which(inside)
    cpp_chances_by_way_of(
      sub_rows(graph$rows, nodes),
      as.integer(state_of[nodes]),
      chance[nodes],
      whole$left[nodes],
      start[nodes],
      distinct
    )
  }
  parts <- if (is.null(swept)) {
    unlist(lapply_with_progress(distinct, function(state) {
      entry <- chance * (state_of == state)
      solved <- solve_inside(graph, inside & state_of != state, times_vector(graph$rows, entry))
      c(sum(start * (solved$right + entry)), solved$error_bound)
    }))
  } else {
    rbind(swept, attr(swept, "error_bound"))
  }
  parts <- matrix(as.double(parts), 2L)
  list(
    effect = parts[1L, match(removed, distinct)] / sum(start * chance),
    error_bound = max(whole$error_bound, parts[2L, ])
  )
}
