#' Score sequences under a chain
#'
#' `log_probability()` gives the log-probability of each sequence, and `augment()` the probability
#' of each observation given those before it. An impossible move scores `-Inf`.
#'
#' As in [logLik.markov_fit()], the first `order` states of a sequence, and of each stretch after a
#' break, are conditioned on, unless `initial` or `start` is given. `time` is read with the `step`
#' and `max_gap` that a fit was made with, unless others are given. `max_gap = Inf` joins sessions.
#' A sum of counts keeps a `max_gap` only if all its parts have that one. Sequences that
#' [as_state_sequences()] has read already are taken as they are.
#'
#' @param chain,x In `log_probability()`, a chain, fit or schedule, and the data in any shape that
#'   [as_state_sequences()] reads. In `augment()`, `x` is the chain.
#' @param data The data.
#' @param ... Passed to [as_state_sequences()].
#' @param initial Whether to score the opening states too, the first that is known by the initial
#'   distribution. A `prior` does not smooth that, so a state that began no sequence has chance 0.
#'   At order 0 every state is scored by the fit's one row, whatever this says.
#' @param start,end For `log_probability()`, states to put before and after each sequence, as in
#'   [count_transitions()]. Every move from `start` on is scored, at any order. `end` follows each
#'   sequence that does not finish in an absorbing state.
#' @param season For a schedule fitted on a column, the season of each observation.
#' @return One number for each sequence, named by id. `augment()` gives the data frame, or the
#'   sequences as one, with a column `.probability` that is `NA` where nothing is scored.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' log_probability(weather, list(calm = c("dry", "dry", "dry"), mixed = c("dry", "wet", "dry")))
#' augment(weather, c("dry", "dry", "wet"))
#' @export
log_probability <- function(
  chain,
  x,
  ...,
  initial = FALSE,
  start = NULL,
  end = NULL,
  season = NULL
) {
  chains <- model_chains(chain)
  view <- view_for_model(chains[[1L]], x, ...)
  phase <- observed_phases(chain, view, x, rlang::enquo(season))
  pairs <- length(view$codes) - length(view$ends)
  if (
    pairs > 0L && length(view$breaks) == pairs && !"step" %in% ...names() && "time" %in% ...names()
  ) {
    abort("No two rows are one step of the fit apart, so there is nothing to score. Give `step =`.")
  }
  opening <- match(data_settings(chains[[1L]])$opening, view$states)
  if (missing(start) && isTRUE(view$codes[1L] != opening)) {
    inform("The fit has a `start`. To score whole journeys as it does, give `start =` and `end =`.")
  }
  named(
    score(chains, phase, view, check_flag(initial, "initial"), start, end),
    sequence_names(view)
  )
}

#' @rdname log_probability
#' @export
augment.markov_chain <- function(x, data, ..., season = NULL) {
  check_given(missing(data), "data")
  chains <- model_chains(x, "x")
  view <- view_for_model(chains[[1L]], data, ..., arg = "data")
  probability <- score(
    chains,
    observed_phases(x, view, data, rlang::enquo(season)),
    view,
    each = TRUE
  )
  if (is.data.frame(data) && (!is.null(view$rows) || identical(view$ends, nrow(data) + 0))) {
    rows <- view$rows %||% seq_len(nrow(data))
    data$.probability <- replace(rep(NA_real_, nrow(data)), rows, probability)
    return(data)
  }
  new_data_frame(c(as.data.frame(new_state_sequences(view)), list(.probability = probability)))
}

#' @export
augment.markov_schedule <- augment.markov_chain

# The data coded by the chain's states, and read in the step that it was fitted in.
view_for_model <- function(chain, x, ..., states = NULL, arg = "x") {
  check_given(missing(x), arg)
  withCallingHandlers(
    restate(
      encode_view(sequence_view(
        x,
        ...,
        states = states %||% chain$states,
        usual_step = data_settings(chain)$step
      )),
      chain$states
    ),
    fastmarkov_error = function(e) abort(sub("^`x`", paste0("`", arg, "`"), conditionMessage(e)))
  )
}

check_unlagged <- function(chain, task) {
  lag <- data_settings(chain)$lag
  if (isTRUE(lag > 1)) {
    abort("This fit is for `lag = ", lag, "`, so it does not ", task, ".")
  }
}

score <- function(chains, phase, view, initial = FALSE, start = NULL, end = NULL, each = FALSE) {
  first <- chains[[1L]]
  check_unlagged(first, "score step by step")
  place <- function(label, arg) {
    if (is.null(label) || identical(label, NA)) {
      0L
    } else {
      match_states(check_label(label, arg), first$states, arg)
    }
  }
  states <- seq_along(first$states)
  final <- if (!is.null(end)) cpp_probabilities(first, states, states) == 1
  scored <- cpp_score(
    chains,
    phase,
    view,
    first$order,
    if (initial) first$initial,
    place(start, "start"),
    place(end, "end"),
    final,
    each
  )
  if (scored$unknown > 0L) {
    abort_unknown_row(first, scored$unknown)
  }
  scored$score
}
