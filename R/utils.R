`%||%` <- function(x, y) {
  if (is.null(x)) y else x
}

# data.frame() without its checks, which cost more than most calls on small chains.
new_data_frame <- function(columns) {
  if (any(lengths(columns) == 0L)) {
    columns <- columns[!vapply(columns, is.null, NA)]
  }
  attributes(columns) <- list(
    names = names(columns),
    class = "data.frame",
    row.names = .set_row_names(length(columns[[1L]]))
  )
  columns
}

# Stacks data frames, with a first column `key` that holds their names.
stack_frames <- function(frames, key) {
  columns <- lapply(names(frames[[1L]]), function(name) {
    do.call(c, unname(lapply(frames, .subset2, name)))
  })
  labels <- rep(names(frames), vapply(frames, nrow, 0L))
  new_data_frame(named(c(list(labels), columns), c(key, names(frames[[1L]]))))
}

# new() without its checks, for slots that are known to be valid.
new_s4 <- function(class, package, slots) {
  object <- methods::new(methods::getClass(class, where = asNamespace(package)))
  for (name in names(slots)) {
    methods::slot(object, name, check = FALSE) <- slots[[name]]
  }
  object
}

# One field of each of several lists, end to end.
gather_field <- function(parts, name) {
  unlist(lapply(parts, .subset2, name), use.names = FALSE)
}

# Copies of the lists `parts`, with each field in `...` taken from a list. All are recycled.
with_fields <- function(parts, ...) {
  values <- list(...)
  cpp_with_fields(parts, values, max(length(parts), lengths(values)))
}

named <- function(x, labels) {
  names(x) <- labels
  x
}

new_factor <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

# Exact if `size` is a power of two, and far quicker than `%%`.
modulo <- function(x, size) {
  x - floor(x / size) * size
}

# Differences from the previous element, with 0 before the first.
increments <- function(x) {
  cpp_increments(x)
}

# The total of `value` for each `group` from 1 to `n`.
sum_by <- function(value, group, n) {
  cpp_sum_by(as.double(value), as.integer(group), n)
}

with_error_bound <- function(x, bound) {
  if (bound > 0) {
    attr(x, "error_bound") <- bound
  }
  x
}

# Runs `code` from `seed`, if one is given, and leaves R's random stream as it was.
with_seed <- function(seed, code) {
  if (is.null(seed)) {
    return(code)
  }
  seed <- check_whole(seed, "seed", -.Machine$integer.max, .Machine$integer.max)
  home <- globalenv()
  saved <- home[[".Random.seed"]]
  set.seed(seed)
  on.exit(if (is.null(saved)) rm(".Random.seed", envir = home) else home[[".Random.seed"]] <- saved)
  code
}
