#' Spells: runs of one state
#'
#' `spell_lengths()` lists the runs in data. A spell that touches a gap, a missing value or an end
#' of its sequence is censored: it may have been longer. `spell_distribution()` gives a model's own
#' distribution of the length of a spell. For an unchanging chain of order 1 it is geometric, for
#' any state. Otherwise it depends on how the spell began, so it is averaged over the long run.
#'
#' @param x Data in any shape that [as_state_sequences()] reads.
#' @param ... Passed to [as_state_sequences()].
#' @param model A chain, a fit, a schedule, or a [rain generator][fit_rain] for one station.
#' @param state The state whose spells are wanted. All of up to 100 states by default.
#' @param max_length The longest length to list.
#' @return A data frame with a row for each spell: `id`, `state`, `start` (its time or position),
#'   `length`, `censored`. For a model: `state`, `length`, `probability`.
#' @examples
#' spell_lengths(c("dry", "wet", "wet", "dry", NA, "dry"))
#' spell_distribution(fit_chain(wet_days(fort_collins$mm), order = 2), "wet", max_length = 4)
#' @order 1
#' @export
spell_lengths <- function(x, ...) {
  check_given(missing(x), "x")
  view <- encode_view(sequence_view(x, ...))
  spells <- cpp_spells(view)
  new_data_frame(list(
    id = ids_at(view, spells$sequence),
    state = new_factor(spells$state, view$states),
    start = if (is.null(view$time)) {
      spells$position
    } else {
      view$time[spells$position + c(0, view$ends)[spells$sequence]]
    },
    length = spells$length,
    censored = spells$censored
  ))
}
