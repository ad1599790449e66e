#include "cli/plotter.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "cli/interrupt.hpp"
#include "core/names.hpp"

namespace ecga::cli {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() {
  std::error_code unknown;
  return fs::read_symlink("/proc/self/exe", unknown).parent_path();
}

/// The folder that holds the Python package, in a build tree or under an install prefix. Empty
/// after pip, which gives the package to the interpreter.
fs::path package_folder() {
  const fs::path here = program_folder();
  for (const fs::path& folder : {here / "python", here.parent_path() / "share/ecga/python"}) {
    std::error_code unknown;
    if (folder.is_absolute() && fs::exists(folder / "ecga/plot/__main__.py", unknown)) {
      return folder;
    }
  }
  return {};
}

std::vector<std::string> interpreters() {
  if (const char* chosen = std::getenv("ECGA_PYTHON"); chosen != nullptr && *chosen != '\0') {
    return {chosen};
  }
  // That of the source tree, or of the environment that holds this program, active or not.
  const fs::path here = program_folder();
  const fs::path own = package_folder() == here / "python" ? here.parent_path() / ".venv/bin/python"
                                                           : here / "python3";
  return {own, "python3"};
}

std::vector<std::string> python_environment() {
  // With a safe path, a stray random.py in the working directory is not imported.
  std::vector<std::string> variables{"PYTHONSAFEPATH=1"};
  const fs::path package = package_folder();
  if (!package.empty()) {
    const char* given = std::getenv("PYTHONPATH");
    variables.push_back(fmt::format("PYTHONPATH={}{}", package.string(),
                                    given == nullptr ? "" : fmt::format(":{}", given)));
  }
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (package.empty() || !std::string_view(*variable).starts_with("PYTHONPATH=")) {
      variables.emplace_back(*variable);
    }
  }
  return variables;
}

std::vector<char*> c_list(std::vector<std::string>& words) {
  std::vector<char*> list;
  list.reserve(words.size() + 1);
  for (std::string& word : words) {
    list.push_back(word.data());
  }
  list.push_back(nullptr);
  return list;
}

enum class Errors : std::uint8_t { shown, hidden };

/// Whether it started and succeeded. Its output goes to stderr, since stdout is for the result.
bool run_python(std::vector<std::string> words, Errors errors) {
  std::vector<std::string> environment = python_environment();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (errors == Errors::hidden) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front().c_str(), &actions, nullptr,
                                 c_list(words).data(), c_list(environment).data());
  posix_spawn_file_actions_destroy(&actions);

  int status = 0;
  while (error == 0 && waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      return false;
    }
  }
  return error == 0 && status == 0;
}

}  // namespace

Plotter::Plotter(const Arguments& arguments)
    : directory_(arguments.text("out").value_or("")), quiet_(arguments.flag("quiet")) {
  if (!arguments.flag("plot")) {
    return;
  }
  if (directory_.empty()) {
    arguments.fail("plot", "it needs --out DIR, where the figures go");
  }
  const std::vector<std::string> pythons = interpreters();
  for (const std::string& python : pythons) {
    if (run_python({python, "-c", "import matplotlib, ecga.plot"}, Errors::hidden)) {
      python_ = python;
      return;
    }
  }
  arguments.fail("plot", fmt::format("{} is missing or lacks {}matplotlib; run 'pip install "
                                     "matplotlib' for it, or set ECGA_PYTHON to another",
                                     quote(pythons.back()),
                                     package_folder().empty() ? "the ecga package or " : ""));
}

void Plotter::draw() const {
  if (python_.empty() || interrupt_status() != 0) {
    return;
  }
  std::vector<std::string> words{python_, "-m", "ecga.plot"};
  if (quiet_) {
    words.emplace_back("--quiet");
  }
  words.insert(words.end(), {"--", directory_});
  if (!run_python(words, Errors::shown) && interrupt_status() == 0) {
    throw std::runtime_error(
        fmt::format("the figures could not be drawn; the results are in {}", quote(directory_)));
  }
}

}  // namespace ecga::cli
