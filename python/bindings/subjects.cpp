#include "python/bindings/subjects.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include <ecga/error.hpp>
#include <ecga/maxsat.hpp>
#include <ecga/suite.hpp>
#include <ecga/table.hpp>

#include "problems/weights.hpp"
#include "python/bindings/call.hpp"
#include "python/bindings/given.hpp"
#include "python/bindings/row_arrays.hpp"
#include "registry/result_fields.hpp"

namespace ecga::python {
namespace {

using Vectors = Matrix<double>;
template <class Number>
using List = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Numbers = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

ProblemChoice read_choice(const Given& given, Domain domain) {
  ProblemChoice choice = default_choice(domain);
  given.read(option_table(choice, domain));
  if (const auto minimize = given.get<std::optional<bool>>("minimize")) {
    choice.options.sense = *minimize ? Sense::minimize : Sense::maximize;
  }
  return choice;
}

Subject make_subject(const nb::dict& flags) {
  const Given given(flags);
  const Domain domain = given.has("dimension") ? Domain::reals : Domain::bits;
  const ProblemChoice choice = read_choice(given, domain);
  return {without_gil([&] { return make_problem(choice, domain); }),
          problem_fields(choice, domain)};
}

Subject in_memory(std::string_view kind, std::shared_ptr<const Problem> problem) {
  return {{.problem = std::move(problem)}, {{"problem", kind}}};
}

/// List i of those that stop at `ends`.
template <class Item>
std::span<const Item> list_of(const List<Item>& items, const List<std::int64_t>& ends,
                              std::size_t i) {
  const std::int64_t start = i == 0 ? 0 : ends(i - 1);
  if (ends(i) < start || std::cmp_greater(ends(i), items.size())) {
    throw InputError("the ends of the lists do not fit their items");
  }
  return {items.data() + start, items.data() + ends(i)};
}

Subject make_clauses(const List<std::int32_t>& literals, const List<std::int64_t>& ends,
                     const List<std::uint64_t>& weights, std::uint32_t length) {
  return without_gil([&] {
    std::vector<Clause> hard;
    std::vector<Clause> soft;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const std::span clause = list_of(literals, ends, i);
      (i + weights.size() < ends.size() ? hard : soft).emplace_back(clause.begin(), clause.end());
    }
    const std::vector<std::uint64_t> each(weights.data(), weights.data() + weights.size());
    return in_memory("maxsat", make_maxsat(hard, soft, each, length));
  });
}

/// Whole weights stay whole, and so exact.
template <class Visit>
void with_numbers(const Numbers& numbers, const Visit& visit) {
  if (numbers.dtype() == nb::dtype<std::int64_t>()) {
    visit(std::span(static_cast<const std::int64_t*>(numbers.data()), numbers.size()));
  } else if (numbers.dtype() == nb::dtype<double>()) {
    visit(std::span(static_cast<const double*>(numbers.data()), numbers.size()));
  } else {
    throw InputError("weights must be int64 or float64");
  }
}

Subject make_weighted(std::string_view kind, bool minimize, std::uint32_t length,
                      const Numbers& numbers, const List<std::uint32_t>& variables,
                      const List<std::int64_t>& ends, const Numbers& fields) {
  return without_gil([&] {
    Weights weights(kind == "maxcut"  ? Form::cut
                    : kind == "ising" ? Form::ising
                                      : Form::qubo,
                    length);
    with_numbers(fields, [&](const auto each) {
      for (std::uint32_t i = 0; i < each.size(); ++i) {
        weights.add_field(i, files::decimal_of(each[i]));
      }
    });
    with_numbers(numbers, [&](const auto each) {
      const bool is_matrix = numbers.ndim() == 2;
      if (each.size() != (is_matrix ? std::size_t{length} * length : ends.size())) {
        throw InputError("the weights do not fit their variables");
      }
      if (is_matrix) {
        weights.add_matrix(each);
      }
      for (std::size_t i = 0; i < ends.size() && !is_matrix; ++i) {
        weights.add(list_of(variables, ends, i), files::decimal_of(each[i]));
      }
    });
    return in_memory(kind,
                     std::move(weights).problem(minimize ? Sense::minimize : Sense::maximize));
  });
}

Subject make_cases(const nb::dict& flags, const Vectors& columns) {
  const Given given(flags);
  GpChoice choice = read_choice(given, Domain::cases).gp;
  if (given.has("stored_names")) {
    choice.stored_names = given.names("stored_names");
  }
  Subject subject;
  subject.fields = problem_fields(choice);
  if (columns.is_valid()) {
    subject.fields["problem"] = "arrays";
  }
  subject.problem = without_gil([&] {
    if (!columns.is_valid()) {
      return make_problem(choice, subject.warnings, "target_column");
    }
    NumberTable table{.names = given.names("names")};
    for (std::size_t j = 0; j < columns.shape(0); ++j) {
      const double* first = columns.data() + (j * columns.shape(1));
      table.columns.emplace_back(first, first + columns.shape(1));
    }
    return make_problem(table, choice, "target_column, or give its values as y");
  });
  return subject;
}

nb::object describe(const Subject& subject) {
  const Goal goal = goal_of(subject.problem);
  Json fields = identity_fields(goal);
  fields["optimum"] = or_null(goal.optimum);
  fields.update(instance_fields(file_instance(goal)));
  fields["warnings"] = subject.warnings;
  return to_python(fields);
}

nb::object true_groups(const Subject& subject) {
  const Problem* bits = goal_of(subject.problem).problem;
  return to_python(bits != nullptr ? bits->true_groups() : Groups());
}

nb::object repair(const Subject& subject, const nb::str& solution) {
  return to_python(or_null(repaired(subject.as<Problem>(), solution.c_str())));
}

nb::list evaluate_bits(const Subject& subject, const Rows& rows) {
  const Problem& problem = subject.as<Problem>();
  std::vector<Score> scores(rows.shape(0));
  without_gil([&] { problem.evaluate(pack(rows, problem.variables()).view(), scores); });
  nb::list values;
  for (const Score score : scores) {
    const auto exact =
        problem.feasible(score) == false ? std::nullopt : problem.exact_fitness(score);
    values.append(exact ? nb::cast(*exact) : nb::cast(problem.fitness(score)));
  }
  return values;
}

nb::object evaluate_reals(const Subject& subject, const Vectors& vectors) {
  std::vector<double> values(vectors.shape(0));
  without_gil(
      [&] { subject.as<RealProblem>().evaluate({vectors.data(), vectors.size()}, values); });
  return to_python(values);
}

}  // namespace

Json identity_fields(const ProblemIdentity& problem) {
  Json fields;
  fields["name"] = problem.name;
  fields["length"] = problem.length;
  fields["sense"] = problem.sense == Sense::maximize ? "max" : "min";
  fields["values"] = problem.values.empty() ? Json() : Json(problem.values);
  return fields;
}

void define_subjects(nb::module_& module) {
  nb::class_<Subject>(module, "Subject")
      .def("describe", describe)
      .def("true_groups", true_groups)
      .def("repair", repair)
      .def("evaluate_bits", evaluate_bits)
      .def("evaluate_reals", evaluate_reals);
  module.def("make_subject", make_subject);
  module.def("make_maxsat", make_clauses);
  module.def("make_weighted", make_weighted);
  module.def("make_cases", make_cases, nb::arg(), nb::arg().none());
}

}  // namespace ecga::python
