#include "experiments/run_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ecga/error.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "core/names.hpp"
#include "core/text.hpp"
#include "experiments/plural.hpp"

namespace ecga {
namespace {

enum class Kind : std::uint8_t { text, count, real, boolean, bits, hash, list, status, schema };

/// Which rows must fill a column.
enum class Filled : std::uint8_t { always, when_ok, maybe };

struct Column {
  std::string_view name;
  Kind kind = Kind::text;
  Filled filled = Filled::when_ok;
};

constexpr auto columns = std::to_array<Column>({
    {"problem", Kind::text, Filled::always},
    {"order", Kind::count, Filled::maybe},
    {"layout", Kind::text, Filled::always},
    {"length", Kind::count, Filled::always},
    {"search", Kind::text, Filled::always},
    {"partners", Kind::count, Filled::maybe},
    {"tournament", Kind::count, Filled::always},
    {"crossover", Kind::real, Filled::always},
    {"requested_population", Kind::count, Filled::maybe},
    {"run", Kind::count, Filled::always},
    {"seed", Kind::count, Filled::always},
    {"status", Kind::status, Filled::always},
    {"solved", Kind::boolean, Filled::maybe},
    {"stop_reason"},
    {"best_fitness", Kind::real},
    {"sense"},
    {"population", Kind::count},
    {"restarts", Kind::count},
    {"generations", Kind::count},
    {"evaluations", Kind::count},
    {"blocks", Kind::count, Filled::maybe},
    {"blocks_found", Kind::count, Filled::maybe},
    {"blocks_solved", Kind::count, Filled::maybe},
    {"seconds", Kind::real},
    {"select_seconds", Kind::real},
    {"model_seconds", Kind::real},
    {"sample_seconds", Kind::real},
    {"startup_seconds", Kind::real},
    {"peak_memory_bytes", Kind::count},
    {"backend"},
    {"device", Kind::text, Filled::maybe},
    {"kernel"},
    {"threads", Kind::count},
    {"problem_name", Kind::text, Filled::maybe},
    {"population_hash", Kind::hash},
    {"best_solution", Kind::bits, Filled::maybe},
    {"groups", Kind::list, Filled::maybe},
    {"history", Kind::list},
    {"error", Kind::text, Filled::maybe},
    // Last, and one character long: a row that has it was written to its end.
    {"schema", Kind::schema, Filled::always},
});

std::size_t index_of(std::string_view name) {
  const auto* found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    throw std::logic_error(fmt::format("runs.csv has no column for {}", name));
  }
  return static_cast<std::size_t>(found - columns.begin());
}

bool made_of(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

/// The cell as we would have written it. Otherwise throws an InputError that says what it must be.
std::string respell(std::string_view cell, Kind kind, std::uint64_t length) {
  const auto require = [](bool holds, const std::string& expected) {
    if (!holds) {
      throw InputError(expected);
    }
  };
  switch (kind) {
    case Kind::text:
      break;
    case Kind::count:
      // A spreadsheet that shows an exponent has rounded the number.
      require(made_of(cell, "0123456789.") && parse_count(cell), "a whole number in plain digits");
      return std::to_string(*parse_count(cell));
    case Kind::real:
      require(parse_real(cell).has_value(), "a number such as 0.5");
      return to_cell(*parse_real(cell));
    case Kind::boolean:
      require(lower_case(cell) == "true" || lower_case(cell) == "false", "true or false");
      return lower_case(cell);
    case Kind::bits:
      require(cell.size() == length && made_of(cell, "01"), counted(length, "bit"));
      break;
    case Kind::hash:
      require(cell.size() == 18 && cell.starts_with("0x"), "0x and 16 hexadecimal digits");
      break;
    case Kind::list:
      require(cell.starts_with('[') && Json::accept(cell), "a JSON list");
      break;
    case Kind::status:
      require(cell == "ok" || cell == "failed", "ok or failed");
      break;
    case Kind::schema:
      require(parse_count(cell) == json_schema, std::to_string(json_schema));
      return std::to_string(json_schema);
  }
  return std::string(cell);
}

}  // namespace

Json setting_fields(const Setting& setting) {
  const ModelOptions& model = setting.run.model;
  Json fields;
  fields["problem"] = setting.problem.problem;
  fields["order"] = takes_order(setting.problem.problem) ? Json(setting.problem.order) : Json();
  fields["layout"] = to_string(setting.problem.layout);
  fields["length"] = setting.problem.length;
  fields["search"] = to_string(model.search);
  fields["partners"] = model.search == Search::screened ? Json(model.partners) : Json();
  fields["tournament"] = setting.run.tournament;
  fields["crossover"] = setting.run.crossover;
  return fields;
}

const Cells& RunRow::header() {
  static const Cells names = [] {
    Cells all;
    for (const Column& column : columns) {
      all.emplace_back(column.name);
    }
    return all;
  }();
  return names;
}

RunRow::RunRow(const Setting& setting, std::uint32_t run) : cells_(columns.size()) {
  Json fields = setting_fields(setting);
  fields["requested_population"] = or_null(setting.run.population);
  fields["run"] = run;
  fields["schema"] = json_schema;
  update(fields);
}

RunRow::RunRow(Cells cells) : cells_(std::move(cells)) {
  if (cells_.size() != columns.size()) {
    throw InputError(
        fmt::format("the row has {}, not {}", counted(cells_.size(), "cell"), columns.size()));
  }
  const std::uint64_t length = parse_count(trim(text("length"))).value_or(0);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns.at(i);
    const std::string cell(trim(cells_[i]));
    if (cell.empty() &&
        (column.filled == Filled::always || (column.filled == Filled::when_ok && ok()))) {
      throw InputError(fmt::format("{} is empty", column.name));
    }
    try {
      cells_[i] = cell.empty() ? cell : respell(cell, column.kind, length);
    } catch (const InputError& expected) {
      throw InputError(fmt::format("{} is {}, not {}", column.name, quote(cell), expected.what()));
    }
  }
}

void RunRow::update(const Json& fields) {
  for (const auto& [name, value] : fields.items()) {
    cells_[index_of(name)] = trim(to_cell(value));
  }
}

const std::string& RunRow::text(std::string_view column) const { return cells_[index_of(column)]; }

double RunRow::number(std::string_view column) const {
  return parse_real(text(column)).value_or(0);
}

std::string RunRow::key() const {
  std::string key;
  for (std::size_t i = 0, last = index_of("run"); i <= last; ++i) {
    key += fmt::format("{:>{}}\n", cells_[i], columns.at(i).kind == Kind::count ? 10 : 1);
  }
  return key;
}

}  // namespace ecga
