#pragma once

#include <string_view>

#include "random.h"
#include "runtime.h"

namespace fastmarkov {

// Splits text into pieces, and gives each distinct piece a code from 1 in order of first sight.
class Tokeniser {
 public:
  // An empty `separator` splits UTF-8 into characters, and a space stands for any white space.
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
    if (separator_ == " ") {
      const auto is_space = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
      return std::find_if(text.begin(), text.end(), is_space) - text.begin();
    }
    if (!separator_.empty()) return text.find(separator_);
    std::size_t size = 1;
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0) == 0x80) ++size;
    return size;
  }

  // Pieces are short, so the standard table's hash and division would be most of the work.
  int& slot_of(std::string_view piece) {
    std::uint64_t hash = 0;
    for (const char byte : piece) hash = 257 * hash + static_cast<unsigned char>(byte);
    std::size_t i = RandomStream::mix(hash);
    while (slots_[i &= slots_.size() - 1] != 0 && pieces[slots_[i] - 1] != piece) ++i;
    return slots_[i];
  }

  void add(std::string_view piece) {
    int& slot = slot_of(piece);
    if (slot == 0) {
      pieces.push_back(piece);
      slot = static_cast<int>(pieces.size());
    }
    codes.push_back(slot);
    if (4 * pieces.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), 0);
      for (int code = 1; code <= length(pieces); ++code) slot_of(pieces[code - 1]) = code;
    }
    if (length(codes) % kGrain == 0) runtime_.checkpoint();
  }

  std::string_view separator_;
  bool drop_empty_;
  Runtime& runtime_;
  std::vector<int> slots_ = std::vector<int>(1024, 0);
};

}  // namespace fastmarkov
