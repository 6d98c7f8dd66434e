// The checks of stored objects, which may have been altered by hand or saved by another version.
#include "objects.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// The same as `format_version` in R.
constexpr int kFormat = 1;

bool is_type(SEXP x, SEXPTYPE type) { return static_cast<SEXPTYPE>(TYPEOF(x)) == type; }

bool is_one(SEXP x, SEXPTYPE type) {
  return is_type(x, type) && Rf_xlength(x) == 1 && !std::isnan(Rf_asReal(x));
}

bool has_length(SEXP x, Index size) { return Rf_xlength(x) == 0 || Rf_xlength(x) == size; }

void check_format(SEXP version) {
  require_intact(is_one(version, INTSXP) && Rf_asInteger(version) >= kFormat);
  if (Rf_asInteger(version) == kFormat) return;
  throw fastmarkov_error(
      "This object was saved by a later version of fastmarkov. Update the package.");
}

// Checks the format and the labels, and returns how many there are.
int check_states(SEXP object) {
  check_format(field(object, "format"));
  require_intact(is_type(field(object, "states"), STRSXP));
  return Rf_length(field(object, "states"));
}

int order_of(SEXP object) {
  SEXP order = field(object, "order");
  require_intact(is_one(order, INTSXP) && Rf_asInteger(order) >= 0 && Rf_asInteger(order) <= 53);
  return Rf_asInteger(order);
}

// The time does not grow with the chain: its rows are checked where they are used.
void check_chain(SEXP chain) {
  const int states = check_states(chain);
  require_intact(doubles(field(chain, "initial")).size() == states &&
                 (order_of(chain) > 1) == !Rf_isNull(field(chain, "contexts")) &&
                 is_one(field(chain, "sparse"), LGLSXP) &&
                 is_type(field(chain, "unknown"), INTSXP) &&
                 has_length(field(chain, "balance"), states));
  const Model model = as_model(chain, nullptr);
  require_intact(model.contexts.empty() == (order_of(chain) <= 1));
  indices(field(chain, "unknown"), model.nodes());
  doubles(field(chain, "balance"));
}

// Their contexts are whole if `complete`.
ContextRows check_cells(SEXP cells, int states, int order, bool complete) {
  const Rows rows = as_rows(cells, 0, nullptr);
  const Span<double> contexts = doubles(field(cells, "context"));
  require_intact(contexts.size() == rows.count && !Rf_isNull(field(cells, "context")));
  const KeyLayout layout(states, std::max(1, order));
  double previous = -1;
  bool intact = true;
  for (int i = 0; i < rows.count && intact; ++i) {
    intact = rows.start[i] < rows.start[i + 1] && contexts[i] > previous &&
             contexts[i] <= static_cast<double>(layout.mask(layout.depth));
    previous = contexts[i];
    for (int place = 0; intact && place < order; ++place) {
      const Symbol symbol =
          layout.last(static_cast<std::uint64_t>(previous) >> (place * layout.bits));
      intact = symbol < states + kFirstState && (symbol >= kFirstState || !complete);
    }
  }
  require_intact(intact);
  for (int i = 0; i < rows.count; ++i) rows.check_row(i, states, complete ? 0 : -1);
  return {rows, contexts};
}

ContextRows check_counts(SEXP counts) {
  const int states = check_states(counts);
  require_intact(is_one(field(counts, "lag"), REALSXP) &&
                 is_one(field(counts, "censored"), LGLSXP) &&
                 is_one(field(counts, "typed"), LGLSXP));
  for (const char* name : {"absorbing", "opening", "closing", "step"}) {
    require_intact(is_type(field(counts, name), STRSXP));
  }
  check_cells(field(counts, "margins"), states, order_of(counts), false);
  return check_cells(field(counts, "cells"), states, order_of(counts), true);
}

void check_sequences(SEXP x) {
  check_states(x);
  require_intact(is_type(field(x, "codes"), INTSXP) && is_type(field(x, "ends"), REALSXP));
  const Sequences sequences = as_sequences(x);
  const Span<double> breaks = sequences.breaks;
  require_intact(has_length(field(x, "time"), sequences.total()) &&
                 has_length(field(x, "id"), sequences.count()) &&
                 has_length(field(x, "session"), sequences.count()));
  require_intact(breaks.empty() ||
                 (Rf_xlength(field(x, "time")) > 0 && breaks[0] >= 1 &&
                  breaks[breaks.size() - 1] < static_cast<double>(sequences.total())));
}

// The places of `labels` among `states`, from 0 and ascending.
std::vector<int> places_of(SEXP labels, SEXP states) {
  if (Rf_xlength(labels) == 0) return {};
  std::vector<int> places =
      from_zero(Rcpp::RObject(Rf_match(states, labels, 0)), Rf_xlength(states));
  std::sort(places.begin(), places.end());
  return places;
}

void check_collection(SEXP x) {
  check_format(Rf_getAttrib(x, Rf_install("format")));
  require_intact(is_type(x, VECSXP) && Rf_xlength(x) > 0 &&
                 !Rf_isNull(Rf_getAttrib(x, R_NamesSymbol)));
}

// Collections nest two deep: seasons within groups.
void list_members(SEXP x, const char* type, int depth, std::vector<SEXP>& members) {
  if (Rf_inherits(x, type) != 0) return members.push_back(x);
  require_intact(depth < 2);
  check_collection(x);
  for (R_xlen_t i = 0; i < Rf_xlength(x); ++i)
    list_members(VECTOR_ELT(x, i), type, depth + 1, members);
}

bool same_states(SEXP a, SEXP b) {
  return R_compute_identical(field(a, "states"), field(b, "states"), 16) != 0;
}

}  // namespace

Fit glue::as_fit(SEXP fit, Runtime& runtime) {
  check_chain(fit);
  SEXP counts = field(fit, "counts");
  SEXP states = field(fit, "states");
  SEXP prior = field(fit, "prior");
  const ContextRows cells = check_counts(counts);
  const std::vector<int> opening = places_of(field(counts, "opening"), states);
  Fit result{as_model(fit, &runtime),
             order_of(fit),
             cells,
             doubles(field(fit, "sizes")),
             doubles(field(fit, "errors")),
             is_type(prior, VECSXP) || (is_one(prior, REALSXP) && Rf_asReal(prior) != 0),
             places_of(field(counts, "absorbing"), states),
             opening.empty() ? -1 : opening[0]};
  require_intact(order_of(counts) == result.order && same_states(fit, counts) &&
                 (is_type(prior, VECSXP) || is_one(prior, REALSXP)) &&
                 result.sizes.size() == (result.order == 0 ? 1 : result.model.nodes()) &&
                 has_length(field(fit, "errors"), result.model.rows.entries()) &&
                 std::all_of(result.sizes.begin(), result.sizes.end(),
                             [](double size) { return size >= 0 && size < INFINITY; }));
  return result;
}

// [[Rcpp::export(rng = false)]]
void cpp_check_format(SEXP version) { check_format(version); }

// [[Rcpp::export(rng = false)]]
void cpp_check_collection(SEXP x) { check_collection(x); }

// [[Rcpp::export(rng = false)]]
void cpp_check_chain(SEXP x) { check_chain(x); }

// [[Rcpp::export(rng = false)]]
void cpp_check_counts(SEXP x) { check_counts(x); }

// [[Rcpp::export(rng = false)]]
void cpp_check_sequences(SEXP x) { check_sequences(x); }

// The chains or counts in `x`, which is one or a collection, as a flat list. Each is checked.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_members(SEXP x, bool chains) {
  std::vector<SEXP> members;
  list_members(x, chains ? "markov_chain" : "transition_counts", 0, members);
  for (SEXP member : members) {
    chains ? check_chain(member) : void(check_counts(member));
    require_intact(same_states(member, members[0]));
  }
  return {members.begin(), members.end()};
}
