# The counting pass: one window over each sequence, and a group for each pattern of recent states.

# How a row stands to the one before it.
links <- c(step = 0L, gap = 1L, none = 2L, tie = 3L)

counting_query <- function(source, wanted, step, merge) {
  table <- add_periods(source, step)
  if (merge) {
    table <- merge_repeats(source, table)
  }
  if (identical(source$season, "step")) {
    table <- add_step_numbers(source, table, step)
  }
  table <- in_sequence(source, "fm_period", table)
  if (source$padded) {
    table <- mark_padding(table)
  }
  depth <- key_depth(wanted$order)
  reach <- seq_len(depth + wanted$lag - 1)
  back <- function(name, i) if (i == 0L) as.symbol(name) else as.symbol(paste0(name, "_", i))
  tied_by <- if (!merge && identical(step, "any")) source$columns$time[-1L]
  lags <- function(name, steps) {
    named(lapply(steps, function(i) call("lag", as.symbol(name), i)), paste0(name, "_", steps))
  }
  table <- dplyr::ungroup(dplyr::mutate(
    table,
    !!!c(
      lags("fm_state0", reach),
      lags("fm_period", reach),
      if (source$padded) lags("fm_live", reach),
      if (length(tied_by) > 0L) lags(tied_by, 1L),
      if (is_calendar_step(step)) lags("fm_time1", 1L),
      fm_next = if (source$padded) quote(lead(fm_live)) else quote(lead(fm_period))
    )
  ))
  spacing <- function(i) {
    link_expr(back("fm_period", i), back("fm_period", i - 1L), step, if (i == 1L) tied_by)
  }
  link <- function(i) {
    if (source$padded) {
      rlang::expr(case_when(!!back("fm_live", i) == 0L ~ !!links[["none"]], TRUE ~ !!spacing(i)))
    } else {
      spacing(i)
    }
  }
  kept <- union(seq_len(max(1L, depth - 1L)), wanted$lag - 1 + seq_len(depth))
  between <- lapply(seq_len(wanted$lag - 1), function(i) {
    rlang::expr(!!link(i) != 0L | is.na(!!back("fm_state0", i)))
  })
  keys <- c(
    named(lapply(kept, back, name = "fm_state0"), paste0("fm_state", kept)),
    named(lapply(kept, link), paste0("fm_link", kept))[source$padded | kept > 1L],
    fm_spacing = spacing(1L),
    fm_closes = if (source$padded) {
      rlang::expr(case_when(!!quote(fm_next) == 1L ~ 0L, TRUE ~ 1L))
    } else {
      quote(if_else(is.na(fm_next), 1L, 0L))
    },
    if (length(between) > 0L) {
      list(
        fm_through = rlang::expr(case_when(
          !!!lapply(between, function(broken) rlang::expr(!!broken ~ 0L)),
          TRUE ~ 1L
        ))
      )
    }
  )
  elapsed <- if (is_calendar_step(step)) {
    quote(fm_time1 - fm_time1_1)
  } else {
    quote(fm_period - fm_period_1)
  }
  table <- dplyr::mutate(table, !!!keys, fm_elapsed = !!elapsed)
  groups <- c(
    "fm_state0",
    names(keys),
    source$columns$by,
    source$columns$season,
    if (!is.null(source$season)) "fm_calendar"
  )
  dplyr::summarise(
    dplyr::group_by(table, !!!lapply(groups, as.symbol)),
    !!!c(
      fm_rows = quote(n()),
      fm_closest = quote(min(NULLIF(abs(fm_elapsed), 0L), na.rm = TRUE)),
      fm_total = if (length(source$columns$weights) > 0L) quote(sum(fm_weights1 * 1, na.rm = TRUE))
    ),
    .groups = "drop"
  )
}

link_expr <- function(earlier, later, step, tied_by) {
  tie <- rlang::expr(!!later == !!earlier)
  if (length(tied_by) > 0L) {
    tie <- rlang::expr(!!tie & !!as.symbol(tied_by) == !!as.symbol(paste0(tied_by, "_1")))
  }
  error <- rlang::expr(abs(!!later - !!earlier - !!step))
  # The same allowance for rounding as is_one_step() in src/core/spacing.h.
  one_step <- if (identical(step, "any")) {
    rlang::expr(!is.na(!!earlier))
  } else if (is.character(step)) {
    rlang::expr(!!later - !!earlier == !!as.integer(step_size(step)))
  } else if (step == round(step)) {
    rlang::expr(
      !!later - !!earlier == !!(if (step < 2^31) as.integer(step) else step) |
        !!error <= !!(1e-9 * step)
    )
  } else {
    rlang::expr(
      !!error <= !!(1e-9 * step) |
        (!!error <= !!(4 * .Machine$double.eps) * abs(!!later) & !!error <= !!(0.01 * step))
    )
  }
  tests <- list(none = rlang::expr(is.na(!!earlier)), tie = tie, step = one_step, gap = TRUE)
  rlang::call2(
    "case_when",
    !!!unname(Map(function(test, link) call("~", test, link), tests, links[names(tests)]))
  )
}

# Adds `fm_period`, in which rows one step apart differ by one step, and any `fm_calendar` season.
add_periods <- function(source, step) {
  seasonal <- !is.null(source$season) && source$season != "step"
  table <- source$table
  if (seasonal || is_calendar_step(step)) {
    table <- add_calendar(
      table,
      source$limits,
      seasonal || step_unit(step) %in% c("month", "quarter", "year")
    )
  }
  if (identical(step_unit(step), "weekday") && !is.null(weekend <- find_weekend(source))) {
    abort_weekend(weekend)
  }
  table <- dplyr::mutate(
    table,
    fm_period = !!(if (is_calendar_step(step)) period_expr(step_unit(step)) else quote(fm_time1))
  )
  if (!seasonal) {
    return(table)
  }
  day <- if (source$season == "smooth") {
    rlang::expr(fm_day - !!month_start_expr(quote(fm_month)) + 1L)
  } else {
    1L
  }
  dplyr::mutate(table, fm_calendar = 32L * !!remainder(quote(fm_month), 12) + !!day)
}

# One row for each id and period. They must agree, except that a known state beats a missing one.
merge_repeats <- function(source, table) {
  compared <- unlist(source$columns[c("state", "weights", "by", "season")], use.names = FALSE)
  carried <- c(compared, source$columns$time, intersect("fm_calendar", colnames(table)))
  extremes <- function(f, names) {
    lapply(names, function(name) call(f, as.symbol(name), na.rm = TRUE))
  }
  grouped <- dplyr::group_by(table, !!!lapply(c(source$columns$id, "fm_period"), as.symbol))
  merged <- dplyr::summarise(
    grouped,
    !!!named(extremes("max", compared), paste0(compared, "_most")),
    !!!named(extremes("min", carried), paste0(carried, "_least")),
    .groups = "drop"
  )
  merged <- dplyr::rename(merged, !!!named(paste0(carried, "_least"), carried))
  differ <- lapply(compared, function(name) {
    call("!=", as.symbol(name), as.symbol(paste0(name, "_most")))
  })
  clash <- fetch(utils::head(
    dplyr::filter(merged, !!Reduce(function(a, b) call("|", a, b), differ)),
    1L
  ))
  if (nrow(clash) == 0L) {
    return(merged)
  }
  time <- `mostattributes<-`(as.double(clash$fm_time1), attributes(source$limits[0L]))
  states <- like_sample(c(clash$fm_state0, clash$fm_state0_most), source$sample$fm_state0)
  if (length(unique(states)) > 1L) {
    abort_two_states(as_labels(states, "state"), time, clash[["fm_id1"]])
  }
  abort(
    "Rows at time ",
    format(time),
    " agree in id and state but not in `weights`, `by` or `season`. Give `id =` to tell them apart."
  )
}

# step_codes(), as a window.
add_step_numbers <- function(source, table, step) {
  ahead <- if (identical(step, "any")) {
    quote(row_number() - 1L)
  } else {
    rlang::expr(floor((fm_period - min(fm_period, na.rm = TRUE)) / !!step_size(step) + 0.5))
  }
  table <- dplyr::ungroup(dplyr::mutate(
    in_sequence(source, "fm_period", table),
    fm_calendar = !!ahead
  ))
  dplyr::mutate(table, fm_calendar = pmax(!!quote(fm_calendar), 1L, na.rm = TRUE))
}

# `fm_live` is 0 for the missing states at either end of a sequence.
mark_padding <- function(table) {
  table <- dplyr::mutate(table, fm_known = if_else(is.na(fm_state0), 0L, 1L))
  table <- dplyr::mutate(table, fm_first = cumsum(fm_known), fm_last = sum(fm_known, na.rm = TRUE))
  dplyr::mutate(table, fm_live = if_else(fm_first > 0L & fm_first - fm_known < fm_last, 1L, 0L))
}
