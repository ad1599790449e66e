#include "python/bindings/gpu.hpp"

namespace ecga::python {

std::unique_ptr<Gpu> make_gpu(void* /*stream*/) { return nullptr; }

}  // namespace ecga::python
