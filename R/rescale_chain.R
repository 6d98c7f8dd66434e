#' Change a chain's time step
#'
#' Gives a valid chain whose one step stands for `steps` of the original's: `1 / 12` turns annual
#' ratings into monthly ones. The chain must be of order 1. Declared states that never occur are
#' dropped.
#'
#' A matrix root often has small negative entries, and may not exist at all. Each row of the
#' principal root is replaced by the nearest distribution that keeps impossible destinations
#' impossible. A straight line from the identity to the matrix is used if it comes nearer. A message
#' reports how far the result's power is from the original.
#'
#' @inheritParams transition_matrix
#' @param steps The new step, in old steps: a whole number, or a fraction with a denominator of up
#'   to 10,000. Fractions take up to 2,000 states.
#' @return A chain. For `steps` = a / b, its attribute `error` is the largest difference between an
#'   entry of its b-th power and of the original's a-th. High powers have settled and say little, so
#'   write `1 / 12`, not `0.0833`. Like a typed chain, it takes the `step` of new data from their
#'   spacing.
#' @examples
#' annual <- markov_chain(rbind(c(0.9, 0.1, 0), c(0.1, 0.8, 0.1), c(0, 0, 1)), c("A", "B", "D"))
#' rescale_chain(annual, 1 / 12)
#' @export
rescale_chain <- function(chain, steps) {
  check_first_order(check_chain(chain), "rescale_chain")
  check_given(missing(steps), "steps")
  steps <- check_number(steps, "steps", 0, 2^53, open = c(TRUE, FALSE))
  if (length(chain$unknown) > 0L) {
    chain <- with_settings_of(occurring_part(chain), chain)
  }
  parts <- denominator_of(steps)
  best <- if (parts == 1L) {
    list(matrix = transition_matrix(chain, steps), error = 0)
  } else {
    best_root(chain, steps, parts)
  }
  rescaled <- new_chain(
    chain$states,
    row_shares(read_matrix(best$matrix, "chain")$rows),
    chain$initial,
    sparse = chain$sparse
  )
  attr(rescaled, "error") <- best$error
  # Thirty days may stand for a month, so the new step is left for the data to show.
  if (steps == 1) with_settings_of(rescaled, chain) else rescaled
}

denominator_of <- function(steps) {
  for (most in c(100L, 10000L)) {
    multiples <- steps * seq_len(most)
    parts <- which(abs(multiples - round(multiples)) <= 1e-12 * multiples)
    if (length(parts) > 0L) {
      return(parts[1L])
    }
  }
  abort("`steps` must be a fraction with a denominator of at most 10,000, such as `1 / 12`.")
}

best_root <- function(chain, steps, parts) {
  k <- length(chain$states)
  if (k > 2000L) {
    abort("A fraction of a step takes at most 2,000 states, not ", big(k), ".")
  }
  original <- unname(as.matrix(chain))
  goal <- dense_power(original, round(steps * parts))
  graph <- explicit_graph(chain)
  class <- cpp_classes(graph, FALSE)$class
  reachable <- do.call(rbind, lapply(which(!duplicated(class)), reached_from, graph = graph))
  reachable <- reachable[class, , drop = FALSE]
  whole <- if (steps > 1) dense_power(original, floor(steps))
  fraction <- steps - floor(steps)
  best <- list(error = Inf)
  for (method in list(principal_power, power_by_interpolation)) {
    root <- method(original, fraction)
    if (is.null(root)) {
      next
    }
    candidate <- cpp_nearest_distributions(root, reachable)
    if (steps > 1) {
      candidate <- stochastic_product(whole, candidate)
    }
    error <- max(abs(dense_power(candidate, parts) - goal))
    if (isTRUE(error < best$error)) {
      best <- list(matrix = candidate, error = error)
    }
    if (best$error < 1e-12) break
  }
  inform(
    "The new chain's power ",
    parts,
    " is within ",
    signif(best$error, 3L),
    " of the original",
    if (round(steps * parts) != 1) paste0("'s power ", round(steps * parts)),
    " in every entry."
  )
  best
}

# NULL if neither way finds it.
principal_power <- function(x, power) {
  for (method in list(power_by_series, power_by_eigenvectors)) {
    result <- tryCatch(method(x, power), error = function(e) NA)
    if (is.finite(sum(result))) {
      return(result)
    }
  }
}

# Square roots (Denman and Beavers) bring the matrix near the identity, where the binomial series
# for its power converges fast. Unlike eigenvectors, this copes with repeated eigenvalues.
power_by_series <- function(x, power) {
  for (halvings in 0:20) {
    result <- cpp_binomial_power(x, power)
    if (!is.null(result)) {
      return(power_by_squaring(result, 2^halvings, cpp_product, NULL))
    }
    x <- square_root(x)
    if (anyNA(x)) break
  }
  NA
}

square_root <- function(x) {
  inverse <- diag(nrow(x))
  for (round in 1:50) {
    update <- (x + run_lapack(solve, inverse)) / 2
    if (max(abs(update - x)) < 1e-13) {
      return(update)
    }
    inverse <- (inverse + run_lapack(solve, x)) / 2
    x <- update
  }
  NA
}

power_by_eigenvectors <- function(x, power) {
  parts <- run_lapack(eigen, x)
  values <- as.complex(ifelse(Mod(parts$values) < 1e-13, 0, parts$values))
  right <- values^power * run_lapack(solve, parts$vectors)
  cpp_product(Re(parts$vectors), Re(right)) - cpp_product(Im(parts$vectors), Im(right))
}

power_by_interpolation <- function(x, power) {
  diag(1 - power, nrow(x)) + power * x
}
