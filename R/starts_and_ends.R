# `start`, `end` and `absorbing`, applied to counts: their margins hold how sequences begin and end.

add_start_and_end <- function(parts, start, end, absorbing) {
  counts <- pool_parts(parts)
  if (!is.null(start)) {
    start <- check_added_state(start, "start", counts$states)
  }
  stopped <- is.atomic(end) && length(end) == 1L && is.na(end)
  end <- if (!stopped && !is.null(end)) check_added_state(end, "end", counts$states)
  if (!is.null(absorbing)) {
    absorbing <- as_labels(absorbing, "absorbing")
    match_states(setdiff(absorbing, end), counts$states, "absorbing")
  }
  counts$absorbing <- unique(c(counts$absorbing, absorbing, end))
  counts$censored <- counts$censored || stopped
  if (counts$order == 0L || (counts$lag > 1 && length(c(start, end)) > 0L)) {
    abort(
      "`start`, `end` and `absorbing` need an `order` of 1 or more, and the first two `lag = 1`."
    )
  }
  if (is.null(end) && !is.null(absorbing) && !counts$censored) {
    check_all_absorbed(counts)
  }
  parts <- with_fields(parts, absorbing = list(counts$absorbing), censored = list(counts$censored))
  if (is.null(start) && is.null(end)) {
    return(parts)
  }
  check_extendable(counts, start, end)
  check_journeys_whole(counts, c(start, counts$opening), c(end, counts$closing))
  extend_sequences(parts, start, end)
}

check_added_state <- function(x, arg, states) {
  label <- check_label(if (is_calendar(x)) format(x) else x, arg)
  is_slip <- is.logical(x) || grepl("^[0-9]{4}-[0-9]{2}(-|$)", label)
  if (is_slip && !label %in% states) {
    abort(
      "`",
      arg,
      "` names a state to add to each sequence, not ",
      if (is.logical(x)) {
        "a flag. Leave it out, or give `end = NA` if observation just stopped."
      } else {
        "a date. For a period, take those rows of the data."
      }
    )
  }
  label
}

# Marks `parts` if any of their `sources` had gaps in a step that was not given.
with_guessed_gaps <- function(parts, sources) {
  is_marked <- any(gather_field(sources, "guessed_gaps"))
  if (is_marked) lapply(parts, `[[<-`, "guessed_gaps", TRUE) else parts
}

# A journey's arrival after a gap is no transition, so a guessed step would lose conversions.
check_journeys_whole <- function(counts, start, end) {
  if (length(start) == 0L || length(end) == 0L || !isTRUE(counts$guessed_gaps)) {
    return(invisible())
  }
  lost <- count_after_breaks(counts, counts$absorbing)
  if (lost > 0) {
    abort(
      counted(lost, "journey reaches", "journeys reach"),
      " an `absorbing` state across a gap in `time`, and would not count. With the rows, give ",
      "`step = \"any\"` if they are events, or the `step` that they should have."
    )
  }
}

# How often one of the states `absorbing` comes straight after a break.
count_after_breaks <- function(counts, absorbing) {
  entries <- cell_entries(counts$margins)
  sum(entries$value[entries$context == 0 & entries$to %in% match(absorbing, counts$states)])
}

check_arrivals <- function(counts, absorbing) {
  if (counts$lag > 1) {
    check_stays_recorded(counts, absorbing)
  } else if (count_after_breaks(counts, absorbing) > 0) {
    inform(
      "An `absorbing` state follows a missing value or a gap, where no move is counted. If it ",
      "arrived there, fill in the states before it, or round its time up to a whole step."
    )
  }
}

# If records stop on arrival, a lagged pair sees only the arrivals at its very end. Counts show that
# when the state is hardly ever repeated, or seldom is and some sequences end in it by no pair.
check_stays_recorded <- function(counts, absorbing) {
  states <- counts$states
  entries <- bind_entries(lapply(counts[c("cells", "margins")], cell_entries))
  into <- function(kept) sum_by(entries$value[kept], entries$to[kept], length(states))
  from <- last_state(entries$context, states)
  seen <- into(entries$to > 0L)
  explained <- into(entries$to > 0L & entries$context > 0 & from != entries$to)
  ends <- last_counts(counts)
  stops <- states %in%
    absorbing &
    (ends > pmax(2, 0.8 * seen) | ends > pmax(0.5 * seen, 1.001 * explained))
  if (any(stops)) {
    abort(
      "Sequences stop soon after reaching ",
      quoted(states[stops]),
      ", so a `lag` would miss arrivals. Repeat that state until observation ends, or fit with no ",
      "lag and use `rescale_chain(fit, ",
      counts$lag,
      ")`."
    )
  }
}

check_all_absorbed <- function(counts) {
  last <- last_counts(counts)
  elsewhere <- last > 0 & !counts$states %in% counts$absorbing
  if (any(elsewhere)) {
    abort(
      counted(sum(last[elsewhere]), "sequence ends", "sequences end"),
      " in ",
      quoted(counts$states[elsewhere]),
      ", not in an `absorbing` state. Give `end = \"lost\"` if ",
      "they dropped out, or `end = NA` if observation just stopped."
    )
  }
}

extend_sequences <- function(parts, start, end) {
  counts <- parts[[1L]]
  order <- counts$order
  states <- unique(c(if (!any(start == counts$states)) start, counts$states, end))
  opening <- if (is.null(start)) 1L else match(start, states) + 1L
  entries <- relabel_entries(stack_cells(parts, "margins"), counts$states, states, order, opening)
  cells <- relabel_cells(stack_cells(parts), counts$states, states, order)
  added <- list()
  if (!is.null(start)) {
    added$start <- subset_entries(entries, entries$context == opening)
    added$start$context[] <- 1
    added$start$to[] <- opening - 1L
  }
  if (!is.null(end)) {
    lost <- which(entries$to == 0L)
    lost <- lost[!states[last_state(entries$context[lost], states)] %in% counts$absorbing]
    added$end <- subset_entries(entries, lost)
    entries$to[lost] <- match(end, states)
    shifted <- context_suffix(entries$context[lost], states, order - 1L) * symbol_base(states)
    added$end$context <- shifted + entries$to[lost] + 1
  }
  parts <- with_entries(parts, bind_entries(c(list(entries), added)), states)
  with_fields(
    parts,
    cells = cpp_merge_cells(split_cells(cells, length(parts)), lapply(parts, .subset2, "cells")),
    opening = list(start %||% counts$opening),
    closing = list(end %||% counts$closing)
  )
}

check_extendable <- function(counts, start, end) {
  if (length(counts$margins$value) == 0L && length(counts$cells$value) > 0L && counts$typed) {
    abort(
      "`start` and `end` need sequences: a table of counts does not say where they begin or end."
    )
  }
  if (
    !is.null(start) && (start %in% counts$states[occurring(counts)] || start %in% counts$absorbing)
  ) {
    abort("`start = ", quoted(start), "` is a state already. Choose a new label.")
  }
}
