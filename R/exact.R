# Stationary laws in rational arithmetic.

exact_limit <- 200L

exact_law <- function(chain, members) {
  check_installed("gmp", "`exact = TRUE`")
  n <- node_count(chain)
  if (n > exact_limit) {
    abort("`exact = TRUE` takes at most ", exact_limit, " states or contexts, not ", big(n), ".")
  }
  members <- members[members <= n]
  m <- length(members)
  law <- gmp::as.bigq(1)
  if (m > 1L) {
    entries <- exact_entries(chain)
    from <- match(entries$from, members)
    to <- match(entries$to, members)
    moves <- which(!is.na(from) & from != to)
    # The transpose of I - P, whose diagonal comes from the moves and so needs no row to sum to one.
    system <- gmp::as.bigq(numeric(m * m))
    system[to[moves] + (from[moves] - 1L) * m] <- -entries$value[moves]
    system[seq(1L, by = m + 1L, length.out = m)] <- exact_sums(entries$value[moves], from[moves], m)
    inner <- rep(seq_len(m - 1L), m - 1L) + rep(seq_len(m - 1L) - 1L, each = m - 1L) * m
    digits <- sum(gmp::sizeinbase(gmp::denominator(entries$value), 10L))
    visits <- interruptibly(
      m^3 * digits > 2e7,
      gmp::solve.bigq,
      gmp::matrix.bigq(system[inner], m - 1L, m - 1L),
      gmp::matrix.bigq(-system[(m - 1L) * m + seq_len(m - 1L)], m - 1L, 1L)
    )
    law <- c(visits[seq_len(m - 1L)], law)
  }
  exact_sums(law / sum(law), node_states(chain)[members], length(chain$states))
}

# The total of `x` for each `group` from 1 to `n`, as the row sums of a padded matrix.
exact_sums <- function(x, group, n) {
  sizes <- tabulate(group, n)
  width <- max(1L, sizes)
  padded <- gmp::as.bigq(numeric(n * width))
  padded[(replace(group, order(group), sequence(sizes)) - 1L) * n + group] <- x
  totals <- gmp::`%*%`(gmp::matrix.bigq(padded, n, width), gmp::as.bigq(rep(1, width)))
  totals[seq_len(n)]
}

# The possible moves between nodes, with probabilities as fractions.
exact_entries <- function(chain) {
  rows <- explicit_rows(chain)
  from <- row_of_entries(rows)
  k <- length(chain$states)
  if (!is.null(chain$typed) || (inherits(chain, "markov_fit") && is.null(chain$errors))) {
    value <- exact_weights(chain, from, rows$to + 1L, k)
    totals <- exact_sums(value, from, node_count(chain))[from]
    # A row with no weight was declared, or pooled from counts that the fit does not hold.
    declared <- which(totals == 0)
    if (length(declared) > 0L) {
      value[declared] <- simplest_fraction(rows$value[declared])
      totals[declared] <- 1
    }
    value <- value / totals
  } else {
    value <- simplest_fraction(rows$value)
  }
  to <- rows$to + 1L
  if (chain$order > 1L) {
    history <- context_suffix(chain$contexts[from], chain$states, chain$order - 1L)
    to <- context_nodes(chain, history * symbol_base(chain$states) + to + 1)
  }
  list(from = from, to = to, value = value)
}

# What each probability is proportional to: the typed number, or the count plus the prior.
exact_weights <- function(chain, from, to, k) {
  if (!is.null(chain$typed)) {
    return(simplest_fraction(entries_at(chain$typed, from, to, k)))
  }
  table <- node_counts(chain$counts)
  row <- switch(
    min(chain$order, 2L) + 1L,
    rep(1L, length(from)),
    from,
    longest_suffix(chain$contexts, table$contexts, chain$states, chain$order)[from]
  )
  prior <- if (is.list(chain$prior)) {
    entries_at(chain$prior, node_states(chain)[from], to, k)
  } else {
    chain$prior
  }
  is_own <- chain$unseen != "pool" | row_degrees(table$rows)[row] > 0L
  simplest_fraction(entries_at(table$rows, row, to, k)) + simplest_fraction(prior * is_own)
}

# The fraction with the smallest denominator among the numbers that round to each double.
# The continued fractions of the two ends of that interval agree up to the term that settles it.
simplest_fraction <- function(x) {
  values <- unique(x)
  result <- gmp::as.bigq(values)
  open <- which(values != floor(values))
  exponent <- floor(log2(values[open]))
  exponent <- pmax(exponent - (2^exponent > values[open]), -1022)
  half_ulp <- gmp::as.bigq(2^(exponent - 52)) / 2
  low <- result[open] - half_ulp / ifelse(values[open] == 2^exponent, 2, 1)
  high <- result[open] + half_ulp
  one <- gmp::as.bigz(rep(1, length(open)))
  last <- list(top = one, bottom = one * 0)
  before <- list(top = one * 0, bottom = one)
  while (length(open) > 0L) {
    whole <- gmp::numerator(low) %/% gmp::denominator(low)
    done <- whole == low | whole + 1 < high
    term <- whole + as.integer(done & whole != low)
    now <- Map(function(a, b) term * a + b, last, before)
    if (any(done)) {
      result[open[done]] <- gmp::as.bigq(now$top[done], now$bottom[done])
    }
    if (all(done)) {
      break
    }
    open <- open[!done]
    before <- lapply(last, `[`, !done)
    last <- lapply(now, `[`, !done)
    rest <- (low - whole)[!done]
    low <- 1 / (high - whole)[!done]
    high <- 1 / rest
  }
  result[match(x, values)]
}
