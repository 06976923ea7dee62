#include "executor/kernel.h"

#include "common/error.h"

namespace minispark::internal {
namespace {

std::vector<KernelFactory>& Factories() {
  static auto* factories = new std::vector<KernelFactory>;
  return *factories;
}

}  // namespace

int RegisterKernel(KernelFactory factory) {
  Factories().push_back(factory);
  return KernelCount() - 1;
}

int KernelCount() { return static_cast<int>(Factories().size()); }

std::unique_ptr<Kernel> MakeKernel(int id, KernelArgs& args) {
  if (id < 0 || id >= KernelCount()) {
    throw PermanentError(
        "The executor does not have this operation's code. Link it into the job's binary rather "
        "than loading it at run time.");
  }
  return Factories()[id](args);
}

}  // namespace minispark::internal
