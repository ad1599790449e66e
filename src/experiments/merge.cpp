#include "experiments/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ecga/error.hpp>

#include "core/files.hpp"
#include "experiments/run_store.hpp"

namespace ecga {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> find_sweeps(const fs::path& source) {
  std::error_code unreadable;
  if (fs::exists(source / manifest_name, unreadable)) {
    return {source};
  }
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(source, unreadable)) {
    if (fs::exists(entry.path() / manifest_name, unreadable)) {
      found.push_back(entry.path());
    }
  }
  if (found.empty()) {
    throw InputError(fmt::format("there is no {} in {} or in a directory just below it",
                                 manifest_name, quote_path(source)));
  }
  std::ranges::sort(found);
  return found;
}

/// The combinations of two lists, where `option` is null for the owners that do not take it.
std::uint64_t pairs_in(const Json& grid, const char* owner, const char* option,
                       bool (*takes)(std::string_view)) {
  std::uint64_t pairs = 0;
  for (const Json& name : grid.value(owner, Json())) {
    for (const Json& value : grid.value(option, Json())) {
      pairs += takes(to_cell(name)) != value.is_null() ? 1 : 0;
    }
  }
  return pairs;
}

std::uint64_t runs_in(const Json& grid) {
  const auto takes_partners = [](std::string_view search) { return search == "screened"; };
  std::uint64_t runs = pairs_in(grid, "problem", "order", takes_order) *
                       pairs_in(grid, "search", "partners", takes_partners);
  for (const auto& [name, values] : grid.items()) {
    if (name != "problem" && name != "order" && name != "search" && name != "partners") {
      runs *= values.is_array() ? values.size() : values.get<std::uint64_t>();
    }
  }
  return runs;
}

}  // namespace

MergeResult merge_sweeps(const fs::path& source, const fs::path& target) {
  const std::vector<fs::path> parts = find_sweeps(source);
  Manifest whole(parts.front() / manifest_name);
  RunRows rows;
  for (const fs::path& part : parts) {
    const Manifest manifest(part / manifest_name);
    if (manifest.json()["command"] != "sweep") {
      throw InputError(fmt::format("{} holds no sweep", quote_path(part)));
    }
    try {
      if (const std::string change = whole.succeed(manifest, {}); !change.empty()) {
        throw InputError(fmt::format("these have {}", change));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} cannot join the runs of {}: {}", quote_path(part),
                                   quote_path(parts.front()), error.what()));
    }
    for (auto& [key, row] : read_study_rows(part, manifest)) {
      keep_row(rows, std::move(row));
    }
  }

  RunStore store(target, whole);
  MergeResult result{.sources = parts.size()};
  for (const auto& [key, row] : store.finish(std::move(rows))) {
    ++(row.ok() ? result.finished : result.failed);
  }
  const std::uint64_t planned = runs_in(whole.json()["grid"]);
  result.missing = planned - std::min(planned, result.finished + result.failed);
  result.notes = store.notes();
  return result;
}

}  // namespace ecga
