#pragma once

#include <ecga/terms.hpp>
#include <mutex>
#include <optional>

namespace ecga {

/// A problem's Terms, made when they are first asked for, since only solve() asks.
class LazyTerms {
 public:
  template <class Make>
  [[nodiscard]] const Terms* get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    return terms_ ? &*terms_ : &terms_.emplace(make());
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Terms> terms_;
};

}  // namespace ecga
