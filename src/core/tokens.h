#pragma once

#include <string_view>
#include <unordered_map>

#include "runtime.h"

namespace fastmarkov {

// Splits text into pieces, and gives each distinct piece a code from 1 in order of first sight.
class Tokeniser {
 public:
  // An empty `separator` splits UTF-8 into characters.
  Tokeniser(std::string_view separator, bool drop_empty, Runtime& runtime)
      : separator_(separator), drop_empty_(drop_empty), runtime_(runtime) {}

  std::vector<std::string_view> pieces;
  Buffer<int> codes;

  // A separator at the very end closes the last piece, and opens no other.
  void split(std::string_view text) {
    while (!text.empty()) {
      const std::size_t size = std::min(text.size(), piece_size(text));
      if (size > 0 || !drop_empty_) add(text.substr(0, size));
      text.remove_prefix(std::min(text.size(), size + separator_.size()));
    }
  }

 private:
  std::size_t piece_size(std::string_view text) const {
    if (!separator_.empty()) return text.find(separator_);
    std::size_t size = 1;
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0) == 0x80) ++size;
    return size;
  }

  void add(std::string_view piece) {
    const auto [place, is_new] = known_.try_emplace(piece, static_cast<int>(pieces.size()) + 1);
    if (is_new) pieces.push_back(piece);
    codes.push_back(place->second);
    if (length(codes) % kGrain == 0) runtime_.checkpoint();
  }

  std::string_view separator_;
  bool drop_empty_;
  Runtime& runtime_;
  std::unordered_map<std::string_view, int> known_;
};

}  // namespace fastmarkov
