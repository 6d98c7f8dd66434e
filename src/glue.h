#pragma once

#include <Rcpp/Lightest>

#include "core/model.h"
#include "core/random.h"
#include "core/sequences.h"

// Moving data between R and the core. Each part of a stored object is checked as it is unpacked.
namespace glue {

using fastmarkov::Index;
using fastmarkov::require_intact;
using fastmarkov::Runtime;
using fastmarkov::Span;

// The limits, interrupts and progress bar of one call.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
  Runtime runtime;

 private:
  void report(double fraction);
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Rcpp::RObject progress_bar_;
};

template <class Work>
Rcpp::RObject run(const Work& work) {
  try {
    Session session;
    return Rcpp::RObject(work(session.runtime));
  } catch (const std::bad_alloc&) {
    throw fastmarkov_error("There is not enough memory for this.");
  }
}

// A new vector whose contents are unset. Failure to get the memory is a classed error.
SEXP allocate(SEXPTYPE type, Index size);
inline Rcpp::IntegerVector new_integers(Index size) { return allocate(INTSXP, size); }
inline Rcpp::NumericVector new_doubles(Index size) { return allocate(REALSXP, size); }

template <class Container>
Rcpp::NumericVector to_doubles(const Container& values) {
  Rcpp::NumericVector result = new_doubles(fastmarkov::length(values));
  std::transform(values.begin(), values.end(), result.begin(),
                 [](const auto& value) { return static_cast<double>(value); });
  return result;
}

template <class Container>
Rcpp::IntegerVector to_integers(const Container& values, int offset = 0) {
  Rcpp::IntegerVector result = new_integers(fastmarkov::length(values));
  std::transform(values.begin(), values.end(), result.begin(),
                 [offset](int value) { return value + offset; });
  return result;
}

// NULL is an empty span. Logical vectors are integers.
Span<int> integers(SEXP x);
Span<double> doubles(SEXP x);
// Indices from 1 to `limit`, as they are or from 0.
Span<int> indices(SEXP x, Index limit);
std::vector<int> from_zero(SEXP x, Index limit);

// A named list. The names asked for must be string literals.
class Fields {
 public:
  explicit Fields(SEXP list);
  // The place of a name from 0, or -1.
  Index place(SEXP name) const;
  Index place(const char* name) const;
  SEXP operator[](const char* name) const;

 private:
  SEXP list_;
  Span<SEXP> names_;
};
inline SEXP field(SEXP list, const char* name) { return Fields(list)[name]; }

// Without `runtime`, rows are left for their user to check as it needs them.
fastmarkov::Rows as_rows(SEXP rows, int columns, Runtime* runtime);
// Rows whose columns and values are not looked at.
fastmarkov::Rows as_unchecked_rows(SEXP rows);

// Unchecked rows with a context each.
fastmarkov::ContextRows as_cells(SEXP cells);

// R's list for `count` rows, with a context each if `keyed`. Only the first and last offsets are
// set: the rest is for the caller to write.
struct NewRows {
  NewRows(Index count, Index entries, bool keyed = false);
  Rcpp::RObject list;
  int* start;
  int* to;
  double* value;
  double* context;
};
// The rows as R's list, with `contexts` if they are given.
Rcpp::RObject pack_rows(const fastmarkov::OwnedRows& rows,
                        const std::vector<double>* contexts = nullptr);

fastmarkov::Model as_model(SEXP chain, Runtime* runtime);
fastmarkov::Schedule as_schedule(SEXP chains, SEXP phase, Index positions, Runtime* runtime);

fastmarkov::Storage storage_of(SEXP values, int levels);
const void* data_of(SEXP values, const fastmarkov::Storage& storage, Index& size);
fastmarkov::Sequences as_sequences(SEXP sequences);

// The distinct values that the dictionaries found go to the R function `label`, which returns
// the states and each value's place among them.
struct Labelling {
  Rcpp::RObject states;
  std::vector<fastmarkov::SymbolMap> maps;
};
Labelling label_values(const std::vector<fastmarkov::Dictionary>& dictionaries,
                       const fastmarkov::Storage& storage, const Rcpp::Function& label);

// A stream seeded from R's generator.
fastmarkov::RandomStream random_stream();

}  // namespace glue
