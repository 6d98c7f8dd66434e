# LAPACK and GMP cannot be interrupted. So a `long` call, of over a second or so, is made in another
# R process, which can be stopped.
interruptibly <- function(long, f, ...) {
  if (!long || !requireNamespace("callr", quietly = TRUE)) {
    return(f(...))
  }
  job <- callr::r_bg(
    function(f, arguments) do.call(f, arguments),
    list(f, list(...)),
    stdout = NULL,
    stderr = NULL,
    user_profile = FALSE
  )
  bar <- NULL
  on.exit({
    job$kill()
    close_progress(bar)
  })
  job$wait(2000)
  while (job$is_alive()) {
    bar <- show_progress(bar, -1)
    job$wait(200)
  }
  tryCatch(job$get_result(), error = function(e) {
    abort("The solver's process failed: ", conditionMessage(e))
  })
}

# For a base function of the square matrix `x`.
run_lapack <- function(f, x, ...) {
  interruptibly(nrow(x) > 500L && (nrow(x) > 1200L || !cpp_has_fast_blas()), f, x, ...)
}
