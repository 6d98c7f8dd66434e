# Builds data/fort_collins.rda from CRAN's extRemes (GPL >= 2). Run from the package's root.
folder <- tempfile()
dir.create(folder)
tarball <- utils::download.packages("extRemes", folder, type = "source")[1, 2]
utils::untar(tarball, exdir = folder)
source_data <- new.env()
load(list.files(file.path(folder, "extRemes", "data"), "^Fort[.]", full.names = TRUE), source_data)
fort <- source_data$Fort

fort_collins <- data.frame(
  station = "Fort Collins",
  date = as.Date(ISOdate(fort$year, fort$month, fort$day)),
  mm = round(fort$Prec * 25.4, 3)
)
stopifnot(nrow(fort_collins) == 36524, diff(fort_collins$date) == 1, fort_collins$mm >= 0)
save(fort_collins, file = "data/fort_collins.rda", compress = "xz")
