#include "cli/run_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <system_error>

#include "core/files.hpp"
#include "experiments/csv.hpp"
#include "experiments/run_row.hpp"

namespace ecga::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view log_name = "generations.jsonl";
constexpr std::string_view table_name = "generations.csv";

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code unknown;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a), unknown);
  return !unknown && resolved == fs::weakly_canonical(fs::absolute(b), unknown);
}

void refuse_checkpoint(const Arguments& arguments, std::string_view option, const fs::path& path) {
  for (const std::string_view name : {"checkpoint", "resume"}) {
    if (arguments.has(name) && same_file(*arguments.text(name), path)) {
      arguments.fail(option, fmt::format("it would write the same file as --{}", name));
    }
  }
}

/// Cuts off the lines past `evaluations`, and one that a crash tore.
void rewind_log(const fs::path& path, std::uint64_t evaluations) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) {
    return;
  }
  std::ifstream file(path);
  std::uintmax_t kept = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); kept += line.size() + 1) {
    const Json fields = Json::parse(line, nullptr, false);
    if (fields.contains("evaluations") && fields["evaluations"] > evaluations) {
      break;
    }
  }
  fs::resize_file(path, kept);
}

}  // namespace

RunRecords::RunRecords(const Arguments& arguments, std::uint64_t evaluations)
    : directory_(arguments.text("out")) {
  std::vector<fs::path> paths;
  if (directory_) {
    check_replaceable(*directory_ / table_name);
    if (fs::exists(*directory_ / "manifest.json")) {
      arguments.fail("out", quote_path(*directory_) + " holds another command's results");
    }
    refuse_checkpoint(arguments, "out", *directory_ / log_name);
    refuse_checkpoint(arguments, "out", *directory_ / table_name);
    paths.push_back(*directory_ / log_name);
  }
  if (const std::optional<std::string> log = arguments.text("log")) {
    refuse_checkpoint(arguments, "log", *log);
    if (paths.empty() || !same_file(paths.front(), *log)) {
      paths.insert(paths.begin(), *log);
    }
  }
  for (const fs::path& path : paths) {
    logs_.emplace_back(path, evaluations > 0);
    if (evaluations > 0) {
      rewind_log(path, evaluations);
    }
  }
}

void RunRecords::add(const Progress& progress, const Groups& blocks) {
  for (LogFile& log : logs_) {
    log.write(progress_fields(progress, blocks));
  }
}

void RunRecords::finish(const Setting& setting) const {
  if (!directory_) {
    return;
  }
  Json rows = Json::array();
  std::ifstream log(*directory_ / log_name);
  for (std::string line; std::getline(log, line);) {
    if (const Json fields = Json::parse(line, nullptr, false); fields.is_object()) {
      rows.emplace_back(setting_fields(setting)).update(fields);
    }
  }
  replace_file(*directory_ / table_name, csv_table(rows));
}

}  // namespace ecga::cli
