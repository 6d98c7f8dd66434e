# Saves an object of each class for tests/testthat/test-saved.R. Run once for each new format
# number, from the package's root; the files of earlier formats stay.
library(fastmarkov)
source("tests/testthat/helper-saved.R")
objects <- objects_to_save()
file <- sprintf("tests/testthat/saved/format-%d.rds", objects$chain$format)
stopifnot(!file.exists(file))
saveRDS(objects, file, compress = "xz")
