sequence_fields <- c("codes", "ends", "breaks", "states", "id", "session", "time", "step")

new_state_sequences <- function(view) {
  x <- c(list(format = format_version), named(unclass(view)[sequence_fields], sequence_fields))
  x$max_gap <- .subset2(view, "max_gap")
  x$guessed_gaps <- .subset2(view, "guessed_gaps")
  if (!is.null(attributes(x$codes))) {
    attributes(x$codes) <- NULL
  }
  class(x) <- "state_sequences"
  x
}

# Returns the plain list.
check_sequences <- function(x) {
  cpp_check_sequences(x, TRUE)
  unclass(x)
}

state_factor <- function(x, codes = x$codes) {
  limits <- cpp_limits(codes)
  k <- length(x$states)
  check_intact(limits[[1L]] >= 1 && limits[[2L]] <= k && (k > 1000L || !anyDuplicated(x$states)))
  new_factor(codes, x$states)
}

# NULL if the sequences have neither ids nor sessions.
sequence_ids <- function(x) {
  if (is.null(x$session) || is.null(x$id)) {
    return(x$id)
  }
  parts <- lapply(list(x$id, x$session), index_values)
  join_with_slashes(
    lapply(parts, function(found) joinable_labels(found$values)),
    lapply(parts, .subset2, "codes")
  )
}

# The ids of the sequences `at`, or their numbers if they have none.
ids_at <- function(x, at) {
  ids <- sequence_ids(x)
  if (is.null(ids)) at else unname(ids[at])
}

sequence_names <- function(x) {
  if (!is.null(x$session)) {
    sequence_ids(x)
  } else if (!is.null(x$id)) {
    value_labels(x$id)
  }
}

# Each observation's place in its sequence.
sequence_positions <- function(x) {
  cpp_number_observations(x$ends, FALSE)
}

#' @export
length.state_sequences <- function(x) {
  length(.subset2(x, "ends"))
}

#' @method lengths state_sequences
#' @export
lengths.state_sequences <- function(x, use.names = TRUE) {
  x <- check_sequences(x)
  sizes <- increments(x$ends)
  if (length(x$codes) <= .Machine$integer.max) {
    sizes <- as.integer(sizes)
  }
  if (use.names) named(sizes, sequence_names(x)) else sizes
}

#' @export
names.state_sequences <- function(x) {
  sequence_names(unclass(x))
}

# Ids that are numbers or a factor are found without making the text of all the others.
match_names <- function(names, x) {
  if (is.null(x$session) && is.factor(x$id)) {
    match(match(names, levels(x$id)), as.integer(x$id))
  } else if (is.null(x$session) && is.character(x$id) && !is.object(x$id)) {
    match(names, x$id)
  } else if (is.null(x$session) && is_plain_number(x$id)) {
    at <- match(suppressWarnings(as.vector(names, typeof(x$id))), x$id)
    if (identical(value_labels(x$id[at]), names)) at else match(names, sequence_names(x))
  } else {
    match(names, sequence_names(x))
  }
}

sequence_index <- function(x, i) {
  cpp_check_sequences(x, FALSE)
  at <- if (is.character(i)) {
    match_names(i, x)
  } else if (is_plain_number(i) && is_within(i, 1, length(x$ends))) {
    as.integer(i)
  } else if ((is.numeric(i) && !anyNA(i) && (all(i >= 0) || all(i <= 0))) || is.logical(i)) {
    seq_along(x$ends)[i]
  }
  if (is.null(at) || anyNA(at)) {
    abort("There is no such sequence: `x` has ", counted(length(x$ends), "sequence"), ".")
  }
  at
}

#' @export
`[.state_sequences` <- function(x, i) {
  if (missing(i)) {
    return(x)
  }
  x <- unclass(x)
  at <- sequence_index(x, i)
  taken <- cpp_take_sequences(x, at, Inf)
  if (!is.null(x$time)) {
    mostattributes(taken$time) <- attributes(x$time[0L])
  }
  new_state_sequences(list(
    codes = taken$codes,
    ends = taken$ends,
    breaks = if (length(x$breaks) > 0L) taken$breaks,
    states = x$states,
    id = x$id[at],
    session = x$session[at],
    time = taken$time,
    step = x$step,
    max_gap = x$max_gap,
    guessed_gaps = x$guessed_gaps
  ))
}

#' @export
`[[.state_sequences` <- function(x, i) {
  x <- unclass(x)
  at <- if (!missing(i)) sequence_index(x, i)
  if (length(at) != 1L) {
    abort("`[[` takes one sequence. For several, use `[`.")
  }
  state_factor(x, cpp_take_sequences(x, at, Inf)$codes)
}

#' @export
as.list.state_sequences <- function(x, ...) {
  x <- check_sequences(x)
  named(cpp_split_sequences(x, state_factor(x)), sequence_names(x))
}

#' @export
as.data.frame.state_sequences <- function(x, ...) {
  x <- check_sequences(x)
  new_data_frame(list(
    id = ids_at(x, cpp_number_observations(x$ends, TRUE)),
    time = x$time %||% sequence_positions(x),
    state = state_factor(x)
  ))
}

#' @export
as.matrix.state_sequences <- function(x, ...) {
  x <- mark_gaps(check_sequences(x))
  sizes <- increments(x$ends)
  width <- max(0, sizes)
  check_memory(8 * width * length(sizes), "This matrix")
  check_row_count(max(width, length(sizes)))
  labels <- cpp_label_matrix(x, width)
  if (length(x$id) > 0L) {
    rownames(labels) <- sequence_names(x)
  }
  labels
}

# Puts a missing value in each step of each gap, so that position follows time.
mark_gaps <- function(x) {
  if (length(x$breaks) == 0L) {
    return(x)
  }
  position <- function(time) in_steps(time, x$step)
  copies <- rep(1, length(x$codes))
  copies[x$breaks] <- pmax(2, round(position(x$time[x$breaks + 1]) - position(x$time[x$breaks])))
  check_memory(40 * sum(copies), "A place for every step of every gap")
  source <- rep.int(seq_along(copies), copies)
  ahead <- sequence(copies) - 1L
  added <- ahead > 0L
  x$codes <- replace(x$codes[source], added, NA)
  later <- x$time[source[added] + 1L]
  x$time <- x$time[source]
  x$time[added] <- advance_time(x$time[added], ahead[added], x$step, is_month_end(later))
  x$ends <- c(0, cumsum(copies))[x$ends + 1]
  x["breaks"] <- list(NULL)
  x
}

#' @export
print.state_sequences <- function(x, ...) {
  cpp_check_sequences(x, FALSE)
  parts <- unclass(x)
  n <- length(parts$ends)
  cat(
    "<state_sequences> ",
    counted(n, "sequence"),
    ", ",
    counted(length(parts$codes), "observation"),
    ", ",
    counted(length(parts$states), "state"),
    if (length(parts$breaks) > 0L) paste0(", ", counted(length(parts$breaks), "gap")),
    "\n",
    sep = ""
  )
  shown <- seq_len(min(n, 6L))
  ids <- sequence_names(list(id = parts$id[shown], session = parts$session[shown])) %||% shown
  ids <- format(encodeString(shorten(as.character(ids), 20L)))
  taken <- cpp_take_sequences(parts, shown, 60)
  labels <- encodeString(shorten(parts$states[state_factor(parts, taken$codes)], 20L))
  owner <- rep.int(shown, increments(taken$ends))
  lines <- vapply(shown, function(i) paste(labels[owner == i], collapse = " "), "")
  writeLines(shorten(paste0(ids, ": ", lines, recycle0 = TRUE), min(getOption("width"), 100L) - 4L))
  if (n > 6L) {
    cat("and ", big(n - 6L), " more\n", sep = "")
  }
  invisible(x)
}

#' @export
summary.state_sequences <- function(object, ...) {
  x <- check_sequences(object)
  sizes <- increments(x$ends)
  seen <- tabulate(x$codes, length(x$states))
  new_summary(
    c(
      paste0(
        counted(length(sizes), "sequence"),
        if (length(sizes) > 0L) {
          paste0(" of length ", paste(big(unique(range(sizes))), collapse = " to "))
        },
        ", with ",
        counted(length(x$codes) - sum(seen), "missing value"),
        " and ",
        counted(length(x$breaks), "gap"),
        "."
      ),
      if (length(x$time) > 0L) paste0("Time runs from ", min(x$time), " to ", max(x$time), ".")
    ),
    new_data_frame(list(state = x$states, n = seen, share = seen / sum(seen)))
  )
}

#' @export
str.state_sequences <- function(object, ...) {
  utils::str(unclass(object), ...)
}
