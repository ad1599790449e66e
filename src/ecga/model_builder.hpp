#pragma once

#include <cstdint>
#include <ecga/engine.hpp>
#include <ecga/model.hpp>

#include "core/stop_signal.hpp"
#include "kernels/backend.hpp"

namespace ecga {

/// A model as a search leaves it.
struct Partition {
  BitSets groups;  ///< Each ascending, sorted by first bit.
  Tables tables;   ///< Of each group, patterns ascending.
};

/// Throws InputError for options that name no search.
void validate(const ModelOptions& options);

/// The partition's groups with their combined complexity.
[[nodiscard]] Model describe(const Partition& partition, const CostView& costs);

/// Runs one search on generation after generation. What it remembers of the last model saves
/// work, and never changes the next.
class ModelBuilder {
 public:
  ModelBuilder(const ModelOptions& options, const Shortcuts& shortcuts);

  /// Throws Stopped if `stop` is raised first.
  [[nodiscard]] Partition build(Counter& counter, const StopSignal& stop = {});

 private:
  ModelOptions options_;
  Shortcuts shortcuts_;
  BitSets last_groups_;
  bool settled_ = false;  ///< The last model was much like the one before it.
};

}  // namespace ecga
