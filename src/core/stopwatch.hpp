#pragma once

#include <chrono>

namespace ecga {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// The seconds so far. The watch then starts again.
  double lap() {
    const Clock::time_point last = start_;
    start_ = Clock::now();
    return std::chrono::duration<double>(start_ - last).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace ecga
