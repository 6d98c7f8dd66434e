# Base R's verbs for lists, which would otherwise see the fields of `state_sequences`.

#' @export
c.state_sequences <- function(..., recursive = FALSE, use.names = TRUE) {
  parts <- lapply(Filter(Negate(is.null), list(...)), function(x) {
    check_sequences(if (inherits(x, "state_sequences")) x else as_state_sequences(x))
  })
  field <- function(name) unname(lapply(parts, .subset2, name))
  clocks <- Map(
    function(time, step) list(oldClass(time), is.null(time), step),
    field("time"),
    field("step")
  )
  if (length(unique(clocks)) > 1L) {
    abort("Sequences can be pooled only if they have the same kind of `time` and `step`.")
  }
  states <- in_shared_order(unique(unlist(field("states"))), field("states"))
  sizes <- lengths(field("codes"))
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
    step = parts[[1L]]$step
  ))
}

#' @method unlist state_sequences
#' @export
unlist.state_sequences <- function(x, recursive = TRUE, use.names = TRUE) {
  state_factor(check_sequences(x))
}

#' @export
as.character.state_sequences <- function(x, ...) {
  as.character(unlist(x))
}

#' @export
unique.state_sequences <- function(x, incomparables = FALSE, ...) {
  x[!duplicated(as.list(x), incomparables, ...)]
}

# `==` or `!=` on each observation.
compare_states <- function(operator, e1, e2) {
  sides <- lapply(list(e1, e2), function(x) {
    if (inherits(x, "state_sequences")) as.character(x) else as_labels(x, "state")
  })
  do.call(operator, sides)
}
