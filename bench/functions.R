# Rscript bench/functions.R [pattern], from the package's root, with the package installed.
# Times every exported function and method at three sizes, each beside its best alternative, and
# prints a table. `pattern` keeps the rows whose input and call match it.
library(fastmarkov)
source("bench/harness.R")
data.table::setDTthreads(2)
pattern <- c(commandArgs(TRUE), "")[1L]

# An alternative is R code, or Python code in a string or in `.()`. It is named by its tool. `floor`
# is work that the call cannot do without, on the libraries that the package stands on.
case <- function(ours, ..., floor = NULL) {
  others <- do.call(bquote, list(substitute(list(...)), parent.frame()))
  list(ours = substitute(ours), others = as.list(others)[-1L], floor = substitute(floor))
}

# The least that any method costs.
dispatch <- function(x) UseMethod("dispatch")
dispatch.default <- function(x) x

bare_graph <- function(k, pairs) igraph::add_edges(igraph::make_empty_graph(k), pairs)

two_labels <- function(cells) list(rep_len(letters, length(cells)), rep_len(letters, length(cells)))

as_job <- function(call, data) {
  force(call)
  function() eval(call, data)
}

# Seconds for each alternative that is installed.
time_others <- function(others, data) {
  vapply(
    names(others),
    function(tool) {
      if (is.character(others[[tool]])) {
        c(python_seconds(others[[tool]], data$python), NA)[1L]
      } else if (tool == "markovchain" && !requireNamespace(tool, quietly = TRUE)) {
        NA
      } else {
        seconds(as_job(others[[tool]], data), 3L, budget = 0.6)
      }
    },
    0
  )
}

# The methods that a call reaches, for the check that none is left out.
reached <- function(call, data) {
  verb <- all.names(call[[1L]])
  verb <- verb[length(verb)]
  generic <- switch(verb, plot = "autoplot", "+" = , "==" = "Ops", "%in%" = "mtfrm")
  classes <- if (length(call) > 1L) class(eval(call[[2L]], data))
  c(verb, outer(c(verb, generic), classes, paste, sep = "."))
}
covered <- character()
results <- NULL

# Times `cases` on `input(size)` for a tiny, a usual and a ten times larger size.
time_cases <- function(label, sizes, input, cases) {
  calls <- vapply(cases, function(case) deparse1(case$ours), "")
  wanted <- grepl(pattern, paste(label, calls))
  cases <- cases[wanted]
  cells <- matrix("", length(cases), 0L)
  for (size in seq_along(sizes)[any(wanted)]) {
    set.seed(size)
    data <- input(sizes[[size]])
    sink(nullfile())
    texts <- lapply(seq_along(cases), function(i) {
      ours <- seconds(as_job(cases[[i]]$ours, data), 5L, budget = 0.8)
      if (size == 1L) {
        covered <<- c(covered, reached(cases[[i]]$ours, data))
        return(milliseconds(ours))
      }
      others <- time_others(cases[[i]]$others, data)
      # One that is far behind is not tried on the larger input.
      cases[[i]]$others <<- cases[[i]]$others[which(others <= 3 * min(others, Inf, na.rm = TRUE))]
      best <- which.min(others)[1L]
      ratio <- others[best] / ours
      floor <- if (isTRUE(ratio < 2)) cases[[i]]$floor
      limit <- if (is.null(floor)) NA else others[best] / seconds(as_job(floor, data), 3L, 0.6)
      results <<- rbind(results, data.frame(size, ours, ratio, limit))
      c(milliseconds(ours), ratio_text(ratio, names(others)[best], limit))
    })
    sink()
    cells <- cbind(cells, do.call(rbind, texts))
  }
  shown <- paste0("`", calls[wanted], "`", recycle0 = TRUE)
  for (i in seq_along(cases)) {
    cat("|", paste(c(label, shown[i], cells[i, ]), collapse = " | "), "|\n")
  }
}

ratio_text <- function(ratio, tool, limit) {
  if (is.na(ratio)) {
    return("none")
  }
  mark <- if (ratio < 2) "**" else ""
  paste0(
    mark,
    signif(ratio, 2L),
    mark,
    " ",
    tool,
    if (!is.na(limit)) paste0(" (", signif(limit, 2L), ")")
  )
}

milliseconds <- function(time) format(signif(1000 * time, 2L), scientific = FALSE)

loading <- shQuote("cat(system.time(library(fastmarkov))[[3]])")
cat(
  "# Every function and method\n\n",
  "The output of `Rscript bench/functions.R`. [README.md](README.md) explains it.\n\n",
  R.version.string,
  " on ",
  basename(extSoftVersion()[["BLAS"]]),
  ", with markovchain ",
  tryCatch(format(utils::packageVersion("markovchain")), error = function(e) "absent"),
  ". `library(fastmarkov)` takes ",
  system2("Rscript", c("-e", loading), stdout = TRUE),
  " s.\n\n",
  "| Input | Call | Tiny, ms | Usual, ms | Ratio | Ten times, ms | Ratio |\n",
  "| --- | --- | --- | --- | --- | --- | --- |\n",
  sep = ""
)
grDevices::png(tempfile())
for (file in list.files("bench/cases", full.names = TRUE)) {
  suppressMessages(source(file, local = new.env()))
}

missed <- results$ratio < 2
unreachable <- missed & (results$limit < 2) %in% TRUE
near <- missed & !unreachable & (results$ratio > results$limit / 2) %in% TRUE
rest <- missed & !unreachable & !near
kinds <- cbind(
  "Ratio of 2 or more" = !missed,
  "Missed: the ceiling is under 2" = unreachable,
  "Missed: over half of the time is the floor" = near,
  "Missed otherwise, in under 1 ms" = rest & results$ours < 0.001,
  "Missed otherwise, in longer" = rest & results$ours >= 0.001
)
totals <- rowsum(kinds + 0, results$size, na.rm = TRUE)
cat("\n| Calls | Usual | Ten times |\n| --- | --- | --- |\n")
cat(paste("|", colnames(totals), "|", totals[1L, ], "|", totals[2L, ], "|\n"), sep = "")

methods <- getNamespaceInfo("fastmarkov", "S3methods")
exported <- c(getNamespaceExports("fastmarkov"), paste0(methods[, 1L], ".", methods[, 2L]))
refusals <- c(
  paste0(c("predict", "simulate", "augment"), ".markov_set"),
  paste0(c("predict", "augment"), ".rain_generator"),
  paste0(c("[<-", "[[<-", "Summary", "as.double", "as.integer"), ".state_sequences"),
  paste0(c("rbind", "cbind"), ".state_sequences"),
  paste0("Ops.markov_", c("chain", "set", "schedule")),
  outer(c("Math.", "Summary.", "[<-.", "t."), c("markov_chain", "transition_counts"), paste0),
  outer(c("as.matrix.", "Math."), c("markov_set", "markov_schedule"), paste0)
)
# Only vctrs calls these, and their work is that of as.list().
hooks <- paste0(c("vec_proxy", "vec_restore"), ".state_sequences")
untimed <- setdiff(exported, c(covered, refusals, hooks))
if (pattern == "" && length(untimed) > 0L) {
  stop("Not timed: ", toString(untimed))
}
