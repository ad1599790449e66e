#include "experiments/tally.hpp"

#include <cmath>

namespace ecga {
namespace {

constexpr double report_seconds = 0.05;

/// The generations grow about as the square root of the length.
double size_of(const Setting& setting) {
  return population_bits(setting) * std::sqrt(setting.length());
}

}  // namespace

Tally::Tally(const Study& study, const std::vector<std::uint64_t>& left, std::uint64_t total)
    : study_(study), progress_{.done = total, .total = total} {
  for (std::size_t i = 0; i < left.size(); ++i) {
    accounts_.push_back({.left = left[i], .size = size_of(study.settings[i])});
    progress_.done -= left[i];
  }
}

void Tally::run_made() {
  const std::scoped_lock lock(mutex_);
  ++progress_.runs;
}

void Tally::task_done(std::size_t setting, double seconds) {
  {
    const std::scoped_lock lock(mutex_);
    Account& account = accounts_.at(setting);
    --account.left;
    account.timed += seconds > 0 ? 1 : 0;
    account.seconds += seconds;
    if (++progress_.done == progress_.total) {
      next_report_ = 0;
    }
  }
  tick();
}

void Tally::tick() {
  const std::scoped_lock lock(mutex_);
  progress_.seconds = watch_.seconds();
  if (study_.on_progress && progress_.seconds >= next_report_) {
    next_report_ = progress_.seconds + report_seconds;
    progress_.seconds_left = seconds_left();
    study_.on_progress(progress_);
  }
}

std::optional<double> Tally::seconds_left() const {
  const auto mean = [](const Account& account) {
    return account.seconds / static_cast<double>(account.timed);
  };
  const Account* largest = nullptr;
  double spent = 0;
  for (const Account& account : accounts_) {
    spent += account.seconds;
    if (account.timed > 0 && (largest == nullptr || account.size > largest->size)) {
      largest = &account;
    }
  }
  if (largest == nullptr) {
    return std::nullopt;
  }
  double to_spend = 0;
  for (const Account& account : accounts_) {
    to_spend += static_cast<double>(account.left) *
                (account.timed > 0 ? mean(account) : mean(*largest) * account.size / largest->size);
  }
  // Tasks overlap, so their seconds pass faster than the clock's.
  return to_spend * progress_.seconds / spent;
}

}  // namespace ecga
