#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/names.hpp"
#include "problems/files/readers.hpp"

namespace ecga::files {
namespace {

std::optional<FileFormat> format_of_extension(const std::filesystem::path& path) {
  constexpr std::array<std::pair<std::string_view, FileFormat>, 11> extensions{
      {{".cnf", FileFormat::cnf},
       {".dimacs", FileFormat::cnf},
       {".wcnf", FileFormat::wcnf},
       {".maxcut", FileFormat::maxcut},
       {".mc", FileFormat::maxcut},
       {".rud", FileFormat::maxcut},
       {".rudy", FileFormat::maxcut},
       {".orlib", FileFormat::orlib},
       {".qubo", FileFormat::qubo},
       {".nk", FileFormat::nk},
       {".spin", FileFormat::spin}}};
  std::string extension = lower_case(path.extension().string());
  if (extension == ".gz" || extension == ".xz") {
    extension = lower_case(path.stem().extension().string());
  }
  for (const auto& [known, format] : extensions) {
    if (extension == known) {
      return format;
    }
  }
  return std::nullopt;
}

template <class Test>
bool any_line(Words& words, const Test& test) {
  for (Record line = words.record(); line.size > 0; line = words.record()) {
    if (test(line)) {
      return true;
    }
  }
  return false;
}

bool has_hard_clause(Words words) {
  return any_line(words, [](const Record& line) { return line.first[0] == "h"; });
}

/// A graph and a lone OR-Library instance look alike, but a graph has no loops.
FileFormat format_of_edges(Words words, std::optional<FileFormat> hint) {
  if (hint == FileFormat::maxcut || hint == FileFormat::orlib) {
    return *hint;
  }
  const auto is_loop = [](const Record& line) {
    return line.size == 3 && line.first[0] == line.first[1];
  };
  if (hint == FileFormat::qubo || any_line(words, is_loop)) {
    words.fail("this may be a graph or a QUBO: give --format maxcut or --format orlib");
  }
  return FileFormat::maxcut;
}

FileFormat format_of_header(const Words& words, const Record& header) {
  const std::string name = lower_case(header.first[1]);
  if (name != "cnf" && name != "wcnf" && name != "qubo") {
    words.fail(fmt::format("the header names the format {}, but must name cnf, wcnf or qubo",
                           quote(header.first[1])));
  }
  return parse_format(name);
}

}  // namespace

FileFormat detect_format(const TextFile& file, const std::filesystem::path& path) {
  const Words start(file);
  Words words = start;
  const Record first = words.record();
  if (first.size == 0) {
    file.fail("it is empty, or has only comments");
  }
  if (lower_case(first.first[0]) == "p") {
    return format_of_header(words, first);
  }
  const std::optional<FileFormat> hint = format_of_extension(path);
  if (lower_case(first.first[0]) == "h" || hint == FileFormat::wcnf) {
    return FileFormat::wcnf;
  }
  const Record second = Words(words).record();
  // No header ends in 0, but that of a graph without edges.
  if (parse_real(first.first[0]) && Words::whole(first.last) == 0 &&
      (first.size > 2 || second.size > 0)) {
    return hint == FileFormat::cnf && !has_hard_clause(start) ? FileFormat::cnf : FileFormat::wcnf;
  }
  if (Words::whole(first.first[0]) && hint != FileFormat::cnf) {
    if (first.size == 1 && (second.size == 1 || second.size == 2)) {
      return second.size == 1 ? FileFormat::spin : FileFormat::orlib;
    }
    if (first.size == 2) {
      return format_of_edges(start, hint);
    }
    if (first.size == 3 && (second.size != 3 || hint == FileFormat::nk)) {
      return FileFormat::nk;
    }
  }
  if (has_hard_clause(start)) {
    return FileFormat::wcnf;
  }
  if (!hint) {
    words.fail(
        "no known format starts like this: correct the line, or give --format cnf, wcnf, maxcut, "
        "orlib, qubo, nk or spin");
  }
  return *hint;
}

}  // namespace ecga::files
