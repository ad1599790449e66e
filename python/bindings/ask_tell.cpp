#include "python/bindings/ask_tell.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/unique_ptr.h>
#include <unistd.h>

#include <memory>

#include "python/bindings/call.hpp"
#include "python/bindings/convert.hpp"
#include "python/bindings/results.hpp"
#include "python/bindings/row_arrays.hpp"
#include "registry/result_fields.hpp"
#include "solve/ask_tell.hpp"

namespace ecga::python {
namespace {

/// Python holds a lock around each call, and has checked the arrays' shapes.
class Asker {
 public:
  explicit Asker(const nb::dict& given) {
    const Json json = to_json(given);
    const Fields fields = Fields::reading_some(json);
    SolveOptions options;
    keep(fields, option_table(options));
    keep(fields, option_table(options.stop));
    fields.keep("seed", options.seed);
    if (json.at("has_constraints").get<bool>()) {
      options.constraints = [this](std::span<const std::uint32_t> /*row*/) {
        next_ += width_;
        return std::vector(next_ - width_, next_);
      };
    }
    own_ = std::make_unique<AskTell>(
        Variables(json.at("length").get<std::uint32_t>(),
                  json.at("values").get<std::vector<std::uint32_t>>(), max_solve_values),
        json.at("minimize").get<bool>() ? Sense::minimize : Sense::maximize, options);
  }
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;

  ~Asker() {
    if (getpid() != process_) {
      [[maybe_unused]] const AskTell* left = own_.release();  // A fork has no thread to wait for.
    }
  }

  /// The rows' 32-bit values, end to end.
  nb::bytes ask(std::uint32_t most) {
    std::vector<std::uint32_t> cells;
    for (const AskTell::Row& row : without_gil([&] { return own_->ask(most); })) {
      cells.insert(cells.end(), row.begin(), row.end());
    }
    return nb::bytes(cells.data(), cells.size() * sizeof(std::uint32_t));
  }

  void tell(const Matrix<std::uint32_t>& rows, const Matrix<double>& fitnesses,
            const Matrix<double>& constraints) {
    std::vector<AskTell::Row> told;
    told.reserve(rows.shape(0));
    for (std::size_t i = 0; i < rows.shape(0); ++i) {
      told.emplace_back(&rows(i, 0), &rows(i, 0) + rows.shape(1));
    }
    next_ = constraints.data();
    width_ = constraints.shape(1);
    without_gil([&] { own_->tell(told, {fitnesses.data(), fitnesses.size()}); });
  }

  nb::object result() {
    Json fields;
    own_->inspect([&](const Engine& engine, const SolveRun& run, std::optional<StopReason> reason) {
      if (run.standing().evaluations > 0) {
        fields = result_fields(engine, run,
                               {.solved = is_solved(run.rules(), run.goal(), run.standing())});
        fields["stop_reason"] = reason ? to_string(*reason) : "running";
        mend_fields(fields, run);
      }
    });
    return to_python(fields);
  }

  bool done() { return own_->done(); }

 private:
  std::unique_ptr<AskTell> own_;
  pid_t process_ = getpid();
  const double* next_ = nullptr;  ///< The constraints of the next row that is told.
  std::size_t width_ = 0;
};

}  // namespace

void define_ask_tell(nb::module_& module) {
  nb::class_<Asker>(module, "AskTell")
      .def("ask", &Asker::ask)
      .def("tell", &Asker::tell)
      .def("result", &Asker::result)
      .def("done", &Asker::done);
  module.def("make_ask_tell", [](const nb::dict& given) { return std::make_unique<Asker>(given); });
}

}  // namespace ecga::python
