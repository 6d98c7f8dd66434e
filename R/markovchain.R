# To and from the markovchain package.

# Its fits are plain lists, with the chain in `estimate`.
is_markovchain <- function(x) {
  if (is.list(x) && !is.object(x)) {
    x <- x[["estimate"]]
  }
  isS4(x) && inherits(x, c("markovchain", "markovchainList"))
}

from_markovchain <- function(x, ...) {
  if (!isS4(x)) {
    x <- x[["estimate"]]
  }
  if ("by" %in% ...names()) {
    abort("`by` is not needed: the object's own `byrow` is followed.")
  }
  if (inherits(x, "markovchain")) {
    markov_chain(x@transitionMatrix, by = if (x@byrow) "row" else "column", ...)
  } else {
    schedule_of_list(x@markovchains, ...)
  }
}

schedule_of_list <- function(chains, season = NULL, ...) {
  if (!all(nzchar(names(chains))) || anyDuplicated(names(chains)) > 0L) {
    names(chains) <- NULL
  }
  schedule <- markov_schedule(chains, season %||% "step", ...)
  attr(schedule, "rule")$repeats <- !is.null(season)
  schedule
}

#' @rdname markov_chain
#' @export
as_markovchain <- function(x) {
  check_given(missing(x), "x")
  check_installed("markovchain", "`as_markovchain()`")
  if (inherits(x, c("markov_set", "markov_schedule")) && !is_nested(x)) {
    chains <- lapply(named(member_chains(x), names(x)), as_markovchain)
    return(new_s4("markovchainList", "markovchain", list(markovchains = chains)))
  }
  check_first_order(check_chain(x, "x"), "as_markovchain")
  check_all_known(x)
  check_intact(all(abs(cpp_row_sums(x$rows) - 1) < 1e-9))
  new_s4("markovchain", "markovchain", list(states = x$states, transitionMatrix = as.matrix(x)))
}
