// A kernel is the executable form of one lineage node. An executor builds a stage's kernels once
// and all its tasks share them, so a kernel's methods are const and thread-safe.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/serialization/codec.h"
#include "executor/task_context.h"

namespace minispark::internal {

class Kernel;

struct ParentPartition {
  int parent = 0;
  int partition = 0;
};

struct KernelArgs {
  // The payload's next value. Views in it live as long as the kernel.
  template <class T>
  T Next() {
    return Read<T>(payload);
  }

  template <class K>
  const K& Parent(size_t index = 0) const {
    return static_cast<const K&>(*parents.at(index));
  }

  int node = 0;
  ByteReader payload;
  std::vector<const Kernel*> parents;
  // The map stages whose output the node reads.
  std::vector<int> shuffles;
};

class Kernel {
 public:
  explicit Kernel(const KernelArgs& args) : node_(args.node) {}
  virtual ~Kernel() = default;

 protected:
  int node() const { return node_; }

 private:
  const int node_;
};

template <class T>
class Sink {
 public:
  // The rows, and the text that they view, are valid only during the call.
  virtual void Push(std::span<const T> rows) = 0;

 protected:
  ~Sink() = default;
};

// A kernel that gives rows.
template <class T>
class Source : public Kernel {
 public:
  using Row = T;
  using Kernel::Kernel;

  virtual void Compute(TaskContext& task, int partition, Sink<T>& sink) const = 0;

  template <class Consume>
  void ForEachBatch(TaskContext& task, int partition, Consume consume) const {
    struct Adapter final : Sink<T> {
      explicit Adapter(Consume& function) : consume(function) {}
      void Push(std::span<const T> rows) override { consume(rows); }
      Consume& consume;
    } adapter(consume);
    Compute(task, partition, adapter);
  }
};

// The last kernel of a stage. It leaves its outcome in the task's context.
class TaskKernel : public Kernel {
 public:
  using Kernel::Kernel;
  virtual void Run(TaskContext& task, int partition) const = 0;
};

using KernelFactory = std::unique_ptr<Kernel> (*)(KernelArgs& args);

int RegisterKernel(KernelFactory factory);
int KernelCount();
std::unique_ptr<Kernel> MakeKernel(int id, KernelArgs& args);

// Naming this registers K before `main`. The id is K's place in that order, which is the same in
// every process of one binary.
template <class K>
inline const int kKernelId = RegisterKernel(
    [](KernelArgs& args) -> std::unique_ptr<Kernel> { return std::make_unique<K>(args); });

}  // namespace minispark::internal
