#include <array>
#include <ecga/error.hpp>
#include <ecga/problem_file.hpp>

#include "core/names.hpp"

namespace ecga {
namespace {

constexpr std::array<std::string_view, 7> format_names{"cnf",  "wcnf", "maxcut", "orlib",
                                                       "qubo", "nk",   "spin"};

}  // namespace

std::string_view to_string(FileFormat format) {
  return format_names.at(static_cast<std::size_t>(format));
}

FileFormat parse_format(std::string_view name) {
  return static_cast<FileFormat>(index_of_name("format", name, format_names));
}

ProblemFile read_problem(const std::filesystem::path& /*path*/, const FileOptions& /*options*/) {
  throw InputError("problem files cannot be read yet");
}

}  // namespace ecga
