# Data in every shape, from a skewed and sticky chain on 20 states: 40, 500,000 and 5,000,000
# observations. The short sequences have 5 each, so the largest input has a million.
input <- function(n) {
  k <- if (n < 100) 2L else 20L
  labels <- sprintf("s%02d", 1:k)
  p <- 0.3 * matrix(proportions(1 / 1:k), k, k, byrow = TRUE) + diag(0.7, k)
  chain <- markov_chain(p, labels)
  coded <- simulate(chain, steps = n - 1)[[1]]
  numbers <- as.integer(coded)
  doubles <- as.double(numbers)
  text <- labels[numbers]
  dna <- paste(c("A", "C", "G", "T")[numbers %% 4L + 1L], collapse = "")
  id <- rep(seq_len(n / 5), each = 5L)
  wide <- matrix(text, ncol = 5L, byrow = TRUE)
  short <- unname(split(text, id))
  factors <- lapply(split(text, (seq_len(n) - 1L) %/% 20L), factor)
  paths <- do.call(paste, c(asplit(wide, 2L), sep = " > "))
  events <- data.frame(page = text, id = id, t = 1:5)[sample(n), ]
  named <- data.frame(page = events$page, id = paste0("u", events$id), t = events$t)
  days <- data.frame(page = text, date = as.Date("0100-01-01") + 1:n %% 50000L, id = 1:n %/% 50000L)
  visits <- cbind(events, site = events$id %% 7L)
  hours <- data.frame(
    page = text,
    id = days$id,
    at = .POSIXct(3600 * 1:n %% 50000L, "Europe/Paris")
  )
  weight <- stats::runif(n)
  holes <- replace(text, seq(2, n - 1, by = 10), NA)
  sequences <- as_state_sequences(short)
  fit <- fit_chain(text)
  python <- list(x = numbers - 1L)

  code <- function(x) match(x, labels)
  tuples <- function(x, size = 2L) {
    Reduce(function(key, i) k * key + x[i:(length(x) - size + i)] - 1L, seq_len(size), 0L) + 1L
  }
  count <- function(x, size = 2L) tabulate(tuples(x, size), k^size)
  count_within <- function(x, sizes) tabulate(tuples(x)[-cumsum(sizes)], k^2)
  count_list <- function(x) count_within(code(unlist(x)), lengths(x))
  count_table <- function(x, time = "t", by = NULL) {
    table <- data.table::setorderv(data.table::as.data.table(x), c("id", time))
    table$to <- replace(
      data.table::shift(table$page, -1L),
      diff(data.table::rleid(table$id)) > 0,
      NA
    )
    table[, .N, by = c(by, "page", "to")]
  }
  environment()
}

time_cases(
  "Sequences",
  c(40, 5e5, 5e6),
  input,
  list(
    case(
      count_transitions(numbers),
      R = count(numbers),
      NumPy = "np.bincount(x[:-1] * (x.max() + 1) + x[1:])"
    ),
    case(count_transitions(doubles), R = count(doubles)),
    case(count_transitions(coded), R = count(as.integer(coded))),
    case(count_transitions(text), R = count(code(text))),
    case(count_transitions(text, order = 3), R = count(code(text), 4L)),
    case(count_transitions(text, lag = 3), R = {
      x <- code(text)
      tabulate(k * x[1:(n - 3)] + x[4:n])
    }),
    case(count_transitions(text, weights = weight), R = rowsum(weight[-1], tuples(code(text)))),
    case(count_transitions(short), R = count_list(short)),
    case(count_transitions(factors), R = count_list(lapply(factors, as.character))),
    case(count_transitions(wide), R = count_within(code(t(wide)), rep(5L, n / 5))),
    case(count_transitions(sequences), R = count_within(numbers, rep(5L, n / 5))),
    case(count_transitions(paths, split = " > "), R = count_list(strsplit(paths, " > ", TRUE))),
    case(
      count_transitions(dna, split = ""),
      R = count(match(utf8ToInt(dna), c(65L, 67L, 71L, 84L)))
    ),
    case(
      count_transitions(events, state = page, id = id, time = t),
      data.table = count_table(events)
    ),
    case(
      count_transitions(named, state = page, id = id, time = t),
      data.table = count_table(named)
    ),
    case(
      count_transitions(days, state = page, id = id, time = date, season = "month"),
      data.table = count_table(cbind(days, month = data.table::month(days$date)), "date", "month")
    ),
    case(
      count_transitions(visits, state = page, id = c(site, id), time = t),
      data.table = count_table(visits, c("site", "t"))
    ),
    case(
      count_transitions(hours, state = page, id = id, time = at, season = "month"),
      data.table = count_table(cbind(hours, month = data.table::month(hours$at)), "at", "month")
    ),
    case(fit_chain(text), R = count(code(text)), markovchain = markovchain::markovchainFit(text)),
    case(fit_chain(short, start = "in", end = "out"), R = count_list(short)),
    case(fit_chain(text, order = 2, prior = 1), R = count(code(text), 3L)),
    case(as_state_sequences(short), R = list(code(unlist(short)), cumsum(lengths(short)))),
    case(
      as.data.frame(sequences),
      R = data.frame(
        id = rep(seq_along(short), lengths(short)),
        time = sequence(lengths(short)),
        state = coded
      )
    ),
    case(
      as.matrix(sequences),
      R = matrix(labels[numbers], ncol = 5L, byrow = TRUE),
      floor = labels[numbers]
    ),
    case(as.list(sequences), R = split(coded, id)),
    case(c(sequences, sequences), R = c(short, short)),
    case(unlist(sequences), R = unlist(short)),
    case(as.character(sequences), R = unlist(short)),
    case(sequences == "s01", R = unlist(short) == "s01"),
    case(sequences %in% "s01", R = unlist(short) %in% "s01", floor = text %in% "s01"),
    case(is.na(sequences), R = is.na(unlist(short))),
    case(anyNA(sequences), R = anyNA(short, recursive = TRUE)),
    case(unique(sequences), R = unique(short)),
    case(duplicated(sequences), R = duplicated(short)),
    case(anyDuplicated(sequences), R = anyDuplicated(short)),
    case(`names<-`(sequences, NULL), R = `names<-`(short, NULL), floor = dispatch(sequences)),
    case(rep(sequences, 2), R = rep(short, 2)),
    case(sequences[2:5], R = short[2:5], floor = dispatch(sequences)),
    case(sequences[[2]], R = short[[2]], floor = dispatch(sequences)),
    case(length(sequences), R = length(short), floor = dispatch(sequences)),
    case(names(sequences), R = names(short), floor = dispatch(sequences)),
    case(lengths(sequences), R = lengths(short)),
    case(print(sequences), R = print(utils::head(short))),
    case(summary(sequences), R = list(range(lengths(short)), summary(coded))),
    case(str(sequences), R = str(short, list.len = 9)),
    case(select_order(text), R = count(code(text), 4L)),
    case(
      test_order(text, simulate = FALSE),
      R = stats::loglin(array(count(code(text), 3L), c(k, k, k)), list(1:2, 2:3), print = FALSE)
    ),
    case(
      test_homogeneity(text, periods = 4, simulate = FALSE),
      R = tabulate(tuples(code(text)) + k * k * (0:(n - 2) %/% (n / 4)))
    ),
    case(test_fit(text, chain, simulate = FALSE), R = count(code(text))),
    case(log_probability(chain, text), R = sum(log(t(p))[tuples(code(text))])),
    case(log_probability(chain, short), R = {
      terms <- cumsum(log(t(p))[c(tuples(code(unlist(short))), 1L)])
      ends <- cumsum(lengths(short))
      terms[ends - 1L] - c(0, terms[ends[-length(ends)]])
    }),
    case(augment(chain, text), R = data.frame(text, c(NA, t(p)[tuples(code(text))]))),
    case(predict(chain, wide), R = data.frame(p[code(wide[, 5]), ]), floor = numeric(k * n / 5)),
    case(predict(chain, wide, steps = 50), R = {
      data.frame(Reduce(`%*%`, rep(list(p), 50))[code(wide[, 5]), ])
    }),
    case(fill_gaps(chain, holes, type = "probability"), R = {
      x <- code(holes)
      at <- which(is.na(x))
      proportions(p[x[at - 1], ] * t(p)[x[at + 1], ], 1)
    }),
    case(estimate_path(text, points = 100), R = {
      counts <- tabulate(tuples(code(text)) + k * k * (0:(n - 2) %/% (n / 100)), 100 * k * k)
      proportions(array(apply(matrix(counts, k * k), 1, cumsum), c(100, k, k)), c(1, 3))
    }),
    case(spell_lengths(text), R = rle(text), data.table = {
      sizes <- tabulate(data.table::rleid(text))
      start <- cumsum(sizes) - sizes + 1L
      data.frame(state = text[start], start, sizes)
    }),
    case(simulate(chain, n / 5, steps = 4), R = {
      below <- t(apply(p, 1, cumsum)) + 0:(k - 1)
      step <- function(x, i) findInterval(x + stats::runif(n / 5), t(below)) %% k
      Reduce(step, 1:4, sample(k, n / 5, TRUE) - 1L, accumulate = TRUE)
    }),
    case(lattice_walk(n, 2), R = {
      move <- sample.int(4L, n, TRUE)
      data.frame(x = cumsum(c(1L, -1L, 0L, 0L)[move]), y = cumsum(c(0L, 0L, 1L, -1L)[move]))
    })
  )
)
