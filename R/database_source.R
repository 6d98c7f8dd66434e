# A lazy table under the package's own column names, checked by one scan.

# The queries name these columns, and dbplyr translates these functions.
utils::globalVariables(c(
  "fm_back",
  "fm_closest",
  "fm_day",
  "fm_first",
  "fm_known",
  "fm_last",
  "fm_live",
  "fm_opens",
  "fm_period",
  "fm_state0",
  "fm_time1",
  "fm_time2",
  "fm_weights1",
  "fm_raw",
  "case_when",
  "COUNT",
  "if_else",
  "lag",
  "lead",
  "n",
  "row_number",
  "NULLIF",
  "julianday",
  "date_part",
  "unix_micros"
))

fetch <- function(query) {
  tryCatch(as.data.frame(dplyr::collect(query)), error = function(e) {
    if (inherits(e, "fastmarkov_error")) {
      stop(e)
    }
    abort(
      "The database could not do this: ",
      conditionMessage(e),
      "\nIt runs only what dbplyr translates: write `mm > 0`, not `wet_days(mm)`."
    )
  })
}

# The dbplyr expressions that an argument stands for: bare names, strings, calls, or c() of these.
database_columns <- function(quo, names, arg) {
  expr <- rlang::quo_get_expr(quo)
  if (rlang::is_call(expr, "c")) {
    parts <- lapply(as.list(expr)[-1L], function(part) {
      database_columns(rlang::as_quosure(part, rlang::quo_get_env(quo)), names, arg)
    })
    return(unlist(parts, recursive = FALSE, use.names = FALSE))
  }
  if (any(all.vars(expr) %in% names) || any(all.vars(expr) == ".data")) {
    if (is.symbol(expr)) {
      check_not_masked(quo, names, arg)
    }
    return(list(quo))
  }
  value <- eval_argument(quo, named(as.list(names), names), arg)
  if (!is.null(value) && !is.character(value)) {
    abort("In a database, `", arg, "` must name a column.")
  }
  pick_columns(named(lapply(names, as.symbol), names), value, arg)
}

# Returns the `table`, its `columns` by argument, a `sample` row, the `limits` of time as R holds
# them, any calendar `season`, and whether some state is missing (`padded`).
database_source <- function(x, given) {
  names <- as.character(dplyr::tbl_vars(x))
  args <- c("state", "id", "time", "weights", "by")
  chosen <- lapply(named(args, args), function(arg) database_columns(given[[arg]], names, arg))
  if (length(chosen$state) != 1L) {
    abort("A database table needs `state =`, one column.")
  }
  if (!length(chosen$time) %in% 1:2) {
    abort("A database table has no row order, so it needs `time =`: one or two columns.")
  }
  if (length(chosen$id) == 0L) {
    check_ungrouped(x)
  }
  if (length(chosen$weights) > 1L) {
    abort("`weights` takes at most 1 column.")
  }
  if (engine_of(x) == "sqlite") {
    x <- checked_for_sqlite(x, lapply(chosen, lapply, rlang::quo_squash), names)
  }
  select <- function(chosen) {
    columns <- Map(
      function(arg, exprs) paste0("fm_", arg, seq_along(exprs) - (arg == "state"), recycle0 = TRUE),
      names(chosen),
      chosen
    )
    exprs <- named(lapply(unlist(chosen, use.names = FALSE), with_real_division), unlist(columns))
    table <- tryCatch(dplyr::transmute(dplyr::ungroup(x), !!!exprs), error = function(e) {
      abort("dbplyr could not translate a column: ", conditionMessage(e))
    })
    list(
      table = table,
      columns = columns,
      sample = fetch(utils::head(dplyr::filter(table, !is.na(fm_state0)), 1L))
    )
  }
  source <- select(chosen)
  dated <- is_calendar(source$sample$fm_time1) || is.character(source$sample$fm_time1)
  kind <- season_word(given$season, names, dated)
  if (is.null(kind) && !rlang::quo_is_null(given$season)) {
    source <- select(c(chosen, list(season = database_columns(given$season, names, "season"))))
  }
  if (nrow(source$sample) == 0L) {
    abort("The table has no row with a state.")
  }
  # SQLite has no flags, so a comparison comes back as 0 or 1.
  if (is_comparison(chosen$state[[1L]])) {
    source$sample$fm_state0 <- TRUE
  }
  source$season <- kind
  source <- scan_source(mark_missing(source))
  if (!is.null(kind) && kind != "step") {
    check_dated(source$limits, kind, " (in SQLite, as ISO text)")
  }
  source
}

# Some engines round a quotient of integers down.
with_real_division <- function(expr) {
  if (rlang::is_quosure(expr)) {
    return(rlang::quo_set_expr(expr, with_real_division(rlang::quo_get_expr(expr))))
  }
  if (!is.call(expr) || !"/" %in% all.names(expr)) {
    return(expr)
  }
  expr <- as.call(lapply(expr, with_real_division))
  if (rlang::is_call(expr, "/")) {
    call("/", call("*", call("(", expr[[2L]]), 1), expr[[3L]])
  } else {
    expr
  }
}

is_comparison <- function(expr) {
  rlang::is_quosure(expr) &&
    rlang::is_call(
      rlang::quo_get_expr(expr),
      c(">", "<", ">=", "<=", "==", "!=", "%in%", "&", "|", "!")
    )
}

# Makes NULL whatever is missing in memory: NaN and empty text.
mark_missing <- function(source) {
  names <- unlist(source$columns[c("state", "id", "by", "season")], use.names = FALSE)
  exprs <- lapply(named(names, names), function(name) {
    sample <- source$sample[[name]]
    column <- as.symbol(name)
    if (is.logical(sample)) {
      rlang::expr(if_else(!!column, 1L, 0L))
    } else if (is.character(sample)) {
      rlang::expr(NULLIF(!!column, ""))
    } else if (is_plain_number(sample) && is.double(sample)) {
      without_nan(column, source$table)
    }
  })
  source$table <- dplyr::mutate(source$table, !!!Filter(Negate(is.null), exprs))
  source
}

scan_source <- function(source) {
  times <- source$columns$time
  raw <- lapply(times, as.symbol)
  numbers <- Map(time_as_number, raw, source$sample[times], list(source$table))
  names <- setdiff(unlist(source$columns), times)
  checked <- c(named(lapply(names, as.symbol), names), named(numbers, times))
  extreme <- function(f, expr) call(f, expr, na.rm = TRUE)
  fraction <- is_plain_number(source$sample$fm_state0) && is.double(source$sample$fm_state0)
  found <- fetch(dplyr::summarise(
    source$table,
    !!!c(
      list(
        rows = quote(n()),
        low = extreme("min", numbers[[1L]]),
        high = extreme("max", numbers[[1L]])
      ),
      list(earliest = extreme("min", raw[[1L]]), latest = extreme("max", raw[[1L]])),
      named(lapply(checked, function(expr) call("COUNT", expr)), paste0("n_", names(checked))),
      if (fraction) {
        list(
          fraction = quote(max(case_when(fm_state0 != floor(fm_state0) ~ fm_state0), na.rm = TRUE))
        )
      },
      if (length(source$columns$weights) > 0L) {
        list(light = extreme("min", quote(fm_weights1)), heavy = extreme("max", quote(fm_weights1)))
      }
    )
  ))
  absent <- as.double(found$rows) - vapply(found[paste0("n_", names(checked))], as.double, 0)
  source$padded <- absent[[1L]] > 0
  for (i in which(absent[-1L] > 0) + 1L) {
    abort(
      "`",
      gsub("^fm_|[0-9]$", "", names(checked)[i]),
      "` is missing or unreadable in ",
      counted(absent[[i]], "row"),
      ". Filter those out."
    )
  }
  if (fraction && !is.na(found$fraction)) {
    count_transitions(found$fraction)
  }
  if (!is.null(found$light)) {
    check_weights(c(found$light, found$heavy))
  }
  limits <- with_written_zone(c(found$earliest, found$latest), source$table)
  source$table <- dplyr::mutate(
    source$table,
    !!!named(numbers, times)[!mapply(identical, numbers, raw)]
  )
  read_database_time(source, limits, as.double(c(found$low, found$high)))
}

add_sessions <- function(source, max_gap) {
  table <- dplyr::mutate(in_sequence(source, "fm_time1"), fm_back = lag(fm_time1))
  source$table <- dplyr::ungroup(dplyr::mutate(
    table,
    fm_session = cumsum(case_when(fm_time1 - fm_back > !!max_gap ~ 1L, TRUE ~ 0L))
  ))
  source$columns$id <- c(source$columns$id, "fm_session")
  source
}

# The table set up for windows over each sequence.
in_sequence <- function(source, first, table = source$table) {
  table <- dplyr::group_by(table, !!!lapply(source$columns$id, as.symbol))
  dbplyr::window_order(table, !!!lapply(c(first, source$columns$time[-1L]), as.symbol))
}

sampled_spacing <- function(source) {
  table <- source$table
  ids <- setdiff(source$columns$id, "fm_session")
  if (length(ids) > 0L) {
    table <- dplyr::semi_join(table, utils::head(dplyr::select(table, !!!ids), 1L), by = ids)
  }
  times <- fetch(utils::head(
    dplyr::arrange(dplyr::select(table, "fm_time1"), fm_time1),
    1000L
  ))$fm_time1
  spacings <- diff(as.double(times))
  if (any(spacings > 0)) min(spacings[spacings > 0]) else 1
}
