# Calls a base function of a square matrix that spends its time in LAPACK, which cannot be
# interrupted. So a call of over a second or so is made in another R process, which can be stopped.
run_lapack <- function(f, x, ...) {
  if (
    nrow(x) <= (if (cpp_has_fast_blas()) 1200L else 500L) ||
      !requireNamespace("callr", quietly = TRUE)
  ) {
    return(f(x, ...))
  }
  job <- callr::r_bg(
    function(f, arguments) do.call(f, arguments),
    list(f, list(x, ...)),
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
  tryCatch(job$get_result(), error = function(e) abort("LAPACK failed: ", conditionMessage(e)))
}
