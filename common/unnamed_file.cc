#include "common/unnamed_file.h"

#include <unistd.h>

#include "common/ids.h"
#include "common/status.h"

namespace minispark {

// Not by O_TMPFILE, which NFS, most of FUSE and older overlayfs lack.
absl::StatusOr<File> CreateUnnamedFile(const std::filesystem::path& folder) {
  MS_ASSIGN_OR_RETURN(File file, File::Create(folder / absl::StrFormat("spill-%x", RandomId())));
  if (unlink(file.path().c_str()) != 0) return ErrnoError("remove", file.path());
  return file;
}

}  // namespace minispark
