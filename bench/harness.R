# Timing, peak memory and reporting for the benchmark scripts.

# The best time of a few runs, or of fewer once they take `budget` seconds. A quick function is run
# many times in each.
seconds <- function(f, runs = 5L, budget = 8) {
  time <- function(repeats) {
    started <- Sys.time()
    for (i in seq_len(repeats)) {
      f()
    }
    as.double(Sys.time() - started, units = "secs") / repeats
  }
  times <- time(1L)
  repeats <- max(1, min(200, floor(0.02 / times)))
  while (length(times) <= runs && sum(times) < budget) {
    if (times[1L] > 0.1) {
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

# Seconds for a Python expression on named arrays, by bench/peers.py. NULL without Python.
python_seconds <- function(code, arrays) {
  python <- Sys.getenv("FASTMARKOV_PYTHON")
  if (!nzchar(python)) {
    return(NULL)
  }
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  save_array <- function(x, name) {
    writeBin(as.vector(x), file.path(folder, paste0(name, if (is.integer(x)) ".i32" else ".f64")))
  }
  for (name in names(arrays)) {
    x <- arrays[[name]]
    if (isS4(x)) {
      Map(save_array, list(x@x, x@i, x@p), paste0(name, c(".data", ".indices", ".indptr")))
    } else {
      save_array(x, paste0(name, if (is.matrix(x)) ".square"))
    }
  }
  as.double(system2(python, shQuote(c("bench/peers.py", code, folder)), stdout = TRUE))
}

# SciPy's sparse LU of the matrix `a`, with the ordering that is fastest on grids.
best_splu <- function(a) {
  paste0("linalg.splu(", a, ", 'MMD_AT_PLUS_A', 0, options={'SymmetricMode': True})")
}

# Prints a table row for each peer: a function, or seconds from `python_seconds()`. `targets` holds
# the ratios to reach, in the same order.
compare <- function(work, ours, peers, targets = 2) {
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
  for (i in seq_along(targets)) {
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
