#pragma once

#include <cmath>

#include "random.h"
#include "runtime.h"

namespace fastmarkov {

// A two-way table's margins, for drawing tables in which rows and columns are independent.
class ShuffledTable {
 public:
  ShuffledTable(Span<double> row_totals, Span<double> column_totals)
      : rows_(row_totals), count_(column_totals.size(), 0) {
    for (int j = 0; j < column_totals.size(); ++j) {
      labels_.insert(labels_.end(), static_cast<std::size_t>(column_totals[j]), j);
      inverse_columns_.push_back(1 / column_totals[j]);
      fixed_ -= times_log(column_totals[j]);
    }
    fixed_ += times_log(static_cast<double>(labels_.size()));
    for (const double row : rows_) fixed_ -= times_log(row);
    const double most = std::min(*std::max_element(rows_.begin(), rows_.end()),
                                 *std::max_element(column_totals.begin(), column_totals.end()));
    for (int seen = 0; seen <= most; ++seen) times_logs_.push_back(times_log(seen));
  }

  // The G or Pearson statistic of one draw: the column labels are dealt out to the rows at random.
  double draw(bool pearson, RandomStream& stream) {
    const auto n = length(labels_);
    long double total = 0;
    Index dealt = 0;
    for (const double row : rows_) {
      const Index first = dealt;
      const Index end = first + static_cast<Index>(row);
      for (; dealt < end; ++dealt) {
        const auto pick = static_cast<Index>(stream.uniform() * static_cast<double>(n - dealt));
        std::swap(labels_[dealt], labels_[dealt + pick]);
        ++count_[labels_[dealt]];
      }
      double part = 0;
      for (Index i = first; i < end; ++i) {
        const int seen = std::exchange(count_[labels_[i]], 0);
        part += pearson ? inverse_columns_[labels_[i]] * seen * seen : times_logs_[seen];
      }
      total += pearson ? part / row : part;
    }
    return static_cast<double>(pearson ? n * (total - 1) : 2 * (total + fixed_));
  }

 private:
  static double times_log(double x) { return x > 0 ? x * std::log(x) : 0; }

  Span<double> rows_;
  std::vector<int> labels_;
  std::vector<int> count_;
  std::vector<double> inverse_columns_;
  std::vector<double> times_logs_;
  long double fixed_ = 0;  // The part of G that the margins settle.
};

}  // namespace fastmarkov
