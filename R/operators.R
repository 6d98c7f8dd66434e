# Counts add, sequences compare, and nothing else has an operator.
# Every class has this one method, since R calls none
# if the methods of the two sides differ.
operate <- function(e1, e2) {
  operator <- .Generic
  if (inherits(e1, "state_sequences") || (!missing(e2) && inherits(e2, "state_sequences"))) {
    if (!operator %in% c("==", "!=")) {
      abort("Sequences have no `", operator, "`. Pool them with `c()`, or use `as.data.frame()`.")
    }
    return(compare_states(operator, e1, e2))
  }
  if (operator == "+" && !missing(e2)) {
    return(add_counts(e1, e2))
  }
  is_chain <- inherits(e1, "markov_chain") || (!missing(e2) && inherits(e2, "markov_chain"))
  hint <- switch(
    if (is_chain) operator else "",
    "^" = "For a power, use `transition_matrix(chain, steps)`.",
    "*" = "For a forecast, use `state_probabilities()`.",
    "For the numbers, use `as.matrix()` or `tidy()`."
  )
  abort("Chains and counts have no ", if (missing(e2)) "unary ", "`", operator, "`. ", hint)
}

utils::globalVariables(".Generic")

#' @export
Ops.transition_counts <- operate

#' @export
Ops.grouped_counts <- operate

#' @export
Ops.state_sequences <- operate

#' @export
Ops.markov_chain <- operate

#' @export
Ops.markov_set <- operate

#' @export
Ops.markov_schedule <- operate

# Base R would try these on the fields, or return the object as it is.
refuse_numbers <- function(x, ...) {
  abort("This is not a matrix. For its numbers, use `as.matrix()` on one chain, or `tidy()`.")
}

#' @export
Math.markov_chain <- refuse_numbers

#' @export
Math.transition_counts <- refuse_numbers

#' @export
Math.markov_set <- refuse_numbers

#' @export
Math.markov_schedule <- refuse_numbers

#' @export
t.markov_chain <- function(x) refuse_numbers()

#' @export
t.transition_counts <- t.markov_chain

#' @export
Summary.markov_chain <- function(..., na.rm) refuse_numbers()

#' @export
Summary.transition_counts <- Summary.markov_chain

#' @export
Summary.state_sequences <- function(..., na.rm) {
  abort("Sequences have no `", .Generic, "()`. For their states, use `as.data.frame()`.")
}

#' @export
as.matrix.markov_set <- refuse_numbers

#' @export
as.matrix.markov_schedule <- refuse_numbers
