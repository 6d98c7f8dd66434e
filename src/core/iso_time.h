#pragma once

#include <string_view>

#include "calendar.h"

namespace fastmarkov {

// Reads a month, a date or a date-time in the order of ISO 8601. Slashes may stand for its dashes,
// a space for its T, and one digit for two.
class IsoTime {
 public:
  explicit IsoTime(std::string_view text) : text_(text) {
    skip_spaces();
    const double year = digits(4, 4);
    const double month = take("-/") ? digits(1, 2) : NAN;
    has_day = take("-/");
    seconds = 86400 * days_from_civil(year, month, has_day ? digits(1, 2) : 1);
    has_clock = has_day && text_.size() > 1 && is_digit(text_[1]) && take("T ");
    if (has_clock) {
      seconds += clock();
      offset = zone();
      seconds -= offset;
    }
    skip_spaces();
    if (!text_.empty()) seconds = NAN;
  }

  double seconds;  // Since 1970 in UTC, or NaN if the text is anything else.
  double offset = 0;
  bool has_day;
  bool has_clock;

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }

  // Moves past the next character if it is one of `choices`.
  bool take(std::string_view choices) {
    for (const char choice : choices) {
      if (text_.empty() || text_[0] != choice) continue;
      text_.remove_prefix(1);
      return true;
    }
    return false;
  }

  void skip_spaces() {
    while (take(" \t\r\n")) {
    }
  }

  double digits(std::size_t fewest, std::size_t most) {
    double value = 0;
    std::size_t count = 0;
    for (; count < most && count < text_.size() && is_digit(text_[count]); ++count)
      value = 10 * value + (text_[count] - '0');
    text_.remove_prefix(count);
    return count >= fewest ? value : NAN;
  }

  double clock() {
    const double hour = digits(1, 2);
    const double minute = take(":") ? digits(2, 2) : NAN;
    double second = take(":") ? digits(2, 2) : 0;
    if (take(".")) {
      const std::size_t before = text_.size();
      const double fraction = digits(1, 30);
      second += fraction / std::pow(10, before - text_.size());
    }
    const bool valid =
        (hour < 24 && minute < 60 && second < 61) || (hour == 24 && minute + second == 0);
    return valid ? 3600 * hour + 60 * minute + second : NAN;
  }

  // Seconds east of UTC.
  double zone() {
    skip_spaces();
    if (text_.substr(0, 3) == "UTC") text_.remove_prefix(3);
    const bool west = take("-");
    if (!west && (take("Z") || !take("+"))) return 0;
    const double hours = digits(2, 2);
    take(":");
    return (west ? -60 : 60) * (60 * hours + digits(0, 2));
  }

  std::string_view text_;
};

}  // namespace fastmarkov
