#include "ecga/merge_rules.hpp"

#include <algorithm>

namespace ecga {
namespace {

constexpr auto loses = [](const Bid& a, const Bid& b) { return beats(b.offer, a.offer); };

void push(std::vector<Bid>& heap, const Bid& bid) {
  heap.push_back(bid);
  std::ranges::push_heap(heap, loses);
}

/// Leaves the best offer that stands, if any, at the front.
void drop_lapsed(std::vector<Bid>& heap, const Births& births) {
  while (!heap.empty() && !births.stands(heap.front())) {
    std::ranges::pop_heap(heap, loses);
    heap.pop_back();
  }
}

}  // namespace

void GreedyRule::offer(const Offer& offer) { push(heap_, births_.date(offer)); }

Cost GreedyRule::lowest_gain_after(std::uint32_t round) const {
  return std::ranges::upper_bound(lows_, round, {}, &Low::round)->gain;
}

std::span<const Merge> GreedyRule::next_round() {
  drop_lapsed(heap_, births_);
  if (heap_.empty()) {
    return {};
  }
  const Bid best = heap_.front();
  while (!lows_.empty() && lows_.back().gain >= best.offer.gain) {
    lows_.pop_back();
  }
  lows_.push_back({.round = ++round_, .gain = best.offer.gain});
  // An unknown pair upsets a round only if it is at least as good as that round's merge.
  merge_ = {.offer = best.offer,
            .low_bar = lowest_gain_after(best.low_birth),
            .high_bar = lowest_gain_after(best.high_birth)};
  births_.merge(best.offer, round_);
  return {&merge_, 1};
}

MutualRule::MutualRule(std::uint32_t length) : births_(length), suitors_(length) {
  for (std::uint32_t bit = 0; bit < length; ++bit) {
    touch(bit);
  }
}

void MutualRule::touch(std::uint32_t group) {
  if (!suitors_[group].changed) {
    suitors_[group].changed = true;
    changed_.push_back(group);
  }
}

void MutualRule::offer(const Offer& offer) {
  for (const std::uint32_t group : {offer.low, offer.high}) {
    push(suitors_[group].heap, births_.date(offer));
    touch(group);
  }
}

void MutualRule::retire(std::uint32_t group) {
  Suitor& suitor = suitors_[group];
  for (const Bid& bid : suitor.heap) {
    touch(bid.offer.low);
    touch(bid.offer.high);
  }
  suitor.heap.clear();
  suitor.lowest_best = never;
}

std::span<const Merge> MutualRule::next_round() {
  for (const std::uint32_t group : changed_) {
    Suitor& suitor = suitors_[group];
    drop_lapsed(suitor.heap, births_);
    const Cost best = suitor.heap.empty() ? 0 : suitor.heap.front().offer.gain;
    suitor.lowest_best = std::min(suitor.lowest_best, best);
    suitor.changed = false;
  }

  ++round_;
  merges_.clear();
  for (const std::uint32_t group : changed_) {
    const std::vector<Bid>& heap = suitors_[group].heap;
    if (heap.empty() || !births_.stands(heap.front())) {
      continue;
    }
    const Offer& offer = heap.front().offer;
    const Suitor& low = suitors_[offer.low];
    const Suitor& high = suitors_[offer.high];
    if (low.heap.front().offer.high == offer.high && high.heap.front().offer.low == offer.low) {
      // An unknown pair upsets a round if both its groups prefer it to the best that they have, or
      // if one prefers it to the merge that it makes.
      merges_.push_back({.offer = offer,
                         .low_bar = low.lowest_best,
                         .high_bar = high.lowest_best,
                         .veto = offer.gain});
      births_.merge(offer, round_);
    }
  }

  changed_.clear();
  for (const Merge& merge : merges_) {
    retire(merge.offer.low);
    retire(merge.offer.high);
  }
  return merges_;
}

}  // namespace ecga
