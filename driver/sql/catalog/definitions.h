#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace minispark::sql {

// A session's variables, or its functions, by their names in lower case. Thread-safe.
template <class T>
class Definitions {
 public:
  using Pointer = std::shared_ptr<const T>;

  struct Entry {
    // Null if there is none.
    Pointer value;
    // New with each `Put`.
    std::string revision;
  };

  Entry Find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(name);
    return found == entries_.end() ? Entry() : found->second;
  }

  // Null removes it.
  void Put(const std::string& name, Pointer value) {
    const std::lock_guard lock(mutex_);
    entries_.erase(name);
    if (value != nullptr) entries_[name] = {std::move(value), std::to_string(++revisions_)};
  }

  // Sorted.
  std::vector<std::string> Names() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const auto& [name, entry] : entries_) names.push_back(name);
    return names;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  int64_t revisions_ = 0;
};

}  // namespace minispark::sql
