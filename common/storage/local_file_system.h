#pragma once

#include "common/storage/file_system.h"

namespace minispark {

// Plain paths and file: URLs. On several hosts, each must see the same files at the same paths.
FileSystem& LocalFileSystem();

}  // namespace minispark
