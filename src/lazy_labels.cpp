// Character vectors that are written out only if R reads them. A simulation's column of station
// names, or the ids of a million sessions, take longer to make than the result that they label.
#include "glue.h"

// R's header for this needs its types first.
#include <R_ext/Altrep.h>

#include <charconv>

using namespace glue;

// The first datum of each is a list of what it is made from; the second, the written-out vector.
// R calls these functions from C, so they may not throw.
namespace {

R_altrep_class_t repeated_class;
R_altrep_class_t joined_class;

SEXP ingredient(SEXP x, int which) { return VECTOR_ELT(R_altrep_data1(x), which); }

R_xlen_t lazy_length(SEXP x) { return static_cast<R_xlen_t>(REAL(ingredient(x, 0))[0]); }

R_xlen_t run_length(SEXP x) { return static_cast<R_xlen_t>(REAL(ingredient(x, 2))[0]); }

SEXP repeated_label(SEXP x, R_xlen_t i) {
  return STRING_ELT(ingredient(x, 1), i / run_length(x) % Rf_xlength(ingredient(x, 1)));
}

void write_repeated(SEXP x, SEXP full) {
  for (R_xlen_t i = 0, n = lazy_length(x); i < n;) {
    SEXP label = repeated_label(x, i);
    for (const R_xlen_t end = std::min(n, i + run_length(x)); i < end; ++i)
      SET_STRING_ELT(full, i, label);
  }
}

// One part of each joined label: text, or a whole number, which may be the bits of a 64-bit
// integer.
struct Part {
  Part(SEXP labels, SEXP codes)
      : strings(TYPEOF(labels) == STRSXP ? STRING_PTR_RO(labels) : nullptr),
        numbers(TYPEOF(labels) == STRSXP ? nullptr : REAL_RO(labels)),
        are_words(Rf_inherits(labels, "integer64") != 0),
        places(INTEGER_RO(codes)) {}

  void append(Index i, std::string& text) const {
    if (strings != nullptr) {
      text += CHAR(strings[places[i] - 1]);
      return;
    }
    const double number = numbers[places[i] - 1];
    const Index whole =
        are_words ? static_cast<Index>(fastmarkov::bits_of(number)) : static_cast<Index>(number);
    std::array<char, 24> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + 24, whole).ptr);
  }

  const SEXP* strings;
  const double* numbers;
  bool are_words;
  const int* places;
};

template <class Checkpoint>
void write_joined(SEXP labels, SEXP codes, SEXP separator, SEXP full,
                  const Checkpoint& checkpoint) {
  std::vector<Part> parts;
  for (Index p = 0; p < Rf_xlength(labels); ++p)
    parts.emplace_back(VECTOR_ELT(labels, p), VECTOR_ELT(codes, p));
  const std::string between = Rf_isNull(separator) ? "" : CHAR(STRING_ELT(separator, 0));
  std::string text;
  for (Index i = 0, n = Rf_xlength(full); i < n; ++i) {
    text.clear();
    for (const Part& part : parts) {
      if (&part != parts.data()) text += between;
      part.append(i, text);
    }
    SET_STRING_ELT(full, i, Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8));
    if (i % fastmarkov::kGrain == 0) checkpoint();
  }
}

SEXP written_out(SEXP x) {
  if (Rf_isNull(R_altrep_data2(x))) {
    SEXP full = PROTECT(Rf_allocVector(STRSXP, lazy_length(x)));
    if (R_altrep_inherits(x, repeated_class) != 0) {
      write_repeated(x, full);
    } else {
      write_joined(ingredient(x, 1), ingredient(x, 2), ingredient(x, 3), full, [] {});
    }
    R_set_altrep_data2(x, full);
    UNPROTECT(1);
  }
  return R_altrep_data2(x);
}

SEXP lazy_element(SEXP x, R_xlen_t i) {
  const bool direct = Rf_isNull(R_altrep_data2(x)) && R_altrep_inherits(x, repeated_class) != 0;
  return direct ? repeated_label(x, i) : STRING_ELT(written_out(x), i);
}

R_altrep_class_t lazy_class(const char* name, DllInfo* dll) {
  const R_altrep_class_t type = R_make_altstring_class(name, "fastmarkov", dll);
  R_set_altrep_Length_method(type, lazy_length);
  R_set_altstring_Elt_method(type, lazy_element);
  R_set_altstring_Set_elt_method(type, [](SEXP x, R_xlen_t i, SEXP label) {
    PROTECT(label);
    SET_STRING_ELT(written_out(x), i, label);
    UNPROTECT(1);
  });
  R_set_altvec_Dataptr_method(type, [](SEXP x, Rboolean) {
    return static_cast<void*>(const_cast<SEXP*>(STRING_PTR_RO(written_out(x))));
  });
  return type;
}

}  // namespace

// [[Rcpp::init]]
void register_lazy_labels(DllInfo* dll) {
  repeated_class = lazy_class("repeated_labels", dll);
  joined_class = lazy_class("joined_labels", dll);
}

// rep(labels, each = run, length.out = size)
// [[Rcpp::export(rng = false)]]
SEXP cpp_repeat_labels(const Rcpp::CharacterVector& labels, double run, double size) {
  return R_new_altrep(repeated_class, Rcpp::List::create(size, labels, run), R_NilValue);
}

// paste(labels[[1]][codes[[1]]], labels[[2]][codes[[2]]], ..., sep = separator) of UTF-8 or whole
// doubles, without those vectors.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_join_labels(SEXP labels, SEXP codes, SEXP separator = R_NilValue,
                              bool lazily = false) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Index n = Rf_xlength(VECTOR_ELT(codes, 0));
    for (R_xlen_t p = 0; p < Rf_xlength(labels); ++p)
      require_intact(indices(VECTOR_ELT(codes, p), Rf_xlength(VECTOR_ELT(labels, p))).size() == n);
    if (lazily) {
      const Rcpp::List ingredients =
          Rcpp::List::create(static_cast<double>(n), labels, codes, separator);
      return R_new_altrep(joined_class, ingredients, R_NilValue);
    }
    Rcpp::RObject result(allocate(STRSXP, n));
    write_joined(labels, codes, separator, result, [&] { runtime.checkpoint(); });
    return result;
  });
}
