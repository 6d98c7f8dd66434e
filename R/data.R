#' A century of daily rain at Fort Collins
#'
#' Daily precipitation at one gauge in Fort Collins, Colorado, from 1900 to 1999, with no gaps.
#'
#' @format A data frame with 36,524 rows: `station`, `date`, and `mm`, converted from inches.
#' @source The data set `Fort` of the extRemes package (version 2.2-1, by Eric Gilleland, GPL >= 2),
#'   originally from the Colorado Climate Center, Colorado State University.
#' @examples
#' fit_chain(fort_collins, state = wet_days(mm), time = date)
"fort_collins"
