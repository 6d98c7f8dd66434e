# A line for each month and element, with eight characters a day: five of value and three flags.
read_ghcn <- function(lines) {
  element <- function(name) {
    own <- rep(lines[substr(lines, 18L, 21L) == name], each = 31L)
    day <- rep_len(1:31, length(own))
    field <- function(first, last) substr(own, 13L + 8L * day + first, 13L + 8L * day + last)
    values <- list(
      station = substr(own, 1L, 11L),
      day = cpp_days_from_civil(
        as.double(substr(own, 12L, 15L)),
        as.double(substr(own, 16L, 17L)),
        day
      ),
      text = field(1L, 5L),
      flagged = !field(7L, 7L) %in% c(" ", "")
    )
    values <- lapply(values, `[`, !is.na(values$day))
    if (!all(grepl("^ *-?[0-9]+$", values$text, perl = TRUE) & nchar(values$text) == 5L)) {
      abort("A ", name, " line does not have the fixed widths of a GHCN-Daily file.")
    }
    c(values, list(value = replace(as.double(values$text), values$text == "-9999", NA)))
  }
  rain <- element("PRCP")
  spans <- element("DAPR")
  key <- function(values) match(values$station, rain$station) * 1e7 + values$day
  period <- spans$value[match(key(rain), key(spans))]
  c(rain[c("station", "day", "flagged")], list(mm = rain$value / 10, period = period))
}
