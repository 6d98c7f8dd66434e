#' Change a chain's time step
#'
#' Gives a valid chain whose one step stands for `steps` of the original's: `1 / 12` turns annual
#' ratings into monthly ones.
#'
#' A matrix root often has small negative entries, and may not exist at all. Each row of the
#' principal root is replaced by the nearest distribution that keeps impossible destinations
#' impossible. A message reports how far the result's power is from the original.
#'
#' @inheritParams transition_matrix
#' @param steps The new step, in old steps: a whole number, or a fraction with a denominator of up
#'   to 10,000. Fractions take up to 2,000 states.
#' @return A chain. For `steps` = a / b, its attribute `error` is the largest difference between an
#'   entry of its b-th power and of the original's a-th.
#' @examples
#' annual <- markov_chain(rbind(c(0.9, 0.1, 0), c(0.1, 0.8, 0.1), c(0, 0, 1)), c("A", "B", "D"))
#' rescale_chain(annual, 1 / 12)
#' @export
rescale_chain <- function(chain, steps) {
  check_first_order(check_chain(chain), "rescale_chain")
  check_given(missing(steps), "steps")
  steps <- check_number(steps, "steps", 0, 2^53, open = c(TRUE, FALSE))
  check_all_known(chain)
  multiples <- steps * seq_len(if (steps == floor(steps)) 1L else 10000L)
  parts <- which(abs(multiples - round(multiples)) <= 1e-12 * multiples)[1L]
  if (is.na(parts)) {
    abort("`steps` must be a fraction with a denominator of at most 10,000, such as `1 / 12`.")
  }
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
  rescaled
}

best_root <- function(chain, steps, parts) {
  k <- length(chain$states)
  if (k > 2000L) {
    abort("A fraction of a step takes at most 2,000 states, not ", big(k), ".")
  }
  original <- unname(as.matrix(chain))
  goal <- dense_power(original, round(steps * parts))
  graph <- explicit_graph(chain)
  reachable <- t(vapply(seq_len(k), function(i) reached_from(graph, i), logical(k)))
  whole <- dense_power(original, floor(steps))
  fraction <- steps - floor(steps)
  best <- list(error = Inf)
  for (method in list(root_by_series, root_by_eigenvectors, root_by_interpolation)) {
    root <- tryCatch(method(original, fraction), error = function(e) NA)
    if (!all(is.finite(root))) {
      next
    }
    candidate <- stochastic_product(whole, nearest_distributions(root, reachable))
    error <- max(abs(dense_power(candidate, parts) - goal))
    if (error < best$error) {
      best <- list(matrix = candidate, error = error)
    }
    if (error < 1e-12) break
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

# Square roots (Denman and Beavers) bring the matrix near the identity, where the binomial series
# for its power converges fast. Unlike eigenvectors, this copes with repeated eigenvalues.
root_by_series <- function(x, power) {
  identity <- diag(nrow(x))
  halvings <- 0
  while (norm(x - identity, "I") > 0.5) {
    inverse <- identity
    for (round in 1:50) {
      update <- list((x + solve(inverse)) / 2, (inverse + solve(x)) / 2)
      change <- max(abs(update[[1L]] - x))
      x <- update[[1L]]
      inverse <- update[[2L]]
      if (change < 1e-13) break
    }
    halvings <- halvings + 1
    if (change >= 1e-13 || halvings > 20) {
      return(NA)
    }
  }
  result <- term <- identity
  for (i in 1:60) {
    term <- cpp_product(term, x - identity) * (power - i + 1) / i
    result <- result + term
    if (max(abs(term)) < 1e-17) break
  }
  power_by_squaring(result, 2^halvings, cpp_product, identity)
}

root_by_eigenvectors <- function(x, power) {
  parts <- eigen(x)
  values <- as.complex(ifelse(Mod(parts$values) < 1e-13, 0, parts$values))
  Re(parts$vectors %*% (values^power * solve(parts$vectors)))
}

root_by_interpolation <- function(x, power) {
  (1 - power) * diag(nrow(x)) + power * x
}

# Each row's Euclidean projection onto the distributions over its allowed columns.
nearest_distributions <- function(x, allowed) {
  for (i in seq_len(nrow(x))) {
    row <- x[i, allowed[i, ]]
    sorted <- sort(row, decreasing = TRUE)
    excess <- (cumsum(sorted) - 1) / seq_along(sorted)
    x[i, ] <- 0
    x[i, allowed[i, ]] <- pmax(row - excess[max(which(sorted > excess))], 0)
  }
  x
}
