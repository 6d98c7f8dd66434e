#' Sequences of states, from data as they come
#'
#' Reads a vector, a list, a wide matrix, a long table or text as sequences. Every function that
#' takes data takes these arguments, so you need call this one only to look at the result or to
#' read the data once.
#'
#' @section Shapes:
#' A vector is one sequence, a list is several, and a matrix has one per row: its columns are steps
#' from left to right, whatever their names. A data frame is long, with a row per observation, and
#' needs `state`; for a wide one, pass `as.matrix()` of its state columns. A numeric square matrix
#' that looks like counts or probabilities is an error unless `states` is given, as is a matrix
#' whose first column looks like ids. So is a table grouped by dplyr, unless `id` says where
#' sequences end.
#'
#' @section Labels:
#' A factor keeps its order and unused levels. Numbers sort as numbers and must be whole; text
#' sorts in the C locale. `NA` and empty text are missing, while the text `"NA"` is a state.
#' No transition is counted across a missing value, a change of `id` or a gap in `time`. A
#' sequence starts and ends at its first and last known states, so rows can be padded with `NA`.
#'
#' @section Time:
#' Rows may come in any order. `time` may be numbers, dates, date-times, ISO text such as
#' `"2024-03-01"` or `"2024-03"`, quarters such as `"2024Q1"`, or numbers that all spell dates
#' (`20240301`) or months (`202403`). Numbers that may spell quarters are an error without `step`.
#' A factor is read by its labels; if it is ordered and they are no such times, by their ranks.
#' `step` defaults to the commonest spacing, and to `"weekday"` for over a week of dates with no
#' weekend among them. If under half of the pairs are that far apart, or some are closer, you
#' must give `step`. Pairs that are not one step apart are gaps, and a message counts them.
#' Calendar steps follow the time zone of `time`, across daylight-saving changes. Text with offsets,
#' such as `+01:00`, keeps the day as written: it is given the first zone that has those offsets,
#' whose name may not be yours. Rows equal in id, time and state count once; two states at one id
#' and time are an error.
#'
#' `step = "any"` is for events: `time` only orders the rows, so probabilities are per event, not
#' per unit of time. No row is dropped, and ties keep their row order or follow a second column,
#' as in `time = c(stamp, serial)`.
#'
#' @param x The data.
#' @param state,id,time Columns of a data frame, bare, as strings or as expressions; or, for `id`
#'   and `time`, vectors as long as `x`. `id = c(a, b)` combines columns. Sequences are sorted by
#'   id. In your own functions, pass a column on as `{{ column }}`.
#' @param step A number (days for dates, seconds for date-times, and months or quarters for times
#'   such as `202403` or `"2024Q1"`, where 100 is a year), a [difftime], `"day"`, `"weekday"`,
#'   `"week"` (from Monday), `"month"`, `"quarter"`, `"year"`, several of one of these
#'   (`"6 months"`), or `"any"`.
#' @param max_gap A pause longer than this ends a session, and a new sequence begins. In the same
#'   units as `step`, which then defaults to `"any"`, or to that of a fit that reads the data.
#' @param states The states, in order. Any other value in the data is an error.
#' @param split Splits each string into a sequence: `""` for DNA or letters, `" "` for words (at
#'   tabs and line ends too), `" > "` for paths. It is plain text, not a pattern, and spaces around
#'   each piece are dropped.
#' @return A `state_sequences` object. `length()`, `lengths()`, `x[i]`, `x[[i]]` (a factor), `c()`,
#'   `names<-`, `rep()`, `unique()`, `duplicated()`, `as.list()`, `as.data.frame()` (`id`, `time`,
#'   `state`) and `as.matrix()` (labels, a row per sequence) work on it. `unlist()`,
#'   `as.character()`, `is.na()`, `%in%` and `==` give a value for each observation. `lapply()` and
#'   purrr see a factor for each sequence. `head()`, `rev()` and `sample()` pick whole sequences,
#'   even if there is only one. For `table()`, `rle()`, `for`, `do.call()` and set operations, or to
#'   compare it with a factor, convert it first. Factors and lists hold the observations alone; data
#'   frames and matrices also show gaps in time.
#' @aliases state_sequences
#' @examples
#' as_state_sequences(c("home > cart > buy", "home > search"), split = " > ")
#'
#' visits <- data.frame(
#'   patient = c(1, 2, 1, 1, 2),
#'   year = c(2021, 2020, 2020, 2023, 2021),
#'   health = c("ill", "well", "well", "ill", "well")
#' )
#' as.data.frame(as_state_sequences(visits, state = health, id = patient, time = year))
#' @export
as_state_sequences <- function(
  x,
  state = NULL,
  id = NULL,
  time = NULL,
  step = NULL,
  max_gap = NULL,
  states = NULL,
  split = NULL
) {
  check_given(missing(x), "x")
  view <- sequence_view(
    x,
    state = {{ state }},
    id = {{ id }},
    time = {{ time }},
    step = step,
    max_gap = max_gap,
    states = states,
    split = split
  )
  new_state_sequences(encode_view(view))
}

# The one view of every input shape: the fields of `state_sequences`, and how they map back to the
# input. A plain vector stays as it is in `codes`, with no `states` and a function `label`.
sequence_view <- function(
  x,
  state = NULL,
  id = NULL,
  time = NULL,
  step = NULL,
  max_gap = NULL,
  states = NULL,
  split = NULL,
  ...,
  usual_step = NULL
) {
  check_no_dots(..., .hint = " See `?as_state_sequences` and `?count_transitions`.")
  if (inherits(x, "tbl_lazy")) {
    abort("This needs the rows themselves, so `collect()` them first. A database only counts.")
  }
  if (!is.null(states)) {
    states <- check_states(states)
  }
  if (!is.null(split) && !is_string(split)) {
    abort("`split` must be one string.")
  }
  values <- state_values(x, rlang::enquo(state))
  n <- length(values)
  id <- eval_columns(rlang::enquo(id), x, n, "id")
  time <- eval_columns(rlang::enquo(time), x, n, "time")
  if (is.null(time) && (!is.null(max_gap) || !(is.null(step) || identical(step, "any")))) {
    abort("`step` and `max_gap` need `time =`. Write `steps` or `max_order` in full, if meant.")
  }
  if (is.null(id) && is.null(split) && !is.list(values)) {
    check_ungrouped(x)
  }
  if (is.null(id) && is.null(time)) {
    return(view_of_shape(values, states, split))
  }
  if (is.list(values) || length(dim(values)) > 1L || !is.null(split)) {
    if (!is.null(time) || !is.data.frame(x)) {
      abort("`id` and `time` need one state per row: a vector or a long table, with no `split`.")
    }
    ids <- index_columns(check_columns(id, n, "id", 8L), "id")
    if (anyDuplicated(ids$codes) > 0L) {
      abort("Each row is a whole sequence, so `id` must not repeat.")
    }
    return(view_of_shape(named(values, value_labels(ids$values)[ids$codes]), states, split))
  }
  view_of_table(view_of_vector(values, states), id, time, step, max_gap, usual_step)
}

state_values <- function(x, state) {
  if (!is.data.frame(x)) {
    if (!rlang::quo_is_null(state)) {
      abort(
        "`state` names a column, but `x` is not a data frame. Name other arguments, as in ",
        "`order = 2`."
      )
    }
    return(x)
  }
  column <- eval_columns(state, x, nrow(x), "state")
  if (is.null(column)) {
    abort(
      "A data frame needs `state =`. If it is long (a row per observation), name the column of ",
      "states, and any `id =` and `time =`. If it is wide (a row per sequence), pass ",
      "`as.matrix()` of the columns that hold states. For counts, use `as_transition_counts()`."
    )
  }
  if (length(column) > 1L) {
    abort("`state` must be one column.")
  }
  if (length(column[[1L]]) != nrow(x)) {
    abort(
      "`state` has ",
      counted(length(column[[1L]]), "value"),
      " for ",
      counted(nrow(x), "row"),
      ". The columns are ",
      quoted(names(x), 10L),
      "."
    )
  }
  column[[1L]]
}

# dplyr's groups may be sequences, or may be left over from an earlier step.
check_ungrouped <- function(x) {
  groups <- if (inherits(x, "tbl_lazy")) {
    dplyr::group_vars(x)
  } else if (inherits(x, "grouped_df") && NROW(attr(x, "groups")) > 1L) {
    setdiff(names(attr(x, "groups")), ".rows")
  }
  if (length(groups) > 0L) {
    abort(
      "`x` is grouped by ",
      quoted(groups),
      ". If each group is a sequence, say so with `id =`; if not, `ungroup()` it. For a ",
      "chain for each group, add `by =`."
    )
  }
}
