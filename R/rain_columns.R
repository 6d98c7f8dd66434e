# Finding the station, date and amount in a table of daily rain. Names are compared in lower case,
# with other characters than letters and digits as single spaces.

plain_name <- function(x) {
  gsub("^ | $", "", gsub("[^a-z0-9]+", " ", tolower(x), perl = TRUE), perl = TRUE)
}

any_of <- function(...) {
  paste0("^(", paste(c(...), collapse = "|"), ")")
}

column_patterns <- c(
  date = paste0(
    any_of(
      "date",
      "datum",
      "fecha",
      "yyyymmdd",
      "mess datum",
      "datetime",
      "timestamp",
      "local date",
      "obs date",
      "observation date",
      "date [a-z ]+"
    ),
    "$"
  ),
  station = paste0(
    any_of(
      "station",
      "stn",
      "stations? id",
      "climate id",
      "climate identifier",
      "[a-z ]*station number",
      "site",
      "site id",
      "gauge"
    ),
    "$"
  ),
  amount = any_of(
    "rain",
    "prcp",
    "precip",
    "prec\\b",
    "ppt",
    "rr\\b",
    "amount",
    "niederschlag",
    "neerslag",
    "pluie",
    "lluvia",
    "(daily|total) (rain|precip)",
    "mm$",
    "inches$"
  )
)

# Each service is known by all of its `keys` and one of its `amount` columns.
service_layouts <- list(
  list(keys = c("stn", "yyyymmdd"), amount = c("rd", "rh"), units = "0.1mm", trace = -1),
  list(keys = "mess datum", amount = c("rsk", "rs", "niederschlagshoehe"), units = "mm"),
  list(keys = "date time", amount = "total precip mm", units = "mm")
)

# Whether each line has several fields, and among them a name for dates or the one `asked` for.
names_dates <- function(lines, asked) {
  fields <- strsplit(lines, "[,;\t|]| {2,}", perl = TRUE)
  line <- rep.int(seq_along(lines), lengths(fields))
  fields <- unlist(fields)
  # Most fields are numbers, or repeat, and plain names are slow to make.
  words <- unique(
    if (length(asked) > 0L) fields else grep("[A-Za-z]{3}", fields, value = TRUE, perl = TRUE)
  )
  names <- plain_name(words)
  has <- function(found) tabulate(line[fields %in% words[found]], length(lines)) > 0L
  in_parts <- has(names == "year") & has(names == "month") & has(names == "day")
  tabulate(line, length(lines)) > 1L &
    (in_parts | has(grepl(column_patterns[["date"]], names, perl = TRUE) | names %in% asked))
}

# Files that were joined repeat their header, perhaps in another case.
without_copies <- function(lines, header) {
  alike <- which(nchar(lines, "bytes") == nchar(header, "bytes"))
  # Lower case is slow to make, and a row has digits that the header has not.
  if (!grepl("[0-9]{4}", header, perl = TRUE)) {
    alike <- alike[!grepl("[0-9]{4}", lines[alike], perl = TRUE)]
  }
  copies <- alike[tolower(lines[alike]) == tolower(header)]
  if (length(copies) > 0L) lines[-copies] else lines
}

# A station's name may begin with the same words, but a date follows it.
is_total_line <- function(lines) {
  date <- "[,;\t|][ \"]*(\\d{8}|\\d+[-/.,;]\\d\\d?[-/.,;]\\d+)[ \"]*[,;\t|]"
  pattern <- paste0("^\\W*(total|sum|mean|average)\\b(?! \\w[^,;\t|]*", date, ")")
  grepl(pattern, lines, ignore.case = TRUE, perl = TRUE)
}

# The table below any title or legend, with a header if it has one.
find_table <- function(lines, wanted) {
  top <- sub("^ *#", "", utils::head(lines, 500L), perl = TRUE)
  asked <- plain_name(Filter(is.character, list(wanted$date[1L])))
  has_dates <- names_dates(top, asked)
  is_comment <- grepl("#", lines, fixed = TRUE, useBytes = TRUE)
  # A spreadsheet's #N/A and a gauge called #2 begin rows.
  is_comment[is_comment] <- grepl(
    "^ *#(?![A-Z/0]+[!?,;]|\\w{1,3}[,;\t|][ \"]*\\d)",
    lines[is_comment],
    perl = TRUE
  )
  # Only the top and the bottom need telling from titles and footers.
  outer <- unique(c(seq_along(top), utils::tail(seq_along(lines), 500L)))
  is_row <- !is_comment
  is_row[outer] <- is_row[outer] &
    grepl("\\d{5}|\\d\\D{1,12}\\d+\\D{1,3}\\d|\\d\\D{3,11}\\d{2}", lines[outer], perl = TRUE) &
    !is_total_line(lines[outer])
  if (!any(is_row)) {
    abort("It has no rows with dates.")
  }
  if (any(has_dates)) {
    # A title may name a date too, but has fewer fields than the header.
    naming <- top[has_dates]
    fields <- nchar(gsub("[^,;\t|]+", "", naming, perl = TRUE))
    above <- which(has_dates)[which.max(fields * !grepl("[0-9]{4}", naming, perl = TRUE))]
    has_header <- TRUE
  } else {
    above <- which(is_row & grepl("^[^[:alnum:]]*[0-9]|[,;\t|]", lines, perl = TRUE))[1L] - 1L
    if (is.na(above) || above > length(top)) {
      abort("It has no header with a date column. Name one in `date =`.")
    }
    # A first row whose date is spoilt is no header: it still has a number.
    above <- above -
      (above > 0L && grepl("(^|[,;\t|])[ \"]*[-0-9.]+[ \"]*($|[,;\t|])", lines[above]))
    has_header <- above > 0L &&
      grepl("[,;\t|]", lines[above]) >= grepl("[,;\t|]", lines[above + 1L])
  }
  # A row of units may follow the header, and a footer the last date. Any other odd row is reported.
  first <- above + 1L + (has_header && !grepl("[0-9]", lines[above + 1L]))
  last <- max(which(is_row))
  rows <- seq_len(max(0L, last - first + 1L)) + (first - 1L)
  text <- lines[rows[!is_comment[rows]]]
  if (has_header) {
    text <- c(top[above], without_copies(text, lines[above]))
  }
  # Where fields end in semicolons, a comma is a decimal mark.
  read_table_lines(
    text,
    header = has_header,
    sep = if (grepl(";", text[1L], fixed = TRUE) && all(grepl(";", text, fixed = TRUE))) {
      ";"
    } else {
      "auto"
    }
  )
}

# The places of the columns that `given` names, or else of those that match `pattern`.
locate <- function(given, names, pattern, arg) {
  if (is.null(given)) {
    return(grep(pattern, plain_name(names), perl = TRUE))
  }
  place <- if (is.character(given)) {
    match(plain_name(given), plain_name(names))
  } else if (is.numeric(given)) {
    match(given, seq_along(names))
  }
  if (length(place) == 0L || anyNA(place)) {
    abort("`", arg, "` must be among the columns ", quoted(names, 12L), ".")
  }
  place
}

locate_date <- function(names, given) {
  place <- locate(given, names, column_patterns[["date"]], "date")
  parts <- match(c("year", "month", "day"), plain_name(names))
  if (is.null(given) && length(place) != 1L && !anyNA(parts)) {
    place <- parts
  }
  if (length(place) == 0L && length(names) == 2L) {
    place <- 1L
  }
  if (!length(place) %in% c(1L, 3L)) {
    abort("Which column is the date? Give `date =`, one of ", quoted(names, 12L), ".")
  }
  place
}

locate_amount <- function(names, given, service, taken) {
  if (is.null(given) && !is.null(service)) {
    return(match(intersect(service$amount, plain_name(names))[1L], plain_name(names)))
  }
  place <- locate(given, names, column_patterns[["amount"]], "amount")
  if (is.null(given)) {
    place <- setdiff(place, grep("flag|attributes|quality|type", plain_name(names)))
  }
  if (length(place) == 0L) {
    place <- setdiff(grep("^(v[0-9]+|value|values|x|y)$", plain_name(names)), taken)
  }
  if (length(place) != 1L) {
    abort(
      "Which column is the rain? Give `amount =`, one of ",
      quoted(names[if (length(place) > 0L) place else TRUE], 12L),
      "."
    )
  }
  place
}

units_in_name <- function(name) {
  matching <- function(patterns, text) {
    names(patterns)[vapply(patterns, grepl, NA, text, perl = TRUE)]
  }
  scales <- c(
    "0.1" = "\\b0[.,_]1(?!\\d)|\\b1/10(?!\\d)|(mm|in|inch|inches) ?[/*x] ?10\\b|tenth|\\b10ths",
    "0.01" = "\\b0[.,_]01(?!\\d)|\\b1/100(?!\\d)|(mm|in|inch|inches) ?[/*x] ?100\\b|hundredth|100ths",
    "0.001" = "\\b0[.,_]001|\\b1/1000|thousandth"
  )
  units <- c(
    mm = "(\\b|\\d|rain|precip|prcp)(mm|millimet(re|er)s?)\\b",
    cm = "\\bcm\\b",
    "in" = "\\b(in|inch|inches)( x? ?10+)?$"
  )
  scale <- matching(scales, gsub("_(?=0)", " ", tolower(name), perl = TRUE))
  unit <- matching(units, plain_name(name))
  found <- paste0(scale, if (length(unit) == 0L && identical(scale, "0.1")) "mm" else unit)
  if (length(found) == 1L && found %in% names(millimetres)) found
}

# What the file says, or else what was `given`.
settle_units <- function(name, service, given) {
  units <- service$units %||% units_in_name(name) %||% given
  if (is.null(units)) {
    abort(
      "The file does not say what units ",
      quoted(name),
      " is in. Give `units =`: ",
      quoted(names(millimetres)),
      "."
    )
  }
  if (is.null(service) && units != given %||% units) {
    inform("The column ", quoted(name), " is read in ", units, ", as it says, not in `units`.")
  }
  units
}

read_columns <- function(table, wanted) {
  table <- table[
    !grepl("^V[0-9]+$", names(table)) |
      vapply(table, function(column) nzchar(column[1L]) || any(nzchar(column)), NA)
  ]
  names <- names(table)
  plain <- plain_name(names)
  service <- Find(
    function(layout) all(layout$keys %in% plain) && any(layout$amount %in% plain),
    service_layouts
  )
  date <- locate_date(names, wanted$date)
  station <- utils::head(locate(wanted$station, names, column_patterns[["station"]], "station"), 1L)
  if (length(station) == 0L) {
    station <- utils::head(which(plain %in% c("station name", "name")), 1L)
  }
  amount <- locate_amount(names, wanted$amount, service, c(date, station))
  if (!plain[amount] %in% service$amount) {
    service <- NULL
  }
  units <- settle_units(names[amount], service, wanted$units)
  day <- parse_days(table[date], wanted$date_format)
  value <- parse_amounts(table[[amount]], day, units)
  value[which(value == service$trace)] <- 0
  # An absent column is one empty value.
  column <- function(name) {
    if (any(name %in% plain)) trim_each(table[[which(plain %in% name)[1L]]]) else ""
  }
  stations <- if (length(station) > 0L) {
    trim_each(table[[station]])
  } else {
    rep(wanted$name, nrow(table))
  }
  if (!all(nzchar(stations))) {
    abort("The station is missing on ", format(.Date(day[!nzchar(stations)][1L])), ".")
  }
  if (wanted$beyond_ascii && any(grepl(stray_byte, stations, fixed = TRUE))) {
    abort(
      "A station's name is not in ",
      wanted$encoding,
      ". Give `encoding =`, such as \"latin1\"."
    )
  }
  list(
    station = stations,
    day = day,
    mm = round(value * (1e9 * millimetres[[units]])) / 1e9,
    flagged = grepl("^A,|^[^,]*, *[A-Z]", column("prcp attributes")) |
      grepl("^[A-Z]$", column(c("qflag", "q flag"))) |
      grepl(
        "[ACFLM^]",
        column(sub("mm$", "flag", grep("^total .* mm$", plain[amount], value = TRUE)))
      ),
    period = suppressWarnings(as.double(column(c(
      "dapr",
      "period over which rainfall was measured days"
    ))))
  )
}
