#include "problems/term_problem.hpp"
#include "problems/tile_sum.cuh"

namespace ecga {
namespace {

using namespace cuda;

/// Products of one weight, which a warp counts before it weighs them.
struct Run {
  Score weight;
  std::size_t first;
  unsigned count;
};

/// Short enough to keep many warps busy when the strings are few.
constexpr unsigned longest_run = 32;

std::vector<Run> runs_of(const TermSum& sum) {
  std::vector<Run> runs;
  for (std::size_t p = 0; p < sum.weights.size(); ++p) {
    if (runs.empty() || runs.back().weight != sum.weights[p] || runs.back().count == longest_run) {
      runs.push_back({.weight = sum.weights[p], .first = p, .count = 0});
    }
    ++runs.back().count;
  }
  return runs;
}

__global__ void __launch_bounds__(tile::threads, 2)
    add_products(RaggedView<std::uint32_t> products, const Run* runs, std::size_t run_count,
                 Score constant, BitView strings, Score* scores) {
  const tile::Share share(strings);
  Score totals[32];
#pragma unroll
  for (Score& total : totals) {
    total = tile::Share::first_part() == 0 ? constant : 0;
  }
  if (share.has_strings()) {
    for (std::size_t r = tile::Share::first_part(); r < run_count; r += tile::Share::step()) {
      const Run run = runs[r];
      tile::Numbers<8> counts;
      for (std::size_t p = run.first; p < run.first + run.count; ++p) {
        const std::uint32_t* literals = products[p];
        const unsigned size = products.size(p);
        std::uint32_t all = ~0U;
#pragma unroll 3
        for (unsigned i = 0; i < size; ++i) {
          all &= share.truths(literals[i]);
        }
        counts.push<1>(all);
      }
#pragma unroll
      for (unsigned string = 0; string < 32; ++string) {
        totals[string] += run.weight * counts[string];
      }
    }
  }
  share.add(totals, scores);
}

std::unique_ptr<DeviceEvaluator> make_tables(const Queue& queue, const TermSum& sum) {
  for (std::size_t table = 0; table < sum.tables.size(); ++table) {
    if (sum.tables[table].size() > 8) {
      return std::make_unique<tile::Lookups<2, 32, Score>>(queue, sum.tables, sum.first_value,
                                                           sum.values);
    }
  }
  return std::make_unique<tile::Lookups<2, 8, Score>>(queue, sum.tables, sum.first_value,
                                                      sum.values);
}

class TermEvaluator final : public DeviceEvaluator {
 public:
  TermEvaluator(const Queue& queue, const TermSum& sum)
      : queue_(queue),
        tables_(make_tables(queue, sum)),
        products_(queue, sum.products),
        runs_(queue, runs_of(sum)),
        constant_(sum.constant) {}

  void evaluate(BitView strings, Score* scores) override {
    tables_->evaluate(strings, scores);
    if (runs_.size() > 0 || constant_ != 0) {
      launch(queue_, add_products,
             tile::shape(strings.count, std::max<std::size_t>(runs_.size(), 1), 1),
             products_.view(), runs_.data(), runs_.size(), constant_, strings, scores);
    }
  }

 private:
  Queue queue_;
  std::unique_ptr<DeviceEvaluator> tables_;
  RaggedBuffer<std::uint32_t> products_;
  Buffer<Run> runs_;
  Score constant_;
};

__global__ void rank_strings(CoarseRanking ranking, const Score* broken, std::uint32_t count,
                             Score* scores) {
  if (const std::size_t i = thread_index(); i < count) {
    scores[i] = ranking(scores[i], broken[i]);
  }
}

class CoarseEvaluator final : public DeviceEvaluator {
 public:
  CoarseEvaluator(const Queue& queue, const TermSum& merit, const HardClauses& hard)
      : queue_(queue), merit_(queue, merit), hard_(queue, hard.broken), ranking_(hard.ranking) {}

  void evaluate(BitView strings, Score* scores) override {
    broken_.reserve(queue_, strings.count);
    merit_.evaluate(strings, scores);
    hard_.evaluate(strings, broken_.data());
    launch(queue_, rank_strings, threads_for(strings.count), ranking_, broken_.data(),
           strings.count, scores);
  }

 private:
  Queue queue_;
  TermEvaluator merit_;
  TermEvaluator hard_;
  CoarseRanking ranking_;
  Buffer<Score> broken_;
};

}  // namespace

std::unique_ptr<DeviceEvaluator> make_device_evaluator(const TermSum& sum, void* stream) {
  return std::make_unique<TermEvaluator>(Queue{.stream = static_cast<cudaStream_t>(stream)}, sum);
}

std::unique_ptr<DeviceEvaluator> make_device_evaluator(const TermSum& merit,
                                                       const HardClauses& hard, void* stream) {
  return std::make_unique<CoarseEvaluator>(Queue{.stream = static_cast<cudaStream_t>(stream)},
                                           merit, hard);
}

}  // namespace ecga
