file <- file.path(Sys.getenv("FASTMARKOV_TEST_DATA"), "sequences", "ecoli536.fasta.gz")
real <- file.exists(file)
genome <- paste(
  if (real) readLines(file)[-1] else sample(c("A", "C", "G", "T"), 5e6, TRUE),
  collapse = ""
)
compare(
  paste("Order 5 on", if (real) "E. coli," else "random DNA,", "from its string"),
  function() {
    fit_chain(genome, split = "", order = 5)
  },
  list(
    Biostrings = if (requireNamespace("Biostrings", quietly = TRUE)) {
      function() Biostrings::oligonucleotideFrequency(Biostrings::DNAString(genome), 6)
    },
    "base R" = function() {
      bases <- match(utf8ToInt(genome), utf8ToInt("ACGT")) - 1L
      key <- 0L
      for (i in 1:6) {
        key <- key * 4L + bases[i:(length(bases) - 6L + i)]
      }
      tabulate(key + 1L, 4096L)
    }
  ),
  c(2, 10)
)

counts <- matrix(c(50, 20, 5, 15, 60, 20, 10, 25, 70), 3)
fit <- fit_chain(as_transition_counts(counts))
compare(
  "1,000 draws of a three-state stationary interval",
  function() uncertainty(fit, stationary_distribution),
  list("R loop" = function() {
    laws <- vapply(
      1:1000,
      function(i) {
        draw <- matrix(stats::rgamma(9, counts), 3)
        system <- diag(3) - t(draw / rowSums(draw))
        system[3, ] <- 1
        solve(system, c(0, 0, 1))
      },
      numeric(3)
    )
    apply(laws, 1, stats::quantile, c(0.025, 0.975))
  }),
  5
)

p <- random_stochastic(20)
chain <- markov_chain(p, letters[1:20])
sessions <- unname(split(sample(letters[1:20], 1e7, TRUE), rep(1:1e6, each = 10)))
compare(
  "Score a list of 1e6 sequences of 10",
  function() log_probability(chain, sessions),
  list("vectorised base R" = function() {
    codes <- match(unlist(sessions, use.names = FALSE), letters[1:20])
    ends <- cumsum(lengths(sessions))
    terms <- c(log(p)[codes[-length(codes)] + 20L * (codes[-1L] - 1L)], 0)
    terms[ends] <- 0
    diff(c(0, cumsum(terms)[ends]))
  }),
  10
)
