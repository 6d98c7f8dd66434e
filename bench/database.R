# tools/test-engines bench: fits 200 million events in Parquet through DuckDB, beside a query that
# checks nothing.
library(fastmarkov)
folder <- tempfile()
dir.create(folder)
con <- DBI::dbConnect(duckdb::duckdb())
execute <- function(sql) invisible(DBI::dbExecute(con, sql))
file <- DBI::dbQuoteString(con, file.path(folder, "events.parquet"))
execute(paste(
  "SET memory_limit = '4GB'; SET threads = 2; SET temp_directory =",
  DBI::dbQuoteString(con, folder)
))
# Two million users of 100 events each, in order of time as a log is.
execute(paste(
  "COPY (SELECT (i * 7919 % 2000000)::INT AS id, (i // 2000000)::INT AS time,",
  "(hash(i) % 50)::INT AS state",
  "FROM range(200000000) t(i)) TO",
  file
))
execute(paste0("CREATE VIEW events AS SELECT * FROM read_parquet(", file, ")"))
events <- dplyr::tbl(con, "events")

by_hand <- system.time(
  theirs <- DBI::dbGetQuery(
    con,
    paste(
      "SELECT before, state, COUNT(*) AS n",
      "FROM (SELECT state, LAG(state) OVER (PARTITION BY id ORDER BY time) AS before",
      "FROM events) WHERE before IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2"
    )
  )
)[[3]]
invisible(gc(reset = TRUE))
ours <- system.time(fit <- fit_chain(events, state = "state", id = "id", time = "time"))[[3]]
heap <- gc()
stopifnot(as.data.frame(as_transition_counts(fit))$n == theirs$n)
cat(sprintf(
  "fit_chain() %.1f s, by hand %.1f s, ratio %.2f; R's heap at most %.0f MB\n",
  ours,
  by_hand,
  ours / by_hand,
  sum(heap[, ncol(heap)])
))
DBI::dbDisconnect(con)
