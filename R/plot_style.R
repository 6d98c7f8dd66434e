# The colours, theme, labels and captions that every plot shares.

# Okabe and Ito's colours, ordered so that two states are dry orange and wet blue.
state_colours <- c(
  "#E69F00",
  "#0072B2",
  "#009E73",
  "#CC79A7",
  "#56B4E9",
  "#D55E00",
  "#000000",
  "#999999"
)

# Made once, since building it is a tenth of a plot's time.
themes <- new.env()

plot_theme <- function() {
  themes$plain <- themes$plain %||%
    (ggplot2::theme_minimal(base_size = 11) +
      ggplot2::theme(
        panel.grid.minor = ggplot2::element_blank(),
        plot.caption.position = "plot",
        plot.caption = ggplot2::element_text(hjust = 0, colour = "grey30"),
        plot.background = ggplot2::element_rect(fill = "white", colour = NA)
      ))
  themes$plain
}

# Short, distinct labels. Control characters and spaces are made visible.
plot_labels <- function(labels, width = 18L) {
  labels <- gsub("[[:cntrl:]]", "?", labels)
  labels[labels == " "] <- "(space)"
  short <- labels
  long <- nchar(labels) > width
  # Labels that come out alike get more room, up to a point.
  for (room in seq(width, max(width, 48L), by = 6L)) {
    short[long] <- without_middle(labels[long], room)
    long <- long & short %in% short[duplicated(short)]
  }
  make.unique(short)
}

without_middle <- function(text, width) {
  keep <- (width - 3L) %/% 2L
  ends <- paste0(substr(text, 1L, keep + 1L), "..", substring(text, nchar(text) - keep + 1L))
  ifelse(nchar(text) > width, ends, text)
}

plot_factor <- function(values, levels = unique(values), width = 18L) {
  new_factor(match(values, levels), plot_labels(levels, width))
}

transition_factor <- function(from, to) {
  code <- pair_codes(match(from, unique(from)), match(to, unique(c(from, to))))
  first <- match(seq_len(max(code)), code)
  new_factor(code, paste(plot_factor(from)[first], "to", plot_factor(to)[first]))
}

probability_text <- function(p) {
  text <- formatC(p, width = 1L, digits = 2L, format = "g")
  replace(text, which(text == "1" & p < 1), ">0.99")
}

check_no_plot_dots <- function(...) {
  check_no_dots(..., .hint = " To add a title or style, use `ggplot2::autoplot(x) + ...`.")
}

whole_breaks <- function(limits) {
  unique(round(pretty(limits)))
}

left_out <- function(shown, total, what, which = "") {
  if (shown < total) paste0("Shown: ", which, big(shown), " of ", big(total), " ", what, ".")
}

caption <- function(...) {
  text <- c(...)
  ggplot2::labs(
    caption = if (length(text) > 0L) {
      paste(strwrap(paste(text, collapse = " "), 90L), collapse = "\n")
    }
  )
}
