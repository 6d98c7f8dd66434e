# Methods shared by sets and schedules, which are named lists of chains on the same states.

new_markov_set <- function(members, labels) {
  new_collection(members, labels, "markov_set")
}

member <- function(x, i) {
  at <- if (is.character(i) || is.factor(i)) match(as.character(i), names(x)) else i
  if (!is.numeric(at) || !isTRUE(at >= 1 & at <= length(x) & at == floor(at))) {
    abort("There is no such ", group_key(x), ". There are ", quoted(names(x), 12L), ".")
  }
  .subset2(x, at)
}

#' @export
`[[.markov_set` <- member

#' @export
`[[.markov_schedule` <- member

#' @export
as.list.markov_set <- function(x, ...) {
  attributes(x) <- list(names = names(x))
  x
}

#' @export
as.list.markov_schedule <- as.list.markov_set

#' @export
as.list.grouped_counts <- as.list.markov_set

#' @export
tidy.markov_set <- function(x, ...) {
  if (inherits(first_chain(x), "markov_fit")) {
    tidy.markov_fit(x, ...)
  } else {
    stack_frames(lapply(x, tidy, ...), group_key(x))
  }
}

#' @export
tidy.markov_schedule <- tidy.markov_set

#' @export
as.data.frame.markov_set <- function(x, ...) {
  tidy(x)
}

#' @export
as.data.frame.markov_schedule <- as.data.frame.markov_set

#' @export
logLik.markov_set <- logLik.markov_fit

#' @export
logLik.markov_schedule <- logLik.markov_fit

#' @export
nobs.markov_set <- nobs.markov_fit

#' @export
nobs.markov_schedule <- nobs.markov_fit

#' @export
glance.markov_set <- glance.markov_fit

#' @export
glance.markov_schedule <- glance.markov_fit

#' @export
coef.markov_set <- coef.markov_fit

#' @export
coef.markov_schedule <- coef.markov_fit

#' @export
confint.markov_set <- confint.markov_fit

#' @export
confint.markov_schedule <- confint.markov_fit

describe_collection <- function(x) {
  first <- first_chain(x)
  kind <- attr(x, "rule")$season
  paste0(
    counted(length(x), if (inherits(x[[1L]], "markov_schedule")) "schedule" else "chain"),
    " on ",
    counted(length(first$states), "state"),
    if (first$order != 1L) paste0(", order ", first$order),
    if (isTRUE(first$counts$lag > 1)) paste0(", lag ", first$counts$lag),
    if (!is.null(kind)) {
      switch(kind, column = ", by season", smooth = ", by day of the year", paste(", by", kind))
    }
  )
}

#' @export
print.markov_set <- function(x, ...) {
  cat("<", class(x)[1L], "> ", describe_collection(x), "\n", sep = "")
  first <- x[[1L]]
  if (!inherits(first, "markov_chain") || length(listed_nodes(first)) * length(first$states) > 9L) {
    writeLines(strwrap(quoted(names(x), 12L)))
    return(invisible(x))
  }
  smooth <- is_smooth(x)
  shown <- if (smooth) day_of_year(1:12, 15L) else seq_len(min(length(x), corner_size[1L]))
  values <- do.call(rbind, lapply(shown, function(i) as.vector(t(as.matrix(x[[i]])))))
  from <- rep(node_labels(first, listed_nodes(first)), each = length(first$states))
  dimnames(values) <- lapply(
    list(
      shorten(names(x)[shown], 20L),
      paste0(shorten(from, 10L), "->", shorten(first$states, 10L))
    ),
    encodeString
  )
  print(round(values, 4L))
  if (length(x) > length(shown)) {
    cat("(", length(shown), " of ", big(length(x)), ")\n", sep = "")
  }
  invisible(x)
}

#' @export
print.markov_schedule <- print.markov_set

#' @export
summary.markov_set <- function(object, ...) {
  totals <- if (inherits(first_chain(object), "markov_fit")) {
    fit_totals(object, TRUE)[c("nobs", "logLik")]
  } else {
    moves <- function(chain) length(explicit_rows(chain)$to)
    list(transitions = vapply(member_chains(object), moves, 0))
  }
  new_summary(
    paste0(describe_collection(object), "."),
    new_data_frame(c(
      named(list(names(object)), group_key(object)),
      lapply(totals, sum_by_group, x = object)
    ))
  )
}

#' @export
summary.markov_schedule <- summary.markov_set

#' @export
predict.markov_set <- function(object, ...) {
  abort_not_chain(object, "object")
}

#' @export
simulate.markov_set <- function(object, nsim = 1, seed = NULL, ...) {
  abort_not_chain(object, "object")
}

#' @export
augment.markov_set <- function(x, ...) {
  abort_not_chain(x, "x")
}
