# Rscript bench/floors.R: what the machine and the libraries take for work that cannot be avoided.
source("bench/harness.R")
grDevices::png(tempfile())
k <- 1000
p <- random_stochastic(k)
labels <- paste0("s", 1:k)
codes <- sample(k, 1e6, TRUE)
edges <- as.double(rbind(rep(1:k, each = k), 1:k))
floors <- expression(
  "One product of 1,000 by 1,000" = p %*% p,
  "Copying a million numbers" = p + 0,
  "Looking up a million labels" = labels[codes],
  "Making 100,000 distinct names" = paste0(labels, rep(labels[1:100], each = k)),
  "An igraph graph of a million edges" = igraph::add_edges(igraph::make_empty_graph(k), edges),
  "A ggplot of one point" = print(ggplot2::ggplot() + ggplot2::annotate("point", 0, 0))
)
cat("| Work | ms |\n| --- | --- |\n")
for (name in names(floors)) {
  cat("|", name, "|", signif(1000 * seconds(function() eval(floors[[name]])), 2L), "|\n")
}
