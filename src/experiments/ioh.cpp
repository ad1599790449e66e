#include "experiments/ioh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ecga/error.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "experiments/directory_lock.hpp"
#include "experiments/result_fields.hpp"

namespace ecga {
namespace {

namespace fs = std::filesystem;

/// The release of IOHexperimenter whose files these follow. Readers choose their parser by it.
constexpr std::string_view format_version = "0.3.5";

/// Readers pool the runs of one number, so it tells apart problems, layouts and orders.
std::uint32_t function_id(const SuiteOptions& problem) {
  const std::vector<std::string> names = suite_names();
  const auto place =
      static_cast<std::uint32_t>(std::ranges::find(names, problem.problem) - names.begin());
  return (1000 * (place + 1)) + (100 * static_cast<std::uint32_t>(problem.layout)) +
         (takes_order(problem.problem) ? std::min(problem.order, 99U) : 0);
}

/// Fit for a file's name.
std::string function_name(const SuiteOptions& problem) {
  const std::string order = takes_order(problem.problem) ? fmt::format("-k{}", problem.order) : "";
  std::string name = fmt::format("{}{}-{}", problem.problem, order, to_string(problem.layout));
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

/// Readers pool the runs of one name, so it holds every option that shapes a run.
std::string algorithm_name(const RunOptions& options) {
  std::string name = fmt::format("ecga-{}", to_string(options.model.search));
  const auto add = [&](std::string_view label, const auto& value) {
    name += value ? fmt::format("-{}{}", label, *value) : "";
  };
  const auto only_if = [](bool shown, auto value) {
    return shown ? std::optional(value) : std::nullopt;
  };
  add("p", only_if(options.model.search == Search::screened, options.model.partners));
  add("s", std::optional(options.tournament));
  add("n", options.population);
  add("pc", only_if(options.crossover != 1, options.crossover));
  add("target", options.stop.target);
  add("gen", options.stop.max_generations);
  add("evals", options.stop.max_evaluations);
  add("sec", options.stop.max_seconds);
  return name;
}

/// With its seed and history, which readers ignore, so that the data file can be made again.
Json run_entry(const IohRun& run, std::uint64_t instance) {
  Json bits = Json::array();
  for (const char bit : run.best_solution) {
    bits.push_back(bit - '0');
  }
  const auto [evaluations, fitness] = run.history.at(run.history.size() - 1);
  return {{"instance", instance},
          {"evals", run.evaluations},
          {"best", {{"evals", evaluations}, {"y", fitness}, {"x", bits}}},
          {"seed", run.seed},
          {"history", run.history}};
}

std::string data_lines(const Json& entry) {
  History history = entry.at("history");
  if (const std::uint64_t last = entry.at("evals"); history.at(history.size() - 1).first != last) {
    history.emplace_back(last, history.back().second);
  }
  std::string lines = "evaluations raw_y\n";
  for (const auto& [evaluations, fitness] : history) {
    lines += fmt::format("{} {}\n", evaluations, fitness);
  }
  return lines;
}

}  // namespace

void prepare_ioh(const fs::path& directory) {
  make_directories(directory);
  check_replaceable(directory / ".lock");
}

void write_ioh(const fs::path& directory, const Setting& setting, const Problem& problem,
               const std::vector<IohRun>& runs) {
  const std::uint32_t id = function_id(setting.problem);
  const std::string function = function_name(setting.problem);
  const std::string algorithm = algorithm_name(setting.run);
  const std::uint64_t instance = setting.problem.instance_seed;
  const fs::path folder =
      directory / fmt::format("{}-L{}-i{}_{}", function, problem.length(), instance, algorithm);
  const fs::path index = folder / fmt::format("IOHprofiler_f{}_{}.json", id, function);
  const fs::path data =
      fmt::format("data_f{0}_{1}/IOHprofiler_f{0}_DIM{2}.dat", id, function, problem.length());
  make_directories(folder / data.parent_path());
  const DirectoryLock lock(folder);

  // New runs go last, so the old index stays true of the new data if a crash comes between them.
  Json entries = Json::array();
  std::string lines;
  try {
    if (std::ifstream old(index); old) {
      entries = Json::parse(old).at("scenarios").at(0).at("runs");
    }
    std::map<std::uint64_t, std::size_t> places;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      places[entries.at(i).at("seed")] = i;
    }
    for (const IohRun& run : runs) {
      // iohinspector holds an instance in 16 bits.
      entries[places.try_emplace(run.seed, entries.size()).first->second] =
          run_entry(run, instance % 65536);
    }
    for (const Json& entry : entries) {
      lines += data_lines(entry);
    }
  } catch (const Json::exception&) {
    throw InputError(fmt::format("{} is not as ecga wrote it: move it away, or use another --ioh",
                                 quote_path(index)));
  }
  const Json scenario{{"dimension", problem.length()}, {"path", data.string()}, {"runs", entries}};
  replace_file(folder / data, lines);
  replace_file(index,
               json_line({{"version", format_version},
                          {"suite", "ecga"},
                          {"function_id", id},
                          {"function_name", function},
                          {"maximization", problem.sense() == Sense::maximize},
                          {"algorithm", {{"name", algorithm}, {"info", "ecga " ECGA_VERSION}}},
                          {"attributes", Json::array({"evaluations", "raw_y"})},
                          {"scenarios", Json::array({scenario})}}) +
                   '\n');
}

}  // namespace ecga
