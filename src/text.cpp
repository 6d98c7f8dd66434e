#include "core/text_rank.h"
#include "core/tokens.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

// All text here is UTF-8, as `as_labels()` leaves it.
namespace {

std::string_view text_of(SEXP string) {
  return {CHAR(string), static_cast<std::size_t>(LENGTH(string))};
}

SEXP as_string(std::string_view text) {
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
bool cpp_is_ascii(SEXP x) {
  std::uint64_t seen = 0;
  const SEXP* strings = STRING_PTR_RO(x);
  for (R_xlen_t i = 0, n = Rf_xlength(x); i < n; ++i) {
    if (i + 16 < n) __builtin_prefetch(strings[i + 16]);
    const std::string_view text = text_of(strings[i]);
    std::size_t j = 0;
    for (std::uint64_t word = 0; j + 8 <= text.size(); j += 8) {
      std::memcpy(&word, text.data() + j, sizeof word);
      seen |= word;
    }
    for (; j < text.size(); ++j) seen |= static_cast<unsigned char>(text[j]);
  }
  return (seen & 0x8080808080808080ULL) == 0;
}

// Each string as a sequence of its pieces. The R function `label` gets the distinct pieces, and
// returns the states and each piece's place among them.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_split_text(SEXP x, SEXP separator, bool drop_empty, const Rcpp::Function& label) {
  return run([&](Runtime& runtime) {
    Tokeniser tokeniser(text_of(STRING_ELT(separator, 0)), drop_empty, runtime);
    Rcpp::NumericVector ends = new_doubles(Rf_xlength(x));
    const SEXP* strings = STRING_PTR_RO(x);
    for (Index i = 0, n = ends.size(); i < n; ++i) {
      if (i + 16 < n) __builtin_prefetch(strings[i + 16]);
      if (strings[i] == NA_STRING) {
        tokeniser.codes.push_back(0);
      } else {
        tokeniser.split(text_of(strings[i]));
      }
      ends[i] = static_cast<double>(tokeniser.codes.size());
    }
    const Rcpp::RObject pieces(allocate(STRSXP, length(tokeniser.pieces)));
    for (Index i = 0; i < length(tokeniser.pieces); ++i)
      SET_STRING_ELT(pieces, i, as_string(tokeniser.pieces[i]));
    const Rcpp::List answer = label(pieces);
    const Span<int> place = integers(field(answer, "place"));
    Rcpp::IntegerVector codes = new_integers(length(tokeniser.codes));
    std::transform(tokeniser.codes.begin(), tokeniser.codes.end(), codes.begin(),
                   [&](int code) { return code == 0 ? kMissingInt : place[code - 1]; });
    return Rcpp::List::create(Rcpp::Named("codes") = codes, Rcpp::Named("ends") = ends,
                              Rcpp::Named("states") = field(answer, "states"));
  });
}

// The distinct `states` of `x`, which has no NA, in the order of the C locale, and each one's
// `place` among them.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rank_text(SEXP x) {
  return run([&](Runtime& runtime) {
    const SEXP* strings = STRING_PTR_RO(x);
    Buffer<std::string_view> texts(Rf_xlength(x));
    for (Index i = 0; i < length(texts); ++i) {
      if (i + 16 < length(texts)) __builtin_prefetch(strings[i + 16]);
      texts[i] = text_of(strings[i]);
    }
    Rcpp::IntegerVector place = new_integers(length(texts));
    const Buffer<int> leaders = rank_texts(texts, place.begin(), runtime);
    const Rcpp::RObject states(allocate(STRSXP, length(leaders)));
    for (Index i = 0; i < length(leaders); ++i) {
      if (i + 16 < length(leaders)) __builtin_prefetch(strings[leaders[i + 16]]);
      SET_STRING_ELT(states, i, strings[leaders[i]]);
    }
    return Rcpp::List::create(Rcpp::Named("states") = states, Rcpp::Named("place") = place);
  });
}

// labels[codes - first + 1] in one pass.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_labels_at(SEXP labels, SEXP codes, int first) {
  return run([&](Runtime&) {
    require_intact(TYPEOF(labels) == STRSXP);
    const Span<SEXP> strings(STRING_PTR_RO(labels), Rf_xlength(labels));
    Rcpp::RObject result(allocate(STRSXP, Rf_xlength(codes)));
    const Span<int> values = integers(codes);
    SEXP out = result;
    for (Index i = 0; i < values.size(); ++i) {
      require_intact(values[i] >= first && values[i] < strings.size() + first);
      SET_STRING_ELT(out, i, strings[values[i] - first]);
    }
    return result;
  });
}

// The places of the strings that begin or end with white space.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_padded(SEXP x) {
  constexpr std::string_view kNoBreak = "\xC2\xA0";
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  std::vector<Index> places;
  const SEXP* strings = STRING_PTR_RO(x);
  for (R_xlen_t i = 0, n = Rf_xlength(x); i < n; ++i) {
    if (i + 16 < n) __builtin_prefetch(strings[i + 16]);
    const std::string_view text = text_of(strings[i]);
    if (text.empty()) continue;
    if (is_space(text.front()) || is_space(text.back()) ||
        (text.size() > 1 &&
         (text.substr(0, 2) == kNoBreak || text.substr(text.size() - 2) == kNoBreak))) {
      places.push_back(i + 1);
    }
  }
  return to_doubles(places);
}
