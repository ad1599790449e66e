#include "python/bindings/models.hpp"

#include <nanobind/stl/unique_ptr.h>

#include <ecga/table.hpp>
#include <limits>

#include "device/context.hpp"
#include "ecga/options.hpp"
#include "ecga/table_model.hpp"
#include "io/files.hpp"
#include "io/table/reader.hpp"
#include "python/bindings/call.hpp"
#include "python/bindings/given.hpp"
#include "python/bindings/gpu_models.hpp"
#include "python/bindings/results.hpp"
#include "python/bindings/row_arrays.hpp"
#include "registry/engine_options.hpp"
#include "registry/fitted_model.hpp"
#include "registry/result_fields.hpp"

namespace ecga::python {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

Json model_fields(const Engine& engine, const FittedModel& model, double seconds) {
  Json fields = engine_fields(engine);
  fields["schema"] = json_schema;
  fields["seconds"] = seconds;
  fields.update(model.fields());
  return fields;
}

/// A path or an array, with the options that say how to read it.
class TableSource {
 public:
  explicit TableSource(nb::handle source)
      : given_(source[1]),
        path_(nb::isinstance<nb::str>(source[0]) ? to_json(source[0]).get<std::string>() : ""),
        rows_(path_.empty() ? nb::cast<Rows>(source[0]) : Rows()) {}

  [[nodiscard]] std::string name() const { return path_.empty() ? "test" : quote_path(path_); }

  /// Without the GIL.
  [[nodiscard]] BinaryTable read(ThreadPool pool, std::vector<std::string>& warnings,
                                 const BinaryTable* like = nullptr) const {
    if (!path_.empty()) {
      return read_table(path_,
                        {.ignore_columns = given_.names("ignore_columns"),
                         .warn = [&](const std::string& line) { warnings.push_back(line); },
                         .categorical = given_.get<bool>("categorical"),
                         .like = like},
                        OptionStyle::keywords);
    }
    check_shape(rows_.shape(0), rows_.shape(1));
    const auto length = static_cast<std::uint32_t>(rows_.shape(1));
    if (rows_.size() == 0) {  // The search says what is missing.
      return {.rows = BitMatrix(static_cast<std::uint32_t>(rows_.shape(0)), length)};
    }
    const Variables variables(length, given_.get<std::vector<std::uint32_t>>("values"));
    return {.rows = pack(rows_, variables, pool),
            .names = given_.names("names"),
            .variables = variables,
            .labels = given_.labels()};
  }

 private:
  Given given_;
  std::string path_;
  Rows rows_;
};

nb::tuple model(const nb::dict& engine_options, const nb::list& sources,
                const nb::dict& model_options) {
  const EngineOptions wanted = Given(engine_options).read<EngineOptions>();
  const Given given(model_options);
  const auto options = given.read<ModelOptions>();
  const Structure structure = parse_structure(given.get<std::string>("structure", "groups"));
  const auto count = given.get<std::optional<std::uint32_t>>("samples");
  const auto seed = given.get<std::uint64_t>("seed");
  const TableSource source(sources[0]);
  const auto test_source =
      sources.size() > 1 ? std::optional(TableSource(sources[1])) : std::nullopt;

  Call call;
  LazyTables tables;
  BitMatrix samples;
  Variables columns;
  const Json result = without_gil([&] {
    const ThreadPool pool(threads_of(wanted));
    std::vector<std::string> warnings;
    const BinaryTable table = source.read(pool, warnings);
    const BitMatrix test = test_source ? test_rows(test_source->read(pool, warnings, &table), table,
                                                   test_source->name())
                                       : BitMatrix();
    Engine engine = start_engine(wanted, call);
    const Stopwatch watch;
    try {
      const FittedModel built(engine, table, structure, options,
                              StopSignal(call.interrupt(), no_limit));
      Json fields = model_fields(engine, built, watch.seconds());
      tables = built.tables();
      columns = columns_of(table);
      fields["rows"] = table.rows.count();
      fields["columns"] = columns.size();
      fields["warnings"] = warnings;
      fields["names"] = table.names.empty() ? Json() : Json(table.names);
      fields["labels"] = table.labels.empty() ? Json() : Json(table.labels);
      fields["test_log_likelihood"] = test_source ? Json(built.log_likelihood(test)) : Json();
      if (count) {
        samples = built.sample(table.rows, *count, seed);
      }
      return fields;
    } catch (const Stopped&) {
      return Json();
    }
  });
  const nb::object fields = with_tables(result, tables);
  if (count && !result.is_null()) {
    fields["samples"] = cells_of(samples, columns);
  }
  return nb::make_tuple(fields, call.failure());
}

std::unique_ptr<GpuModels> make_gpu_models(const nb::dict& engine_options,
                                           const nb::dict& model_options) {
  const auto wanted = Given(engine_options).read<EngineOptions>();
  const auto options = Given(model_options).read<ModelOptions>();
  return without_gil([&] { return std::make_unique<GpuModels>(wanted, options); });
}

nb::tuple model_on_gpu(GpuModels& models, const GpuModels::Array& rows,
                       const nb::dict& model_options) {
  const Given given(model_options);
  const Search search = given.read<ModelOptions>().search;
  const auto count = given.get<std::optional<std::uint32_t>>("samples");
  const auto seed = given.get<std::uint64_t>("seed");
  check_shape(rows.shape(0), rows.shape(1));

  Call call;
  Model built;
  std::shared_ptr<void> samples;
  const Json result = without_gil([&] {
    const Stopwatch watch;
    try {
      built = models.build(rows, StopSignal(call.interrupt(), no_limit));
    } catch (const Stopped&) {
      return Json();
    }
    Json fields = model_fields(models.engine(), {built, search}, watch.seconds());
    fields["rows"] = rows.shape(0);
    fields["columns"] = rows.shape(1);
    if (count > 0U) {
      samples = models.draw(built, *count, seed);
    }
    return fields;
  });
  const nb::object fields = with_tables(result, lazy_tables(built, {}));
  if (count && samples) {
    fields["samples"] =
        array_of(samples, *count, rows.shape(1), nb::dtype<std::uint8_t>(), &models.gpu());
  }
  return nb::make_tuple(fields, call.failure());
}

}  // namespace

void define_models(nb::module_& module) {
  module.def("model", model);
  nb::class_<GpuModels>(module, "GpuModels").def("model", model_on_gpu);
  module.def("make_gpu_models", make_gpu_models);
}

}  // namespace ecga::python
