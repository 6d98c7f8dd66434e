n <- 1e7
tabulate_pairs <- function(x, k) tabulate((x[-n] - 1L) * k + x[-1L], k * k)

for (k in c(2L, 1000L)) {
  x <- sample(k, n, TRUE)
  numpy <- python_seconds(sprintf("np.bincount(x[:-1] * %d + x[1:])", k), list(x = x - 1L))
  compare(
    paste("Count 1e7 integers,", k, "states"),
    function() count_transitions(x),
    list("`tabulate()`" = function() tabulate_pairs(x, k), "NumPy `bincount`" = numpy),
    c(10, 2)
  )
  codes <- factor(x)
  compare(
    paste("Count a factor of 1e7,", k, "states"),
    function() count_transitions(codes),
    list("NumPy `bincount`" = numpy)
  )
  text <- paste0("state", seq_len(k))[x]
  compare(
    paste("Count 1e7 strings,", k, "states"),
    function() count_transitions(text),
    list("`match()` + `tabulate()`" = function() tabulate_pairs(match(text, unique(text)), k)),
    20
  )
  if (k == 2L) {
    compare(
      "Fit 1e7 strings, 2 states",
      function() fit_chain(text),
      list(
        "`markovchainFit()`" = markovchain_peer(function() {
          markovchain::markovchainFit(text, confint = FALSE)
        })
      ),
      50
    )
  }
}
rm(x, codes, text)

shuffle <- sample(n)
events <- data.frame(
  id = rep(1:5e5, each = 20)[shuffle],
  time = rep(1:20, 5e5)[shuffle],
  state = sample(5e4, n, TRUE)
)
compare(
  "Count a shuffled table: 1e7 rows, 5e5 ids, 5e4 states",
  function() {
    count_transitions(events, state = "state", id = "id", time = "time")
  },
  list(data.table = function() {
    table <- data.table::as.data.table(events)
    data.table::setorderv(table, c("id", "time"))
    data.table::set(table, j = "from", value = data.table::shift(table$state))
    table[which(table$id == data.table::shift(table$id)), .N, by = c("from", "state")]
  }),
  3
)
