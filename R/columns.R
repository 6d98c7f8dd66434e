# The columns that an argument names, as a list of vectors: bare names, strings, expressions in
# the data, or several of these in c(). `n` is the length that a column has.
eval_columns <- function(quo, data, n, arg) {
  expr <- rlang::quo_get_expr(quo)
  if (is.null(expr)) {
    return(NULL)
  }
  data <- if (is.data.frame(data)) data
  if (is.symbol(expr) && as.character(expr) %in% names(data)) {
    check_not_masked(quo, names(data), arg)
    return(list(data[[as.character(expr)]]))
  }
  if (rlang::is_call(expr, "c") && length(expr) > 2L && n > 1L) {
    parts <- lapply(as.list(expr)[-1L], function(part) {
      eval_columns(rlang::as_quosure(part, rlang::quo_get_env(quo)), data, n, arg)
    })
    parts <- unlist(parts, recursive = FALSE, use.names = FALSE)
    if (all(lengths(parts) == n)) {
      return(parts)
    }
  }
  value <- eval_argument(quo, data, arg)
  is_name <- !is.null(data) &&
    is.character(value) &&
    length(value) > 0L &&
    if (length(value) == n) n <= 2L && all(value %in% names(data)) else length(value) <= 8L
  if (is_name) {
    pick_columns(data, value, arg)
  } else if (!is.null(value)) {
    list(value)
  }
}

# A name may be a column and also a variable that names another, as in a wrapper's `state = state`.
check_not_masked <- function(quo, columns, arg) {
  name <- as.character(rlang::quo_get_expr(quo))
  env <- rlang::quo_get_env(quo)
  if (!exists(name, env)) {
    return(invisible())
  }
  # An argument that cannot be evaluated may be a bare name.
  held <- tryCatch(suppressWarnings(get(name, env)), error = function(e) {
    deparse1(do.call(substitute, list(as.symbol(name), env)))
  })
  if (is_string(held) && held != name && held %in% columns) {
    abort(
      "`",
      arg,
      "` could be the column ",
      quoted(name),
      ", or ",
      quoted(held),
      ", which a variable of that name holds. Put the name in quotes for the column, or in ",
      "`{{ }}` for the variable."
    )
  }
}

eval_argument <- function(quo, data, arg) {
  fail <- function(reason) {
    abort(
      "`",
      arg,
      " = ",
      rlang::as_label(quo),
      "` ",
      reason,
      if (!is.null(data)) paste0(" The columns are ", quoted(names(data), 10L), ".")
    )
  }
  value <- withCallingHandlers(rlang::eval_tidy(quo, data), error = function(e) {
    if (!inherits(e, "fastmarkov_error")) fail(paste0("failed: ", conditionMessage(e), "."))
  })
  if (is.function(value)) {
    fail("is not a column.")
  }
  value
}

pick_columns <- function(data, names, arg) {
  absent <- setdiff(names, names(data))
  if (length(absent) > 0L) {
    abort(
      "`",
      arg,
      "` names ",
      quoted(absent),
      ", but the columns are ",
      quoted(names(data), 10L),
      "."
    )
  }
  lapply(names, function(name) data[[name]])
}

check_columns <- function(columns, n, arg, most = 1L) {
  if (length(columns) > most) {
    abort("`", arg, "` takes at most ", counted(most, "column"), ".")
  }
  lapply(columns, function(column) {
    if (inherits(column, "POSIXlt")) {
      column <- as.POSIXct(column)
    }
    column <- without_value_labels(column)
    if (!typeof(column) %in% c("logical", "integer", "double", "character")) {
      abort("`", arg, "` must be a plain column, not ", describe(column), ".")
    }
    if (!length(column) %in% n) {
      abort(
        "`",
        arg,
        "` has ",
        counted(length(column), "value"),
        ", but needs ",
        paste(big(unique(n)), collapse = " or "),
        "."
      )
    }
    column
  })
}

# A survey's column as its plain values. Those that it declares missing are so.
without_value_labels <- function(x) {
  if (!inherits(x, "haven_labelled")) {
    return(x)
  }
  values <- named(as.vector(unclass(x)), names(x))
  range <- attr(x, "na_range")
  declared <- values %in% attr(x, "na_values")
  replace(values, c(which(declared), which(values >= range[1L] & values <= range[2L])), NA)
}

check_complete <- function(column, arg) {
  if (anyNA(column)) {
    abort(
      "`",
      arg,
      "` is missing in row ",
      big(which(is.na(column))[1L]),
      ". Fill or drop that row."
    )
  }
}

# A stray space would make two sequences or groups of one.
check_ids <- function(column, arg, distinct = NULL) {
  if (is.character(column)) {
    check_no_twins(distinct, arg)
  } else if (is.factor(column) && length(cpp_padded(as.character(levels(column)))) > 0L) {
    check_no_twins(levels(droplevels(column)), arg)
  }
}

# Codes and values for one column, or for the combinations of several that occur.
index_columns <- function(columns, arg) {
  indexed <- lapply(columns, function(column) {
    found <- index_values(column)
    check_complete(found$codes, arg)
    check_ids(column, arg, found$values)
    found
  })
  if (length(indexed) == 1L) {
    return(indexed[[1L]])
  }
  codes <- Reduce(refine_codes, indexed[-1L], indexed[[1L]]$codes)
  leaders <- replace(integer(max(0L, codes)), codes, seq_along(codes))
  labels <- lapply(indexed, function(found) joinable_labels(found$values))
  joined <- join_with_slashes(labels, lapply(indexed, function(found) found$codes[leaders]))
  can_clash <- function(text) {
    is.character(text) && (anyDuplicated(text) > 0L || any(grepl("/", text, fixed = TRUE)))
  }
  list(
    codes = codes,
    values = if (any(vapply(labels, can_clash, NA))) make.unique(joined) else joined
  )
}
