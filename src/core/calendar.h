#pragma once

#include <cstdint>

namespace fastmarkov {

struct CivilDate {
  int year;
  int month;
  int day;
};

// The Gregorian date `days` after 1970-01-01. Counting years from March puts each leap day last,
// so that cycles of 400, 100, 4 and 1 years can be divided out in turn.
inline CivilDate civil_date(std::int64_t days) {
  constexpr std::int64_t kCycle = 146097;
  days += 719468;
  const std::int64_t cycle = (days >= 0 ? days : days - kCycle + 1) / kCycle;
  auto rest = static_cast<int>(days - cycle * kCycle);
  const int century = (4 * rest + 3) / static_cast<int>(kCycle);
  rest -= century * 36524;
  const int year = (4 * rest + 3) / 1461;
  rest -= year * 1461 / 4;
  const int month = (5 * rest + 2) / 153;
  const int winter = month >= 10 ? 1 : 0;
  return {static_cast<int>(cycle) * 400 + century * 100 + year + winter, month + 3 - 12 * winter,
          rest - (153 * month + 2) / 5 + 1};
}

}  // namespace fastmarkov
