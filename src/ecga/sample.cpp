#include <fmt/format.h>

#include <algorithm>
#include <ecga/error.hpp>
#include <ecga/sample.hpp>

#include "core/random.hpp"

namespace ecga {
namespace {

void validate(const Model& model, const BitMatrix& rows, std::uint32_t count) {
  if (rows.count() == 0) {
    throw InputError("there are no rows to draw from");
  }
  if (std::uint64_t{count} * rows.length() > max_sample_cells) {
    throw InputError(fmt::format("{} samples of {} columns are past the limit of {} cells", count,
                                 rows.length(), max_sample_cells));
  }
  Group columns;
  for (const Group& group : model.groups) {
    columns.insert(columns.end(), group.begin(), group.end());
  }
  std::ranges::sort(columns);
  if (columns.size() != rows.length() || std::ranges::adjacent_find(columns) != columns.end() ||
      (!columns.empty() && columns.back() >= rows.length())) {
    throw InputError(
        fmt::format("the model's groups must hold each of the {} columns once", rows.length()));
  }
}

}  // namespace

BitMatrix sample_model(const Model& model, const BitMatrix& rows, std::uint32_t count,
                       std::uint64_t seed) {
  validate(model, rows, count);
  const RandomStream stream{.seed = seed, .purpose = Purpose::model_sample};
  BitMatrix samples(count, rows.length());
  for (std::uint32_t group = 0; group < model.groups.size(); ++group) {
    for (std::uint32_t sample = 0; sample < count; ++sample) {
      // From 64 bits, so that no row is measurably likelier than another.
      const RandomBlock random = stream.block(sample, group);
      const auto row = static_cast<std::uint32_t>(((std::uint64_t{random[0]} << 32U) | random[1]) %
                                                  rows.count());
      for (const std::uint32_t column : model.groups[group]) {
        samples.set(sample, column, rows.get(row, column));
      }
    }
  }
  return samples;
}

}  // namespace ecga
