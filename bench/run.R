# Rscript bench/run.R [part ...], from the package's root, with the package installed.
# Set FASTMARKOV_PYTHON to a Python with NumPy, SciPy, QuantEcon and deeptime for those rows.
library(fastmarkov)
source("bench/harness.R")
data.table::setDTthreads(2)

parts <- commandArgs(TRUE)
if (length(parts) == 0L) {
  parts <- sub("[.]R$", "", list.files("bench/parts"))
}
cat(R.version.string, "with", extSoftVersion()[["BLAS"]], "\n\n")
cat("| Work | Seconds | Peak MB | Alternative | Seconds | Peak MB | Ratio | Target |\n")
cat("| --- | --- | --- | --- | --- | --- | --- | --- |\n")
for (part in parts) {
  set.seed(1)
  source(file.path("bench", "parts", paste0(part, ".R")), local = new.env())
}
