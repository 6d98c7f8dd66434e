#' Where a chain ends up, and when
#'
#' `absorption_probability()` gives the chance of ending in each closed class, and
#' `absorption_time()` the mean number of steps until one is entered. A closed class may be one
#' absorbing state or many. Above order 1, a class is entered once it is certain and only its
#' states can follow, even if the context still holds others. Classes that share a state are entered
#' only with a context of their own.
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
  column <- closed_class_numbers(classes)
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
  solved <- solve_inside(graph, !arrived_nodes(chain, graph) & has_row(graph), step_times(graph))
  state_results(chain, solved$right, solved$error_bound)
}

# For each node, the place of its class among the closed ones, or 0.
closed_class_numbers <- function(classes) {
  (cumsum(classes$closed) * classes$closed)[classes$class]
}

# Above order 1, each node takes the number of the one closed class that has its state, or 0. It has
# arrived if all that it leads to have the same number, which is tested bit by bit.
arrived_nodes <- function(chain, graph) {
  if (chain$order <= 1L) {
    return(recurrent_nodes(graph))
  }
  number <- closed_class_numbers(cpp_classes(graph, FALSE))[seq_len(graph$nodes)]
  states <- node_states(chain)
  closed <- number > 0L
  home <- replace(integer(length(chain$states)), states[closed], number[closed])
  home[states[closed & home[states] != number]] <- 0L
  number[!closed] <- home[states[!closed]]
  leads_to <- function(flags) leading_to(graph, pad_for_hub(graph, flags) > 0)
  mixed <- FALSE
  for (bit in 2^(0:log2(max(1L, number)))) {
    has_bit <- bitwAnd(number, bit) > 0L
    mixed <- mixed | (leads_to(has_bit) & leads_to(!has_bit))
  }
  !mixed
}
