# One object of each class and storage.
objects_to_save <- function() {
  rain <- fastmarkov::fort_collins[1:1461, ]
  wet <- wet_days(rain$mm)
  links <- data.frame(from = 1:60, to = c(2:60, 7))
  list(
    sequences = as_state_sequences(wet[1:9], time = rain$date[1:9]),
    counts = count_transitions(wet, order = 2),
    grouped_counts = count_transitions(wet, by = quarters(rain$date)),
    chain = markov_chain(rbind(c(0.9, 0.1), c(0.5, 0.5)), c("dry", "wet")),
    walk = random_walk_chain(links, restart = 0.15),
    fit = fit_chain(wet, order = 2, prior = 1),
    set = fit_chain(wet, by = quarters(rain$date)),
    schedule = fit_chain(wet, time = rain$date, season = "month"),
    generator = fit_rain(rain, amounts = "gamma", season = "quarter")
  )
}
