# The rows and columns of a matrix that a printed object shows.
corner_size <- c(12L, 10L)

# `rows` holds the first rows of a matrix with `total` of them.
print_corner <- function(rows, row_labels, states, total, unknown = integer()) {
  check_intact(is_within(rows$start, 0, length(rows$to)))
  labels <- encodeString(shorten(utils::head(states, corner_size[2L]), 14L))
  row_labels <- encodeString(shorten(row_labels, 24L))
  if (length(labels) == 0L || length(row_labels) == 0L) {
    return(invisible())
  }
  dense <- cpp_rows_to_dense(keep_entries(rows, rows$to < length(labels)), length(labels))
  text <- formatC(
    dense,
    digits = if (all(dense == round(dense))) 15L else 4L,
    format = "g",
    width = 1L
  )
  text[unknown, ] <- "NA"
  dimnames(text) <- list(row_labels, labels)
  widths <- pmax(nchar(labels, "width"), apply(nchar(text), 2L, max)) + 1L
  shown <- max(1L, sum(cumsum(widths) + max(nchar(row_labels, "width")) < getOption("width")))
  print(text[, seq_len(shown), drop = FALSE], quote = FALSE, right = TRUE)
  if (total > nrow(text) || length(states) > shown) {
    cat(
      "(",
      nrow(text),
      " of ",
      counted(total, "row"),
      ", ",
      shown,
      " of ",
      counted(length(states), "column"),
      ")\n",
      sep = ""
    )
  }
}

new_summary <- function(text, table) {
  structure(list(text = text, table = table), class = "fastmarkov_summary")
}

#' @export
as.data.frame.fastmarkov_summary <- function(x, ...) {
  as.data.frame(x$table)
}

#' @export
print.fastmarkov_summary <- function(x, ...) {
  writeLines(strwrap(x$text))
  if (NROW(x$table) > 0L) {
    shown <- utils::head(x$table, corner_size[1L])
    shown[[1L]] <- shorten(shown[[1L]], 30L)
    print(shown, digits = 4L, row.names = FALSE)
    if (nrow(x$table) > nrow(shown)) {
      cat("and", big(nrow(x$table) - nrow(shown)), "more in `$table`\n")
    }
  }
  invisible(x)
}
