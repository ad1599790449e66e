#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ecga {

/// A list of lists in two flat arrays, ready to be copied to a device.
template <class T>
struct Ragged {
  std::vector<T> items;
  std::vector<std::size_t> starts{0};  ///< List i is items[starts[i]] to items[starts[i + 1] - 1].

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::span<const T> operator[](std::size_t i) const {
    return {items.data() + starts[i], starts[i + 1] - starts[i]};
  }

  /// Ends a list whose items were pushed one by one.
  void close() { starts.push_back(items.size()); }
  void push_back(std::span<const T> list) {
    items.insert(items.end(), list.begin(), list.end());
    close();
  }

  bool operator==(const Ragged&) const = default;
};

}  // namespace ecga
