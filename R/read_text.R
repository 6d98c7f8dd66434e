# Strings, split into sequences.

view_of_text <- function(x, states, split) {
  x <- as_strings(x)
  check_split(x, split, states)
  if (split == "" && cpp_is_ascii(x)) {
    label <- labeller(states, function(bytes) {
      letters <- intToUtf8(bytes, multiple = TRUE)
      if (is.null(states)) {
        report_masked_bases(letters)
      }
      letters
    })
    if (length(x) != 1L || is.na(x)) {
      return(c(cpp_encode(x, x, -2L, FALSE, label), list(id = names(x))))
    }
    return(list(
      codes = x,
      ends = as.double(nchar(x, "bytes")),
      bytes = TRUE,
      label = label,
      id = names(x)
    ))
  }
  bare <- trimws(split)
  label <- labeller(states, if (split == "") identity else trimws)
  view <- cpp_split_text(as_labels(x, "x"), as_labels(split, "split"), bare == "", label)
  view$id <- names(x)
  stuck <- if (bare != split && bare != "" && is.null(states)) grep(bare, view$states, fixed = TRUE)
  if (length(stuck) > 0L) {
    abort(
      "The piece ",
      quoted(view$states[stuck[1L]]),
      " still holds ",
      quoted(bare),
      ". Give `split = ",
      quoted(bare),
      "`, or `states =` if it is one state."
    )
  }
  view
}

as_strings <- function(x) {
  if (is.factor(x)) {
    x <- as.character(x)
  }
  if (is.list(x) && !is.data.frame(x) && all(vapply(x, is_one_text, NA))) {
    x <- named(as.character(unlist(x)), names(x))
  }
  if (!is.character(x) || length(dim(x)) > 1L) {
    abort("`split` needs a character vector, not ", describe(x), ".")
  }
  x
}

is_one_text <- function(x) {
  is.character(x) && length(x) == 1L
}

check_split <- function(x, split, states) {
  is_pattern <- grepl(
    "^(\\\\[sW]|\\[([^A-Za-z]+|[[^].+|.*\\\\.*)\\])[+*]?$",
    split,
    useBytes = TRUE
  )
  if (is_pattern && !any(grepl(split, x, fixed = TRUE, useBytes = TRUE))) {
    abort("`split` is plain text, not a pattern. For words, give \" \"; or use `strsplit()`.")
  }
  if (split == "" && is.null(states) && isTRUE(startsWith(x[1L], ">"))) {
    top <- paste(utils::head(x, 2L), collapse = "\n")
    if (
      grepl(
        "^>.*\n([A-Z]{3}|[ACGTUNacgtun]{3})[A-Za-z*-]*\r?(\n|$)",
        top,
        perl = TRUE,
        useBytes = TRUE
      )
    ) {
      abort(
        "`x` looks like the lines of a FASTA file. Read it with `seqinr::read.fasta()`, or give ",
        "`states =` if the headers are text to count."
      )
    }
  }
}

# Genomes mark their repeats by lower case.
report_masked_bases <- function(letters) {
  bases <- c("A", "C", "G", "T")
  is_dna <- all(bases %in% letters) && all(toupper(letters) %in% c(bases, "N", "-", NA))
  if (is_dna && any(tolower(bases) %in% letters)) {
    inform("Bases in lower case are states of their own. To merge them, use `toupper()`.")
  }
}
