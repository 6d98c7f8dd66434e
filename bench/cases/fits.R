# Counts and a fit on 3, 100 and 316 states, with a hundred observations for each cell.
fit_input <- function(k) {
  x <- simulate(random_chain(paste0("s", 1:k)), steps = 100 * k^2)[[1]]
  counts <- count_transitions(x)
  n <- as.matrix(counts)
  cells <- as.data.frame(counts)
  fit <- fit_chain(counts)
  smoothed <- fit_chain(counts, prior = 1)
  log <- dbplyr::memdb_frame(
    s = as.character(x[1:(k^2)]),
    t = seq_len(k^2),
    .name = basename(tempfile())
  )
  bare_query <- function() {
    dbplyr::sql_render(dplyr::count(
      dplyr::mutate(dbplyr::window_order(log, t), from = lag(s)),
      from,
      s
    ))
  }
  likelihood <- function(n) sum(n * log(n / rowSums(n)), na.rm = TRUE)
  estimates <- function(n) {
    p <- n / rowSums(n)
    data.frame(as.data.frame.table(n), estimate = c(p), se = c(sqrt(p * (1 - p) / rowSums(n))))
  }
  names_of <- function(n) outer(rownames(n), colnames(n), paste, sep = "->")
  wilson <- function(n, size = rowSums(n)) {
    half <- 1.96 * sqrt(n * (1 - n / size) + 1.96^2 / 4)
    bounds <- cbind(c(n - half), c(n + half))
    `rownames<-`((bounds + 1.96^2 / 2) / (size + 1.96^2), names_of(n))
  }
  environment()
}

time_cases(
  "Fit",
  c(3, 100, 316),
  fit_input,
  list(
    case(as_transition_counts(n), R = as.table(n + 0), floor = n + 0),
    case(as_transition_counts(cells), R = stats::xtabs(n ~ from + to, cells)),
    case(counts + counts, R = n + n[rownames(n), colnames(n)], floor = n + n),
    case(as.matrix(counts), R = n + 0, floor = n + 0),
    case(counts["s1", ], R = n["s1", ], floor = dispatch(counts)),
    case(as.data.frame(counts), R = as.data.frame.table(n, stringsAsFactors = FALSE)),
    case(tidy(counts), R = as.data.frame.table(n, stringsAsFactors = FALSE)),
    case(print(counts), R = print(utils::head(n, c(12, 10)))),
    case(summary(counts), R = data.frame(rowSums(n), colSums(n))),
    case(print(summary(counts)), R = print(utils::head(data.frame(rowSums(n), colSums(n)), 12))),
    case(as.data.frame(summary(counts)), R = data.frame(rowSums(n), colSums(n))),
    case(fit_chain(counts), R = n / rowSums(n)),
    case(logLik(fit), R = likelihood(n)),
    case(nobs(fit), R = sum(n), floor = sum(n)),
    case(glance(fit), R = data.frame(nobs = sum(n), logLik = likelihood(n))),
    case(coef(fit), R = stats::setNames(c(n / rowSums(n)), names_of(n))),
    case(confint(fit), R = wilson(n)),
    case(
      confint(smoothed),
      R = outer(c(n), c(0.025, 0.975), function(x, level) {
        stats::qbeta(level, x + 1, rowSums(n) + k - x - 1)
      })
    ),
    case(tidy(fit), R = estimates(n), floor = two_labels(n)),
    case(uncertainty(fit, stationary_distribution, 20), R = {
      laws <- replicate(20, {
        draw <- apply(n, 1, function(row) stats::rmultinom(1, sum(row), row) / sum(row))
        solve(diag(k) - draw + 1, rep(1, k))
      })
      apply(laws, 1, stats::quantile, c(0.025, 0.975))
    }),
    case(spell_distribution(fit, "s1"), R = stats::dgeom(0:29, 1 - n[1, 1] / sum(n[1, ]))),
    case(count_query(log, state = s, time = t), dbplyr = bare_query(), floor = bare_query())
  )
)

# 2, 100 and 1,000 groups or steps, each with a chain on 5 states.
group_input <- function(m) {
  data <- fit_input(2)
  x <- sample(letters[1:5], 500 * m, TRUE)
  wide <- matrix(sample(x, 400 * (m + 1), TRUE), 400)
  short <- split(x, rep(seq_len(m), each = 500))
  counts <- count_transitions(short, by = seq_len(m))
  set <- fit_chain(counts)
  schedule <- fit_chain(wide, season = "step")
  n <- lapply(counts, as.matrix)
  p <- lapply(n, proportions, 1)
  stacked <- function(f) data.table::rbindlist(lapply(n, f), idcol = "group")
  forward <- function(x = p[[1]][1, ]) Reduce(`%*%`, p, x, accumulate = TRUE)
  scores <- function() {
    codes <- array(match(wide, letters), dim(wide))
    vapply(1:m, function(t) p[[t]][codes[, t + 0:1]], numeric(400))
  }
  list2env(as.list(environment()), data)
}

for_both <- function(...) {
  cases <- eval(substitute(alist(...)))
  swap <- function(case, name) eval(do.call(substitute, list(case, list(object = as.symbol(name)))))
  c(lapply(cases, swap, "set"), lapply(cases, swap, "schedule"))
}

time_cases(
  "Groups",
  c(2, 100, 1000),
  group_input,
  c(
    list(
      case(
        fit_chain(short, by = 1:m),
        R = lapply(short, function(x) {
          x <- match(x, letters)
          proportions(matrix(tabulate(5L * x[-1] + x[-500] - 5L, 25), 5), 1)
        })
      ),
      case(counts + counts, R = Map(`+`, n, n[names(n)]), floor = lapply(n, `+`, 0)),
      case(as.matrix(counts), R = Reduce(`+`, n)),
      case(as.data.frame(counts), R = stacked(as.data.frame.table)),
      case(tidy(counts), R = stacked(as.data.frame.table)),
      case(print(counts), R = cat(sum(unlist(n)), utils::head(names(n), 12))),
      case(summary(counts), R = data.frame(n = vapply(n, sum, 0))),
      case(
        test_homogeneity(counts),
        R = stats::loglin(simplify2array(n), list(1:2, c(1, 3)), print = FALSE)
      ),
      case(as.list(counts), R = as.list(n), floor = dispatch(counts)),
      case(counts[1:2], R = n[1:2], floor = dispatch(counts)),
      case(markov_schedule(p), markovchain = {
        class <- methods::getClass("markovchain", where = asNamespace("markovchain"))
        lapply(p, function(x) methods::new(class, transitionMatrix = x))
      }),
      case(
        periodic_distribution(schedule),
        R = forward(solve(t(diag(5) - Reduce(`%*%`, p) + 1), rep(1, 5)))
      ),
      case(
        expected_reward(schedule, 1:5, m),
        R = Reduce(function(p, total) 1:5 + p %*% total, p, 1:5, right = TRUE)
      ),
      case(state_probabilities(schedule, 0:m), R = forward()),
      case(predict(schedule, steps = 1:m), R = data.frame(do.call(rbind, forward()))),
      case(augment(schedule, wide), R = data.frame(c(wide[, -1]), c(scores()))),
      case(simulate(schedule, 400, steps = m), R = {
        step <- function(x, p) 1 + rowSums(stats::runif(400) > t(apply(p, 1, cumsum))[x, -5])
        Reduce(step, p, sample(5, 400, TRUE), accumulate = TRUE)
      })
    ),
    for_both(
      case(object[[2]], R = n[[2]], floor = dispatch(object)),
      case(object[1:2], R = n[1:2], floor = dispatch(object)),
      case(as.list(object), R = as.list(n), floor = dispatch(object)),
      case(print(object), R = cat(length(n), utils::head(names(n), 12))),
      case(summary(object), R = data.frame(vapply(n, sum, 0), vapply(n, likelihood, 0))),
      case(logLik(object), R = sum(vapply(n, likelihood, 0))),
      case(nobs(object), R = sum(unlist(n))),
      case(glance(object), R = data.frame(sum(unlist(n)), sum(vapply(n, likelihood, 0)))),
      case(
        coef(object),
        R = unlist(lapply(n, function(n) stats::setNames(c(n / rowSums(n)), names_of(n))))
      ),
      case(confint(object), R = do.call(rbind, lapply(n, wilson))),
      case(tidy(object), R = stacked(estimates)),
      case(as.data.frame(object), R = stacked(estimates))
    )
  )
)
