#pragma once

#include <atomic>
#include <ecga/engine.hpp>
#include <functional>
#include <memory>
#include <mutex>

#include "experiments/channel.hpp"

namespace ecga {

/// The processes of one `mpirun`. Rank 0 leads: the others ask, and it answers.
class Ranks {
 public:
  explicit Ranks(std::unique_ptr<Channel> channel);

  /// Null unless Open MPI's launcher started this process among others. Throws InputError when it
  /// did and the MPI module cannot be loaded.
  [[nodiscard]] static std::unique_ptr<Ranks> join();

  [[nodiscard]] std::uint32_t size() const { return place_.size; }
  [[nodiscard]] bool leads() const { return place_.rank == 0; }

  /// The options with this rank's GPU, and its part of the machine's cores.
  [[nodiscard]] EngineOptions share_of(EngineOptions options) const;

  /// The leader's answer to a question, which is not empty. Any thread may ask.
  std::string ask(std::string_view question);
  /// Tells the leader that no more questions will come.
  void leave();

  /// Answers until all others have left, or until `give_up`.
  void serve(const std::function<std::string(const Channel::Message&)>& answer,
             const std::atomic<bool>& give_up);

  /// For every rank, after a sweep that threw nothing.
  void close() { channel_->close(); }

 private:
  std::unique_ptr<Channel> channel_;
  Channel::Place place_;
  std::mutex asking_;
};

}  // namespace ecga
