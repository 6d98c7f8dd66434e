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

# The places of the `names` that may stand for a station, the surest first.
station_candidates <- function(names) {
  patterns <- c(
    column_patterns[["station"]],
    "^(station )?name$",
    "^(stations?|stn|sta|site|gau?ge|location) ?(id|code|name|no|nr|num|number)$",
    "^location$",
    "^id$",
    "^(city|town|place)$"
  )
  unique(unlist(lapply(patterns, grep, plain_name(names), perl = TRUE)))
}

locate_station <- function(table, given) {
  if (identical(given, NA)) {
    return(NULL)
  }
  place <- locate(given, names(table), column_patterns[["station"]], "station")
  # An id may be that of the row. Text on a few later rows, or on the first alone, is a note, such
  # as a storm's name. One text on over a week of rows, with no blanks after, is not.
  names_stations <- function(i) {
    filled <- nzchar(table[[i]])
    enough <- if (isTRUE(filled[1L])) min(1, nrow(table) / 2) else nrow(table) / 2
    last <- table[[i]][nrow(table)]
    (sum(filled) > enough || sum(filled & table[[i]] == last) > 7L) &&
      (plain_name(names(table)[i]) != "id" || 2 * length(unique(table[[i]])) <= nrow(table))
  }
  if (length(place) > 0L) place[1L] else Find(names_stations, station_candidates(names(table)))
}

# Other things are named after rain too. "Rain hours" is one, but "rain in 24 hours" is not.
not_amounts <- paste0(
  "flag|attributes|quality|type|prob|chance|duration|(?<!\\d|\\d )hours|intensity|",
  "\\brate\\b(?!.* day$)|to date|cumsum|(?<!ac)cumul|[my]td\\b|",
  "\\b(cum|running|rained|rainy|days)\\b"
)

locate_amount <- function(names, given, service, taken) {
  if (is.null(given) && !is.null(service)) {
    return(match(intersect(service$amount, plain_name(names))[1L], plain_name(names)))
  }
  place <- locate(given, names, column_patterns[["amount"]], "amount")
  if (is.null(given)) {
    place <- setdiff(place, grep(not_amounts, plain_name(names), perl = TRUE))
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

# Numbers that say where or how well a thing was measured.
not_measurements <- paste0(
  "\\b(lat|latitude|lon|long|lng|longitude|elev|elevation|alt|altitude|easting|northing|",
  "param|parameter|variable|element|code|id|qc|status)\\b|flag|quality"
)

# What else a station measures, for a column that has no values to show it.
other_measurements <- "snow|snwd|wind|gust|temp|tmax|tmin|evap|humid|press|sun|depth"

# A column of units belongs to the last measurement before it, if there is one.
units_beside <- function(table, amount, keys) {
  plain <- plain_name(names(table))
  places <- grep("^units?( [0-9]+)?$", plain)
  is_measured <- function(i) {
    i == amount ||
      (!grepl(not_measurements, plain[i], perl = TRUE) &&
        (grepl(other_measurements, plain[i]) || any(has_number(utils::head(table[[i]], 1000L)))))
  }
  is_own <- function(place) {
    max(Filter(is_measured, setdiff(seq_len(place - 1L), c(keys, places))), 0L) %in% c(0L, amount)
  }
  unlist(table[Filter(is_own, places)], use.names = FALSE)
}

read_columns <- function(table, wanted) {
  units_below <- attr(table, "units")
  table <- table[
    !grepl("^V[0-9]+$", names(table)) |
      vapply(table, function(column) nzchar(column[1L]) || any(nzchar(column)), NA)
  ]
  names <- names(table)
  plain <- plain_name(names)
  # A long table has a row for each thing measured.
  element <- table[plain %in% c("element", "datatype")]
  if (length(element) == 1L && any(element[[1L]] == "PRCP")) {
    table <- table[element[[1L]] == "PRCP", ]
  }
  service <- Find(
    function(layout) all(layout$keys %in% plain) && any(layout$amount %in% plain),
    service_layouts
  )
  date <- locate_date(names, wanted$date)
  station <- locate_station(table, wanted$station)
  amount <- locate_amount(names, wanted$amount, service, c(date, station))
  if (!plain[amount] %in% service$amount) {
    service <- NULL
  }
  noted <- c(units_beside(table, amount, c(date, station)), units_below[[names[amount]]])
  units <- settle_units(names[amount], table[[amount]], service, wanted$units, noted)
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
    abort(
      "The station, ",
      quoted(names[station]),
      ", is missing on ",
      format(.Date(day[!nzchar(stations)][1L])),
      ". Fill it in, or give `station = NA` if the file is all one station."
    )
  }
  garbled <- if (wanted$beyond_ascii) grep("[\001-\037]", unique(stations), value = TRUE)
  if (length(garbled) > 0L) {
    abort("The station ", quoted(garbled[1L]), " is not readable text.")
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
