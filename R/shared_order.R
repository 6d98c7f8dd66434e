# One order for labels that come from several parts.

# The `labels` of several parts, given as met, in an order that keeps that of `each` if it can.
in_shared_order <- function(labels, each, as_text = TRUE) {
  if (identical(labels, each[[1L]])) {
    return(labels)
  }
  places <- match(unlist(each, use.names = FALSE), labels)
  labels[shared_order(labels, places, lengths(each), as_text)]
}

# That order: of a part that has them all, or sorted as numbers or `as_text` if every part is, or
# else as met. `places` has the parts' labels in turn, `sizes` at a time.
shared_order <- function(labels, places, sizes, as_text = TRUE) {
  ends <- cumsum(sizes)
  longest <- which.max(sizes)
  own <- places[ends[longest] - sizes[longest] + seq_len(sizes[longest])]
  own <- unique(own[!is.na(own)])
  if (length(own) == length(labels)) {
    return(own)
  }
  text <- as_labels(labels, "x")
  check_written_alike(text)
  keys <- list(suppressWarnings(as.double(text)), text)[c(TRUE, as_text)]
  for (key in Filter(Negate(anyNA), keys)) {
    sorted <- order(key, method = "radix")
    ranks <- order(sorted)[places]
    falls <- ranks[-1L] < ranks[-length(ranks)]
    falls[ends] <- FALSE
    if (!any(falls, na.rm = TRUE)) {
      return(sorted)
    }
  }
  seq_along(labels)
}

# R writes the number 100000 as "1e+05" in a table's names and a factor's levels.
check_written_alike <- function(labels) {
  short <- grep("^[1-9][.0-9]*e[+][0-9]+$", labels[grepl("e+", labels, fixed = TRUE)], value = TRUE)
  twin <- short[as_labels(suppressWarnings(as.double(short)), "x") %in% labels]
  if (length(twin) > 0L) {
    abort(
      "The state ",
      quoted(twin[1L]),
      " is written in full elsewhere. Use `as.integer()` first."
    )
  }
}
