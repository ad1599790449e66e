#pragma once

#include <ecga/problem.hpp>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace ecga::testing {

/// Keeps every string that it is asked about, and scores the n-th by a function of n.
class Recorder final : public Problem {
 public:
  struct Rules {
    std::uint32_t length = 64;
    std::function<Score(std::size_t)> score;
    std::function<double(Score)> fitness = [](Score value) { return static_cast<double>(value); };
    Sense sense = Sense::maximize;
  };

  explicit Recorder(Rules rules) : rules_(std::move(rules)) {}

  [[nodiscard]] std::string name() const override { return "recorder"; }
  [[nodiscard]] std::uint32_t length() const override { return rules_.length; }
  [[nodiscard]] Sense sense() const override { return rules_.sense; }
  [[nodiscard]] bool thread_safe() const override { return false; }
  [[nodiscard]] double fitness(Score value) const override { return rules_.fitness(value); }

  void evaluate(BitView strings, std::span<Score> scores) const override {
    for (std::uint32_t i = 0; i < strings.count; ++i) {
      scores[i] = rules_.score(seen_.size());
      std::string& bits = seen_.emplace_back(strings.length, '0');
      for (std::uint32_t bit = 0; bit < strings.length; ++bit) {
        bits[bit] = strings.get(i, bit) ? '1' : '0';
      }
    }
  }

  [[nodiscard]] const std::vector<std::string>& seen() const { return seen_; }

 private:
  Rules rules_;
  mutable std::vector<std::string> seen_;
};

}  // namespace ecga::testing
