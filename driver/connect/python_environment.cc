#include "driver/connect/python_environment.h"

#include <nlohmann/json.hpp>

#include "common/python_home.h"
#include "driver/runtime.h"

namespace minispark::python {
namespace {

struct Updates : internal::AccumulatorTotal {
  Updates() { name = "Python accumulators"; }
  void Merge(std::string_view update) override { pickles += update; }
  std::string Describe() const override { return "Only the Python program can read them"; }

  std::string pickles;
};

internal::SharedVariables& Variables() { return internal::Runtime::Active()->shared_variables(); }

}  // namespace

Environment& Environment::Get() {
  static auto* environment = new Environment;
  return *environment;
}

Environment::Environment()
    : worker_{PythonInterpreter(internal::Runtime::Active()->config()), PythonPath()},
      accumulator_(Variables().AddAccumulator(std::make_unique<Updates>())) {}

Function Environment::Prepare(std::string module, std::string label, nlohmann::json description,
                              std::string code, const std::vector<SharedFile>& own_files,
                              const std::string& owner) const {
  const std::lock_guard lock(mutex_);
  nlohmann::json& files = description["files"] = nlohmann::json::array();
  for (const auto* list : {&files_, &own_files}) {
    for (const SharedFile& file : *list)
      files.push_back({file.name, file.kind, file.content.id, file.content.size});
  }
  description["import_paths"] = import_paths_;
  WorkerKind worker = worker_;
  worker.module = std::move(module);
  description["owner"] = worker.owner = own_files.empty() ? "" : owner;
  return {std::move(worker), std::move(label), description.dump(), std::move(code), accumulator_};
}

internal::BroadcastRef Environment::Broadcast(std::string_view bytes) const {
  ByteWriter out;
  out.PutText(bytes);
  return Variables().AddBroadcast(std::move(out));
}

void Environment::AddFile(SharedFile file) {
  const std::lock_guard lock(mutex_);
  files_.push_back(std::move(file));
}

void Environment::AddImportPath(std::string folder) {
  const std::lock_guard lock(mutex_);
  import_paths_.push_back(std::move(folder));
}

std::string Environment::TakeAccumulatorUpdates() {
  std::string pickles;
  Variables().WithAccumulator(accumulator_, [&](internal::AccumulatorTotal& total) {
    pickles.swap(static_cast<Updates&>(total).pickles);
  });
  return pickles;
}

}  // namespace minispark::python
