#include "core/merge.h"
#include "core/tally.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// A stretch of sorted cells as rows keyed by group and context. A first pass only counts them.
class KeyedRows {
 public:
  explicit KeyedRows(const KeyLayout& layout) : layout_(layout) {}

  // See CellTable::for_each().
  template <class Number>
  void count(std::uint64_t key, Span<Number> weights) {
    int filled = 0;
    for_each_in_blocks(weights.size(), [&](Index i) { filled += weights[i] != 0 ? 1 : 0; });
    rows_ += filled > 0 && starts_row(key) ? 1 : 0;
    cells_ += filled;
  }

  // Makes room for counted stretches, one after another, and points each at its own part.
  static Rcpp::RObject allocate_for(std::vector<KeyedRows>& stretches) {
    Index rows = 0;
    Index cells = 0;
    for (KeyedRows& stretch : stretches) {
      rows += std::exchange(stretch.rows_, rows);
      cells += std::exchange(stretch.cells_, cells);
    }
    const NewRows out(rows, cells, true);
    Rcpp::IntegerVector group = new_integers(stretches[0].layout_.group_bits > 0 ? rows : 0);
    for (KeyedRows& stretch : stretches) {
      stretch.row_ = UINT64_MAX;
      stretch.group_ = group.begin();
      stretch.context_ = out.context;
      stretch.start_ = out.start;
      stretch.to_ = out.to;
      stretch.value_ = out.value;
    }
    if (stretches[0].layout_.group_bits > 0) Rf_setAttrib(out.list, Rf_install("part"), group);
    return out.list;
  }

  template <class Number>
  void write(std::uint64_t key, Span<Number> weights) {
    Index end = weights.size();
    while (end > 0 && weights[end - 1] == 0) --end;
    if (end > 0 && starts_row(key)) {
      if (layout_.group_bits > 0)
        group_[rows_] = static_cast<int>(key >> layout_.group_shift()) + 1;
      context_[rows_] = static_cast<double>(layout_.context(key));
      start_[rows_++] = static_cast<int>(cells_);
    }
    const int first = static_cast<int>(layout_.last(key)) - static_cast<int>(kFirstState);
    // A zero is written too, and then written over, which spares a branch.
    Index cell = cells_;
    for (int i = 0; i < end; ++i) {
      const Number weight = weights[i];
      to_[cell] = first + i;
      value_[cell] = weight;
      cell += weight != 0 ? 1 : 0;
    }
    cells_ = cell;
  }

 private:
  bool starts_row(std::uint64_t key) {
    return std::exchange(row_, key >> layout_.bits) != key >> layout_.bits;
  }

  KeyLayout layout_;
  std::uint64_t row_ = UINT64_MAX;
  Index rows_ = 0;
  Index cells_ = 0;
  int* group_ = nullptr;
  double* context_ = nullptr;
  int* start_ = nullptr;
  int* to_ = nullptr;
  double* value_ = nullptr;
};

// The cells for which `is_main` holds, and the rest.
template <class IsMain>
Rcpp::List pack_cells(const CellTable& table, const IsMain& is_main, Runtime& runtime) {
  const KeyLayout layout = table.layout();
  const std::vector<std::uint64_t> cuts = table.cuts();
  std::vector<KeyedRows> main(cuts.size() - 1, KeyedRows(layout));
  std::vector<KeyedRows> rest = main;
  const auto each_cell = [&](const auto& visit) {
    runtime.parallel_for(length(main), [&](Index s, int) {
      // Copies keep the threads off each other's cache lines.
      KeyedRows own_main = main[s];
      KeyedRows own_rest = rest[s];
      table.for_each(
          [&](std::uint64_t key, auto weights) {
            if (is_main(key)) {
              visit(own_main, key, weights);
            } else if (layout.last(key) != kNone) {
              visit(own_rest, key, weights);
            }
          },
          cuts[s], cuts[s + 1]);
      main[s] = own_main;
      rest[s] = own_rest;
    });
  };
  each_cell([](KeyedRows& rows, std::uint64_t key, auto weights) { rows.count(key, weights); });
  const Rcpp::RObject cells = KeyedRows::allocate_for(main);
  const Rcpp::RObject margins = KeyedRows::allocate_for(rest);
  each_cell([](KeyedRows& rows, std::uint64_t key, auto weights) { rows.write(key, weights); });
  return Rcpp::List::create(Rcpp::Named("cells") = cells, Rcpp::Named("margins") = margins);
}

template <class T>
Covariate<T> as_covariate(Span<T> values, const Sequences& sequences) {
  require_intact(values.empty() || values.size() == sequences.total() ||
                 values.size() == sequences.count());
  return {values, values.size() != sequences.total()};
}

Rcpp::RObject merged(SEXP first, SEXP second) {
  const ContextRows a = as_cells(first);
  const ContextRows b = as_cells(second);
  if (!have_same_cells(a, b)) {
    std::vector<double> contexts;
    const OwnedRows sum = merge_rows(a, b, contexts);
    return pack_rows(sum, &contexts);
  }
  Rcpp::RObject sum(Rf_shallow_duplicate(first));
  SEXP values =
      SET_VECTOR_ELT(sum, Fields(first).place("value"), allocate(REALSXP, a.rows.entries()));
  std::transform(a.rows.value, a.rows.value + a.rows.entries(), b.rows.value, REAL(values),
                 std::plus<>());
  return sum;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_tally(SEXP x, int depth, double lag, SEXP weights, SEXP groups, int group_count,
                        const Rcpp::Function& label) {
  return run([&](Runtime& runtime) {
    const Sequences sequences = as_sequences(x);
    const TallyOptions options{depth, static_cast<Index>(lag),
                               as_covariate(doubles(weights), sequences),
                               as_covariate(integers(groups), sequences), group_count};
    Tally tally(sequences, options, runtime);
    const Labelling labelling = label_values(tally.dictionaries(), sequences.storage, label);
    const CellTable table = tally.finish(labelling.maps, Rf_xlength(labelling.states));
    const KeyLayout layout = table.layout();
    const Rcpp::List parts = pack_cells(
        table, [layout](std::uint64_t key) { return layout.is_complete(key); }, runtime);
    return Rcpp::List::create(Rcpp::Named("states") = labelling.states,
                              Rcpp::Named("parts") = parts);
  });
}

// Sums `value` by `part` (from 1, if there are several), context and next state (from 1; 0 ends a
// sequence).
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_collect(SEXP context, SEXP to, SEXP value, SEXP part, int parts, int states,
                          int depth) {
  return run([&](Runtime& runtime) {
    const KeyLayout layout(states, depth, parts);
    const Span<int> groups = indices(parts > 1 ? part : R_NilValue, parts);
    const Span<double> contexts = doubles(context);
    const Span<int> next = integers(to);
    const Span<double> weights = doubles(value);
    require_intact(next.size() == contexts.size() && weights.size() == next.size() &&
                   (parts == 1 || groups.size() == next.size()));
    std::vector<CellTable> tables;
    CellTable& table = tables.emplace_back(layout, next.size(), true);
    const auto limit = static_cast<double>(layout.mask(depth));
    for (Index i = 0; i < next.size(); ++i) {
      require_intact(contexts[i] >= 0 && contexts[i] <= limit && next[i] >= 0 && next[i] <= states);
      const std::uint64_t group = parts > 1 ? groups[i] - 1 : 0;
      table.add((group << layout.group_shift()) |
                    (static_cast<std::uint64_t>(contexts[i]) << layout.bits) | (next[i] + 1),
                weights[i]);
    }
    const CellTable total = CellTable::combine(std::move(tables), runtime);
    tables.clear();
    return Rcpp::List(pack_cells(
        total, [](std::uint64_t) { return true; }, runtime)[0]);
  });
}

// The sums of two lists of sorted cells, pair by pair.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_merge_cells(const Rcpp::List& first, const Rcpp::List& second) {
  return run([&](Runtime& runtime) {
    require_intact(first.size() == second.size());
    Rcpp::List sums(first.size());
    for (R_xlen_t i = 0; i < sums.size(); ++i) {
      SET_VECTOR_ELT(sums, i, merged(VECTOR_ELT(first, i), VECTOR_ELT(second, i)));
      if (i % 1024 == 0) runtime.checkpoint();
    }
    return sums;
  });
}
