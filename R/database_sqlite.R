# SQLite has no dates and does not enforce its types, so it would misread some tables in silence.

# `chosen` holds the expressions for each argument.
checked_for_sqlite <- function(table, chosen, names) {
  casts <- c("as.Date", "as.POSIXct", "as_date", "as_datetime")
  if (any(unlist(lapply(unlist(chosen), all.names)) %in% casts)) {
    abort("SQLite would cast a date to its year. Use the ISO text itself.")
  }
  used <- function(args) intersect(names, unlist(lapply(unlist(chosen[args]), named_in)))
  without_stray_text(table, used(names(chosen)), strict = used(names(chosen) != "id"))
}

named_in <- function(expr) {
  if (rlang::is_call(expr, "[[")) {
    as.character(expr[[3L]])
  } else if (is.call(expr)) {
    unlist(lapply(as.list(expr)[-1L], named_in))
  } else {
    all.vars(expr)
  }
}

# SQLite lets text into a column of numbers, as from a file's blanks, and ranks it above them all.
# Other text is an error in the `strict` columns.
without_stray_text <- function(table, columns, strict) {
  mixed <- function(table, columns) {
    counts <- lapply(lapply(columns, as.symbol), function(column) {
      texts <- rlang::expr(COUNT(case_when(typeof(!!column) == "text" ~ 1L)))
      rlang::expr(!!texts > 0L & !!texts < COUNT(!!column))
    })
    names(counts) <- paste0("fm_mixed", seq_along(counts))
    columns[unlist(fetch(dplyr::summarise(dplyr::ungroup(table), !!!counts))) == 1]
  }
  columns <- if (length(columns) > 0L) mixed(table, columns)
  if (length(columns) == 0L) {
    return(table)
  }
  cleaned <- lapply(named(columns, columns), function(name) {
    rlang::expr(NULLIF(NULLIF(!!as.symbol(name), ""), "NA"))
  })
  table <- dplyr::mutate(table, !!!cleaned)
  columns <- intersect(mixed(table, columns), strict)
  if (length(columns) > 0L) {
    abort(
      "The column ",
      quoted(columns[1L]),
      " holds both numbers and text. Recode or filter it first."
    )
  }
  table
}
