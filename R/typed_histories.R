# Contexts of a higher order, read back from the labels that context_labels() gives them.

# Each state is taken to have as many commas of its own as `state`, as those of cut() do.
split_histories <- function(labels, state) {
  own <- nchar(gsub("[^,]", "", as.character(state)))
  if (!isTRUE(own > 0L && own < 100L)) {
    return(strsplit(as.character(labels), ",", fixed = TRUE))
  }
  strsplit(as.character(labels), paste0("^([^,]*,){", own, "}[^,]*\\K,"), perl = TRUE)
}

# The states, like `state`, that `labels` would be made of if they were histories.
history_states <- function(labels, state) {
  has_comma <- (is.character(labels) || is.factor(labels)) &&
    any(grepl(",", labels[1L], fixed = TRUE))
  if (has_comma && lengths(split_histories(labels[1L], state)) > 1L) {
    pieces <- split_histories(unique(labels), state)
    if (all(lengths(pieces) > 1L)) unique(unlist(pieces))
  }
}

are_histories <- function(from, to) {
  any(history_states(from, to[1L]) %in% to)
}

# The one context of order 0.
is_no_history <- function(from) {
  identical(as.character(from[1L]), "(any)") && all(from == "(any)")
}

check_not_histories <- function(from, to, arg) {
  if (are_histories(from, to)) {
    abort(
      "`",
      arg,
      "` has rows for histories, such as ",
      quoted(as.character(from[1L])),
      ", but a typed chain is of order 1. For a higher order, fit `as_transition_counts()` of it."
    )
  }
}
