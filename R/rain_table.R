# Finding the table among the titles, comments and footers of a file of daily rain.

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

# Some programs end each row, but not the header, with a separator.
end_like_rows <- function(header, rows) {
  marks <- function(line) gsub("[^,;]", "", line)
  mark <- substring(rows[1L], nchar(rows[1L]))
  ends_so <- identical(paste0(marks(header), mark), marks(rows[1L])) && all(endsWith(rows, mark))
  if (ends_so) paste0(header, mark) else header
}

# Which of the `odd` lines are rows of a station such as "#2" or "Total Wreck": a date follows that
# name, which is not another row's name commented out. Any other dated comment is reported.
station_rows <- function(lines, odd) {
  dated <- "^(?! *# )[^,;\t|]*[,;\t|][ \"]*(\\d{8}|\\d+[-/.,;]\\d\\d?[-/.,;]\\d+)"
  odd <- odd[grepl(dated, lines[odd], perl = TRUE)]
  name_of <- function(lines) sub("[,;\t|].*", "", lines, perl = TRUE)
  names <- name_of(lines[odd])
  hashed <- grepl("^ *#", names)
  own <- if (length(odd) > 0L) !sub("^ *#", "", names) %in% name_of(lines[-odd])
  # One such line may be a footer or a note, unless other stations are named so.
  repeats <- own & names %in% names[duplicated(names)]
  are_rows <- repeats | (own & hashed & any(repeats & hashed))
  doubtful <- odd[own & hashed & !are_rows]
  if (length(doubtful) > 0L) {
    inform("Skipped as comments, though they have dates: ", quoted(lines[doubtful]), ".")
  }
  odd[are_rows]
}

# The table below any title or legend, with a header if it has one.
find_table <- function(lines, wanted) {
  top <- sub("^ *#", "", utils::head(lines, 500L), perl = TRUE)
  asked <- plain_name(Filter(is.character, list(wanted$date[1L])))
  has_dates <- names_dates(top, asked)
  is_comment <- grepl("#", lines, fixed = TRUE, useBytes = TRUE)
  is_comment[is_comment] <- grepl("^ *#(?![A-Z/0]+[!?,;])", lines[is_comment], perl = TRUE)
  # Only the top and the bottom need telling from titles and footers.
  outer <- unique(c(seq_along(top), utils::tail(seq_along(lines), 500L)))
  totals <- outer[grepl("(?i)^\\W*(total|sum|mean|average)\\W", lines[outer], perl = TRUE)]
  stations <- station_rows(lines, union(which(is_comment), totals))
  is_comment[stations] <- FALSE
  is_row <- replace(!is_comment, setdiff(totals, stations), FALSE)
  is_row[outer] <- is_row[outer] &
    grepl("\\d{5}|\\d\\D{1,12}\\d+\\D{1,3}\\d|\\d\\D{3,11}\\d{2}", lines[outer], perl = TRUE)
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
    above <- above - (above > 0L && has_number(lines[above]))
    has_header <- above > 0L &&
      grepl("[,;\t|]", lines[above]) >= grepl("[,;\t|]", lines[above + 1L])
  }
  # Rows of units may follow the header, and a footer the last date. Any other odd row is reported.
  below <- above + seq_len(has_header * min(2L, length(lines) - above))
  has_year <- grepl("(1[7-9]|20)\\d\\d", lines[below])
  notes <- below[cumsum(is_row[below] | has_year | has_number(lines[below])) == 0L]
  first <- above + 1L + length(notes)
  last <- max(which(is_row))
  rows <- seq_len(max(0L, last - first + 1L)) + (first - 1L)
  text <- lines[rows[!is_comment[rows]]]
  if (has_header) {
    text <- without_copies(text, lines[above])
    text <- c(end_like_rows(top[above], text), text)
  }
  # Where fields end in semicolons, a comma is a decimal mark.
  has_semicolons <- grepl(";", text[1L], fixed = TRUE) && all(grepl(";", text, fixed = TRUE))
  table <- read_table_lines(text, has_header, if (has_semicolons) ";" else "auto")
  attr(table, "units") <- fields_by_column(lines[notes[1L]], names(table), has_semicolons)
  table
}

has_number <- function(lines) {
  grepl("(^|[,;\t|])[ \"]*[-0-9.]*[0-9][.]?[ \"]*($|[,;\t|])", lines)
}

# NULL unless the `line` has a field for each column.
fields_by_column <- function(line, names, has_semicolons) {
  fields <- strsplit(paste0(line, " "), if (has_semicolons) ";" else "[,\t|]")[[1L]]
  if (length(fields) == length(names)) as.list(named(fields, names))
}

read_table_lines <- function(lines, header, sep) {
  # fread() takes a file far faster than the same lines as text.
  file <- tempfile(tmpdir = tempdir(check = TRUE))
  on.exit(unlink(file))
  tryCatch(
    data.table::fwrite(
      list(lines),
      file,
      quote = FALSE,
      col.names = FALSE,
      showProgress = FALSE,
      nThread = 1L
    ),
    error = function(e) abort("A temporary copy cannot be written. ", conditionMessage(e))
  )
  refuse <- function(e) abort("It cannot be read as a table. ", conditionMessage(e))
  trouble <- NULL
  table <- withCallingHandlers(
    tryCatch(
      data.table::fread(
        file = file,
        header = header,
        sep = sep,
        colClasses = "character",
        nThread = min(cpp_thread_count(), data.table::getDTthreads()),
        encoding = "UTF-8",
        na.strings = NULL,
        data.table = FALSE,
        showProgress = FALSE
      ),
      error = refuse
    ),
    warning = function(w) {
      # fread() must be left to finish, or its next call warns too.
      trouble <<- w
      invokeRestart("muffleWarning")
    }
  )
  if (!is.null(trouble)) {
    refuse(trouble)
  }
  # fread() starts where the number of fields settles, and says nothing of the lines before.
  skipped <- length(lines) - header - nrow(table)
  if (skipped > 0L) {
    broken <- grep("\n", c(names(table), unlist(table)), fixed = TRUE, value = TRUE)
    skipped <- skipped - sum(nchar(gsub("[^\n]", "", broken)))
  }
  if (skipped > 0L) {
    abort("The lines ", quoted(lines[skipped + 0:1]), " differ in their number of fields.")
  }
  table
}
