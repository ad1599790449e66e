#include <fmt/format.h>

#include "cli/bench_report.hpp"
#include "cli/output.hpp"
#include "core/names.hpp"

namespace ecga::cli {
namespace {

std::string verdict(std::optional<bool> solved) {
  if (!solved) {
    return "-";
  }
  return *solved ? "yes" : "no";
}

std::string range_text(const bench::Spread& seconds) {
  return fmt::format("{} to {}", format_seconds(seconds.least), format_seconds(seconds.most));
}

/// Nothing when there is only the heading.
std::string section(std::string_view title, const std::vector<TextRow>& rows,
                    std::size_t left_columns) {
  return rows.size() < 2 ? "" : fmt::format("\n{}\n{}", title, format_table(rows, left_columns));
}

std::string counting_section(const Engine& engine, const BenchReport& report) {
  std::vector<TextRow> rows{{"rows", "columns", "achieved", "ceiling", "share", "range"}};
  for (const bench::CountingTiming& timing : report.counting) {
    rows.push_back(
        {format_count(timing.size.rows), format_count(timing.size.columns),
         fmt::format("{:.2e}", timing.achieved.median),
         fmt::format("{:.2e}", timing.ceiling.median),
         fmt::format("{:.0f}%", 100 * timing.share.median),
         fmt::format("{:.0f}% to {:.0f}%", 100 * timing.share.least, 100 * timing.share.most)});
  }
  return section(fmt::format("Counting kernel, in 1-bit multiply-adds a second{}",
                             engine.device().backend == BackendKind::cpu ? " on one core" : ""),
                 rows, 0);
}

TextRow model_row(const BenchCase& item, const bench::ModelTiming& timing) {
  const bool is_reference = timing.search == Search::reference;
  std::string speedup = "-";
  std::string remark;
  if (item.reference && !is_reference) {
    const double ratio = item.reference->seconds.median / timing.seconds.median;
    speedup = ratio < 100 ? fmt::format("{:.1f}x", ratio)
                          : format_count(static_cast<std::uint64_t>(ratio)) + "x";
  }
  if (item.reference && !item.reference->model) {
    remark = "extrapolated";
  } else if (item.reference && !is_reference) {
    remark = timing.model->groups == item.reference->model->groups ? "same model" : "other model";
  }
  return {std::string(to_string(timing.search)),
          format_count(item.length),
          format_count(item.population),
          format_seconds(timing.seconds.median),
          range_text(timing.seconds),
          timing.model ? format_count(timing.model->groups.size()) : "-",
          speedup,
          remark};
}

std::string model_section(const BenchReport& report) {
  std::vector<TextRow> rows{{"search", "bits", "winners", "time", "range", "groups", "speed-up"}};
  for (const BenchCase& item : report.cases) {
    if (item.reference) {
      rows.push_back(model_row(item, *item.reference));
    }
    for (const bench::ModelTiming& timing : item.models) {
      rows.push_back(model_row(item, timing));
    }
  }
  return section("First model, from the same winners (the reference uses one core)", rows, 1);
}

std::string run_sections(const BenchReport& report) {
  std::vector<TextRow> times{{"search", "bits", "population", "generations", "solved", "time",
                              "range", "select", "model", "sample", "floor"}};
  std::vector<TextRow> memory{{"search", "bits", "population", "peak", "predicted", "floor"}};
  for (const BenchCase& item : report.cases) {
    for (const bench::RunTiming& run : item.runs) {
      const TextRow key{std::string(to_string(run.search)), format_count(item.length),
                        format_count(run.result.population)};
      const auto add = [&key](std::vector<TextRow>& rows, TextRow row) {
        row.insert(row.begin(), key.begin(), key.end());
        rows.push_back(std::move(row));
      };
      add(times,
          {format_count(run.result.generations), verdict(run.result.solved),
           format_seconds(run.seconds.median), range_text(run.seconds),
           format_seconds(run.select_seconds.median), format_seconds(run.model_seconds.median),
           format_seconds(run.sample_seconds.median),
           run.floor ? format_seconds(run.floor->seconds) : "-"});
      add(memory, {format_bytes(run.peak_memory), format_bytes(run.predicted_memory),
                   run.floor ? format_bytes(run.floor->bytes) : "-"});
    }
  }
  return section("Whole runs (the floor is dense counting alone, at the ceiling)", times, 1) +
         section("Their memory (the floor is the distinct winners alone)", memory, 1);
}

}  // namespace

std::string bench_text(const Engine& engine, const BenchReport& report) {
  std::string text = fmt::format("{}\nSeed {}; medians of {}; start-up {}, counted nowhere below\n",
                                 format_engine(engine), report.seed, report.repeats,
                                 format_seconds(engine.startup_seconds()));
  for (const BenchCase& item : report.cases) {
    text += item.problem + '\n';
  }
  return text + counting_section(engine, report) + model_section(report) + run_sections(report);
}

}  // namespace ecga::cli
