#include "glue.h"

namespace glue {

namespace {

double option(const char* name, double fallback) {
  SEXP value = Rf_GetOption1(Rf_install(name));
  if (Rf_isNull(value)) return fallback;
  if (Rf_isNumeric(value) && Rf_xlength(value) == 1 && Rf_asReal(value) > 0)
    return Rf_asReal(value);
  throw fastmarkov_error(std::string("`options(") + name + ")` must be one positive number.");
}

int thread_count() {
  static const double cores = std::clamp(std::thread::hardware_concurrency(), 1U, 2U);
  return static_cast<int>(std::clamp(option("fastmarkov.threads", cores), 1.0, 256.0));
}

Rcpp::Function package_function(const char* name) {
  return Rcpp::Environment::namespace_env("fastmarkov")[name];
}

}  // namespace

Session::Session()
    : runtime(thread_count(), 1e9 * option("fastmarkov.max_gb", 8),
              [this](double fraction) { report(fraction); }) {}

Session::~Session() {
  if (progress_bar_.isNULL()) return;
  try {
    package_function("close_progress")(progress_bar_);
  } catch (...) {
    return;  // The call's own result or error matters more than the bar.
  }
}

void Session::report(double fraction) {
  Rcpp::checkUserInterrupt();
  if (std::chrono::steady_clock::now() - started_ < std::chrono::seconds(2)) return;
  progress_bar_ = package_function("show_progress")(progress_bar_, fraction);
}

}  // namespace glue

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_thread_count() {
  return glue::run([](fastmarkov::Runtime&) { return Rf_ScalarInteger(glue::thread_count()); });
}
