#include "ecga/merge_rules.hpp"

#include <algorithm>

namespace ecga {
namespace {

constexpr auto loses = [](const Bid& a, const Bid& b) { return beats(b.offer, a.offer); };

}  // namespace

Bids::Bids(std::uint32_t length) : heaps_(length, &memory_), births_(length) {}

bool Bids::add(std::uint32_t group, const Bid& bid) {
  std::pmr::vector<Bid>& heap = heaps_[group];
  const bool best = heap.empty() || loses(heap.front(), bid);
  heap.reserve(4);
  heap.push_back(bid);
  std::ranges::push_heap(heap, loses);
  return best;
}

bool Bids::drop_lapsed(std::uint32_t group) {
  std::pmr::vector<Bid>& heap = heaps_[group];
  const std::size_t size = heap.size();
  while (!heap.empty() && !stands(heap.front())) {
    std::ranges::pop_heap(heap, loses);
    heap.pop_back();
  }
  return heap.size() < size;
}

void GreedyRule::promote(const Bid& bid) {
  best_.push_back(bid);
  std::ranges::push_heap(best_, loses);
}

void GreedyRule::offer(const Offer& offer) {
  if (const Bid bid = bids_.date(offer); bids_.add(offer.low, bid)) {
    promote(bid);
  }
}

Cost GreedyRule::lowest_gain_after(std::uint32_t round) const {
  return std::ranges::upper_bound(lows_, round, {}, &Low::round)->gain;
}

std::span<const Merge> GreedyRule::next_round() {
  while (!best_.empty() && !bids_.stands(best_.front())) {
    const std::uint32_t group = best_.front().offer.low;
    std::ranges::pop_heap(best_, loses);
    best_.pop_back();
    if (bids_.drop_lapsed(group) && !bids_.of(group).empty()) {
      promote(bids_.of(group).front());
    }
  }
  if (best_.empty()) {
    return {};
  }
  const Bid best = best_.front();
  while (!lows_.empty() && lows_.back().gain >= best.offer.gain) {
    lows_.pop_back();
  }
  lows_.push_back({.round = ++round_, .gain = best.offer.gain});
  // An unknown pair upsets a round only if it is at least as good as that round's merge.
  merge_ = {.offer = best.offer,
            .low_bar = lowest_gain_after(best.low_birth),
            .high_bar = lowest_gain_after(best.high_birth)};
  bids_.merge(best.offer, round_);
  bids_.clear(best.offer.low);
  bids_.clear(best.offer.high);
  return {&merge_, 1};
}

MutualRule::MutualRule(std::uint32_t length) : bids_(length), suitors_(length) {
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
    if (bids_.add(group, bids_.date(offer))) {
      touch(group);
    }
  }
}

void MutualRule::retire(std::uint32_t group) {
  for (const Bid& bid : bids_.of(group)) {
    touch(bid.offer.low);
    touch(bid.offer.high);
  }
  bids_.clear(group);
  suitors_[group].lowest_best = never;
}

Cost MutualRule::best_gain(std::uint32_t group) {
  bids_.drop_lapsed(group);
  return bids_.of(group).empty() ? 0 : bids_.of(group).front().offer.gain;
}

std::span<const Merge> MutualRule::next_round() {
  for (const std::uint32_t group : changed_) {
    Suitor& suitor = suitors_[group];
    suitor.lowest_best = std::min(suitor.lowest_best, best_gain(group));
    suitor.changed = false;
  }

  ++round_;
  merges_.clear();
  for (const std::uint32_t group : changed_) {
    const std::span<const Bid> heap = bids_.of(group);
    if (heap.empty() || !bids_.stands(heap.front())) {
      continue;
    }
    const Offer& offer = heap.front().offer;
    if (bids_.of(offer.low).front().offer.high == offer.high &&
        bids_.of(offer.high).front().offer.low == offer.low) {
      // An unknown pair upsets a round if both its groups prefer it to the best that they have, or
      // if one prefers it to the merge that it makes.
      merges_.push_back({.offer = offer,
                         .low_bar = suitors_[offer.low].lowest_best,
                         .high_bar = suitors_[offer.high].lowest_best,
                         .veto = offer.gain});
      bids_.merge(offer, round_);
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
