#' @rdname test_order
#' @export
test_fit <- function(x, chain, ..., statistic = "G", simulate = NULL, draws = 1999) {
  chains <- model_chains(chain)
  options <- test_options(statistic, simulate, draws)
  if ("order" %in% ...names()) {
    abort("`test_fit()` takes the `order` of `chain`.")
  }
  kind <- attr(chain, "rule")$season
  order <- chains[[1L]]$order
  # Data are counted as the chain's own were, unless they are counted already or told otherwise.
  made <- data_settings(chains[[1L]])
  implied <- if (is.null(own_counts(x)) && !is_count_table(x)) {
    list(season = if (!identical(kind, "column")) kind, lag = made$lag, usual_step = made$step)
  }
  implied <- Filter(Negate(is.null), implied[!names(implied) %in% ...names()])
  counts <- rlang::inject(count_transitions(x, ..., order = order, !!!implied))
  added <- lapply(made[c("opening", "closing")], setdiff, state_labels(counts))
  if (length(unlist(added)) > 0L) {
    counts <- count_transitions(
      counts,
      start = if (length(added$opening) > 0L) added$opening,
      end = c(added$closing, NA)[1L],
      absorbing = intersect(made$absorbing, state_labels(counts))
    )
  }
  parts <- count_parts(counts)
  phase <- if (is.null(kind)) rep(1L, length(parts)) else part_phases(chain, counts)
  chains <- chains[sort(unique(phase))]
  null <- Map(null_cells, split(parts, phase), chains)
  gather <- function(name) gather_field(null, name)
  moves <- gather("moves")
  sizes <- gather("sizes")
  if (length(sizes) == 0L) {
    abort("`x` has no transitions to test.")
  }
  observed <- sum(cell_statistic(gather("observed"), gather("expected"), options$pearson))
  result <- list(statistic = observed, df = sum(moves - 1), pearson = options$pearson)
  thin <- sum(gather("thin")[moves > 1]) > 0.2 * sum(moves[moves > 1])
  if (is.finite(observed) && wants_simulation(options, thin, sizes, result$df)) {
    result <- with_null_draws(result, options, sum(sizes), function(draws) {
      total <- 0
      for (i in which(lengths(lapply(null, .subset2, "sizes")) > 0L)) {
        total <- total +
          cpp_draw_fit_statistics(
            chains[[i]],
            null[[i]]$nodes,
            null[[i]]$sizes,
            draws,
            options$pearson
          )
      }
      total
    })
  }
  as_htest(result, "test of fit to a given chain", substitute(x), parts[[1L]]$lag)
}

# The chain of the `schedule` for each part of the `counts`.
part_phases <- function(schedule, counts) {
  keys <- member_keys(counts)
  if (length(keys) == 0L) {
    abort("A schedule is tested season by season, so count the data with `season =`.")
  }
  if (attr(schedule, "rule")$season == "step" && "step" %in% seasons_of(counts)) {
    step_phases(schedule, as.integer(keys$season))
  } else {
    season_phases(schedule, keys$season %||% keys$group)
  }
}

# The null chain's `nodes` for the contexts seen in each of `parts`, with their `sizes` and what
# cpp_null_moves() finds, and the observed and expected counts of the cells seen.
null_cells <- function(parts, chain) {
  counts <- pool_parts(parts)
  match_states(counts$states[occurring(counts)], chain$states, "x")
  entries <- relabel_entries(informative_cells(parts), counts$states, chain$states, counts$order)
  cells <- collect_entries(entries, chain$states, counts$order, length(parts))
  nodes <- context_nodes(chain, cells$context)
  if (any(nodes %in% chain$unknown)) {
    abort_unknown_row(chain, intersect(nodes, chain$unknown))
  }
  sizes <- cpp_row_sums(cells)
  row <- row_of_entries(cells)
  c(
    cpp_null_moves(chain, nodes, sizes),
    list(
      nodes = nodes,
      sizes = sizes,
      observed = cells$value,
      expected = sizes[row] * cpp_probabilities(chain, nodes[row], cells$to + 1L)
    )
  )
}
