# Pictures drawn to a PNG, of 3, 30 and 100 states and a hundred observations for each cell. The
# alternatives draw the same data with ggplot2's defaults.
input <- function(k) {
  chain <- random_chain(k, 3)
  sequences <- simulate(chain, k, steps = 100 * k)
  fit <- fit_chain(sequences)
  set <- fit_chain(sequences, by = 1:k %% 2)
  counts <- as_transition_counts(fit)
  groups <- as_transition_counts(set)
  path <- estimate_path(sequences)
  walk <- lattice_walk(100 * k^2, 2)
  rain <- utils::tail(fastmarkov::fort_collins, 365 * k)
  schedule <- fit_chain(rain$mm > 0, time = rain$date, season = "month")
  generator <- fit_rain(rain)
  checks <- validate_rain(generator, rain, 5)
  theirs <- if (requireNamespace("markovchain", quietly = TRUE)) as_markovchain(chain)
  # Drawing a picture that is ready is ggplot2's work alone.
  shown <- c(
    "chain",
    "counts",
    "set",
    "groups",
    "sequences",
    "path",
    "walk",
    "schedule",
    "generator",
    "checks"
  )
  pictures <- c(
    lapply(mget(shown), ggplot2::autoplot),
    fit = list(ggplot2::autoplot(fit, "heatmap"))
  )
  draw <- function(data, geom, ...) print(ggplot2::ggplot(data, ggplot2::aes(...)) + geom)
  tiles <- ggplot2::geom_tile()
  lines <- ggplot2::geom_path(na.rm = TRUE)
  panels <- function(geom, by) list(geom, ggplot2::facet_wrap(by))
  environment()
}

time_cases(
  "Plots",
  c(3, 30, 100),
  input,
  list(
    case(plot(chain), markovchain = markovchain::plot(theirs), floor = print(pictures$chain)),
    case(
      plot(fit, "heatmap"),
      ggplot2 = draw(tidy(fit), tiles, to, from, fill = estimate),
      floor = print(pictures$fit)
    ),
    case(
      plot(counts),
      ggplot2 = draw(tidy(counts), tiles, to, from, fill = n),
      floor = print(pictures$counts)
    ),
    case(
      plot(set),
      ggplot2 = draw(tidy(set), panels(tiles, "group"), to, from, fill = estimate),
      floor = print(pictures$set)
    ),
    case(
      plot(groups),
      ggplot2 = draw(tidy(groups), panels(tiles, "group"), to, from, fill = n),
      floor = print(pictures$groups)
    ),
    case(
      plot(sequences),
      ggplot2 = draw(as.data.frame(sequences), ggplot2::geom_raster(), time, id, fill = state),
      floor = print(pictures$sequences)
    ),
    case(
      plot(path),
      ggplot2 = draw(path, lines, observations, estimate, group = paste(from, to)),
      floor = print(pictures$path)
    ),
    case(plot(walk), ggplot2 = draw(walk, lines, x, y), floor = print(pictures$walk)),
    case(
      plot(schedule),
      ggplot2 = draw(tidy(schedule), lines, season, estimate, group = paste(from, to)),
      floor = print(pictures$schedule)
    ),
    case(
      plot(generator),
      ggplot2 = draw(tidy(schedule), lines, season, estimate, group = paste(from, to)),
      floor = print(pictures$generator)
    ),
    case(
      plot(checks),
      ggplot2 = draw(
        checks,
        ggplot2::geom_pointrange(),
        observed,
        statistic,
        xmin = low,
        xmax = high
      ),
      floor = print(pictures$checks)
    )
  )
)
