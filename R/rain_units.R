# The units of a column of rain.

millimetres <- c(mm = 1, "in" = 25.4, cm = 10, "0.1mm" = 0.1, "0.01in" = 0.254)

is_scaled <- function(units) {
  isTRUE(units %in% c("0.1mm", "0.01in"))
}

check_units <- function(units) {
  aliases <- c(inch = "in", inches = "in", "0.1 mm" = "0.1mm", tenths = "0.1mm")
  if (is_string(units) && units %in% names(aliases)) {
    units <- aliases[[units]]
  }
  check_choice(units, "units", names(millimetres))
}

# NULL if the name has no units, or a scale that is not understood.
units_in_name <- function(name) {
  matching <- function(patterns, text) {
    names(patterns)[vapply(patterns, grepl, NA, text, perl = TRUE)]
  }
  name <- gsub("_(?=0)|_(?=x1)", " ", tolower(name), perl = TRUE)
  # How finely a gauge is read is not a scale.
  precision <- "(nearest|resolution|precision|\\+/-|\u00b1|[<>]=?) *[0-9.,]+"
  name <- gsub(precision, " ", name, perl = TRUE)
  name <- sub("(/ ?|[ _]per[ _])d(ay)?\\b", "", name, perl = TRUE)
  # Put the other way round, the number may be either.
  if (grepl("\\d.*(resolution|precision)", name, perl = TRUE)) {
    return(NULL)
  }
  # As in 0.1 mm, 1/10 mm, mm/10, mm*10 and tenths.
  scales <- sprintf(
    paste0(
      "((?<!\\d)0?[.,]%1$s1|\\b0_%1$s1|\\b1/10%1$s)(?!\\d)|",
      "(mm|in|inch|inches) ?[/*x\u00d7] ?10%1$s\\b|%2$s|\\b10%1$sth"
    ),
    c("", "0", "00"),
    c("tenth", "hundredth", "thousandth")
  )
  units <- c(
    mm = "(\\b|\\d|rain|precip|prcp)(mm|millimet(re|er)s?)\\b",
    cm = "\\bcm\\b",
    "in" = "\\b(in|inch|inches)( x? ?10+)?$"
  )
  scale <- matching(named(scales, c("0.1", "0.01", "0.001")), name)
  unit <- matching(units, plain_name(name))
  if (
    length(scale) == 0L &&
      grepl("\\b(0+1|10+|10 [12]) ?(mm|cm|in)|(mm|cm|in) 10+$", plain_name(name))
  ) {
    return(NULL)
  }
  found <- paste0(scale, if (length(unit) == 0L && identical(scale, "0.1")) "mm" else unit)
  if (length(found) == 1L && found %in% names(millimetres)) found
}

# What the file says, or else what was `given`. Fractions among the `amounts` cast doubt on a scale.
# `noted` is what a row or a column of units has for it.
settle_units <- function(name, amounts, service, given, noted) {
  noted <- utils::head(setdiff(tolower(trimws(unique(noted))), no_value), 100L)
  rate <- "(?i)(/ ?|per[ _]|mm_)(h|hr|hour|s|sec)\\b|/ ?min\\b"
  if (any(grepl(rate, c(name, noted), perl = TRUE))) {
    abort(quoted(c(name, noted)), " is a rate. Convert it to the amount in a day.")
  }
  meant <- unique(lapply(noted, units_in_name))
  units <- service$units %||% unique(c(units_in_name(name), unlist(meant)))
  if (length(units) > 1L || length(meant) > 1L) {
    abort("The amounts are in several units: ", quoted(c(name, noted)), ". Convert them to one.")
  }
  if (
    is.null(service) &&
      is_scaled(units) &&
      any(grepl("[.,][1-9]\\d?$|[.]\\d*[1-9]", amounts, perl = TRUE))
  ) {
    units <- NULL
  }
  units <- units %||% given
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
