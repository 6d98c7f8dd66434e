library(testthat)
library(fastmarkov)

test_check("fastmarkov")
