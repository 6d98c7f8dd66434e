# Amounts and dates as people and services write them.

no_value <- c("", "na", "n/a", "#n/a", "nan", "null", "none", "missing", "-", "--", "---", "?", ".")

parse_amounts <- function(text, day, units) {
  found <- index_values(text)
  text <- found$values
  spelled <- which(!grepl("^[0-9]+([.][0-9]+)?$", text, perl = TRUE))
  text[spelled] <- as_plain_amounts(text[spelled], units)
  number <- "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$"
  odd <- spelled[!is.na(text[spelled]) & !grepl(number, text[spelled])]
  if (length(odd) > 0L) {
    abort(
      "The amount on ",
      format(.Date(day[match(odd[1L], found$codes)])),
      " is ",
      quoted(found$values[odd[1L]]),
      ", not a number."
    )
  }
  as.double(text)[found$codes]
}

# With a decimal point, 0 for a trace, and NA for whatever stands for none.
as_plain_amounts <- function(text, units) {
  text <- sub("^\u2212", "-", tolower(trimws(text, whitespace = "[\\h\\v]")))
  # Tenths and hundredths are whole, so there a comma can only mark thousands.
  text <- if (is_scaled(units)) sub("^(-?[0-9]+),([0-9]{3})$", "\\1\\2", text) else text
  text <- sub("^(-?[0-9]*),([0-9]+)$", "\\1.\\2", text)
  text[grepl("^(t|tr|trace|< ?0[.,][0-9]+)$", text)] <- "0"
  replace(text, text %in% c(no_value, "m"), NA)
}

parse_days <- function(columns, format) {
  each <- if (length(columns) == 1L) {
    columns[[1L]]
  } else {
    do.call(paste, c(unname(columns), sep = "-"))
  }
  # Stations share their dates.
  distinct <- unique(each)
  text <- trim_each(distinct)
  readings <- if (is.null(format)) {
    date_readings(text, length(columns) == 3L)
  } else {
    list(formatted_days(text, format))
  }
  failures <- vapply(readings, function(days) sum(is.na(days) | days < -2e5), 0)
  best <- readings[[which.min(failures)]]
  if (min(failures) > 0) {
    abort(
      "The date ",
      quoted(text[is.na(best) | best < -2e5][1L]),
      " cannot be read. Mend it, or give `date_format =`, ",
      "such as \"%d/%m/%y\"."
    )
  }
  if (grepl("%y", format %||% "", fixed = TRUE) && max(best) > as.double(Sys.Date())) {
    abort(
      "With two-digit years, ",
      quoted(text[which.max(best)]),
      " is in the future. Write the years in full."
    )
  }
  other <- Find(function(days) !anyNA(days) && any(days != best), readings)
  if (!is.null(other)) {
    abort(
      "Day and month could be swapped in dates such as ",
      quoted(text[other != best][1L]),
      ". Give `date_format =`, such as \"%d/%m/%Y\" or \"%m/%d/%Y\"."
    )
  }
  if (length(best) == length(each)) best else best[match(each, distinct)]
}

# A last %y would take the 20 of 2019 and ignore the rest.
formatted_days <- function(text, format) {
  days <- as.double(as.Date(text, format))
  in_full <- if (endsWith(format, "%y")) as.double(as.Date(text, sub("y$", "Y", format)))
  long <- which(in_full > -2e5)
  replace(days, long, in_full[long])
}

# The days that the text could mean: one reading, or two if the year comes last.
date_readings <- function(text, in_parts) {
  iso <- cpp_read_iso(text)
  if (iso$day && !iso$clock && !anyNA(iso$seconds)) {
    return(list(iso$seconds / 86400))
  }
  is_compact <- function(text) grepl("^[1-9][0-9]{7}([.]0+)?$", text, perl = TRUE)
  if (is_compact(text[1L]) && all(is_compact(text))) {
    return(list(cpp_days_from_number(as.double(text))))
  }
  replace_all <- function(pattern, replacement) {
    gsub(pattern, replacement, text, perl = TRUE, ignore.case = TRUE)
  }
  if (in_parts) {
    text <- replace_all("[.]0+\\b", "")
  }
  scientific <- grep("^[0-9.]+[eE][+]?[0-9]+$", text, perl = TRUE)
  text[scientific] <- sprintf("%.0f", as.double(text[scientific]))
  text <- replace_all("[T ]+[0-9]{1,2}:[0-9]{2}.*$", "")
  text <- replace_all("^([0-9]{4})([0-9]{2})([0-9]{2})([.,]0+)?$", "\\1-\\2-\\3")
  if (any(grepl("[A-Za-z]", text, perl = TRUE))) {
    text <- replace_all("^([a-z]+)[ .-]+([0-9]{1,2})[, -]+([0-9]{4})$", "\\3-\\1-\\2")
    text <- replace_all("^([0-9]{1,2})[ .-]+([a-z]+)[, .-]+([0-9]{4})$", "\\3-\\2-\\1")
    for (month in 1:12) {
      text <- replace_all(paste0("-", month.abb[month], "[a-z]*-"), paste0("-", month, "-"))
    }
  }
  pattern <- "^([0-9]+)[-/.]([0-9]+)[-/.]([0-9]+)$"
  text[!grepl(pattern, text, perl = TRUE)] <- NA
  part <- lapply(1:3, function(i) as.double(sub(pattern, paste0("\\", i), text, perl = TRUE)))
  year_first <- cpp_days_from_civil(
    replace(part[[1L]], which(part[[1L]] < 1000), NA),
    part[[2L]],
    part[[3L]]
  )
  if (!anyNA(year_first)) {
    return(list(year_first))
  }
  year <- replace(part[[3L]], which(part[[3L]] < 1000), NA)
  lapply(1:2, function(month) {
    ifelse(
      is.na(year_first),
      cpp_days_from_civil(year, part[[month]], part[[3L - month]]),
      year_first
    )
  })
}
