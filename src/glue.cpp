#include "glue.h"

#include <numeric>

namespace glue {

using namespace fastmarkov;

namespace {

SEXP string_at(std::uint64_t value) {
  SEXP text = nullptr;
  const auto address = static_cast<std::uintptr_t>(value);
  std::memcpy(static_cast<void*>(&text), &address, sizeof address);
  return text;
}

SEXP values_as_vector(const std::vector<std::uint64_t>& values, Storage::Kind kind) {
  const Index n = length(values);
  SEXP result = allocate(kind == Storage::kAddresses ? STRSXP
                         : kind == Storage::kDoubles ? REALSXP
                                                     : INTSXP,
                         n);
  for (Index i = 0; i < n; ++i) {
    if (kind == Storage::kAddresses) {
      if (i + 16 < n) __builtin_prefetch(string_at(values[i + 16]));
      SET_STRING_ELT(result, i, string_at(values[i]));
    } else if (kind == Storage::kDoubles) {
      std::memcpy(REAL(result) + i, &values[i], sizeof(double));
    } else {
      INTEGER(result)[i] = static_cast<int>(values[i]);
    }
  }
  return result;
}

SEXP kept_names(std::initializer_list<const char*> words) {
  const Rcpp::CharacterVector names(words.begin(), words.end());
  R_PreserveObject(names);
  MARK_NOT_MUTABLE(names);
  return names;
}

void check_rows(const Rows& rows, int columns, Runtime& runtime) {
  for_each_row(rows, runtime, [&](int i) { rows.check_row(i, columns); });
}

// R's copy of a string literal. Asking R costs more than using the field that it names.
SEXP interned(const char* literal) {
  static std::array<std::pair<const char*, SEXP>, 1021> known{};
  auto& [text, string] = known[reinterpret_cast<std::uintptr_t>(literal) % known.size()];
  if (text != literal) {
    string = PRINTNAME(Rf_install(literal));
    text = literal;
  }
  return string;
}

}  // namespace

SEXP allocate(SEXPTYPE type, Index size) {
  if (size < (1 << 18)) return Rf_allocVector(type, size);
  std::pair<SEXPTYPE, Index> request{type, size};
  SEXP result = R_tryCatchError(
      [](void* data) {
        const auto* wanted = static_cast<std::pair<SEXPTYPE, Index>*>(data);
        return Rf_allocVector(wanted->first, wanted->second);
      },
      &request, [](SEXP, void*) { return R_NilValue; }, nullptr);
  if (Rf_isNull(result)) throw std::bad_alloc();
  if (type == INTSXP) prefer_huge_pages(INTEGER(result), size * sizeof(int));
  if (type == REALSXP) prefer_huge_pages(REAL(result), size * sizeof(double));
  return result;
}

Span<int> integers(SEXP x) {
  if (x == R_NilValue) return {};
  require_intact(TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP);
  return {INTEGER_RO(x), XLENGTH(x)};
}

Span<double> doubles(SEXP x) {
  if (x == R_NilValue) return {};
  require_intact(TYPEOF(x) == REALSXP);
  return {REAL_RO(x), XLENGTH(x)};
}

Span<int> indices(SEXP x, Index limit) {
  const Span<int> values = integers(x);
  require_intact(
      std::all_of(values.begin(), values.end(), [=](int i) { return i >= 1 && i <= limit; }));
  return values;
}

std::vector<int> from_zero(SEXP x, Index limit) {
  const Span<int> values = indices(x, limit);
  std::vector<int> result(values.size());
  std::transform(values.begin(), values.end(), result.begin(), [](int i) { return i - 1; });
  return result;
}

Fields::Fields(SEXP list) : list_(list) {
  require_intact(TYPEOF(list) == VECSXP);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  if (names != R_NilValue) names_ = {STRING_PTR_RO(names), XLENGTH(names)};
}

Index Fields::place(SEXP name) const {
  // R keeps one copy of each ASCII string, so addresses can be compared.
  const SEXP* found = std::find(names_.begin(), names_.end(), name);
  return found == names_.end() ? -1 : found - names_.begin();
}

Index Fields::place(const char* name) const { return place(interned(name)); }

SEXP Fields::operator[](const char* name) const {
  const Index at = place(name);
  return at < 0 ? R_NilValue : VECTOR_ELT(list_, at);
}

Rows as_rows(SEXP rows, int columns, Runtime* runtime) {
  const Fields parts(rows);
  const Span<int> start = integers(parts["start"]);
  const Span<int> to = integers(parts["to"]);
  const Span<double> value = doubles(parts["value"]);
  require_intact(!start.empty() && start[0] == 0 && start[start.size() - 1] == to.size() &&
                 to.size() == value.size());
  const Rows result{static_cast<int>(start.size() - 1), start.data, to.data, value.data};
  if (runtime != nullptr) check_rows(result, columns, *runtime);
  return result;
}

Rows as_unchecked_rows(SEXP rows) {
  const Rows result = as_rows(rows, 0, nullptr);
  require_intact(std::is_sorted(result.start, result.start + result.count + 1));
  return result;
}

ContextRows as_cells(SEXP cells) {
  SEXP contexts = field(cells, "context");
  const ContextRows result{as_unchecked_rows(cells), doubles(contexts)};
  require_intact(contexts != R_NilValue && result.contexts.size() == result.rows.count);
  return result;
}

NewRows::NewRows(Index count, Index entries, bool keyed) {
  // Groups make thousands of these lists, which share their names.
  static const std::array<SEXP, 2> names{kept_names({"start", "to", "value"}),
                                         kept_names({"start", "to", "value", "context"})};
  require_few_entries(static_cast<double>(std::max(count, entries)));
  list = allocate(VECSXP, keyed ? 4 : 3);
  Rf_setAttrib(list, R_NamesSymbol, names[keyed ? 1 : 0]);
  start = INTEGER(SET_VECTOR_ELT(list, 0, allocate(INTSXP, count + 1)));
  to = INTEGER(SET_VECTOR_ELT(list, 1, allocate(INTSXP, entries)));
  value = REAL(SET_VECTOR_ELT(list, 2, allocate(REALSXP, entries)));
  context = keyed ? REAL(SET_VECTOR_ELT(list, 3, allocate(REALSXP, count))) : nullptr;
  start[0] = 0;
  start[count] = static_cast<int>(entries);
}

Rcpp::RObject pack_rows(const OwnedRows& rows, const std::vector<double>* contexts) {
  const NewRows packed(rows.view().count, length(rows.to), contexts != nullptr);
  std::copy(rows.start.begin(), rows.start.end(), packed.start);
  std::copy(rows.to.begin(), rows.to.end(), packed.to);
  std::copy(rows.value.begin(), rows.value.end(), packed.value);
  if (contexts != nullptr) std::copy(contexts->begin(), contexts->end(), packed.context);
  return packed.list;
}

// A chain, or a graph: a list of `rows` and their number of `nodes`, less any hubs.
Model as_model(SEXP chain, Runtime* runtime) {
  const Fields parts(chain);
  SEXP nodes = parts["nodes"];
  const Index states = nodes == R_NilValue ? Rf_xlength(parts["states"]) : Rf_asInteger(nodes);
  const Span<double> contexts = doubles(parts["contexts"]);
  const int depth = contexts.empty() ? 1 : Rf_asInteger(parts["order"]);
  require_intact(states >= 1 && depth >= 1 && (contexts.empty() || contexts.size() >= states));
  Model model{as_rows(parts["rows"], 0, nullptr), static_cast<int>(states),
              KeyLayout(states, depth), contexts};
  require_intact(model.rows.count >= model.nodes() &&
                 (nodes != R_NilValue || model.rows.count <= model.nodes() + 1));
  if (runtime == nullptr) return model;
  check_rows(model.rows, model.columns(), *runtime);
  require_intact(std::adjacent_find(contexts.begin(), contexts.end(), [](double a, double b) {
                   return !(a >= 0 && a < b);
                 }) == contexts.end());
  for (int node = 0; node < contexts.size(); ++node) model.state_of(node);
  for (int hub = 0; hub < model.rows.count - model.nodes(); ++hub)
    model.rows.check_row(model.nodes() + hub, model.states + hub);
  return model;
}

Schedule as_schedule(SEXP chains, SEXP phase, Index positions, Runtime* runtime) {
  require_intact(TYPEOF(chains) == VECSXP && Rf_xlength(chains) > 0);
  Schedule schedule{{}, indices(phase, Rf_xlength(chains))};
  require_intact(schedule.phase.empty() || schedule.phase.size() >= positions);
  for (R_xlen_t i = 0; i < Rf_xlength(chains); ++i) {
    const Model& model = schedule.models.emplace_back(as_model(VECTOR_ELT(chains, i), runtime));
    require_intact(model.nodes() == schedule.models[0].nodes() &&
                   model.states == schedule.models[0].states);
  }
  return schedule;
}

// `levels` is the number of codes, or says that the values are not codes (-1) but text whose
// bytes are the states (-2).
Storage storage_of(SEXP values, int levels) {
  Storage storage;
  storage.levels = levels;
  storage.missing_addresses = {reinterpret_cast<std::uintptr_t>(NA_STRING),
                               reinterpret_cast<std::uintptr_t>(R_BlankString)};
  if (levels >= 0) {
    storage.kind = Storage::kCodes;
  } else if (levels == -2) {
    storage.kind = Storage::kBytes;
  } else {
    storage.kind = TYPEOF(values) == STRSXP    ? Storage::kAddresses
                   : TYPEOF(values) == REALSXP ? Storage::kDoubles
                                               : Storage::kIntegers;
  }
  return storage;
}

const void* data_of(SEXP values, const Storage& storage, Index& size) {
  if (storage.kind == Storage::kBytes) {
    SEXP text =
        TYPEOF(values) == STRSXP && Rf_xlength(values) == 1 ? STRING_ELT(values, 0) : values;
    require_intact(TYPEOF(text) == CHARSXP);
    size = text == NA_STRING ? 0 : Rf_xlength(text);
    return CHAR(text);
  }
  size = Rf_xlength(values);
  if (size == 0) return nullptr;
  if (storage.kind == Storage::kDoubles) return doubles(values).data;
  if (storage.kind != Storage::kAddresses) return integers(values).data;
  require_intact(TYPEOF(values) == STRSXP);
  return static_cast<const void*>(STRING_PTR_RO(values));
}

Sequences as_sequences(SEXP sequences) {
  SEXP codes = field(sequences, "codes");
  SEXP states = field(sequences, "states");
  const int levels = !Rf_isNull(states)                     ? Rf_length(states)
                     : Rf_isNull(field(sequences, "bytes")) ? -1
                                                            : -2;
  const Storage storage = storage_of(codes, levels);
  Index size = 0;
  const Sequences result{data_of(codes, storage, size), storage, doubles(field(sequences, "ends")),
                         doubles(field(sequences, "breaks"))};
  for (const Span<double>& offsets : {result.ends, result.breaks}) {
    double previous = 0;
    for (const double offset : offsets) {
      require_intact(offset >= previous && offset <= static_cast<double>(size) &&
                     offset == static_cast<double>(static_cast<Index>(offset)));
      previous = offset;
    }
  }
  require_intact(result.total() == size);
  return result;
}

Labelling label_values(const std::vector<Dictionary>& dictionaries, const Storage& storage,
                       const Rcpp::Function& label) {
  std::vector<std::uint64_t> values(storage.kind == Storage::kCodes ? storage.levels : 0);
  std::iota(values.begin(), values.end(), 1);
  // Each thread may have met all of a million ids, and labelling them is the slow part.
  std::vector<Buffer<int>> entries;
  for (const Dictionary& dictionary : dictionaries) {
    Buffer<int>& own = entries.emplace_back(dictionary.size());
    if (storage.kind == Storage::kCodes) std::iota(own.begin(), own.end(), 0);
    for (Index i = 0; i < length(dictionary.values()); ++i) {
      const std::uint64_t value = dictionary.values()[i];
      const Index known = entries.size() > 1 ? dictionaries[0].place_of(value) : -1;
      own[i] = static_cast<int>(known >= 0 ? known : length(values));
      if (known < 0) values.push_back(value);
    }
  }
  const Rcpp::RObject found(values_as_vector(values, storage.kind));
  const Rcpp::List answer = label(found);
  Labelling labelling{field(answer, "states"), {}};
  const Span<int> places = integers(field(answer, "place"));
  require_intact(places.size() == length(values));
  for (const Buffer<int>& own : entries) {
    SymbolMap& map = labelling.maps.emplace_back(SymbolMap{kNone, kBoundary});
    for (const int entry : own) {
      map.push_back(places[entry] == NA_INTEGER ? kNone : places[entry] - 1 + kFirstState);
    }
  }
  return labelling;
}

RandomStream random_stream() {
  const Rcpp::RNGScope scope;
  std::uint64_t seed = 0;
  for (int i = 0; i < 4; ++i) seed = (seed << 16) | static_cast<std::uint64_t>(unif_rand() * 65536);
  return RandomStream(RandomStream::mix(seed));
}

}  // namespace glue
