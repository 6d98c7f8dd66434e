# Local days, and the time zones that they depend on.

# The local calendar day of each time, in days since 1970.
local_days <- function(time) {
  if (inherits(time, "Date")) {
    return(floor(as.double(time)))
  }
  zone <- attr(time, "tzone")[1L] %||% ""
  seconds <- as.double(time)
  floor((if (zone %in% c("UTC", "GMT")) seconds else seconds + zone_offsets(seconds, zone)) / 86400)
}

# Seconds east of UTC at each time. R is slow to say, so it is asked once a day, and about each time
# only on days when the clocks change.
zone_offsets <- function(seconds, zone) {
  ask <- function(seconds) {
    local <- as.POSIXlt(.POSIXct(floor(seconds), zone))
    clock <- 3600 * local$hour + 60 * local$min + local$sec
    86400 * as.double(as.Date(local)) + clock - floor(seconds)
  }
  days <- floor(cpp_limits(seconds)[1:2] / 86400)
  if (!isTRUE(abs(days[[2L]] - days[[1L]]) < length(seconds) / 2)) {
    return(ask(seconds))
  }
  daily <- ask(86400 * days[[1L]]:(days[[2L]] + 1))
  daily[which(diff(daily) != 0)] <- NA
  offsets <- daily[floor(seconds / 86400) - (days[[1L]] - 1)]
  changing <- which(is.na(offsets))
  replace(offsets, changing, ask(seconds[changing]))
}

# A zone whose clocks have these `offsets` at these `seconds`, so that each time keeps the day that
# was written.
zone_with_offsets <- function(seconds, offsets) {
  known <- !is.na(seconds)
  seconds <- seconds[known]
  offsets <- offsets[known]
  zones <- OlsonNames()
  # A fixed offset assumes least about other times.
  zones <- union(grep("^Etc/GMT", zones, value = TRUE), zones)
  # A few times rule out most zones, and any that rules out one more joins them.
  telling <- unique(c(
    which.min(offsets),
    which.max(offsets),
    round(seq(1, sum(known), length.out = 200L))
  ))
  for (zone in zones) {
    if (all(zone_offsets(seconds[telling], zone) == offsets[telling])) {
      wrong <- which(zone_offsets(seconds, zone) != offsets)
      if (length(wrong) == 0L) {
        return(zone)
      }
      telling <- c(telling, wrong[1L])
    }
  }
  if (all(offsets == offsets[1L])) {
    # POSIX counts hours to the west.
    signs <- if (offsets[1L] > 0) c("+", "-") else c("-", "+")
    clock <- c(abs(offsets[1L]) %/% 3600, abs(offsets[1L]) %% 3600 / 60)
    return(sprintf(
      "<%1$s%3$02d%4$02d>%2$s%3$02d:%4$02d",
      signs[1L],
      signs[2L],
      clock[1L],
      clock[2L]
    ))
  }
  inform("`time` has the offsets of no one time zone, so its days and seasons are those of UTC.")
  "UTC"
}
