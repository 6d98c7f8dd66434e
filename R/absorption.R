#' Where a chain ends up, and when
#'
#' `absorption_probability()` gives the chance of ending in each closed class, and
#' `absorption_time()` the mean number of steps until one is entered. A closed class may be one
#' absorbing state or many.
#'
#' @inheritParams transition_matrix
#' @return
#' * `absorption_probability()`: a matrix of all states by closed classes, each named by its states.
#' * `absorption_time()`: a named vector of mean steps, 0 in the closed classes.
#' @examples
#' game <- markov_chain(rbind(c(0.5, 0.1, 0.4), c(0, 1, 0), c(0, 0, 1)), c("play", "win", "lose"))
#' absorption_probability(game)
#' absorption_time(game)
#' @export
absorption_probability <- function(chain) {
  graph <- long_run_graph(chain)
  classes <- cpp_classes(graph, FALSE)
  count <- sum(classes$closed)
  column <- (cumsum(classes$closed) * classes$closed)[classes$class]
  check_memory(16 * count * length(column), "A probability for each state and closed class")
  result <- matrix(0, length(column), count)
  result[cbind(which(column > 0L), column[column > 0L])] <- 1
  transient <- which(column == 0L & has_row(graph))
  solved <- list(right = 1, error_bound = 0)
  if (count > 1L && length(transient) > 0L) {
    membership <- spread_rows(unit_rows(column[column > 0L]), which(column > 0L), length(column))
    entering <- take_rows(cpp_sparse_product(graph$rows, membership, count), transient)
    sources <- cpp_transpose(entering, count)
    solved <- cpp_solve(graph, transient, NULL, sources, NULL, NULL, FALSE)
  }
  result[transient, ] <- solved$right
  if (max(solved$right) > 1) {
    result[which(result > 1)] <- 1
  }
  result[chain$unknown, ] <- NA
  if (nrow(result) > length(chain$states)) {
    result <- result[seq_along(chain$states), , drop = FALSE]
  }
  dimnames(result) <- list(chain$states, closed_class_labels(chain, classes))
  with_error_bound(result, solved$error_bound)
}

#' @rdname absorption_probability
#' @export
absorption_time <- function(chain) {
  graph <- long_run_graph(chain)
  solved <- solve_inside(graph, !recurrent_nodes(graph) & has_row(graph), step_times(graph))
  state_results(chain, solved$right, solved$error_bound)
}
