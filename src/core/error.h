#pragma once

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

// Outside any namespace, because an exception's type name becomes the class of the R condition.
class fastmarkov_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace fastmarkov {

inline std::string number_text(double value, int digits = 15) {
  std::array<char, 32> text{};
  const int length = std::snprintf(text.data(), text.size(), "%.*g", digits, value);
  return std::string(text.data(), length);
}

inline void require_intact(bool intact) {
  if (!intact) {
    throw fastmarkov_error("This object is damaged: its parts do not agree. Make it again.");
  }
}

}  // namespace fastmarkov
