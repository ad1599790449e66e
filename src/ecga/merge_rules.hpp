#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cost.hpp"
#include "kernels/cover.hpp"

// The two rules that choose merges from the offers made to them. Each names a group by its lowest
// bit. Call next_round() until it is empty; after each round, offer the merges of the new groups.
namespace ecga {

/// A chosen merge, and what an offer that was never made would have needed to upset it or an
/// earlier round. The bars and the veto have the meaning that Node gives them.
struct Merge {
  Offer offer;
  Cost low_bar = 0;
  Cost high_bar = 0;
  Cost veto = never;
};

/// An offer, with the rounds in which its two groups were formed.
struct Bid {
  Offer offer;
  std::uint32_t low_birth = 0;
  std::uint32_t high_birth = 0;
};

/// Tells the offers between groups that still exist from those that have lapsed.
class Births {
 public:
  explicit Births(std::uint32_t length) : rounds_(length) {}

  [[nodiscard]] std::uint32_t of(std::uint32_t group) const { return rounds_[group]; }
  [[nodiscard]] Bid date(const Offer& offer) const {
    return {.offer = offer, .low_birth = of(offer.low), .high_birth = of(offer.high)};
  }
  [[nodiscard]] bool stands(const Bid& bid) const {
    return of(bid.offer.low) == bid.low_birth && of(bid.offer.high) == bid.high_birth;
  }
  /// Rounds count from 1.
  void merge(const Offer& offer, std::uint32_t round) {
    rounds_[offer.low] = rounds_[offer.high] = round;
  }

 private:
  std::vector<std::uint32_t> rounds_;
};

/// The textbook's rule: a round is the one best merge.
class GreedyRule {
 public:
  explicit GreedyRule(std::uint32_t length) : births_(length) {}

  void offer(const Offer& offer);
  std::span<const Merge> next_round();

 private:
  struct Low {
    std::uint32_t round;
    Cost gain;
  };
  [[nodiscard]] Cost lowest_gain_after(std::uint32_t round) const;

  Births births_;
  std::vector<Bid> heap_;
  std::vector<Low> lows_;  ///< The rounds whose gain is below that of every later one.
  std::uint32_t round_ = 0;
  Merge merge_;
};

/// The rule of gm: a round merges every two groups that are each other's best partner.
class MutualRule {
 public:
  explicit MutualRule(std::uint32_t length);

  void offer(const Offer& offer);
  std::span<const Merge> next_round();

 private:
  struct Suitor {
    std::vector<Bid> heap;
    Cost lowest_best = never;  ///< Over the rounds that the group has seen.
    bool changed = false;      ///< Its best offer may have changed since the last round.
  };
  void touch(std::uint32_t group);
  void retire(std::uint32_t group);

  Births births_;
  std::vector<Suitor> suitors_;
  std::vector<std::uint32_t> changed_;
  std::uint32_t round_ = 0;
  std::vector<Merge> merges_;
};

}  // namespace ecga
