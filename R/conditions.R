# Parts are pasted, never interpolated, so that users' labels stay text.
abort <- function(...) {
  stop(errorCondition(paste0(...), class = "fastmarkov_error"))
}

inform <- function(...) {
  note <- simpleMessage(paste0(..., "\n"))
  class(note) <- c("fastmarkov_message", class(note))
  message(note)
}

quoted <- function(labels, most = 5L) {
  shown <- encodeString(shorten(utils::head(as.character(labels), most), 60L), quote = "\"")
  more <- length(labels) - length(shown)
  paste0(paste(shown, collapse = ", "), if (more > 0L) paste0(" and ", big(more), " more"))
}

shorten <- function(text, width) {
  long <- which(nchar(text, allowNA = TRUE) > width)
  text[long] <- paste0(substr(text[long], 1L, width - 3L), "...")
  text
}

big <- function(n) {
  if (!isTRUE(all(n == floor(n) & abs(n) < 1e15))) {
    return(format(n, big.mark = ",", scientific = 15L, trim = TRUE))
  }
  # The same, several times faster.
  text <- sprintf("%.0f", n)
  if (all(n < 1000)) text else gsub("(?<=\\d)(?=(\\d{3})+$)", ",", text, perl = TRUE)
}

counted <- function(n, noun, plural = paste0(noun, "s")) {
  paste(big(n), if (n == 1) noun else plural)
}

describe <- function(x) {
  paste0("<", if (is.matrix(x) && !is.object(x)) paste0(mode(x), " "), class(x)[1L], ">")
}

# C++ calls these two once a job has run for two seconds. A negative fraction is unknown.
show_progress <- function(bar, fraction) {
  if (!rlang::is_interactive()) {
    return(NULL)
  }
  if (is.null(bar)) {
    bar <- cli::cli_progress_bar(
      "fastmarkov",
      total = if (fraction < 0) NA else 1000,
      .auto_close = FALSE,
      auto_terminate = FALSE,
      current = FALSE
    )
  }
  cli::cli_progress_update(set = max(0, 1000 * fraction), id = bar, force = TRUE)
  bar
}

close_progress <- function(bar) {
  if (!is.null(bar)) cli::cli_progress_done(id = bar)
}

# lapply() for loops in R that may be long.
lapply_with_progress <- function(x, f) {
  started <- proc.time()[[3L]]
  bar <- NULL
  on.exit(close_progress(bar))
  lapply(seq_along(x), function(i) {
    if (i %% 8L == 0L && proc.time()[[3L]] - started > 2) {
      bar <<- show_progress(bar, i / length(x))
    }
    f(x[[i]])
  })
}
