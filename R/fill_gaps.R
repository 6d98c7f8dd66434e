#' Fill in missing states
#'
#' Fills each missing value, and each step of a gap in `time`, given the states on both sides.
#'
#' A draw is one joint sample, so filled stretches have the chain's own runs; repeat it for multiple
#' imputation. Missing values at the start of a sequence begin from the initial distribution or, for
#' a fit to one sequence, from each state's overall share. A fit's `end` is not filled in, unless
#' the data hold it.
#'
#' @inheritParams log_probability
#' @param chain A chain, a fit or a schedule.
#' @param x The data, in any shape that [as_state_sequences()] reads.
#' @param type `"draw"` or `"probability"`.
#' @param seed If given, the seed for this call.
#' @return For a draw, complete [sequences][as_state_sequences]. For probabilities, a data frame
#'   with a row for each missing state: `id`, `time`, and a column for each state.
#' @examples
#' weather <- markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), states = c("dry", "wet"))
#' fill_gaps(weather, c("wet", NA, NA, "dry"), type = "probability")
#' fill_gaps(weather, c("wet", NA, NA, "dry"), seed = 1)
#' @export
fill_gaps <- function(chain, x, ..., type = "draw", seed = NULL, season = NULL) {
  chains <- model_chains(chain)
  first <- chains[[1L]]
  check_unlagged(first, "fill single steps")
  draw <- check_choice(type, "type", c("draw", "probability")) == "draw"
  view <- view_for_model(first, x, ...)
  if (length(view$breaks) > 0L && identical(attr(chain, "rule")$season, "column")) {
    abort("The seasons of the missing rows are unknown. Add those rows, with a missing state.")
  }
  if (length(view$breaks) > 0L) {
    check_room_in_gaps(view)
  }
  view <- mark_gaps(view)
  phase <- observed_phases(chain, view, x, rlang::enquo(season))
  closing <- match(data_settings(first)$closing, first$states)
  barred <- if (length(closing) == 1L && !closing %in% view$codes) closing else 0L
  filled <- with_seed(
    seed,
    cpp_fill_gaps(chains, phase, view, opening_distribution(chain, first), barred, draw)
  )
  if (filled$unknown > 0L) {
    abort_unknown_row(first, filled$unknown)
  }
  if (filled$impossible > 0) {
    at <- as.data.frame(new_state_sequences(view))[filled$impossible, ]
    abort(
      "The chain has no way across the gap before time ",
      format(at$time),
      " of sequence ",
      quoted(value_labels(at$id)),
      ". A `prior =` allows moves that were never seen."
    )
  }
  if (draw) {
    view$codes <- filled$codes
    return(new_state_sequences(view))
  }
  at <- which(is.na(view$codes))
  owner <- findInterval(at - 1, view$ends) + 1L
  time <- if (is.null(view$time)) as.integer(at - c(0, view$ends)[owner]) else view$time[at]
  columns <- cpp_columns(filled$chances, length(first$states), TRUE, NULL)
  keyed_frame(list(id = ids_at(view, owner), time = time), columns, first$states)
}

# A state put one step after a row must come before the next row.
check_room_in_gaps <- function(view) {
  sides <- lapply(0:1, function(side) view$time[view$breaks + side])
  tight <- which(in_steps(sides[[2L]], view$step) - in_steps(sides[[1L]], view$step) < 1)[1L]
  if (!is.na(tight)) {
    abort_too_close(view$step, view$time, "the row after", format(sides[[1L]][tight]), "is sooner")
  }
}

# One sequence's first state says nothing of another's, and a `start` state is never observed.
opening_distribution <- function(model, first) {
  k <- length(first$states)
  opening <- data_settings(first)$opening
  if (length(opening) > 0L) {
    return(vector_times(1, explicit_rows(first, match(opening, first$states)), k))
  }
  if (!inherits(first, "markov_fit")) {
    return(first$initial)
  }
  counts <- pool_counts(as_transition_counts(model))
  starts <- first_counts(list(counts))
  # At order 0 the cells hold every observation, and above it the margins hold the rest.
  entries <- bind_entries(lapply(counts[c("cells", if (first$order > 0L) "margins")], cell_entries))
  entries <- subset_entries(entries, entries$to > 0L)
  seen <- sum_by(entries$value, entries$to, k)
  if (sum(starts > 0) == 1L && sum(starts) <= 1) seen / sum(seen) else first$initial
}
