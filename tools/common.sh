# Shared by the scripts in this folder, which source it from the package's root.

export MAKEFLAGS=${MAKEFLAGS:--j2}

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
has_apt() { command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }; }
apt_install() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Each argument is program:debian-package.
need_programs() {
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null && continue
    has_apt || { echo "Please install ${pair%%:*}." >&2; exit 1; }
    as_root apt-get update -qq
    apt_install "${pair##*:}"
  done
}

make_user_library() {
  Rscript -e 'if (file.access(.libPaths()[1], 2) != 0) dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE)'
}

suggested_packages() {
  Rscript -e 'cat(trimws(sub("[(].*", "", strsplit(read.dcf("DESCRIPTION", "Suggests"), ",")[[1]])))'
}

# Builds from a copy, so that no object file is left in the checkout or reused from it.
install_into() {
  local copy
  copy=$(mktemp -d)
  cp -r DESCRIPTION NAMESPACE R data inst man src "$copy"
  if [ -n "$1" ]; then mkdir -p "$1"; fi
  R CMD INSTALL --preclean ${1:+"--library=$1"} "${@:2}" "$copy" >"$copy.log" 2>&1 || { cat "$copy.log"; exit 1; }
  rm -rf "$copy" "$copy.log"
}

# Runs the tests that match the optional filter on the installed package.
run_tests() {
  NOT_CRAN=true Rscript -e '
    filter <- commandArgs(TRUE)
    results <- as.data.frame(testthat::test_dir(
      "tests/testthat", if (length(filter)) filter, reporter = "summary", package = "fastmarkov",
      load_package = "installed", stop_on_failure = FALSE
    ))
    failed <- sum(results$failed) + sum(results$error) + sum(results$warning)
    cat(sum(results$passed), " passed, ", failed, " failed, ", sum(results$skipped), " skipped\n", sep = "")
    quit(status = failed > 0)' "$@"
}

# The first block of R code in the README.
readme_example() { awk '/^```r$/ { inside = 1; next } inside && /^```$/ { exit } inside' README.md; }

# Puts first on the PATH a conda-forge environment, made on first use: its name, then its packages.
use_conda() {
  local prefix=${FASTMARKOV_ENVS:-$PWD/.envs}/$1
  shift
  command -v micromamba >/dev/null || { echo "Please install micromamba." >&2; exit 1; }
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    micromamba create -y -q -p "$prefix" -c conda-forge "$@"
    echo "$*" >"$prefix/.packages"
  fi
  export PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix
}
