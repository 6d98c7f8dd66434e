# Timing, peak memory and reporting for the benchmark scripts.

# The best time of a few runs. A quick function is run many times in each.
seconds <- function(f, runs = 5L) {
  time <- function(repeats) {
    started <- Sys.time()
    for (i in seq_len(repeats)) {
      f()
    }
    as.double(Sys.time() - started, units = "secs") / repeats
  }
  times <- time(1L)
  repeats <- max(1, min(200, floor(0.02 / times)))
  while (length(times) <= runs && sum(times) < 8) {
    if (repeats == 1) {
      gc()
    }
    times <- c(times, time(repeats))
  }
  min(times)
}

# Freed memory that the allocator keeps would hide the next call's use of it.
release_memory <- if (file.exists("/proc/self/clear_refs")) {
  Rcpp::cppFunction("void release() { malloc_trim(0); }", includes = "#include <malloc.h>")
}

# The rise in resident memory during one call, in MB. Linux only.
peak_mb <- function(f) {
  if (is.null(release_memory)) {
    return(NA)
  }
  high_water <- function() {
    as.double(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  release_memory()
  writeLines("5", "/proc/self/clear_refs")
  before <- high_water()
  f()
  high_water() - before
}

# Runs a function of bench/peers.py on arrays, which are passed as files. NULL without Python.
python_peer <- function(name, ...) {
  python <- Sys.getenv("FASTMARKOV_PYTHON")
  if (!nzchar(python)) {
    return(NULL)
  }
  files <- vapply(
    list(...),
    function(x) {
      file <- tempfile(fileext = if (is.integer(x)) ".i32" else ".f64")
      writeBin(as.vector(x), file)
      file
    },
    ""
  )
  on.exit(unlink(files))
  as.double(system2(python, c("bench/peers.py", name, files), stdout = TRUE))
}

# Prints a table row for each peer: a function, or seconds from `python_peer()`. `targets` holds the
# ratios to reach, in the same order.
compare <- function(work, ours, peers, targets = 2, best_only = FALSE) {
  our_memory <- peak_mb(ours)
  our_time <- seconds(ours, 6L)
  targets <- rep_len(targets, length(peers))[lengths(peers) > 0L]
  results <- vapply(
    peers[lengths(peers) > 0L],
    function(peer) {
      if (!is.function(peer)) {
        return(c(peer, NA))
      }
      time <- NULL
      memory <- peak_mb(function() time <<- system.time(peer(), FALSE)[[3L]])
      c(if (time > 3) time else seconds(peer, 3L), memory)
    },
    c(0, 0)
  )
  for (i in if (best_only) which.min(results[1L, ]) else seq_along(targets)) {
    ratio <- results[1L, i] / our_time
    cat(sprintf(
      "| %s | %.3g | %.0f | %s | %.3g | %s | %.1f | %s |\n",
      work,
      our_time,
      our_memory,
      colnames(results)[i],
      results[1L, i],
      sub("NA", "", sprintf("%.0f", results[2L, i])),
      ratio,
      paste0(targets[i], if (ratio < targets[i]) ", missed")
    ))
  }
}

markovchain_peer <- function(f) {
  if (requireNamespace("markovchain", quietly = TRUE)) f
}

random_stochastic <- function(k) {
  p <- matrix(stats::runif(k^2), k)
  p / rowSums(p)
}

random_sparse <- function(n, degree = 10) {
  w <- Matrix::sparseMatrix(
    rep(seq_len(n), degree),
    c(2:n, 1, sample(n, (degree - 1) * n, TRUE)),
    x = stats::runif(degree * n),
    dims = c(n, n)
  )
  w / Matrix::rowSums(w)
}
