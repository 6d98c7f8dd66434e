#' Read daily rain from a weather service's file
#'
#' Reads the files of six services as they export them, and any plain table with a date and an
#' amount, with or without a header. Of a table with a row for each `element` or `datatype`
#' measured, the `PRCP` rows are read. Units may be in the column's name, in a row below it, or in
#' a column `units` after it.
#'
#' | Source | Amount | Made missing |
#' | --- | --- | --- |
#' | NOAA GHCN-Daily (`.dly`) | `PRCP`, 0.1 mm | -9999, quality flags, multi-day totals |
#' | NOAA Climate Data Online | `PRCP`, in `units` | The same, from `PRCP_ATTRIBUTES` and `DAPR` |
#' | Environment and Climate Change Canada | `Total Precip (mm)` | Flags A, C, F, L, M, ^ |
#' | Australian Bureau of Meteorology | `Rainfall amount (millimetres)` | Multi-day totals |
#' | KNMI | `RD` or `RH`, 0.1 mm | Blanks (-1 is a trace) |
#' | Deutscher Wetterdienst | `RSK`, `RS` or `NIEDERSCHLAGSHOEHE`, mm | -999 |
#'
#' Traces are dry. Negative amounts, 999, 999.9, 999.99 and anything over 2,000 mm are missing-value
#' codes, never rain. A message counts every value made missing. The Bureau's quality `N` means not
#' yet checked, and is kept. Days with no row stay absent, and repeated rows count once. Where a
#' file does not settle its units, or day and month could be swapped, there is an error.
#'
#' @param file One or more paths.
#' @param units For files that do not say: `"mm"`, `"in"`, `"cm"`, `"0.1mm"` or `"0.01in"`.
#' @param date,amount,station Columns of a plain table, by name or number, if they are not obvious.
#'   `date` may be three: year, month and day. With no column such as `station`, `site_id`, `name`,
#'   `city` or `id`, or with `station = NA`, the station is the file's name.
#' @param date_format A format for [strptime()], such as `"%d/%m/%Y"`.
#' @param encoding The file's encoding, as for [file()]. It matters only to the columns used.
#' @return A data frame, sorted by station and date: `station`, `date`, `mm`.
#' @examples
#' file <- tempfile("gauge", fileext = ".csv")
#' writeLines(c("Date;Rain (in)", "30/01/2024;0,25", "31/01/2024;T", "01/02/2024;-99"), file)
#' read_rain(file)
#' @export
read_rain <- function(
  file,
  units = NULL,
  date = NULL,
  amount = NULL,
  station = NULL,
  date_format = NULL,
  encoding = "UTF-8"
) {
  if (missing(file) || !is.character(file) || length(file) == 0L || anyNA(file)) {
    abort("`file` must be one or more paths.")
  }
  if (!is.null(units)) {
    units <- check_units(units)
  }
  if (!is.null(date_format) && !is_string(date_format)) {
    abort("`date_format` must be one string.")
  }
  if (
    !is_string(encoding) ||
      is.null(tryCatch(iconv("", encoding, "UTF-8"), error = function(e) NULL))
  ) {
    abort("`encoding` must be one that `iconv()` knows, such as \"latin1\".")
  }
  wanted <- list(
    encoding = encoding,
    units = units,
    date_format = date_format,
    date = file_column(rlang::enquo(date), "date"),
    amount = file_column(rlang::enquo(amount), "amount"),
    station = file_column(rlang::enquo(station), "station")
  )
  file <- as.vector(file)
  parts <- Map(
    function(path, name) {
      tryCatch(
        clean_record(read_record(path, c(wanted, name = name)), path),
        fastmarkov_error = function(e) {
          # Messages show control characters as escapes.
          hint <- if (grepl("\\\\0[0-3][0-7]", conditionMessage(e))) {
            " Give the file's `encoding =`, such as \"latin1\" or \"UTF-16\"."
          }
          abort("In ", quoted(basename(path)), ": ", conditionMessage(e), hint)
        }
      )
    },
    file,
    file_stations(file),
    USE.NAMES = FALSE
  )
  one_row_a_day(if (length(parts) == 1L) parts[[1L]] else do.call(Map, c(list(c), parts)))
}

# A bare name is a column, unless it is a variable that holds a column's name or number.
file_column <- function(quo, arg) {
  is_column <- function(x) is.null(x) || ((is.character(x) || is.numeric(x)) && length(x) <= 3L)
  if (rlang::quo_is_symbol(quo)) {
    value <- get0(rlang::as_name(quo), rlang::quo_get_env(quo), ifnotfound = NA)
    return(if (is_column(value)) value else rlang::as_name(quo))
  }
  value <- eval_argument(quo, NULL, arg)
  if (arg == "station" && is.atomic(value) && identical(unname(is.na(value)), TRUE)) {
    return(NA)
  }
  if (!is_column(value)) {
    abort("`", arg, "` must be a column's name or number.")
  }
  value
}

# Files of one name in different folders are different stations.
file_stations <- function(file) {
  stems <- sub("([.][^.]*)?[.](gz|bz2|xz)$|[.][^.]*$", "", basename(file))
  shared <- stems %in% stems[duplicated(stems) & !duplicated(file)]
  replace(stems, shared, file.path(basename(dirname(file)), stems)[shared])
}

# The world record is 1,825 mm.
most_daily_rain <- 2000

# A record has a `station`, `day` and `mm` for each row, whether it is `flagged`, and its `period`.
read_record <- function(path, wanted) {
  if (!file.exists(path) || dir.exists(path)) {
    abort("There is no such file.")
  }
  if (file.size(path) == 0) {
    abort("The file is empty.")
  }
  # A UTF-8 connection would stop at a stray byte, even in a title or an unused column.
  input <- file(path, encoding = if (wanted$encoding == "UTF-8") "native.enc" else wanted$encoding)
  on.exit(close(input))
  lines <- tryCatch(readLines(input, warn = FALSE, skipNul = TRUE), warning = function(w) {
    abort("It cannot be read as ", wanted$encoding, ": ", conditionMessage(w), ".")
  })
  wanted$beyond_ascii <- !cpp_is_ascii(lines)
  if (wanted$beyond_ascii) {
    lines <- iconv(lines, "UTF-8", "UTF-8", sub = "\u001a")
    lines <- sub("^(\ufeff|\u001a\u001a)", "", lines, perl = TRUE)
  }
  lines <- lines[grepl("[[:alnum:]]", lines, perl = TRUE)]
  is_fixed <- function(lines) {
    grepl("^[A-Z]{2}[A-Z0-9_-]{9}[0-9]{6}[A-Z][A-Z0-9*]{3}", lines, perl = TRUE)
  }
  if (mean(c(is_fixed(utils::head(lines, 1000L)), FALSE)) >= 0.5) {
    read_ghcn(lines[is_fixed(lines)])
  } else {
    table <- find_table(lines, wanted)
    # Millions of strings slow every garbage collection.
    rm(lines)
    read_columns(table, wanted)
  }
}

clean_record <- function(record, path) {
  if (length(record$mm) == 0L) {
    abort("It has no rows of daily rain.")
  }
  mm <- record$mm
  coded <- which(mm < 0 | mm >= 999)
  coded <- coded[mm[coded] < 0 | mm[coded] > most_daily_rain | mm[coded] %in% c(999, 999.9, 999.99)]
  flagged <- if (any(record$flagged)) setdiff(which(record$flagged & !is.na(mm)), coded)
  pooled <- setdiff(pooled_days(record), c(coded, flagged))
  counts <- lengths(list(flagged, pooled, coded))
  if (any(counts > 0L)) {
    reasons <- paste(
      big(counts),
      c(
        "flagged as failed, uncertain or accumulated",
        "in multi-day totals",
        "negative or impossibly large"
      )
    )
    inform(
      "In ",
      quoted(basename(path)),
      ", values made missing: ",
      paste(reasons[counts > 0L], collapse = "; "),
      "."
    )
  }
  list(station = record$station, day = record$day, mm = replace(mm, c(coded, flagged, pooled), NA))
}

# A total over several days says nothing of any one, nor of the zeros entered for the others.
pooled_days <- function(record) {
  totals <- which(record$period > 1)
  if (length(totals) == 0L) {
    return(totals)
  }
  spans <- pmin(record$period[totals], 366)
  key <- match(record$station, record$station) * 1e7 + record$day
  covered <- key %in% (rep.int(key[totals], spans) - sequence(spans) + 1) & record$mm %in% 0
  which(!is.na(record$mm) & replace(covered, totals, TRUE))
}

one_row_a_day <- function(rows) {
  key <- in_order_met(rows$station)$codes * 1e11 + rows$day
  if (is.unsorted(key, strictly = TRUE)) {
    ascending <- order(key, rows$mm)
    rows <- merge_days(lapply(rows, `[`, ascending), which(diff(key[ascending]) == 0) + 1L)
  }
  new_data_frame(list(station = rows$station, date = .Date(rows$day), mm = rows$mm))
}

# Drops the rows `again`, which repeat the station and day of the one before.
merge_days <- function(rows, again) {
  if (length(again) == 0L) {
    return(rows)
  }
  clash <- again[which(abs(rows$mm[again] - rows$mm[again - 1L]) > 1e-9)[1L]]
  if (!is.na(clash)) {
    abort(
      "Station ",
      quoted(rows$station[clash]),
      " has two amounts for ",
      format(.Date(rows$day[clash])),
      ": ",
      rows$mm[clash - 1L],
      " and ",
      rows$mm[clash],
      " mm. There must be one row a day for each `station`."
    )
  }
  inform(counted(length(again), "repeated row"), " (same station, date and amount) counted once.")
  lapply(rows, `[`, -again)
}
