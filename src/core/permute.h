#pragma once

#include "cell_statistic.h"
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
    }
    for (const double column : column_totals) {
      const double share = column / static_cast<double>(labels_.size());
      shares_.push_back({share, std::log(share)});
    }
    for (const double row : rows_) log_rows_.push_back(std::log(row));
  }

  // The statistic of one draw: the column labels are dealt out to the rows at random.
  double draw(const CellStatistic& statistic, RandomStream& stream) {
    const Index n = length(labels_);
    double total = 0;
    Index dealt = 0;
    for (Index r = 0; r < rows_.size(); ++r) {
      const Index first = dealt;
      for (const Index end = first + static_cast<Index>(rows_[r]); dealt < end; ++dealt) {
        const auto pick = static_cast<Index>(stream.uniform() * static_cast<double>(n - dealt));
        std::swap(labels_[dealt], labels_[dealt + pick]);
        ++count_[labels_[dealt]];
      }
      const auto take = [&](int j) {
        total += statistic(std::exchange(count_[j], 0), rows_[r] * shares_[j][0],
                           log_rows_[r] + shares_[j][1]);
      };
      if (dealt - first < length(count_)) {
        std::for_each(labels_.begin() + first, labels_.begin() + dealt, take);
      } else {
        for (int j = 0; j < length(count_); ++j) take(j);
      }
    }
    return total;
  }

 private:
  Span<double> rows_;
  std::vector<double> log_rows_;
  std::vector<std::array<double, 2>> shares_;  // Each column's, and its logarithm.
  std::vector<int> labels_;
  std::vector<int> count_;
};

}  // namespace fastmarkov
