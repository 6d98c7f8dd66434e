# Timing, peak memory and reporting for the benchmark scripts.

seconds <- function(f, runs = 5L) {
  times <- numeric()
  while (length(times) < runs && sum(times) < 8) {
    gc()
    started <- Sys.time()
    f()
    times <- c(times, as.double(Sys.time() - started, units = "secs"))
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
compare <- function(work, ours, peers, targets = 2) {
  our_memory <- peak_mb(ours)
  our_time <- seconds(ours, 7L)
  targets <- rep_len(targets, length(peers))
  for (i in which(lengths(peers) > 0L)) {
    peer <- peers[[i]]
    time <- NULL
    memory <- if (is.function(peer)) peak_mb(function() time <<- system.time(peer(), FALSE)[[3L]])
    time <- if (!is.function(peer)) {
      peer
    } else if (time > 3) {
      time
    } else {
      seconds(peer, 3L)
    }
    cat(sprintf(
      "| %s | %.3g | %.0f | %s | %.3g | %s | %.1f | %s |\n",
      work,
      our_time,
      our_memory,
      names(peers)[i],
      time,
      if (is.null(memory)) "" else round(memory),
      time / our_time,
      paste0(targets[i], if (time / our_time < targets[i]) ", missed")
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
