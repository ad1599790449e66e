#include "python/bindings/runs.hpp"

#include <exception>
#include <optional>
#include <string>

#include "device/context.hpp"
#include "io/files.hpp"
#include "loop/stored_run.hpp"
#include "python/bindings/function_problems.hpp"
#include "python/bindings/given.hpp"
#include "python/bindings/results.hpp"
#include "python/bindings/row_arrays.hpp"
#include "python/bindings/subjects.hpp"
#include "registry/engine_options.hpp"
#include "registry/optimisers.hpp"
#include "registry/result_fields.hpp"
#include "registry/run_log.hpp"

namespace ecga::python {
namespace {

Checkpoint read_checkpoint(const nb::str& path) {
  const auto name = to_json(path).get<std::string>();
  return without_gil([&] { return Checkpoint(name); });
}

nb::object describe_checkpoint(const Checkpoint& checkpoint) {
  const StoredRun& stored = contents_of(checkpoint);
  Json fields;
  fields["optimiser"] = stored.kind;
  fields["problem"] = identity_fields(stored.problem);
  fields["of_function"] = stored.problem.name.starts_with(function_name);
  fields["notes"] = stored.notes;
  fields["checkpoint_seconds"] = stored.saving_seconds;
  StopRules stop = stored.stop;
  keep(Fields::writing(fields["options"] = stored.options), stop);
  return to_python(fields);
}

Json progress_of(const Optimiser& optimiser) {
  Json result;
  optimiser.put_result(Fields::writing(result));
  Json fields = progress_fields(optimiser);
  mend_fields(fields, optimiser);
  fields["best_solution"] = std::move(result["best_solution"]);
  fields["length"] = optimiser.goal().length;
  return fields;
}

Function read_function(nb::handle function) {
  const auto length = nb::cast<std::uint32_t>(function.attr("length"));
  const nb::object constraints = function.attr("constraints");
  return {.score = function.attr("score"),
          .length = length,
          .reals = nb::cast<bool>(function.attr("reals")),
          .minimize = nb::cast<bool>(function.attr("minimize")),
          .takes_gpu_arrays = nb::cast<bool>(function.attr("takes_gpu_arrays")),
          .per_row = nb::cast<bool>(function.attr("per_row")),
          .variables =
              Variables(length, to_json(function.attr("values")).get<std::vector<std::uint32_t>>(),
                        max_solve_values),
          .constraints = constraints.is_none() ? nb::object() : constraints};
}

/// The exception that Python would have got. `earlier` is None, or one that was raised before it.
nb::object as_python(const std::exception_ptr& thrown, nb::handle earlier) {
  try {
    return nb::cpp_function([&] { std::rethrow_exception(thrown); })();
  } catch (const nb::python_error& error) {
    error.value().attr("__context__") = earlier;
    return nb::borrow(error.value());
  }
}

CheckpointOptions read_saving(const Given& given, const Checkpoint* resume) {
  CheckpointOptions saving{.path = given.get<std::string>("checkpoint"),
                           .notes = given.get<Notes>("notes")};
  given.fields().keep("checkpoint_seconds", saving.seconds);
  if (resume != nullptr) {
    saving.resume = *resume;
  }
  return saving;
}

/// What a log calls the problem.
Json fields_of(nb::handle problem) {
  return nb::isinstance<Subject>(problem) ? nb::cast<const Subject&>(problem).fields
                                          : Json{{"problem", "function"}};
}

nb::tuple optimise(const nb::str& name, const nb::dict& engine_options, nb::handle problem,
                   const nb::dict& options, const nb::dict& saving_options,
                   const Checkpoint* resume, nb::handle observe) {
  const std::string kind = name.c_str();
  const EngineOptions wanted = Given(engine_options).read<EngineOptions>();
  const Json settings = to_json(options);
  const Given given(saving_options);
  CheckpointOptions saving = read_saving(given, resume);
  const bool is_function = !nb::isinstance<Subject>(problem);
  const Function function = is_function ? read_function(problem) : Function();
  AnyProblem subject =
      is_function ? AnyProblem() : view_of(nb::cast<const Subject&>(problem).problem);
  const Json named = fields_of(problem);
  const auto log_path = given.get<std::string>("log");
  const bool log_tables = given.get<bool>("log_tables");

  Call call;
  std::exception_ptr thrown;
  LazyTables last_tables;
  BitMatrix last_population;
  Variables variables;
  const Json result = without_gil([&] {
    Engine engine = start_engine(wanted, call);
    const GpuScope scope = context_of(engine).enter();
    Scorer scorer(function, call, context_of(engine).on_gpu());
    const BitsFunction bits(scorer);
    const RealsFunction reals(scorer);
    if (is_function) {
      subject = function.reals ? AnyProblem(&reals) : AnyProblem(&bits);
    }
    const auto optimiser = make_optimiser(kind, engine, subject, settings, call.interrupt());
    optimiser->set_watched(is_function || !observe.is_none() || !log_path.empty());
    optimiser->set_checkpoints(std::move(saving));
    const Json identity = log_identity(named, *optimiser);
    std::optional<RunLog> log;
    if (!log_path.empty()) {
      log.emplace(log_path, FileClaim(log_path)).check(*optimiser, identity);
      log->open(*optimiser);
    }
    // A function that fails at once leaves no file, which would stand in the way of the next try.
    scorer.on_failure = [&] {
      if (optimiser->standing().evaluations == 0) {
        optimiser->set_checkpoints({});
      }
    };

    const auto on_step = [&] {
      bool stop = false;
      call.poll_signals();
      Json line;
      if (log) {
        line = log_line(*optimiser, identity, log_tables);
        log->add(line);
      }
      if (!observe.is_none()) {
        Json progress = progress_of(*optimiser);
        progress["mean_fitness"] = line["mean_fitness"];
        const LazyTables tables = model_tables(*optimiser);
        call.in_python([&] {
          stop = nb::cast<bool>(call_function(observe, {with_tables(progress, tables).ptr()}));
        });
      }
      return stop ? Verdict::stop : Verdict::proceed;
    };
    try {
      optimiser->run(on_step);
    } catch (...) {
      thrown = std::current_exception();
    }
    if (!optimiser->ending()) {
      return Json();
    }
    Json fields = result_fields(engine, *optimiser, *optimiser->ending());
    mend_fields(fields, *optimiser);
    last_tables = model_tables(*optimiser);
    if (given.get<bool>("keep_population")) {
      last_population = optimiser->last_population();
      variables = optimiser->goal().problem->variables();
    }
    return fields;
  });
  const nb::object fields = with_tables(result, last_tables);
  if (last_population.count() > 0) {
    fields["last_population"] = cells_of(last_population, variables);
  }
  return nb::make_tuple(fields, thrown ? as_python(thrown, call.failure()) : call.failure());
}

}  // namespace

void define_runs(nb::module_& module) {
  nb::class_<Checkpoint>(module, "Checkpoint").def("describe", describe_checkpoint);
  module.def("read_checkpoint", read_checkpoint);

  module.def("optimise", optimise, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none());
}

}  // namespace ecga::python
