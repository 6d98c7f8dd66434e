# The units of a column of rain.

millimetres <- c(mm = 1, "in" = 25.4, cm = 10, "0.1mm" = 0.1, "0.01in" = 0.254)

check_units <- function(units) {
  aliases <- c(inch = "in", inches = "in", "0.1 mm" = "0.1mm", tenths = "0.1mm")
  if (is_string(units) && units %in% names(aliases)) {
    units <- aliases[[units]]
  }
  check_choice(units, "units", names(millimetres))
}

units_in_name <- function(name) {
  matching <- function(patterns, text) {
    names(patterns)[vapply(patterns, grepl, NA, text, perl = TRUE)]
  }
  # As in 0.1 mm, 1/10 mm, mm/10, mm*10 and tenths.
  scales <- sprintf(
    "\\b(0[.,_]%1$s1|1/10%1$s)(?!\\d)|(mm|in|inch|inches) ?[/*x] ?10%1$s\\b|\\b10%1$sths|%2$s",
    c("", "0", "00"),
    c("tenth", "hundredth", "thousandth")
  )
  names(scales) <- c("0.1", "0.01", "0.001")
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
