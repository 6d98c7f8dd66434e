// A character vector that repeats a few labels in runs, and is written out only if R asks for its
// memory. Filling a simulation's column of station names would take as long as drawing its rain.
#include "glue.h"

// R's header for this needs its types first.
#include <R_ext/Altrep.h>

namespace {

R_altrep_class_t repeated_class;

// The first datum is a list of the labels and c(run, length); the second, the written-out vector.
R_xlen_t parameter(SEXP x, int which) {
  return static_cast<R_xlen_t>(REAL(VECTOR_ELT(R_altrep_data1(x), 1))[which]);
}

R_xlen_t repeated_length(SEXP x) { return parameter(x, 1); }

SEXP repeated_element(SEXP x, R_xlen_t i) {
  if (!Rf_isNull(R_altrep_data2(x))) return STRING_ELT(R_altrep_data2(x), i);
  SEXP labels = VECTOR_ELT(R_altrep_data1(x), 0);
  return STRING_ELT(labels, i / parameter(x, 0) % Rf_xlength(labels));
}

SEXP written_out(SEXP x) {
  if (Rf_isNull(R_altrep_data2(x))) {
    const R_xlen_t n = repeated_length(x);
    const R_xlen_t run = parameter(x, 0);
    SEXP full = PROTECT(Rf_allocVector(STRSXP, n));
    for (R_xlen_t i = 0; i < n;) {
      SEXP label = repeated_element(x, i);
      for (const R_xlen_t end = std::min(n, i + run); i < end; ++i) SET_STRING_ELT(full, i, label);
    }
    R_set_altrep_data2(x, full);
    UNPROTECT(1);
  }
  return R_altrep_data2(x);
}

}  // namespace

// [[Rcpp::init]]
void register_repeated_labels(DllInfo* dll) {
  repeated_class = R_make_altstring_class("repeated_labels", "fastmarkov", dll);
  R_set_altrep_Length_method(repeated_class, repeated_length);
  R_set_altstring_Elt_method(repeated_class, repeated_element);
  R_set_altstring_Set_elt_method(repeated_class, [](SEXP x, R_xlen_t i, SEXP label) {
    PROTECT(label);
    SET_STRING_ELT(written_out(x), i, label);
    UNPROTECT(1);
  });
  R_set_altvec_Dataptr_method(repeated_class, [](SEXP x, Rboolean) {
    return static_cast<void*>(const_cast<SEXP*>(STRING_PTR_RO(written_out(x))));
  });
}

// rep(labels, each = run, length.out = size)
// [[Rcpp::export(rng = false)]]
SEXP cpp_repeat_labels(const Rcpp::CharacterVector& labels, double run, double size) {
  const Rcpp::List data = Rcpp::List::create(labels, Rcpp::NumericVector::create(run, size));
  return R_new_altrep(repeated_class, data, R_NilValue);
}
