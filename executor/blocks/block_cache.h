#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "executor/blocks/cached_block.h"
#include "executor/memory/budget.h"

namespace minispark {

// The persisted partitions of one executor. Those in memory count against its budget, and the least
// recently used give way to tasks and to other RDDs. Thread-safe.
class BlockCache {
 public:
  explicit BlockCache(MemoryBudget& budget);

  // Null if it is not here. A block is not evicted while the result is held.
  std::shared_ptr<const CachedBlock> Get(BlockId id);

  // Memory for a block of this cache that is being built. An RDD never evicts its own blocks: a
  // scan would then find none of them.
  [[nodiscard]] bool TryReserve(int cache, int64_t bytes);
  void Release(int64_t bytes);

  // Takes over `reserved` bytes. With `may_use_disk`, eviction moves the block to disk.
  void Put(BlockId id, std::shared_ptr<const CachedBlock> block, int64_t reserved,
           bool may_use_disk);

  // Frees the memory at once and, if `for_good`, refuses later blocks. Gives the blocks, which take
  // time to destroy.
  std::vector<std::shared_ptr<const CachedBlock>> Drop(int cache, bool for_good);

 private:
  struct Entry {
    std::shared_ptr<const CachedBlock> block;
    int64_t bytes = 0;
    bool may_use_disk = false;
    std::list<BlockId>::iterator place;
  };

  // Only on a task's thread. False if there is nothing to evict.
  bool EvictOne(int spared_cache);
  // Requires the lock.
  std::shared_ptr<const CachedBlock> Remove(std::map<BlockId, Entry>::iterator entry);

  MemoryBudget& budget_;
  std::atomic<int64_t> reserved_ = 0;
  std::mutex mutex_;
  std::map<BlockId, Entry> entries_;
  // The least recently used first.
  std::list<BlockId> by_use_;
  std::set<int> dropped_;
  // A block for each time that its file proved unreadable.
  std::multiset<BlockId> damaged_;
};

}  // namespace minispark
