# The engines named in FASTMARKOV_ENGINES, which tools/test-postgres and tools/test-engines set.
# Each opens as a function from a data frame to a lazy table.
test_engines <- function() strsplit(Sys.getenv("FASTMARKOV_ENGINES", "sqlite"), ",")[[1]]

# The drivers beyond SQLite are not dependencies of the package, so they are looked up by name.
driver <- function(package, name) getExportedValue(package, name)

open_engine <- function(engine, scope = parent.frame()) {
  # dbplyr warns, once, that RPostgreSQL is an old driver.
  if (engine == "postgres") {
    withr::local_options(rlib_warning_verbosity = "quiet", .local_envir = scope)
  }
  tables <- 0
  next_name <- function() paste0("events_", tables <<- tables + 1)
  if (engine == "spark") {
    # Spark leaves its logs and catalogue in the working directory.
    withr::local_dir(tempdir(), .local_envir = scope)
    config <- driver("sparklyr", "spark_config")()
    config$spark.sql.shuffle.partitions <- 2
    config$spark.driver.bindAddress <- config$spark.driver.host <- "127.0.0.1"
    con <- driver("sparklyr", "spark_connect")("local[2]", config = config)
    withr::defer(driver("sparklyr", "spark_disconnect")(con), scope)
    return(function(data) dplyr::copy_to(con, data, next_name()))
  }
  con <- switch(
    engine,
    sqlite = DBI::dbConnect(RSQLite::SQLite()),
    duckdb = DBI::dbConnect(driver("duckdb", "duckdb")()),
    postgres = DBI::dbConnect(
      driver("RPostgreSQL", "PostgreSQL")(),
      host = "127.0.0.1",
      port = Sys.getenv("PGPORT"),
      user = "fastmarkov",
      dbname = "postgres"
    )
  )
  withr::defer(DBI::dbDisconnect(con), scope)
  function(data) {
    name <- next_name()
    if (engine == "sqlite") {
      data[] <- lapply(data, function(x) if (is.object(x)) format(x) else x)
    }
    DBI::dbWriteTable(con, name, data, row.names = FALSE, overwrite = TRUE)
    if (engine != "duckdb") {
      return(dplyr::tbl(con, name))
    }
    file <- DBI::dbQuoteString(con, tempfile(fileext = ".parquet"))
    DBI::dbExecute(con, paste("COPY", name, "TO", file))
    dplyr::tbl(con, dbplyr::sql(paste0("SELECT * FROM read_parquet(", file, ")")))
  }
}

# Events with gaps, missing values and repeats, shuffled.
messy_events <- function(clean = FALSE) {
  events <- expand.grid(tick = 1:40, user = c("u1", "u2", "it's; DROP"), stringsAsFactors = FALSE)
  n <- nrow(events)
  events$page <- sample(
    c("a", "NA", "b 'c\"; --", if (!clean) c(NA, "")),
    n,
    TRUE,
    c(4, 4, 4, if (!clean) c(1, 1))
  )
  events$level <- sample(c(1, 1e5, 7, if (!clean) NaN), n, TRUE)
  events$weight <- sample(c(0, 0.5, 3e9), n, TRUE)
  events$team <- sample(c("red", "blue"), n, TRUE)
  events$day <- as.Date("2024-02-10") + events$tick
  events$month <- seq(as.Date("1999-11-01"), by = "month", length.out = 40)[events$tick] - 1
  events$stamp <- as.POSIXct("2024-03-30", "UTC") + 3600 * events$tick
  rows <- if (clean) seq_len(n) else c(which(stats::runif(n) < 0.85), sample(n, 10))
  events <- events[sample(rows), ]
  events$serial <- seq_along(rows)
  events
}
