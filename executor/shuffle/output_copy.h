#pragma once

namespace minispark {

class Environment;
namespace proto {
class OutputCopy;
}

// Brings a map task's file from another worker to this executor's. Its frames are verified when
// they are read. Blocks, and logs a failure.
bool CopyMapOutput(const Environment& env, const proto::OutputCopy& copy);

}  // namespace minispark
