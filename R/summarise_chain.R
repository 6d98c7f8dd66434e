#' @export
summary.markov_chain <- function(object, ...) {
  check_chain(object, "object")
  opening <- if (inherits(object, "markov_fit")) {
    paste0(
      "A fit to ",
      describe_counts(check_counts(object$counts)),
      ", with log-likelihood ",
      format(as.double(logLik(object))),
      "."
    )
  } else {
    paste0("A chain on ", counted(length(object$states), "state"), ".")
  }
  if (!is_steppable(object)) {
    return(new_summary(opening, glance(object)))
  }
  graph <- chain_graph(object)
  classes <- class_table(object, graph)
  kind <- if (length(object$unknown) > 0L) {
    paste0(
      "Unknown rows, never left in the data: ",
      quoted(node_labels(object, object$unknown)),
      "."
    )
  } else {
    describe_structure(classes, if (object$order > 1L) "context" else "state")
  }
  settles <- length(object$unknown) == 0L && length(unique(classes$class[classes$closed])) == 1L
  if (settles && object$order <= 1L && length(graph$rows$to) <= 1e5) {
    classes$long_run <- as.vector(stationary_distribution(object))
  }
  new_summary(c(opening, kind), classes)
}

describe_structure <- function(classes, unit) {
  period <- classes$period[1L]
  if (all(classes$class == 1L)) {
    return(paste0(
      paste("It is irreducible: every", unit, "leads to every other. "),
      if (period == 1L) {
        "It is aperiodic, so regular: from any start it settles to one stationary distribution."
      } else {
        paste0(
          "It is periodic, with period ",
          period,
          ": it has one stationary distribution, but cycles and never settles."
        )
      }
    ))
  }
  sizes <- tabulate(classes$class[classes$closed])
  absorbing <- classes$state[classes$closed & sizes[classes$class] == 1L]
  closed <- sum(sizes > 0L)
  paste0(
    "It is reducible, with ",
    counted(closed, "closed class", "closed classes"),
    " and ",
    counted(sum(!classes$closed), paste("transient", unit)),
    ". ",
    if (length(absorbing) == closed) "It is an absorbing chain. ",
    if (length(absorbing) > 0L) paste0("Absorbing: ", quoted(absorbing), ". "),
    if (any(classes$period[classes$closed] > 1L)) "It can end in a periodic class. ",
    if (closed > 1L) {
      "Where it ends up depends on its start."
    } else {
      "Every start has the same long run."
    }
  )
}
