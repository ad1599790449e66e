#include <ecga/compiled.hpp>
#include <ecga/error.hpp>

namespace ecga {

std::unique_ptr<Problem> compile_problem(const std::filesystem::path& /*source*/,
                                         std::uint32_t /*length*/, Sense /*sense*/) {
  throw InputError("source files cannot be compiled yet");
}

std::unique_ptr<RealProblem> compile_real_problem(const std::filesystem::path& /*source*/,
                                                  std::uint32_t /*dimension*/) {
  throw InputError("source files cannot be compiled yet");
}

}  // namespace ecga
