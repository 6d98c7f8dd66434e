// The checks of stored objects, which may have been altered by hand or saved by another version.
#include "objects.h"

#include <optional>

using namespace fastmarkov;
using namespace glue;

namespace {

// The same as `format_version` in R.
constexpr int kFormat = 1;

bool is_type(SEXP x, SEXPTYPE type) { return static_cast<SEXPTYPE>(TYPEOF(x)) == type; }

// The one number or flag in `x`.
double scalar(SEXP x, SEXPTYPE type) {
  require_intact(is_type(x, type) && XLENGTH(x) == 1);
  if (type == REALSXP) {
    require_intact(!std::isnan(*REAL_RO(x)));
    return *REAL_RO(x);
  }
  require_intact(*INTEGER_RO(x) != NA_INTEGER);
  return *INTEGER_RO(x);
}

bool has_length(SEXP x, Index size) { return Rf_xlength(x) == 0 || Rf_xlength(x) == size; }

bool same(SEXP a, SEXP b) { return a == b || R_compute_identical(a, b, 16) != 0; }

void check_format(SEXP version) {
  const double format = scalar(version, INTSXP);
  require_intact(format >= kFormat);
  if (format == kFormat) return;
  throw fastmarkov_error(
      "This object was saved by a later version of fastmarkov. Update the package.");
}

// Checks the format and the labels, and returns how many there are.
int check_states(const Fields& object) {
  check_format(object["format"]);
  SEXP states = object["states"];
  require_intact(is_type(states, STRSXP));
  return Rf_length(states);
}

int order_of(const Fields& object) {
  const double order = scalar(object["order"], INTSXP);
  require_intact(order >= 0 && order <= 53);
  return static_cast<int>(order);
}

// Without `runtime` the time does not grow with the chain: its rows are checked where they are
// used.
Model check_chain(SEXP x, Runtime* runtime = nullptr) {
  const Fields chain(x);
  const int states = check_states(chain);
  const bool has_contexts = order_of(chain) > 1;
  scalar(chain["sparse"], LGLSXP);
  require_intact(doubles(chain["initial"]).size() == states &&
                 has_contexts == (chain["contexts"] != R_NilValue) &&
                 is_type(chain["unknown"], INTSXP) && has_length(chain["balance"], states));
  const Model model = as_model(x, runtime);
  require_intact(model.contexts.empty() != has_contexts);
  indices(chain["unknown"], model.nodes());
  doubles(chain["balance"]);
  return model;
}

// Their contexts are whole if `complete`.
ContextRows check_cells(SEXP x, int states, int order, bool complete) {
  const ContextRows cells = as_cells(x);
  const auto& [rows, contexts] = cells;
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
  return cells;
}

// All but the margins, which a fit does not read.
ContextRows check_moves(const Fields& counts) {
  const int states = check_states(counts);
  scalar(counts["lag"], REALSXP);
  scalar(counts["censored"], LGLSXP);
  scalar(counts["typed"], LGLSXP);
  for (const char* name : {"absorbing", "opening", "closing", "step"}) {
    require_intact(is_type(counts[name], STRSXP));
  }
  return check_cells(counts["cells"], states, order_of(counts), true);
}

void check_counts(SEXP x) {
  const Fields counts(x);
  check_moves(counts);
  check_cells(counts["margins"], Rf_length(counts["states"]), order_of(counts), false);
}

// Without `whole`, the time does not grow with the number of sequences.
void check_sequences(SEXP x, bool whole) {
  const Fields parts(x);
  check_states(parts);
  require_intact(is_type(parts["codes"], INTSXP) && is_type(parts["ends"], REALSXP));
  const Index total = XLENGTH(parts["codes"]);
  const Index count = XLENGTH(parts["ends"]);
  const Span<double> breaks = doubles(parts["breaks"]);
  require_intact(has_length(parts["time"], total) && has_length(parts["id"], count) &&
                 has_length(parts["session"], count));
  require_intact(breaks.empty() || (Rf_xlength(parts["time"]) > 0 && breaks[0] >= 1 &&
                                    breaks[breaks.size() - 1] < static_cast<double>(total)));
  if (whole) as_sequences(x);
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
template <class Visit>
void for_each_member(SEXP x, const char* type, const Visit& visit, int depth = 0) {
  if (Rf_inherits(x, type) != 0) return visit(x);
  require_intact(depth < 2);
  check_collection(x);
  for (R_xlen_t i = 0, n = Rf_xlength(x); i < n; ++i)
    for_each_member(VECTOR_ELT(x, i), type, visit, depth + 1);
}

void require_same(const Fields& a, const Fields& b, std::initializer_list<const char*> names) {
  for (const char* name : names) require_intact(same(a[name], b[name]));
}

// The groups of counts are worked on together, with the settings of the first.
void require_counted_alike(const Fields& a, const Fields& b) {
  for (const auto& [name, argument] : {std::pair{"order", "order"},
                                       {"lag", "lag"},
                                       {"absorbing", "absorbing"},
                                       {"opening", "start"},
                                       {"closing", "end"}}) {
    if (same(a[name], b[name])) continue;
    throw fastmarkov_error(std::string("The groups differ in `") + argument +
                           "`. Count them all with the same, or take one with `[[`.");
  }
}

Fit as_fit(SEXP x, Runtime& runtime) {
  const Model model = check_chain(x, &runtime);
  const Fields fit(x);
  const Fields counts(fit["counts"]);
  const ContextRows cells = check_moves(counts);
  require_same(fit, counts, {"states", "order"});
  const std::vector<int> opening = places_of(counts["opening"], fit["states"]);
  Fit result{model,
             order_of(fit),
             cells,
             doubles(fit["sizes"]),
             doubles(fit["errors"]),
             is_type(fit["prior"], VECSXP) || scalar(fit["prior"], REALSXP) != 0,
             places_of(counts["absorbing"], fit["states"]),
             opening.empty() ? -1 : opening[0]};
  require_intact(result.sizes.size() == (result.order == 0 ? 1 : model.nodes()) &&
                 has_length(fit["errors"], model.rows.entries()) &&
                 std::all_of(result.sizes.begin(), result.sizes.end(),
                             [](double size) { return size >= 0 && size < INFINITY; }));
  return result;
}

}  // namespace

void glue::for_each_fit(SEXP x, Runtime& runtime, const std::function<void(Fit)>& visit) {
  std::optional<Fields> first;
  for_each_member(x, "markov_chain", [&](SEXP member) {
    if (!first) first.emplace(member);
    require_same(Fields(member), *first, {"states"});
    visit(as_fit(member, runtime));
    runtime.checkpoint();
  });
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
void cpp_check_sequences(SEXP x, bool whole) { check_sequences(x, whole); }

// The chains or counts in `x`, which is one or a collection, as a flat list. Each is checked.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_members(SEXP x, bool chains) {
  std::vector<SEXP> members;
  std::optional<Fields> first;
  for_each_member(x, chains ? "markov_chain" : "transition_counts", [&](SEXP member) {
    if (!first) first.emplace(member);
    chains ? void(check_chain(member)) : check_counts(member);
    require_same(Fields(member), *first, {"states"});
    if (!chains) require_counted_alike(Fields(member), *first);
    members.push_back(member);
  });
  return {members.begin(), members.end()};
}
