#' Discrete-time Markov chains
#'
#' Counts transitions in sequences, fits chains to them, solves for their long run and simulates
#' them. Start with [fit_chain()] for data, [markov_chain()] for a matrix, or [random_walk_chain()]
#' for a graph. States are always given by label: a numeric `10` means the state "10", never the
#' tenth.
#'
#' @section Terms:
#' * A *chain* has one table of transition probabilities. A *typed* chain was given as a matrix. A
#'   *fit* was estimated from counts, and goes wherever a chain does.
#' * The *order* is how many past states the next one depends on, and a *context* is such a run of
#'   states. A few functions take order 1 only, and say so.
#' * A *set* (`markov_set`) has a chain for each group. To solve, simulate or predict, take one with
#'   `[[`, or all with `lapply()`.
#' * A *schedule* ([markov_schedule]) has a chain for each season or step.
#' * `summary()` of any of these gives a few sentences and a table, which `as.data.frame()` takes
#'   out.
#'
#' @section Options:
#' * `fastmarkov.threads`: the number of threads, at most 2 by default. It changes no result. A
#'   threaded BLAS follows its own settings. Large dense products use the BLAS if one trial shows it
#'   to be faster, so their last digits can differ between R sessions.
#' * `fastmarkov.max_gb`: work that would need more memory than this, 8 by default, is refused
#'   with its size.
#'
#' @section Limits:
#' * A chain or a table of counts has at most 2^31 - 1 non-zero cells, and a long table at most
#'   that many rows. A vector may be longer.
#' * A context is packed into one number, which limits `order`: 26 for two states, 17 for DNA, 10
#'   for 30 letters, 3 for up to 32,766 words. Hundreds of groups or seasons can lower it.
#' * [passage_times()], [kemeny_constant()] and [rescale_chain()] work on dense matrices, in cubic
#'   time. So does [mixing_time()] if the chain is slow to mix, for up to 5,000 states.
#' * A forecast on over 5,000 states or contexts goes at most 1e8 steps ahead.
#' * Long work can be interrupted, and shows a progress bar after two seconds. Long calls into
#'   LAPACK or GMP (dense eigenvalues, roots, exact fractions) need the callr package for that, and
#'   then run in a second R process. After an interrupt, the ordering of a large sparse elimination
#'   finishes unseen, on one core.
#'
#' @section Accuracy:
#' The package chooses how to solve. Dense and sparse elimination never subtract, and take a
#' state's rate of leaving from its off-diagonal entries, so each result is right to about 1e-12
#' relative, even one of 1e-300. Classes that lead one way, as in a funnel, are solved in turn.
#'
#' A large chain is iterated instead if that is quicker and about as accurate, or if elimination
#' would fill in too much (web graphs, clickstreams). This can happen from 600 states or, for a
#' schedule's cycle, from 16. An iterated answer has an `error_bound` attribute, proved and at most
#' 1e-8: in total variation for a distribution, and relative to each entry otherwise. An answer
#' built on several solves, such as a removal effect, has the sum of their bounds. With no proof
#' there is an error, never a guess. Proofs use long doubles, so where those are plain doubles
#' (Apple silicon) more slow chains are eliminated or refused. Eigenvalues have no proved bound.
#'
#' @section Conditions:
#' Errors have class `fastmarkov_error` and messages `fastmarkov_message`.
#'
#' @section Saving:
#' Objects are plain lists with a format number, so [saveRDS()] and parallel workers just work.
#'
#' @inherit stationary_distribution references
#' @useDynLib fastmarkov, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats coef confint logLik nobs predict simulate
"_PACKAGE"

# The layout of stored objects. Raising it, here and in src/objects.cpp, needs a migration and saved
# fixtures in the tests.
format_version <- 1L

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
