#pragma once

#include <cmath>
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

// The inverse: the days from 1970-01-01 to the first day of a month counted from year 0.
inline std::int64_t first_of_month(std::int64_t month) {
  const std::int64_t from_march = month - 2 + 4800;
  const std::int64_t year = from_march / 12;
  return 365 * year + year / 4 - year / 100 + year / 400 + (153 * (from_march % 12) + 2) / 5 -
         865565;
}

// Days since 1970, or NaN if the parts are no date from the years 0 to 9999.
inline double days_from_civil(double year, double month, double day) {
  const auto is_whole = [](double x, double low, double high) {
    return x >= low && x <= high && x == static_cast<int>(x);
  };
  if (!is_whole(year, 0, 9999) || !is_whole(month, 1, 12) || !is_whole(day, 1, 31)) return NAN;
  const auto number = static_cast<std::int64_t>(12 * year + month - 1);
  const double days = static_cast<double>(first_of_month(number)) + day - 1;
  return day <= 28 || days < static_cast<double>(first_of_month(number + 1)) ? days : NAN;
}

}  // namespace fastmarkov
