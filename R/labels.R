# Values as state labels: numbers in full, text in UTF-8.
as_labels <- function(x, arg) {
  if (is.object(x) || is.logical(x)) {
    is_coded <- is.logical(x) || inherits(x, c("factor", "integer64"))
    x <- if (is_coded) as.character(x) else vertex_labels(x)
  }
  if (is.character(x)) {
    if (cpp_is_ascii(x)) {
      return(as.vector(x))
    }
    text <- enc2utf8(as.vector(x))
    if (!all(validUTF8(text)) || any(Encoding(text) == "bytes")) {
      abort("`", arg, "` has text that is not valid. Give the file's encoding when you read it.")
    }
    return(text)
  }
  if (!is.numeric(x)) {
    abort("`", arg, "` must be labels, not ", describe(x), ".")
  }
  x <- as.vector(unclass(x))
  if (is.integer(x)) {
    return(as.character(x))
  }
  if (isTRUE(all(abs(x) <= .Machine$integer.max & x == floor(x)))) {
    return(as.character(as.integer(x)))
  }
  text <- sprintf("%.0f", x + 0)
  other <- which(is.na(x) | x != floor(x))
  text[other] <- as.character(x[other])
  text
}

# igraph's vertices are their places in the graph, but stand for their names.
vertex_labels <- function(x) {
  if (inherits(x, "igraph.vs")) as_labels(igraph::as_ids(x), "x") else x
}

check_states <- function(states, arg = "states") {
  states <- as_labels(states, arg)
  if (length(states) == 0L || anyNA(states) || !all(nzchar(states))) {
    abort("`", arg, "` must be labels that are neither missing nor empty.")
  }
  repeated <- anyDuplicated(states)
  if (repeated > 0L) {
    abort("`", arg, "` has ", quoted(states[repeated]), " twice.")
  }
  states
}

match_states <- function(labels, states, arg) {
  numbers <- if (is.numeric(labels) && !is.object(labels)) labels
  labels <- as_labels(labels, arg)
  if (!is.null(names(numbers))) {
    check_not_places(names(numbers), labels, states, arg)
  }
  # Numbered states are found by their number, without making the text of a million others.
  place <- if (length(states) > 1e4) strtoi(labels, 10L)
  if (!is.null(place) && isTRUE(all(place > 0L)) && identical(states[place], labels)) {
    return(place)
  }
  place <- match(labels, states)
  if (anyNA(place) && !is.null(numbers)) {
    place[is.na(place)] <- match(as.character(as.double(numbers[is.na(place)])), states)
  }
  if (anyNA(place)) {
    abort(
      "`",
      arg,
      "` has ",
      quoted(unique(labels[is.na(place)])),
      ", not among the states: ",
      quoted(states),
      "."
    )
  }
  place
}

# which() and which.max() give places, named by their states.
check_not_places <- function(names, labels, states, arg) {
  wrong <- which(names != labels & names %in% states & labels %in% states)[1L]
  if (!is.na(wrong)) {
    abort(
      "`",
      arg,
      "` is ",
      labels[wrong],
      " but is named ",
      quoted(names[wrong]),
      ", and both are states. Use `names()` or `unname()`."
    )
  }
}

check_label <- function(x, arg) {
  if (length(x) != 1L) {
    abort("`", arg, "` must be one label.")
  }
  check_states(x, arg)
}

# A function for the C++ encoder: from the distinct values that it found, the states and each
# value's place among them. `text` turns those values into text if they are not labels already.
labeller <- function(states = NULL, text = NULL, keep_order = FALSE) {
  function(values) {
    if (is.null(states) && is.null(text) && is.numeric(values)) {
      # Numbers are matched as numbers, since making their text is the slow part.
      ranked <- cpp_rank_numbers(values)
      return(list(states = as_labels(ranked$states, "x"), place = ranked$place))
    }
    labels <- as_labels(if (is.null(text)) values else text(values), "x")
    labels[!nzchar(labels)] <- NA
    if (is.null(states)) {
      known <- !is.na(labels)
      states <- if (keep_order) {
        unique(labels[known])
      } else if (is.numeric(values)) {
        unique(labels[known][order(values[known])])
      } else {
        cpp_rank_text(labels[known])$states
      }
      if (is.character(values) && is.null(text)) check_plain_text(states)
    } else {
      match_states(labels[!is.na(labels)], states, "x")
    }
    list(states = states, place = match(labels, states))
  }
}

check_plain_text <- function(states) {
  paths <- grep(" > ", states, fixed = TRUE)
  if (length(paths) > 0L) {
    abort(
      "`x` has ",
      quoted(states[paths[1L]]),
      ", which looks like a path. Give `split = \" > \"`, ",
      "or `states =` if it is one state."
    )
  }
  check_no_twins(states, "x")
}

check_no_twins <- function(labels, arg) {
  padded <- labels[cpp_padded(labels)]
  if (length(padded) == 0L) {
    return(invisible())
  }
  trimmed <- trim_each(padded)
  twin <- which(nzchar(trimmed) & (trimmed %in% labels | duplicated(trimmed)))
  if (length(twin) > 0L) {
    abort(
      "`",
      arg,
      "` has ",
      quoted(padded[twin[1L]]),
      " and a label that differs from it only in spaces. Use `trimws()`, or ",
      if (arg == "x") "give `states =` if they are two states." else "rename one if they are two."
    )
  }
}

# trimws() for long vectors that seldom need it.
trim_each <- function(text) {
  padded <- cpp_padded(text)
  replace(text, padded, trimws(text[padded], whitespace = "[\\h\\v]"))
}
