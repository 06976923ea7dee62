// Where minispark's own programs, libraries and Python package are.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace minispark {

// The folder with bin/, lib/ and python/: build/, or its like in a package. Only for the programs
// in its bin/, and not for executors, which run a copy.
std::filesystem::path Installation();

// Names the folder whose plug-ins a job loads.
inline constexpr char kLibraryFolderVariable[] = "MINISPARK_PLUGIN_DIR";
std::string LibraryFolder();

// For a copy of a job, which no longer lies beside the libraries that it links, such as Arrow.
std::map<std::string, std::string> VariablesForCopiedJob();
// Undoes that in the job, since the programs that it runs must not load those libraries.
void RestoreLibraryPath();

}  // namespace minispark
