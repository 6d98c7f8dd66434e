// Taking rows apart and putting them together.
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

// The rows at `at` (from 1), in that order. NA gives an empty row.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_take_rows(SEXP x, const Rcpp::IntegerVector& at) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_rows(x, 0, nullptr);
    const Span<int> places = integers(at);
    Buffer<int> start(places.size() + 1, 0);
    for (Index i = 0, total = 0; i < places.size(); ++i) {
      if (places[i] != NA_INTEGER) {
        require_intact(places[i] >= 1 && places[i] <= rows.count);
        rows.check_span(places[i] - 1);
        require_few_entries(static_cast<double>(total += rows.degree(places[i] - 1)));
      }
      start[i + 1] = static_cast<int>(total);
    }
    const NewRows result(places.size(), start.back());
    std::copy(start.begin(), start.end(), result.start);
    const Rows taken{static_cast<int>(places.size()), start.data()};
    for_each_row(taken, runtime, [&](int i) {
      if (taken.degree(i) == 0) return;
      std::copy_n(rows.to + rows.start[places[i] - 1], taken.degree(i), result.to + start[i]);
      std::copy_n(rows.value + rows.start[places[i] - 1], taken.degree(i), result.value + start[i]);
    });
    return result.list;
  });
}

// The rows of each of `parts` in turn. With a field's `name`, the cells that each has there, with
// their contexts and the attribute `part`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_bind_rows(const Rcpp::List& parts, SEXP name = R_NilValue) {
  return run([&](Runtime& runtime) {
    const bool keyed = !Rf_isNull(name);
    std::vector<ContextRows> each(parts.size());
    Index count = 0;
    Index entries = 0;
    for (Index i = 0; i < length(each); ++i) {
      SEXP part = VECTOR_ELT(parts, i);
      const Index place = keyed ? Fields(part).place(STRING_ELT(name, 0)) : 0;
      require_intact(place >= 0);
      each[i] =
          keyed ? as_cells(VECTOR_ELT(part, place)) : ContextRows{as_unchecked_rows(part), {}};
      count += each[i].rows.count;
      entries += each[i].rows.entries();
    }
    NewRows bound(count, entries, keyed);
    Rcpp::IntegerVector owners = new_integers(keyed ? count : 0);
    for (int p = 0, row = 0; p < length(each); ++p) {
      const auto& [rows, contexts] = each[p];
      const int offset = bound.start[row];
      std::copy_n(rows.to, rows.entries(), bound.to + offset);
      std::copy_n(rows.value, rows.entries(), bound.value + offset);
      if (keyed) {
        std::copy(contexts.begin(), contexts.end(), bound.context + row);
        std::fill_n(owners.begin() + row, rows.count, p + 1);
      }
      for (int i = 1; i <= rows.count; ++i) bound.start[++row] = offset + rows.start[i];
      if (rows.entries() > kFineGrain) runtime.checkpoint();
    }
    if (keyed) bound.list.attr("part") = owners;
    return bound.list;
  });
}

// The entries for which `keep` is TRUE or, without it, those that are positive.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_keep_entries(SEXP x, SEXP keep) {
  return run([&](Runtime&) {
    const Rows rows = as_unchecked_rows(x);
    const Span<int> flags = integers(keep);
    require_intact(Rf_isNull(keep) || flags.size() == rows.entries());
    const auto is_kept = [&](Index e) { return flags.empty() ? rows.value[e] > 0 : flags[e] == 1; };
    Index entries = 0;
    for (Index e = 0; e < rows.entries(); ++e) entries += is_kept(e) ? 1 : 0;
    if (entries == rows.entries() && Rf_xlength(x) == 3) return Rcpp::RObject(x);
    const NewRows kept(rows.count, entries);
    for (int i = 0, place = 0; i < rows.count; kept.start[++i] = place) {
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) {
        if (!is_kept(e)) continue;
        kept.to[place] = rows.to[e];
        kept.value[place++] = rows.value[e];
      }
    }
    return kept.list;
  });
}

// Rows cut into consecutive parts of `sizes` rows, with their contexts if they have them.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_split_rows(SEXP x, SEXP sizes) {
  return run([&](Runtime& runtime) {
    const bool keyed = field(x, "context") != R_NilValue;
    const auto [rows, contexts] = keyed ? as_cells(x) : ContextRows{as_unchecked_rows(x), {}};
    const Span<int> counts = integers(sizes);
    Rcpp::List parts(counts.size());
    for (int p = 0, first = 0; p < counts.size(); first += counts[p++]) {
      require_intact(counts[p] >= 0 && counts[p] <= rows.count - first);
      const int offset = rows.start[first];
      const int entries = rows.start[first + counts[p]] - offset;
      const NewRows part(counts[p], entries, keyed);
      for (int i = 0; i <= counts[p]; ++i) part.start[i] = rows.start[first + i] - offset;
      std::copy_n(rows.to + offset, entries, part.to);
      std::copy_n(rows.value + offset, entries, part.value);
      if (keyed) std::copy_n(contexts.data + first, counts[p], part.context);
      SET_VECTOR_ELT(parts, p, part.list);
      if (p % 1024 == 0) runtime.checkpoint();
    }
    return parts;
  });
}
