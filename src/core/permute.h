#pragma once

#include <cmath>

#include "random.h"
#include "runtime.h"

namespace fastmarkov {

// A two-way table's margins, for drawing tables in which rows and columns are independent.
class ShuffledTable {
 public:
  ShuffledTable(Span<double> row_totals, Span<double> column_totals)
      : rows_(row_totals), columns_(column_totals), count_(column_totals.size(), 0) {
    for (int j = 0; j < columns_.size(); ++j) {
      labels_.insert(labels_.end(), static_cast<std::size_t>(columns_[j]), j);
    }
  }

  // The G or Pearson statistic of one draw: the column labels are dealt out to the rows at random.
  double draw(bool pearson, RandomStream& stream) {
    const Index n = length(labels_);
    double total = 0;
    Index dealt = 0;
    for (const double row : rows_) {
      const Index first = dealt;
      for (; dealt < first + static_cast<Index>(row); ++dealt) {
        const auto pick = static_cast<Index>(stream.uniform() * static_cast<double>(n - dealt));
        std::swap(labels_[dealt], labels_[dealt + pick]);
        ++count_[labels_[dealt]];
      }
      for (Index i = first; i < dealt; ++i) {
        const double seen = std::exchange(count_[labels_[i]], 0);
        if (seen == 0) continue;
        const double ratio = seen * static_cast<double>(n) / (row * columns_[labels_[i]]);
        total += seen * (pearson ? ratio - 1 : 2 * std::log(ratio));
      }
    }
    return total;
  }

 private:
  Span<double> rows_;
  Span<double> columns_;
  std::vector<int> labels_;
  std::vector<int> count_;
};

}  // namespace fastmarkov
