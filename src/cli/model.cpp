#include <fmt/format.h>

#include <ecga/table.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/progress_line.hpp"
#include "cli/shared_options.hpp"
#include "core/names.hpp"
#include "core/stopwatch.hpp"
#include "experiments/plural.hpp"

namespace ecga::cli {
namespace {

/// A line for each group, under comment lines, so that a script can read it too.
std::string model_text(const BinaryTable& table, const Model& model, Search search) {
  std::string text =
      fmt::format("# {}, {}, {} search\n# cost {:.6f} bits, {}\n",
                  counted(table.rows.count(), "row"), counted(table.rows.length(), "column"),
                  to_string(search), model.cost, counted(model.groups.size(), "group"));
  for (const Group& group : model.groups) {
    text += fmt::to_string(fmt::join(group, " "));
    if (!table.names.empty()) {
      text += "  #";
      for (const std::uint32_t column : group) {
        text += ' ' + quote(table.names[column]);
      }
    }
    text += '\n';
  }
  return text;
}

void model_table(const Arguments& arguments) {
  const ModelOptions options = read_model_options(arguments);
  const EngineOptions engine_options = read_engine_options(arguments);
  const BinaryTable table = read_table(arguments.operand());
  Engine engine(engine_options);
  ProgressLine(arguments).note(format_engine(engine));

  const Stopwatch watch;
  const Model model = build_model(engine, table.rows, options);
  const double seconds = watch.seconds();
  if (!arguments.flag("json")) {
    print(model_text(table, model, options.search));
    return;
  }
  Json fields{{"schema", json_schema},
              {"rows", table.rows.count()},
              {"columns", table.rows.length()},
              {"search", to_string(options.search)},
              {"cost", model.cost},
              {"groups", model.groups}};
  if (!table.names.empty()) {
    fields["names"] = table.names;
  }
  fields["seconds"] = seconds;
  fields.update(engine_fields(engine));
  print_json(fields);
}

}  // namespace

Command model_command() {
  return {.name = "model",
          .summary = "Find the groups of linked columns in a table or population",
          .details =
              "FILE has rows such as 0101, or cells separated by commas, semicolons, tabs or "
              "spaces,\nperhaps under a header. Each line of the result is a group, with columns "
              "counted from 0.",
          .operand = "FILE",
          .examples = {"ecga model population.txt", "ecga model answers.csv --search gm --json"},
          .options = {search_flags()},
          .run = model_table};
}

}  // namespace ecga::cli
