#pragma once

#include <cstdint>
#include <memory_resource>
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

/// For each group a heap of offers. An offer lapses when either of its groups merges, and is
/// dropped only if it comes to the top: most are never looked at again.
class Bids {
 public:
  explicit Bids(std::uint32_t length);

  [[nodiscard]] Bid date(const Offer& offer) const {
    return {.offer = offer, .low_birth = births_[offer.low], .high_birth = births_[offer.high]};
  }
  [[nodiscard]] bool stands(const Bid& bid) const {
    return births_[bid.offer.low] == bid.low_birth && births_[bid.offer.high] == bid.high_birth;
  }
  /// The first is the best, though it may have lapsed.
  [[nodiscard]] std::span<const Bid> of(std::uint32_t group) const { return heaps_[group]; }

  /// True if it is the group's best.
  bool add(std::uint32_t group, const Bid& bid);
  /// Leaves a best offer that stands, or none. True if that changed the best.
  bool drop_lapsed(std::uint32_t group);
  /// Makes the offers of both groups lapse. Rounds count from 1.
  void merge(const Offer& offer, std::uint32_t round) {
    births_[offer.low] = births_[offer.high] = round;
  }
  void clear(std::uint32_t group) { heaps_[group].clear(); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::vector<std::pmr::vector<Bid>> heaps_;
  std::vector<std::uint32_t> births_;
};

/// The textbook's rule: a round is the one best merge.
class GreedyRule {
 public:
  explicit GreedyRule(std::uint32_t length) : bids_(length) {}

  void offer(const Offer& offer);
  std::span<const Merge> next_round();

 private:
  struct Low {
    std::uint32_t round;
    Cost gain;
  };
  [[nodiscard]] Cost lowest_gain_after(std::uint32_t round) const;

  void promote(const Bid& bid);

  Bids bids_;              ///< Each offer is kept by its low group.
  std::vector<Bid> best_;  ///< A heap that holds at least each group's best.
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

  /// The highest gain on offer to a group, or 0.
  [[nodiscard]] Cost best_gain(std::uint32_t group);

 private:
  struct Suitor {
    Cost lowest_best = never;  ///< Over the rounds that the group has seen.
    bool changed = false;      ///< Its best offer may have changed since the last round.
  };
  void touch(std::uint32_t group);
  void retire(std::uint32_t group);

  Bids bids_;  ///< Each offer is kept by both its groups.
  std::vector<Suitor> suitors_;
  std::vector<std::uint32_t> changed_;
  std::uint32_t round_ = 0;
  std::vector<Merge> merges_;
};

}  // namespace ecga
