# The transitions of a fit, a set or a schedule as one table, for `coef()`, `confint()` and
# `tidy()`.

# See cpp_estimates(). `from` indexes the `labels` of contexts, and `member` the `keys`.
fit_estimates <- function(x, parm = NULL) {
  if (is.factor(parm)) {
    parm <- as.character(parm)
  }
  states <- first_fit(x)$states
  chosen <- if (is.character(parm)) find_transitions(parm, member_chains(x))
  cells <- cpp_estimates(x, chosen$context, chosen$to)
  sizes <- cells$cells
  order <- cells$order
  cells[c("cells", "order")] <- NULL
  cells$member <- if (!is_member(x)) rep.int(seq_along(sizes), sizes)
  if (!is.null(parm) && !is.character(parm)) {
    parm <- check_whole(parm, "parm", 1, min(sizes), several = TRUE)
    cells <- lapply(cells, `[`, rep(cumsum(sizes) - sizes, each = length(parm)) + parm)
  }
  contexts <- if (order <= 1L) {
    list(codes = as.integer(cells$context) + 1L, labels = c("(any)", "", states))
  } else {
    found <- index_values(cells$context)
    list(codes = found$codes, labels = context_labels(found$values, states, order))
  }
  c(
    cells,
    list(from = contexts$codes, labels = contexts$labels, states = states, keys = member_keys(x))
  )
}

# A label may itself hold an arrow, so every place to split is tried.
find_transitions <- function(parm, fits) {
  order <- max(gather_field(fits, "order"))
  states <- fits[[1L]]$states
  keys <- unique(unlist(lapply(fits, function(fit) count_table(check_counts(fit$counts))$keys)))
  labels <- context_labels(keys, states, order)
  places <- vapply(
    parm,
    function(name) {
      cuts <- gregexpr("->", name, fixed = TRUE)[[1L]]
      found <- rbind(
        match(substring(name, 1L, cuts - 1L), labels),
        match(substring(name, cuts + 2L), states)
      )
      whole <- which(!is.na(colSums(found)))
      if (length(whole) == 0L) {
        abort(
          "`parm` has ",
          quoted(name),
          ", which is not a transition `from->to` from a known row."
        )
      }
      found[, whole[1L]]
    },
    c(0L, 0L),
    USE.NAMES = FALSE
  )
  list(context = keys[places[1L, ]], to = places[2L, ])
}

transition_names <- function(cells) {
  groups <- lapply(unname(cells$keys), paste0, ": ")
  cpp_join_labels(
    c(groups, list(paste0(cells$labels, "->"), cells$states)),
    c(rep(list(cells$member), length(groups)), list(cells$from, cells$to))
  )
}

# A matrix of the low and high end of each cell's interval.
cell_intervals <- function(cells, level, arg = "level") {
  cpp_intervals(cells, (1 - check_level(level, arg)) / 2)
}
