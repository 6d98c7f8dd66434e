# A valid call of every exported function and method. The sweep spoils one argument at a time.
valid_calls <- function() {
  x <- c("a", "b", "a", "a", "b", "b", "a", "b", "a", "a")
  chain <- markov_chain(by_rows(0.9, 0.1, 0.5, 0.5))
  fit <- fit_chain(x)
  second <- fit_chain(x, order = 2)
  counts <- count_transitions(x)
  paths <- as_state_sequences(list(x, x))
  set <- fit_chain(list(x, x), by = 1:2)
  schedule <- markov_schedule(rep(list(chain), 4), "quarter")
  rain <- fastmarkov::fort_collins[1:800, ]
  generator <- fit_rain(rain, season = "none", amounts = "gamma", order = 1)
  file <- tempfile()
  writeLines(c("date,mm", "2020-01-01,1"), file)
  table <- data.frame(s = x, who = 1, at = as.Date("2020-01-01") + 1:10)
  one_argument <- c(
    "absorption_probability",
    "absorption_time",
    "communicating_classes",
    "initial_distribution",
    "is_irreducible",
    "is_regular",
    "kemeny_constant",
    "passage_times",
    "reverse_chain",
    "spectral_gap",
    "state_labels",
    "stationary_distributions",
    "as_markov_chain",
    "as_markovchain",
    "count_query"
  )
  on_class <- function(object, ...) lapply(c(...), function(verb) list(verb, object))
  c(
    on_class(chain, one_argument, "print", "summary", "as.matrix", "tidy"),
    on_class(
      second,
      "print",
      "summary",
      "logLik",
      "nobs",
      "coef",
      "glance",
      "tidy",
      "as.matrix",
      "stationary_distribution"
    ),
    on_class(counts, "print", "summary", "as.matrix", "as.data.frame", "fit_chain"),
    on_class(
      paths,
      "print",
      "summary",
      "as.matrix",
      "as.data.frame",
      "as.list",
      "lengths",
      "unlist",
      "as.character",
      "unique",
      "duplicated",
      "is.na",
      "anyNA",
      "count_transitions"
    ),
    on_class(set, "print", "summary", "tidy", "logLik", "coef", "confint", "as_transition_counts"),
    on_class(as_transition_counts(set), "print", "summary", "as.data.frame", "fit_chain"),
    on_class(schedule, "print", "summary", "periodic_distribution"),
    on_class(generator, "print", "summary", "tidy", "glance"),
    list(
      list(
        "markov_chain",
        as.matrix(chain),
        states = c("a", "b"),
        initial = "a",
        absorbing = "b",
        by = "row"
      ),
      list(
        "as_state_sequences",
        table,
        state = "s",
        id = "who",
        time = "at",
        step = "day",
        max_gap = 5,
        states = c("a", "b")
      ),
      list("as_state_sequences", "a b", split = " "),
      list(
        "count_transitions",
        x,
        order = 1,
        lag = 1,
        weights = 2,
        by = 1,
        season = "step",
        start = "s",
        end = "e",
        absorbing = "b"
      ),
      list("count_transitions", x, id = rep(1, 10), time = 1:10),
      list(
        "as_transition_counts",
        as.matrix(chain),
        sizes = c(5, 5),
        first = 1:2,
        states = c("a", "b")
      ),
      list("+", counts, counts),
      list("[", fit, "a", "b", drop = FALSE),
      list("[", counts, "a", "b"),
      list("c", paths, paths),
      list("==", paths, "a"),
      list("expected_reward", schedule, c(a = 1), steps = 3, start = "2020-01-01"),
      list("[", paths, 1),
      list("[[", paths, 1),
      list("[[", set, 1),
      list("fit_chain", x, prior = 1, unseen = "absorb", harmonics = 2),
      list("transition_matrix", chain, steps = 2),
      list("state_probabilities", second, steps = 1:2, from = "a"),
      list("state_probabilities", schedule, 2, start = "2020-01-01", season = NULL),
      list("stationary_distribution", chain, exact = FALSE),
      list("limiting_distribution", chain, from = "a"),
      list("simulate", chain, nsim = 2, seed = 1, steps = 3, from = "a", until = "b"),
      list("simulate", second, steps = 3),
      list("simulate", schedule, steps = 3, start = "2020-01-01"),
      list("log_probability", second, x, initial = TRUE, start = "a", end = "b"),
      list("augment", chain, x),
      list("is_reversible", chain, tolerance = 0.1),
      list("hitting_probability", chain, "a", avoid = "b"),
      list("hitting_time", chain, "a", conditional = TRUE, sd = TRUE),
      list("passage_distribution", chain, "a", "b", 3),
      list("expected_visits", chain, "a"),
      list("fundamental_matrix", chain),
      list("expected_reward", chain, c(a = 1), steps = Inf, discount = 0.5),
      list("removal_effects", chain, "a", "b", states = "a"),
      list("chain_spectrum", chain, n = 1),
      list("mixing_time", chain, 0.1, from = "a"),
      list("entropy_rate", chain, base = 2),
      list("lump_states", chain, c(1, 1), tolerance = 0.1),
      list("rescale_chain", chain, 0.5),
      list("select_order", x, max_order = 1),
      list("test_order", x, order = 0, statistic = "G", simulate = TRUE, draws = 9),
      list("test_homogeneity", x, periods = 2, draws = 9),
      list("test_homogeneity", list(counts, counts), draws = 9),
      list("test_fit", x, chain, draws = 9),
      list("confint", fit, parm = 1, level = 0.9),
      list("tidy", fit, conf.int = TRUE, conf.level = 0.9),
      list(
        "uncertainty",
        fit,
        as.matrix,
        draws = 3,
        level = 0.9,
        method = "posterior",
        data = NULL
      ),
      list("predict", second, x, steps = 2),
      list("most_likely_path", chain, 2, "a"),
      list("fill_gaps", chain, c("a", NA), type = "draw", seed = 1),
      list("estimate_path", x, order = 1, weights = 1, points = 3),
      list(
        "markov_schedule",
        list(chain, chain),
        season = "step",
        step = "day",
        states = c("b", "a"),
        initial = "a"
      ),
      list(
        "random_walk_chain",
        data.frame(from = 1:2, to = 2:1),
        weights = 1:2,
        restart = 0.1,
        dead_ends = "absorb",
        restart_to = "1",
        lazy = 0.1,
        directed = TRUE
      ),
      list("lattice_walk", 3, dim = 1, nsim = 2, prob = 0.5, seed = 1),
      list("random_chain", 3, degree = 2, seed = 1),
      list("birth_death_chain", 3, 0.2, 0.2),
      list("gamblers_ruin_chain", 3, 0.5),
      list("ehrenfest_chain", 3),
      list(
        "read_rain",
        file,
        units = "mm",
        date = "date",
        amount = "mm",
        station = NULL,
        date_format = "%F"
      ),
      list("wet_days", c(0, 1), 0),
      list("spell_lengths", x),
      list("spell_distribution", chain, "a", 3),
      list(
        "fit_rain",
        rain,
        threshold = 0,
        order = 1,
        season = "none",
        amounts = "gamma",
        variation = FALSE
      ),
      list("simulate", generator, nsim = 1, seed = 1, start = "2020-01-01", end = "2020-01-09"),
      list("validate_rain", generator, rain, nsim = 2, level = 0.9, seed = 1)
    )
  )
}

odd_values <- function() {
  list(
    NULL,
    numeric(),
    character(),
    list(),
    NA,
    NA_character_,
    c(NA, NA),
    NaN,
    Inf,
    -Inf,
    -1,
    0,
    1,
    0.5,
    1e300,
    "",
    "a",
    c("a", "a"),
    c(1, NA),
    TRUE,
    1i,
    as.raw(1),
    factor("z"),
    factor(NA),
    list(1, "a"),
    list(NULL),
    list(list(1)),
    sum,
    quote(a),
    emptyenv(),
    as.Date("2020-01-01"),
    matrix(numeric(), 0, 0),
    matrix(1),
    matrix(NaN, 2, 2),
    matrix(-1, 2, 2),
    matrix("a", 2, 2),
    array(1, c(1, 1, 1)),
    data.frame(),
    data.frame(a = NA),
    c(a = -1, b = 2),
    table(1),
    markov_chain(matrix(1)),
    quietly(fit_chain(c("a", "b"))),
    as_state_sequences(character()),
    count_transitions(NA),
    quietly(fit_chain(c("a", "b", "a"), order = 0, states = c("a", "b", "c")))
  )
}

# The object with one part, at any depth, removed or spoiled.
altered <- function(x) {
  if (!is.list(x) || length(x) == 0 || (is.null(attr(x, "class")) && stats::runif(1) < 0.15)) {
    spoilt <- list(
      NULL,
      "a",
      x[0],
      x[-1],
      c(x, x),
      x[NA_integer_ * seq_along(x)],
      rev(x),
      if (is.numeric(x)) -x,
      if (is.numeric(x)) x + 5L
    )
    return(spoilt[[sample(length(spoilt), 1)]])
  }
  parts <- unclass(x)
  i <- sample(length(parts), 1)
  parts[i] <- list(altered(parts[[i]]))
  structure(parts, class = attr(x, "class"))
}

# NULL if the call gives an answer or a classed error, else what went wrong.
misbehaviour <- function(call) {
  tryCatch(
    {
      utils::capture.output(quietly(do.call(call[[1]], call[-1], quote = TRUE)))
      NULL
    },
    fastmarkov_error = function(e) NULL,
    condition = function(e) paste0(call[[1]], ": ", conditionMessage(e))
  )
}

test_that("the sweep covers every export", {
  expect_equal(
    setdiff(getNamespaceExports("fastmarkov"), vapply(valid_calls(), `[[`, "", 1)),
    character()
  )
})

test_that("every odd argument gives an answer or a classed error", {
  skip_on_cran()
  withr::local_seed(35)
  odd <- odd_values()
  faults <- character()
  for (call in valid_calls()) {
    is_method <- !call[[1]] %in%
      setdiff(getNamespaceExports("fastmarkov"), c("tidy", "glance", "augment"))
    for (i in seq_along(call)[-1]) {
      # A method is reached only by its own class.
      values <- if (i > 2 || !is_method) odd
      # R itself objects to two classes in an operator, and evaluates a symbol passed to c().
      if (call[[1]] %in% c("+", "==", "c")) {
        values <- Filter(Negate(if (call[[1]] == "c") is.language else is.object), values)
      }
      if (is.object(call[[i]]) && !is.data.frame(call[[i]])) {
        values <- c(values, replicate(30, altered(call[[i]]), simplify = FALSE))
      }
      for (j in seq_along(values)) {
        fault <- misbehaviour(replace(call, i, values[j]))
        if (!is.null(fault)) {
          faults <- c(faults, paste0(fault, " [argument ", i - 1, ", value ", j, "]"))
        }
      }
    }
  }

  expect_equal(faults, character())
})
