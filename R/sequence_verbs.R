# Base R's verbs for lists, which would otherwise see the fields of `state_sequences`.

#' @export
c.state_sequences <- function(..., recursive = FALSE, use.names = TRUE) {
  parts <- lapply(Filter(Negate(is.null), list(...)), function(x) {
    check_sequences(if (inherits(x, "state_sequences")) x else as_state_sequences(x))
  })
  field <- function(name) unname(lapply(parts, .subset2, name))
  sizes <- lengths(field("codes"))
  # With no two observations in a row, a part has no say in the step.
  has_pairs <- sizes > lengths(field("ends"))
  steps <- field("step")[has_pairs | !any(has_pairs)]
  clocks <- lapply(field("time"), function(time) {
    list(is.null(time), oldClass(time), attr(time, "units"))
  })
  if (length(unique(clocks)) > 1L || !all(vapply(steps, is_same_step, NA, steps[[1L]]))) {
    abort("Sequences can be pooled only if they have the same `step` and kind and unit of `time`.")
  }
  labels <- field("states")
  labels <- c(labels[1L], labels[!vapply(labels, identical, NA, labels[[1L]])])
  states <- in_shared_order(unique(unlist(labels)), labels)
  shifted <- function(name) unlist(Map(`+`, field(name), cumsum(as.double(sizes)) - sizes))
  ids <- lapply(parts, sequence_names)
  time <- unlist(field("time"))
  if (!is.null(time)) {
    mostattributes(time) <- attributes(parts[[1L]]$time[0L])
  }
  new_state_sequences(list(
    codes = gather_field(lapply(parts, restate, states), "codes"),
    ends = shifted("ends"),
    breaks = if (any(lengths(field("breaks")) > 0L)) shifted("breaks"),
    states = states,
    id = if (any(lengths(ids) > 0L)) {
      make.unique(unlist(
        Map(function(id, ends) id %||% as.character(seq_along(ends)), ids, field("ends")),
        use.names = FALSE
      ))
    },
    time = time,
    step = steps[[1L]],
    max_gap = if (length(unique(field("max_gap"))) == 1L) parts[[1L]]$max_gap,
    guessed_gaps = if (any(gather_field(parts, "guessed_gaps"))) TRUE
  ))
}

#' @export
rbind.state_sequences <- function(...) {
  abort("Sequences are not a matrix. Pool them with `c()`, or bind their `as.matrix()`.")
}

#' @export
cbind.state_sequences <- rbind.state_sequences

is_same_step <- function(a, b) {
  if (is.numeric(a) && is.numeric(b)) abs(a / b - 1) < 1e-6 else identical(a, b)
}

#' @export
rep.state_sequences <- function(x, ...) {
  cpp_check_sequences(x, FALSE)
  at <- tryCatch(rep(seq_len(length(x)), ...), error = function(e) {
    abort("The sequences cannot be repeated so: ", conditionMessage(e), ".")
  })
  copies <- x[at]
  if (is.null(names(x))) copies else named(copies, make.unique(names(copies)))
}

#' @export
`names<-.state_sequences` <- function(x, value) {
  cpp_check_sequences(x, FALSE)
  x <- unclass(x)
  if (!is.null(value)) {
    value <- as_labels(check_columns(list(value), length(x$ends), "names")[[1L]], "names")
    check_complete(value, "names")
  }
  new_state_sequences(replace(x, c("id", "session"), list(unname(value), NULL)))
}

#' @export
`[<-.state_sequences` <- function(x, ..., value) {
  abort("Sequences cannot be changed in place. Use `[` and `c()`, or `as.data.frame()`.")
}

#' @export
`[[<-.state_sequences` <- `[<-.state_sequences`

#' @method unlist state_sequences
#' @export
unlist.state_sequences <- function(x, recursive = TRUE, use.names = TRUE) {
  state_factor(check_sequences(x))
}

# What purrr maps over, and what a tibble's column is cut into. It is a record, since vctrs would
# take the names of a plain list from the fields of `x`.
#' @exportS3Method vctrs::vec_proxy
vec_proxy.state_sequences <- function(x, ...) {
  proxy <- new_data_frame(list(states = unname(as.list(x))))
  if (is.null(names(x))) proxy else structure(proxy, row.names = names(x))
}

#' @exportS3Method vctrs::vec_restore
vec_restore.state_sequences <- function(x, to, ...) {
  named(x$states, if (is.character(.row_names_info(x, 0L))) rownames(x))
}

#' @export
as.character.state_sequences <- function(x, ...) {
  as.character(unlist(x))
}

#' @export
as.double.state_sequences <- function(x, ...) {
  abort("States are labels. For the numbers that they spell, use `as.numeric(as.character(x))`.")
}

#' @export
as.integer.state_sequences <- as.double.state_sequences

# What match() and %in% compare.
#' @export
mtfrm.state_sequences <- function(x) {
  as.character(x)
}

#' @export
is.na.state_sequences <- function(x) {
  is.na(check_sequences(x)$codes)
}

#' @export
anyNA.state_sequences <- function(x, recursive = FALSE) {
  anyNA(check_sequences(x)$codes)
}

find_duplicates <- function(x, incomparables, from_last, only_one) {
  if (!isFALSE(incomparables)) {
    abort("Sequences take no `incomparables`.")
  }
  cpp_check_sequences(x, FALSE)
  cpp_duplicated_sequences(x, check_flag(from_last, "fromLast"), only_one)
}

#' @export
duplicated.state_sequences <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  find_duplicates(x, incomparables, fromLast, FALSE)
}

#' @export
anyDuplicated.state_sequences <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  find_duplicates(x, incomparables, fromLast, TRUE)
}

#' @export
unique.state_sequences <- function(x, incomparables = FALSE, ...) {
  x[!duplicated(x, incomparables, ...)]
}

# `==` or `!=` on each observation.
compare_states <- function(operator, e1, e2) {
  sides <- lapply(list(e1, e2), function(x) {
    if (inherits(x, "state_sequences")) unlist(x) else as_labels(x, "state")
  })
  sides <- sides[order(!vapply(sides, is.factor, NA))]
  if (length(sides[[2L]]) == 1L) {
    do.call(operator, list(levels(sides[[1L]]), as.character(sides[[2L]])))[sides[[1L]]]
  } else {
    do.call(operator, lapply(sides, as.character))
  }
}
