# Rscript bench/calibration.R: how often 95% intervals cover the truth, and 5% tests reject it.
# The aims are 93 to 97% and 3.5 to 6.5%. With 2,000 trials the standard error is 0.5%.
library(fastmarkov)
set.seed(1)
chain <- markov_chain(rbind(c(0.6, 0.3, 0.1), c(0.2, 0.5, 0.3), c(0.1, 0.2, 0.7)), letters[1:3])
truth <- as.vector(t(as.matrix(chain)))
law <- stationary_distribution(chain)
covers <- function(low, high, value) mean(low <= value & value <= high)

trial <- function(nsim, steps) {
  x <- simulate(chain, nsim, steps = steps)
  fit <- fit_chain(x)
  wilson <- confint(fit)
  posterior <- confint(fit_chain(fit, prior = 0.5))
  drawn <- lapply(c("resample", "posterior"), function(method) {
    uncertainty(fit, stationary_distribution, method = method)
  })
  other <- count_transitions(simulate(chain, nsim, steps = steps))
  c(
    "Wilson intervals cover" = covers(wilson[, 1], wilson[, 2], truth),
    "Posterior intervals cover" = covers(posterior[, 1], posterior[, 2], truth),
    "Stationary law, resampled, covers" = covers(drawn[[1]]$conf.low, drawn[[1]]$conf.high, law),
    "Stationary law, posterior, covers" = covers(drawn[[2]]$conf.low, drawn[[2]]$conf.high, law),
    "`test_order()` rejects" = test_order(x, draws = 499)$p.value <= 0.05,
    "`test_homogeneity()` rejects" = test_homogeneity(list(fit, other), draws = 499)$p.value <=
      0.05,
    "`test_fit()` rejects" = test_fit(x, chain, draws = 499)$p.value <= 0.05
  )
}

designs <- list(
  "1 x 3,000 steps" = c(1, 3000),
  "500 x 6 steps" = c(500, 6),
  "1 x 300 steps" = c(1, 300)
)
rates <- sapply(designs, function(size) 100 * rowMeans(replicate(2000, trial(size[1], size[2]))))
print(knitr::kable(rates, digits = 1))
